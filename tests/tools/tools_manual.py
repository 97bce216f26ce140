"""Writes the reference at the end of docs/tools.md from the built catalogue.

PYTHONPATH=tests python3 tests/tools/tools_manual.py
"""

from __future__ import annotations

import tempfile

from support.programs import ROOT, SHIM, environment
from support.shim import Json, Shim

PAGE = ROOT / "docs" / "tools.md"
MARK = "<!-- The rest is written by tests/tools/tools_manual.py. -->\n"


def listed(*options: str) -> list[Json]:
    with tempfile.TemporaryDirectory() as home, Shim([SHIM, *options], environment(home)) as client:
        client.initialize()
        return client.request("tools/list")["result"]["tools"]


def describe(name: str, schema: Json, required: bool) -> str:
    kind = " \\| ".join(schema.get("enum", [schema["type"]] if schema["type"] != "string" else []))
    if "maximum" in schema:
        kind = f"{schema['minimum']}-{schema['maximum']}"
    if "default" in schema:
        kind += f" = {schema['default']}".replace("True", "true").replace("False", "false")
    return (f"**`{name}`**" if required else f"`{name}`") + (f" ({kind})" if kind and name != "offset" else "")


def section(title: str, tools: list[Json]) -> str:
    lines = [f"\n### {title}\n", "| Tool | What it does | Arguments |", "|---|---|---|"]
    for tool in tools:
        schema = tool["inputSchema"]
        arguments = [describe(*item, item[0] in schema.get("required", [])) for item in schema["properties"].items()]
        lines.append(f"| `{tool['name']}` | {tool['description']} | {', '.join(arguments)} |")
    return "\n".join(lines) + "\n"


def current_page() -> str:
    core, studio = listed(), listed("--tools", "studio")
    more = [tool for tool in listed("--tools", "all") if tool not in core + studio]
    return "".join(
        [
            PAGE.read_text().partition(MARK)[0] + MARK,
            section("core", core),
            section(
                "Changed or added by --allow-writes", [tool for tool in listed("--allow-writes") if tool not in core]
            ),
            section("Added by all: reading", [tool for tool in more if tool["annotations"]["readOnlyHint"]]),
            section(
                "Added by all: changing the backend's own records",
                [tool for tool in more if not tool["annotations"]["readOnlyHint"]],
            ),
            section("studio", studio),
        ]
    )


if __name__ == "__main__":
    PAGE.write_text(current_page())
