/* Whatever a client or a relayed server sends, what we write is one line holding a response. */
#include "fuzz.h"

#include "sqlbridge/mcp/frame.h"
#include "sqlbridge/mcp/headers.h"
#include "sqlbridge/mcp/serve.h"

static void require_response(sb_buf *out, sb_str id) {
    sb_json root;
    sb_mcp_message response;
    sb_error error;
    REQUIRE(!memchr(out->data, '\n', out->len));
    /* A relayed result sits one level deeper than it came. */
    if (sb_mcp_parse(sb_buf_str(out), &root, &error)) {
        REQUIRE(sb_mcp_read(root, &response, &error));
        REQUIRE(response.kind == SB_MCP_RESPONSE && sb_str_eq(response.id, id));
    } else {
        REQUIRE(error.code == SB_ERR_TOO_LARGE);
    }
    sb_buf_fini(out);
}

static void serve(const sb_mcp_message *message) {
    sb_tool_policy policy = {};
    sb_error error;
    REQUIRE(sb_toolset_parse(SB_STR("core"), &policy.tools, &error));
    sb_toolbox *toolbox = sb_toolbox_new(&policy);
    sb_mcp_session session = {toolbox, SB_MCP_2024_11_05, SB_MCP_LAST_LEGACY, .stdio = true};
    sb_buf out = {};
    sb_mcp_step step = sb_mcp_serve(&session, message, &out);
    REQUIRE((out.len > 0) == (message->kind == SB_MCP_REQUEST && step.action != SB_MCP_CALL_TOOL));
    if (out.len)
        require_response(&out, message->id);
    sb_toolbox_free(toolbox);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    sb_str text = {(const char *)data, size};
    sb_json root;
    sb_mcp_message message;
    sb_error error;
    sb_buf out = {};
    if (!sb_mcp_parse(text, &root, &error)) {
        sb_id_finder finder = {};
        sb_id_finder_feed(&finder, text);
        sb_mcp_put_error(&out, finder.id, SB_RPC_PARSE_ERROR, "%s", error.message);
        require_response(&out, finder.id);
        return 0;
    }
    if (sb_mcp_read(root, &message, &error))
        serve(&message);
    if (sb_json_type_of(root) == SB_JSON_OBJECT) {
        sb_mcp_put_relayed(&out, SB_STR("1"), (sb_revision)(size % (SB_MCP_MODERN + 1)), root,
                           nullptr);
        require_response(&out, SB_STR("1"));
    }
    if (sb_mcp_tool_usable(root))
        sb_mcp_put_param_headers(&out, root, sb_json_get(root, "arguments"));
    REQUIRE(!strchr(sb_buf_cstr(&out), '\r'));
    sb_buf_fini(&out);
    return 0;
}
