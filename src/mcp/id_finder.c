/* Follows strings and brackets through a message, keeping only the start of each outer member. */
#include "sqlbridge/mcp/frame.h"

#include "sqlbridge/base/utf8.h"

static void end_member(sb_id_finder *finder) {
    sb_str member = {finder->member, finder->member_len};
    finder->member_len = 0;
    if (member.len == sizeof finder->member || !sb_str_starts(member, "\"id\":"))
        return;
    sb_str text = sb_str_skip(member, strlen("\"id\":"));
    sb_json id;
    sb_error error;
    if (sb_utf8_valid(text) && sb_json_parse(text, &id, &error) && sb_mcp_is_id(id))
        finder->id = text;
}

void sb_id_finder_feed(sb_id_finder *finder, sb_str bytes) {
    for (size_t i = 0; i < bytes.len && !finder->id.len; i++) {
        char c = bytes.ptr[i];
        if (finder->in_string) {
            finder->in_string = finder->escaped || c != '"';
            finder->escaped = !finder->escaped && c == '\\';
        } else if (c == '"') {
            finder->in_string = true;
        } else if (finder->depth == 1 && (c == ',' || c == '}')) {
            end_member(finder);
            continue;
        } else if (c == '{' || c == '[') {
            if (finder->depth++ == 0)
                continue;
        } else if ((c == '}' || c == ']') && finder->depth) {
            finder->depth--;
        } else if (sb_is_space(c)) {
            continue;
        }
        if (finder->depth && finder->member_len < sizeof finder->member)
            finder->member[finder->member_len++] = c;
    }
}
