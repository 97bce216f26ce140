/* Shapes results for the revision that a client speaks. */
#include "result.h"

#include "sqlbridge/mcp/headers.h"

void sb_mcp_result_open(sb_buf *out, sb_str id) {
    sb_mcp_open(out, id);
    sb_json_open_object(out, "result");
}

void sb_result_put_server_info(sb_buf *out, const char *key) {
    sb_json_put_raw(out, key, SB_STR(SB_MCP_IDENTITY));
}

void sb_mcp_result_close(sb_buf *out, sb_revision revision, bool listing) {
    if (revision >= SB_MCP_MODERN) {
        sb_json_put_text(out, "resultType", "complete");
        if (listing) {
            sb_json_put_int(out, "ttlMs", 0);
            sb_json_put_text(out, "cacheScope", "private");
        }
        sb_json_open_object(out, "_meta");
        sb_result_put_server_info(out, SB_MCP_META "serverInfo");
        sb_json_close_object(out);
    }
    sb_json_close_object(out);
    sb_json_close_object(out);
}

static void put_text_block(sb_buf *out, sb_str text) {
    sb_json_open_object(out, nullptr);
    sb_json_put_raw(out, "type", SB_STR("\"text\""));
    sb_json_put_str(out, "text", text);
    sb_json_close_object(out);
}

void sb_mcp_put_answer(sb_buf *out, sb_str id, sb_revision revision, const sb_answer *answer) {
    sb_mcp_result_open(out, id);
    sb_json_open_array(out, "content");
    if (answer->notice.len)
        put_text_block(out, answer->notice);
    put_text_block(out, answer->text);
    sb_json_close_array(out);
    if (answer->structured.len && revision >= SB_MCP_2025_06_18)
        sb_json_put_raw(out, "structuredContent", answer->structured);
    if (answer->code != SB_OK)
        sb_json_put_bool(out, "isError", true);
    sb_mcp_result_close(out, revision, false);
}

/* Whether a member of another server's result, or of a tool in it, suits the revision. */
static bool passes(const sb_json_iter *member, sb_revision revision) {
    /* These describe the other server's response; sb_mcp_result_close writes ours. */
    static const char *const envelope[] = {"resultType", "ttlMs", "cacheScope", "_meta"};
    for (size_t i = 0; i < SB_COUNT(envelope); i++) {
        if (sb_json_is(member->key, envelope[i]))
            return false;
    }
    if (revision >= SB_MCP_MODERN)
        return true;
    /* Only the modern era has structured content that is not an object. */
    if (sb_json_is(member->key, "structuredContent"))
        return revision >= SB_MCP_2025_06_18 && sb_json_type_of(member->value) == SB_JSON_OBJECT;
    if (sb_json_is(member->key, "outputSchema"))
        return revision >= SB_MCP_2025_06_18 &&
               sb_json_is(sb_json_get(member->value, "type"), "object");
    if (sb_json_is(member->key, "title"))
        return revision >= SB_MCP_2025_06_18;
    return revision >= SB_MCP_2025_03_26 || !sb_json_is(member->key, "annotations");
}

static void copy_member(sb_buf *out, const sb_json_iter *member, sb_revision revision) {
    if (!passes(member, revision))
        return;
    sb_json_put_value(out, nullptr, member->key);
    sb_buf_putc(out, ':');
    sb_json_put_value(out, nullptr, member->value);
}

static bool is_offered(sb_json tool, const sb_toolbox *only) {
    sb_buf scratch = {};
    sb_error unused;
    bool offered =
        !only || sb_toolbox_find(only, sb_json_view(sb_json_get(tool, "name"), &scratch), &unused);
    sb_buf_fini(&scratch);
    return offered;
}

static void copy_tools(sb_buf *out, sb_json tools, sb_revision revision, const sb_toolbox *only) {
    sb_json_open_array(out, "tools");
    for (sb_json_iter tool = sb_json_iterate(tools); sb_json_next(&tool);) {
        if (!sb_mcp_tool_usable(tool.value) || !is_offered(tool.value, only))
            continue;
        sb_json_open_object(out, nullptr);
        for (sb_json_iter member = sb_json_iterate(tool.value); sb_json_next(&member);)
            copy_member(out, &member, revision);
        sb_json_close_object(out);
    }
    sb_json_close_array(out);
}

void sb_mcp_put_relayed(sb_buf *out, sb_str id, sb_revision revision, sb_json result,
                        const sb_toolbox *only) {
    bool listing = false;
    sb_mcp_result_open(out, id);
    for (sb_json_iter member = sb_json_iterate(result); sb_json_next(&member);) {
        if (sb_json_is(member.key, "tools")) {
            listing = true;
            copy_tools(out, member.value, revision, only);
        } else {
            copy_member(out, &member, revision);
        }
    }
    sb_mcp_result_close(out, revision, listing);
}
