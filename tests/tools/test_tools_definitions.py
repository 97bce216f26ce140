"""What tools/list offers."""

import json
import re

import jsonschema
from tools_manual import PAGE, current_page, listed
from tools_reading import size_of

CORE = """list_connections get_schema get_database_objects get_brain_context list_business_rules get_relationships
get_anti_patterns analyze_slow_queries get_index_recommendations apply_index_recommendation execute_sql
analyze_query_plan""".split()
READ_ONLY = {"readOnlyHint": True, "openWorldHint": False}


def names(tools: list) -> set[str]:
    return {tool["name"] for tool in tools}


def test_the_12_core_tools_are_read_only_and_fit_7500_bytes():
    tools = listed()
    assert names(tools) == set(CORE) and len(tools) == 12
    assert size_of({"tools": tools}) <= 7500
    assert all(tool["annotations"] == READ_ONLY and "outputSchema" not in tool for tool in tools)


def test_field_case_7_schemas_are_plain():
    for tool in listed("--tools", "all", "--allow-writes") + listed("--tools", "studio"):
        schema = tool["inputSchema"]
        jsonschema.Draft202012Validator.check_schema(schema)
        assert schema["type"] == "object" and not re.search(r"\$ref|\$defs|(any|one|all)Of", json.dumps(tool))
        for name, argument in schema["properties"].items():
            assert isinstance(argument["type"], str)
            for keyword in argument.keys() & {"default", "maximum"}:
                assert json.dumps(argument[keyword]).strip('"') in argument["description"], (tool["name"], name)


def test_field_case_8_the_list_is_short_and_needs_no_backend(shim, deepsql):
    deepsql.reply("GET", "/connections", [{"id": f"c{n}", "connectionName": f"c{n}"} for n in range(30)])
    client = shim(env=deepsql.env)
    assert "30 items" in client.text("list_connections")
    assert client.request("tools/list")["result"]["tools"] == listed()
    assert max(len(f"mcp__sqlbridge__{name}") for name in names(listed("--tools", "all"))) <= 60


def test_field_case_8_tools_can_be_hidden(shim, deepsql, sqlbridge):
    assert names(listed("--tools", " Get_Schema, list_connections,")) == {"get_schema", "list_connections"}
    client = shim("--tools", "get_schema", env=deepsql.env)
    for tool in ("execute_sql", "execute_readonly_sql"):
        assert "--tools" in json.dumps(client.receive(client.start_call(tool, query="SELECT 1")))
    assert deepsql.requests == []
    assert "Did you mean get_schema?" in sqlbridge("--tools", "get_shema").stderr


def test_a_tool_that_a_flag_opens_is_marked_destructive():
    def destructive(tools):
        return names([tool for tool in tools if tool["annotations"].get("destructiveHint")])

    assert destructive(listed("--tools", "all")) == set()
    assert destructive(listed("--allow-index-changes")) == {"apply_index_recommendation"}
    opened = listed("--allow-writes")
    assert destructive(opened) == {"apply_index_recommendation", "execute_sql", "analyze_query_plan"}
    assert names(opened) - set(CORE) == {"execute_readonly_sql", "explain_readonly_sql"}


def test_only_studios_own_set_has_its_list_connections():
    for tools, studios in [("studio", True), ("all", False), ("studio,get_schema", False)]:
        [tool] = [tool for tool in listed("--tools", tools) if tool["name"] == "list_connections"]
        assert ("outputSchema" in tool) == studios


def test_the_manual_is_current():
    assert PAGE.read_text() == current_page(), "run tests/tools/tools_manual.py"
