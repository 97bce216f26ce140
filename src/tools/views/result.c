/* Finds the page's rows in a result, and where they lie in the whole. */
#include "result.h"

bool sb_result_open(sb_call *call, sb_json data, sb_result *result) {
    *result = (sb_result){.columns = sb_json_get(data, "columns"), .member = sb_json_iterate(data)};
    while (sb_json_next(&result->member) && !sb_json_is(result->member.key, "rows"))
        continue;
    result->rows = result->member.value;
    if (sb_json_type_of(result->columns) == SB_JSON_ARRAY &&
        sb_json_type_of(result->rows) == SB_JSON_ARRAY)
        return true;
    sb_call_fail_shape(call);
    return false;
}

typedef struct {
    sb_json limited, total, elapsed;
} summary;

static void note_member(summary *found, const sb_json_iter *member) {
    if (sb_json_is(member->key, "isLimited"))
        found->limited = member->value;
    else if (sb_json_is(member->key, "totalRowCount"))
        found->total = member->value;
    else if (sb_json_is(member->key, "executionTimeMs"))
        found->elapsed = member->value;
}

/* From both sides of the rows, which are not scanned again. */
static summary read_summary(sb_json data, sb_result *result) {
    summary found = {};
    for (sb_json_iter member = sb_json_iterate(data);
         sb_json_next(&member) && member.value.at != result->rows.at;)
        note_member(&found, &member);
    while (sb_json_next(&result->member))
        note_member(&found, &result->member);
    return found;
}

void sb_result_add_rows(sb_call *call, sb_json data, sb_result *result, sb_page *page,
                        sb_entry_writer write, void *entry) {
    int64_t offset = page->skip;
    int64_t limit = sb_arg_number(call, sb_row_limit_name(call->tool));
    if (sb_member_before(data, "offset", result->rows).at)
        page->skip = 0; /* the backend did */
    result->row = sb_json_iterate(result->rows);
    while (!page->full && page->shown < limit && sb_json_next(&result->row))
        sb_page_add(page, write, entry);
    int64_t received = (int64_t)sb_json_pass(&result->member, &call->landmarks);
    summary found = read_summary(data, result);
    int64_t known = offset - page->skip + received;
    int64_t total = sb_json_int_or(found.total, -1);
    bool backend_cut = sb_json_is_true(found.limited) && total != known;
    bool more = backend_cut || known > offset + page->shown;
    result->elapsed_ms = found.elapsed;
    result->extent = (sb_extent){
        .noun = "row",
        .offset = offset,
        .total = backend_cut ? total : known,
        .more = more,
        .limit = page->shown == limit ? limit : 0,
        .counted = true,
        .advice =
            call->verdict.ordered ? nullptr : "Without ORDER BY, pages may overlap or miss rows.",
    };
}
