"""Finds the weights under which the right readings of many questions are likeliest, and writes them into traits.h.

A set is a folder with schema.sql, for SQLite, and questions.jsonl, with lines of {"question", "tables"}.
"""

from __future__ import annotations

import re
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import numpy as np

SHRINKAGE = 3  # keeps a rare trait's weight small
ENOUGH_GAIN = 0.1


def read_set(program: str, folder: Path) -> tuple[list[str], np.ndarray]:
    """The traits' names, and the rows of readings.c for the questions whose right reading was found."""
    with tempfile.NamedTemporaryFile(suffix=".db") as file, (folder / "questions.jsonl").open() as questions:
        with closing(sqlite3.connect(file.name)) as database:
            database.executescript("PRAGMA synchronous = OFF;" + (folder / "schema.sql").read_text())
        head, _, body = subprocess.check_output([program, file.name], stdin=questions).partition(b"\n")
    names = head.decode().split()
    rows = np.frombuffer(body, np.float32).reshape(-1, 2 + len(names))
    return names, rows[np.isin(rows[:, 0], rows[rows[:, 1] == 1, 0])]


def fit(traits: np.ndarray, right: np.ndarray, sizes: np.ndarray, importance: np.ndarray) -> np.ndarray:
    """Newton's method. `sizes` has the number of readings of each question, and `importance` its weight."""
    starts, penalty = sizes.cumsum() - sizes, SHRINKAGE * traits.var(axis=0, dtype=float) + 1e-6

    def judge(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = traits @ weights.astype(np.float32)
        odds = np.exp(scores - np.maximum.reduceat(scores, starts).repeat(sizes))
        chances = odds / np.add.reduceat(odds, starts).repeat(sizes)
        return penalty @ weights**2 / 2 - importance @ np.log(chances[right] + 1e-30), chances

    weights, gain = np.zeros(traits.shape[1]), np.inf
    loss, chances = judge(weights)
    while gain > ENOUGH_GAIN:
        expected = np.add.reduceat(traits * chances[:, None], starts)
        spread = traits - expected.repeat(sizes, axis=0)
        spread *= np.sqrt(chances * importance.repeat(sizes))[:, None]
        slope = importance @ (expected - traits[right]) + penalty * weights
        step = np.linalg.solve(spread.T @ spread + np.diag(penalty), slope)
        while (tried := judge(weights - step))[0] > loss:
            step /= 2
        weights, gain, (loss, chances) = weights - step, loss - tried[0], tried
    print(f"{len(sizes):,} questions, with a mean loss of {loss / importance.sum():.4f}")
    return weights


def main(program: str, header: str, *sets: str) -> None:
    tables, sizes, importance = [], [], []
    for argument in sets:
        folder, _, weight = argument.partition("=")
        names, rows = read_set(program, Path(folder))
        counts = np.unique(rows[:, 0], return_counts=True)[1]
        tables.append(rows)
        sizes.extend(counts)
        importance.extend([float(weight or 1)] * len(counts))
    rows = np.concatenate(tables)
    weights = fit(np.ascontiguousarray(rows[:, 2:]), rows[:, 1] == 1, np.array(sizes), np.array(importance))
    text = Path(header).read_text()
    for name, weight in zip(names, weights, strict=True):
        text = re.sub(rf"X\({name}, +\S+\)", f"X({name + ',':24}{weight:5.2f})", text)
    Path(header).write_text(text)


if __name__ == "__main__":
    main(*sys.argv[1:])
