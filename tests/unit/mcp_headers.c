/* The headers that repeat parts of a modern request. */
#include "unit.h"

#include "sqlbridge/mcp/headers.h"

#define TOOL(properties) "{\"inputSchema\":{\"properties\":{" properties "}}}"
#define MARKED(type, name) "{\"type\":\"" type "\",\"x-mcp-header\":\"" name "\"}"

static sb_json json(const char *text) {
    sb_json root;
    sb_error error;
    assert_true(sb_json_parse(sb_str_from(text), &root, &error));
    return root;
}

static void any_value_stays_on_its_line_and_comes_back(void **) {
    static const char *const values[] = {"plain", "", " a", "a\r\nB: c", "Zoë", "=?base64?YQ==?="};
    for (size_t i = 0; i < SB_COUNT(values); i++) {
        sb_buf line = {}, back = {};
        sb_mcp_put_header(&line, "A", sb_str_from(values[i]));
        assert_int_equal(strcspn(sb_buf_cstr(&line), "\r\n"), line.len - 1);
        assert_true(sb_mcp_unwrap_header(&back, sb_str_trim(sb_str_skip(sb_buf_str(&line), 2))));
        assert_str(sb_buf_str(&back), values[i]);
        sb_buf_fini(&line);
        sb_buf_fini(&back);
    }
}

static void marked_arguments_become_headers(void **) {
    sb_json tool = json(TOOL("\"a\":" MARKED("string", "A") ",\"b\":{\"properties\":{\"c\":" MARKED(
        "integer", "C") "}},\"d\":" MARKED("boolean", "D")));
    sb_buf lines = {};
    assert_true(sb_mcp_tool_usable(tool));
    sb_mcp_put_param_headers(&lines, tool, json("{\"a\":\"x\",\"b\":{\"c\":7},\"d\":null}"));
    assert_str(sb_buf_str(&lines), "Mcp-Param-A: x\nMcp-Param-C: 7\n");
    sb_buf_fini(&lines);
}

static void a_tool_that_breaks_the_rules_is_unusable(void **) {
    static const char *const tools[] = {
        "7",
        TOOL("\"a\":" MARKED("number", "A")),
        TOOL("\"a\":" MARKED("string", "")),
        TOOL("\"a\":" MARKED("string", "A\\r\\nB")),
        TOOL("\"a\":" MARKED("string", "A") ",\"b\":" MARKED("string", "a")),
        TOOL("\"a\":{\"items\":" MARKED("string", "A") "}"),
    };
    for (size_t i = 0; i < SB_COUNT(tools); i++)
        assert_false(sb_mcp_tool_usable(json(tools[i])));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_value_stays_on_its_line_and_comes_back),
        cmocka_unit_test(marked_arguments_become_headers),
        cmocka_unit_test(a_tool_that_breaks_the_rules_is_unusable),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
