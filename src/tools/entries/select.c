/* Picks and orders a reply's items where the backend will not. */
#include "entries.h"

#include "sqlbridge/tools/match.h"

bool sb_select_table(sb_call *call, sb_json item, const char *member) {
    sb_table_filter filter = {.table = sb_arg_text(call, "table")};
    if (filter.table.len == 0)
        return true;
    sb_buf scratch = {};
    sb_str label = sb_json_view(sb_json_get(item, member), &scratch), schema = SB_STR("");
    if (memchr(label.ptr, '.', label.len))
        sb_str_split(&label, '.', &schema);
    bool wanted = sb_table_match(&filter, schema, label) != SB_MATCH_NONE;
    sb_buf_fini(&scratch);
    return wanted;
}

size_t sb_select_items(sb_json list, const char *name, sb_str wanted, size_t most, sb_buf *out) {
    sb_buf scratch = {};
    size_t count = 0;
    for (sb_json_iter item = sb_json_iterate(list); count < most && sb_json_next(&item);) {
        if (wanted.len == 0 ||
            sb_str_eq_nocase(wanted, sb_json_view(sb_json_get(item.value, name), &scratch))) {
            sb_json_put_value(out, nullptr, item.value);
            count++;
        }
    }
    sb_buf_fini(&scratch);
    return count;
}

static int rank(sb_json item) {
    sb_json priority = sb_json_get(item, "priority");
    return sb_json_is(priority, "LOW") ? 2 : sb_json_is(priority, "MEDIUM");
}

void sb_show_by_priority(sb_call *call, sb_json list, sb_page *page) {
    sb_buf ordered = {};
    sb_json_open_array(&ordered, nullptr);
    for (int wanted = 0; wanted <= 2; wanted++)
        for (sb_json_iter item = sb_json_iterate(list); sb_json_next(&item);)
            if (rank(item.value) == wanted)
                sb_json_put_value(&ordered, nullptr, item.value);
    sb_json_close_array(&ordered);
    sb_show_rewritten(call, &ordered, page);
}
