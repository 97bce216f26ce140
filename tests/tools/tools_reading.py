"""Reads answers as a careful model would, and plays a DeepSQL that holds a result or a schema."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

from support.deepsql import SHOP, DeepSql, Reply, Request
from support.shim import Json, Shim, text_of

QUERY_PATH = f"/connections/{SHOP}/query"
SCHEMA_PATH = f"/connections/{SHOP}/schema"
FIELD = re.compile(r'("(?:[^"\\]|\\.)*"|[^,"]*)(?:,|$)')


def notes_of(text: str) -> str:
    return "\n".join(line for line in text.split("\n") if line.startswith("["))


def lines_of(text: str) -> list[str]:
    return [line for line in text.split("\n") if not line.startswith("[")]


def fields_of(line: str) -> list[str | None]:
    if line == "NULL":
        return [None]
    fields, at = [], 0
    while True:
        found = FIELD.match(line, at)
        assert found, line
        fields.append(json.loads(found[1]) if found[1].startswith('"') else found[1] or None)
        if found.end() == found.end(1):
            return fields
        at = found.end()


def rows_of(text: str) -> list[list[str | None]]:
    return [fields_of(line) for line in lines_of(text)[1:]]


def size_of(result: Json) -> int:
    return len(json.dumps(result, separators=(",", ":"), ensure_ascii=False).encode())


def pages(client: Shim, tool: str, budget: int, **arguments: object) -> Iterator[Json]:
    """Each result in turn, going on wherever the last one says to."""
    offset = 0
    while True:
        result = client.call(tool, **arguments, offset=offset)
        text = text_of(result)
        assert not result.get("isError"), text
        assert size_of(result) <= budget
        yield result
        found = re.search(r'(?:call again with offset=|"next_offset":)(\d+)', text)
        if not found:
            return
        assert int(found[1]) > offset
        offset = int(found[1])


def serve_rows(deepsql: DeepSql, columns: list[str], rows: list[list[Any]]) -> None:
    def answer(request: Request) -> Reply:
        shown = rows[: request.json["limit"]]
        cut = len(shown) < len(rows)
        result = {"columns": columns, "rows": shown, "rowCount": len(shown), "isLimited": cut or None}
        return Reply({"success": True, "result": result})

    deepsql.handle("POST", QUERY_PATH, answer)


def column(name: str, **more: object) -> Json:
    return {"name": name, "dataType": "text", "nullable": True, "primaryKey": False, "defaultValue": None, **more}


def table(name: str, columns: int = 3, **more: object) -> Json:
    listed = [column(f"c{i}") for i in range(columns)]
    return {"name": name, "schema": "public", "type": "table", "columns": listed, "indexes": [], **more}


def link(source: str, from_column: str, target: str, to_column: str = "id", name: str | None = None) -> Json:
    keys = {"fromTable": source, "fromColumn": from_column, "toTable": target, "toColumn": to_column}
    return {**keys, "constraintName": name or f"{source}_{from_column}_fkey"}


def serve_schema(deepsql: DeepSql, tables: list[Json], links: list[Json] | None = None) -> None:
    schema = {"databaseName": "shop", "dbType": "postgres", "tables": tables, "relationships": links or []}
    deepsql.reply("GET", SCHEMA_PATH, json.dumps({"success": True, "schema": schema}))
