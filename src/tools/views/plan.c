/* Shows a plan as a line for each step, and then what was found in it. */
#include "table.h"
#include "views.h"

enum { INDENT = 2 };

typedef struct {
    const char *label;
    const char *name;
} field;

static const field step_fields[] = {
    {"", "nodeType"},
    {" on ", "tableName"},
    {" as ", "aliasName"},
    {" using ", "key"},
    {" join=", "joinType"},
    {" access=", "accessType"},
    {" cost=", "totalCost"},
    {" rows=", "planRows"},
    {" actualRows=", "actualRows"},
    {" loops=", "actualLoops"},
    {" ms=", "actualTotalTime"},
    {" removedByFilter=", "rowsRemovedByFilter"},
    {"; index condition: ", "indexCondition"},
    {"; filter: ", "filter"},
    {"; join condition: ", "joinCondition"},
    {"; sort key: ", "sortKey"},
    {"; possible keys: ", "possibleKeys"},
    {"; ", "extra"},
};

/* What PostgreSQL's own plan says of a step, and the field of the tree that says it if any does. */
static const struct {
    const char *name;
    const char *field;
} raw_details[] = {
    {"Index Name", "key"},
    {"Sort Key", "sortKey"},
    {"Hash Cond", "joinCondition"},
    {"Merge Cond", "joinCondition"},
    {"Join Filter", "joinCondition"},
    {"Sort Method", "extra"},
    {"Group Key"},
    {"Subplan Name", "extra"},
};

typedef struct {
    sb_json node;
    sb_json raw; /* the same step in PostgreSQL's plan, or missing */
    int indent;
} step;

static void write_detail(sb_page *page, sb_str name, sb_json value) {
    if (!sb_json_is_set(value))
        return;
    sb_buf_puts(&page->body, "; ");
    sb_table_phrase(page, name);
    sb_buf_puts(&page->body, ": ");
    if (sb_json_type_of(value) != SB_JSON_ARRAY) {
        sb_table_phrase(page, sb_json_view(value, &page->scratch));
        return;
    }
    const char *separator = "";
    for (sb_json_iter item = sb_json_iterate(value); sb_json_next(&item); separator = ", ") {
        sb_buf_puts(&page->body, separator);
        sb_table_phrase(page, sb_json_view(item.value, &page->scratch));
    }
}

static bool is_unaliased(sb_json node) {
    return sb_str_eq(sb_json_span(sb_json_get(node, "aliasName")),
                     sb_json_span(sb_json_get(node, "tableName")));
}

static void write_step(sb_page *page, void *entry) {
    const step *at = entry;
    sb_buf_printf(&page->body, "%*s-> ", at->indent, "");
    for (size_t i = 0; i < SB_COUNT(step_fields); i++) {
        sb_json value = sb_json_get(at->node, step_fields[i].name);
        if (sb_json_is_set(value) &&
            !(strcmp(step_fields[i].name, "aliasName") == 0 && is_unaliased(at->node))) {
            sb_buf_puts(&page->body, step_fields[i].label);
            sb_table_phrase(page, sb_json_view(value, &page->scratch));
        }
    }
    sb_json more = sb_json_get(at->node, "additionalInfo");
    for (sb_json_iter item = sb_json_iterate(more); item.in_object && sb_json_next(&item);)
        write_detail(page, sb_json_view(item.key, &page->scratch), item.value);
    for (size_t i = 0; i < SB_COUNT(raw_details); i++)
        if (!raw_details[i].field || !sb_json_is_set(sb_json_get(at->node, raw_details[i].field)))
            write_detail(page, sb_str_from(raw_details[i].name),
                         sb_json_get(at->raw, raw_details[i].name));
    sb_buf_putc(&page->body, '\n');
}

static void add_steps(sb_page *page, step at) {
    sb_page_add(page, write_step, &at);
    sb_json_iter raw = sb_json_iterate(sb_json_get(at.raw, "Plans"));
    for (sb_json_iter child = sb_json_iterate(sb_json_get(at.node, "children"));
         sb_json_next(&child);)
        add_steps(page, (step){child.value, sb_json_next(&raw) ? raw.value : (sb_json){},
                               at.indent + INDENT});
}

#define NOT_FINDINGS                                                                               \
    "connectionId query normalizedQuery dbType planTree planJson planSignature analyzedAt "        \
    "wasExecuted nodeCount summaryStats actualCost estimatedCost estimatedRows totalTimeMs "       \
    "totalEstimatedImprovement estimatedImpact nodePath id detectedAt applied indexType=BTREE"

static bool issues_have_every_index(sb_json plan) {
    sb_str issues = sb_json_span(sb_json_get(plan, "issues"));
    for (sb_json_iter index = sb_json_iterate(sb_json_get(plan, "indexRecommendations"));
         sb_json_next(&index);) {
        sb_json sql = sb_json_get(index.value, "suggestedSQL");
        if (!sb_json_is_set(sql) || !sb_str_find(issues, sb_json_span(sql)))
            return false;
    }
    return true;
}

void sb_show_plan(sb_call *call, sb_json plan, sb_page *page) {
    sb_json tree = sb_json_get(plan, "planTree"), raw;
    if (!sb_json_is_true(sb_json_get(plan, "wasExecuted")))
        sb_page_note(page, "The statement was only planned, not run: all figures are estimates.");
    else if (call->verdict.class == SB_SQL_WRITE)
        sb_page_note(page,
                     "The write really ran; do not repeat it. actualRows and ms are for one loop.");
    else
        sb_page_note(page, "The statement ran. actualRows and ms are measured, for one loop.");
    if (sb_json_type_of(tree) == SB_JSON_OBJECT) {
        sb_buf text = {};
        sb_error unused;
        if (!sb_json_parse(sb_json_view(sb_json_get(plan, "planJson"), &text), &raw, &unused))
            raw = (sb_json){};
        add_steps(page, (step){tree, sb_json_get(sb_json_at(raw, 0), "Plan")});
        sb_buf_fini(&text);
    }
    /* Without a tree, the score was worked out from nothing. */
    const char *omit =
        sb_arena_format(&call->arena, NOT_FINDINGS " %s%s",
                        page->seen ? "planText" : "performanceScore overallSeverity",
                        issues_have_every_index(plan) ? " indexRecommendations" : "");
    sb_outline_add(page, plan, omit);
    sb_answer_parts(call, page, false);
}
