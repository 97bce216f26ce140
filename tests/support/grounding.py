"""Scores table ranking and key inference on a public set of schemas and questions."""

from __future__ import annotations

import json
import re
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

if TYPE_CHECKING:
    from support.server import Rest

Question = dict[str, Any]
Key = tuple[str, str, str, str]


def ranked(rest: Rest, connection: str, question: str, top_k: int = 10) -> list[str]:
    reply = rest.get(f"/training/retrieve/{connection}?{urlencode({'q': question, 'topK': top_k})}").ok
    return [json.loads(result["metadata"])["tableName"] for result in reply["results"]]


def keys(rest: Rest, connection: str, status: str, query: str = "") -> set[Key]:
    rows = rest.get(f"/brain/inferred-relationships/{connection}?{query}").ok
    names = ("sourceTable", "sourceColumn", "targetTable", "targetColumn")
    return {tuple(row[name] for name in names) for row in rows if row["status"] == status}


def make_catalogues(data: Path, folder: Path) -> list[str]:
    """--db arguments for `declared`, the schema as it is, and `bare`, the same without foreign keys."""
    declared = (data / "schema.sql").read_text()
    scripts = {"declared": declared, "bare": re.sub(r' REFERENCES "[^"]+"\("[^"]+"\)', "", declared)}
    for name, script in scripts.items():
        with closing(sqlite3.connect(folder / f"{name}.db")) as database:
            database.executescript(script)
    return [f"{name}={folder / name}.db" for name in scripts]


def read_questions(path: Path) -> list[Question]:
    return [json.loads(line) for line in path.read_text().splitlines()]


def hit_rates(rest: Rest, connection: str, questions: Iterable[Question]) -> dict[int, float]:
    """The share of questions with all of their tables in the top 5, and in the top 10."""
    answers = [(set(each["tables"]), ranked(rest, connection, each["question"])) for each in questions]
    return {k: sum(wanted <= set(found[:k]) for wanted, found in answers) / len(answers) for k in (5, 10)}


def inference_scores(rest: Rest, query: str = "") -> tuple[float, float]:
    """Precision and recall of the keys inferred for `bare`, against those that `declared` has."""
    truth, inferred = keys(rest, "declared", "VALIDATED"), keys(rest, "bare", "INFERRED", query)
    return len(truth & inferred) / len(inferred), len(truth & inferred) / len(truth)
