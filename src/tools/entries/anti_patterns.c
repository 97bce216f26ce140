/* Shows tables' anti-patterns with the weightiest first, and each explanation once.
 * The reply has every table that was examined, clean ones too, in no useful order. */
#include "entries.h"

#include "sqlbridge/base/map.h"
#include "sqlbridge/base/severity.h"

#include <stdlib.h>

typedef struct {
    sb_json table_name, pattern;
    sb_severity severity;
    int64_t rows;
} finding;

static finding read_finding(sb_json table_name, sb_json pattern) {
    finding found = {table_name, pattern, SB_SEVERITY_CRITICAL,
                     sb_json_int_or(sb_json_path(pattern, "details.row_count"), 0)};
    sb_json severity = sb_json_get(pattern, "severity");
    while (found.severity > SB_SEVERITY_INFO &&
           !sb_json_is(severity, sb_severity_name(found.severity)))
        found.severity--;
    return found;
}

/* No fault in an empty table is urgent. */
static int by_weight(const void *left, const void *right) {
    const finding *a = left, *b = right;
    if ((a->rows > 0) != (b->rows > 0))
        return a->rows > 0 ? -1 : 1;
    if (a->severity != b->severity)
        return a->severity > b->severity ? -1 : 1;
    if (a->rows != b->rows)
        return a->rows > b->rows ? -1 : 1;
    return (a->pattern.at > b->pattern.at) - (a->pattern.at < b->pattern.at);
}

static bool repeats(const sb_json_iter *member, const finding *first) {
    static const char *const explanations[] = {"evidence", "impact", "recommendation"};
    for (size_t i = 0; first && i < SB_COUNT(explanations); i++)
        if (sb_json_is(member->key, explanations[i]))
            return sb_str_eq(sb_json_span(member->value),
                             sb_json_span(sb_json_get(first->pattern, explanations[i])));
    return false;
}

/* `first` is the first of its type, if that is another. Gives whether anything was left to it. */
static bool write_finding(const finding *found, const finding *first, sb_buf *out,
                          sb_buf *scratch) {
    bool abridged = false;
    sb_json_open_object(out, nullptr);
    sb_json_put_value(out, "tableName", found->table_name);
    for (sb_json_iter member = sb_json_iterate(found->pattern);
         member.in_object && sb_json_next(&member);) {
        if (repeats(&member, first)) {
            abridged = true;
        } else {
            sb_json_put_key(out, sb_json_view(member.key, scratch));
            sb_json_put_value(out, nullptr, member.value);
        }
    }
    sb_json_close_object(out);
    return abridged;
}

static void show_findings(sb_call *call, finding *findings, size_t count, sb_page *page) {
    sb_buf list = {};
    sb_map firsts = {};
    bool abridged = false;
    if (count)
        qsort(findings, count, sizeof *findings, by_weight);
    sb_json_open_array(&list, nullptr);
    for (size_t i = 0; i < count; i++) {
        sb_str type = sb_json_span(sb_json_get(findings[i].pattern, "type"));
        const finding *first = sb_map_get(&firsts, type);
        abridged |= write_finding(&findings[i], first, &list, &page->scratch);
        if (!first)
            sb_map_put(&firsts, type, &findings[i]);
    }
    sb_json_close_array(&list);
    sb_map_fini(&firsts);
    if (abridged)
        sb_page_note(page, "An explanation that is left out is that of the first of its type.");
    sb_show_rewritten(call, &list, page);
}

void sb_show_anti_patterns(sb_call *call, sb_json data, sb_page *page) {
    if (sb_json_type_of(data) == SB_JSON_ARRAY) {
        sb_show_outline(call, data, page);
        return;
    }
    finding *findings = nullptr;
    size_t examined = 0, flawed = 0, count = 0;
    for (sb_json_iter table = sb_json_iterate(data); sb_json_next(&table);) {
        if (!sb_select_table(call, table.value, "tableName"))
            continue;
        size_t before = count;
        sb_json name = sb_json_get(table.value, "tableName");
        for (sb_json_iter pattern = sb_json_iterate(sb_json_get(table.value, "antiPatterns"));
             sb_json_next(&pattern);)
            *SB_ARENA_PUSH(&call->arena, findings, count) = read_finding(name, pattern.value);
        examined++;
        flawed += count > before;
    }
    if (examined)
        sb_page_note(page, "Tables with anti-patterns: %zu of %zu.", flawed, examined);
    else
        sb_page_note(page, "No table was examined, so this is no proof of a clean schema.");
    show_findings(call, findings, count, page);
}
