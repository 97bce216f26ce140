/* The tools that say what a database's tables mean. */
#include "entries.h"

#define RULE_OMITS SB_BOOKKEEPING "id isActive=true createdBy updatedBy guardrailContext "
#define TABLE_ARG {"table", SB_ARG_TEXT, "As in get_schema."}

static void show_context(sb_call *call, sb_json context, sb_page *page) {
    sb_json text = sb_json_get(context, "trainingContext");
    if (sb_json_is_true(sb_json_get(context, "skipped")))
        sb_page_note(page, "The search was skipped, so there is no context. Use get_schema.");
    else if (sb_json_int_or(sb_json_get(context, "resultCount"), 1) == 0 &&
             (!sb_json_is_set(text) || sb_json_is(text, "")))
        sb_page_note(page, "Nothing matches the question. Reword it, or use get_schema.");
    sb_show_outline(call, context, page);
}

/* Guardrails restate the rules, and only they are narrowed by the question. */
static void show_rules(sb_call *call, sb_json rules, sb_page *page) {
    bool narrowed = sb_arg_text(call, "question").len > 0;
    if (narrowed && sb_json_at(sb_json_get(rules, "activeRules"), 0).at)
        sb_page_note(page, "Only what applies is shown. Leave question out for every rule.");
    sb_outline_add(page, rules,
                   narrowed ? RULE_OMITS "activeRules"
                            : RULE_OMITS "applicableGuardrails applicableGuardrailCount");
    sb_answer_parts(call, page, false);
}

/* DeepSQL passes over both filters. */
static void select_joins(sb_call *call, sb_json joins, sb_buf *out) {
    double least = (double)sb_arg_number(call, "minConfidence");
    sb_json_open_array(out, nullptr);
    for (sb_json_iter join = sb_json_iterate(joins); sb_json_next(&join);)
        if (sb_json_double_or(sb_json_get(join.value, "confidenceScore"), least) >= least &&
            (sb_select_table(call, join.value, "sourceTable") ||
             sb_select_table(call, join.value, "targetTable")))
            sb_json_put_value(out, nullptr, join.value);
    sb_json_close_array(out);
}

#define JOIN_OMITS SB_BOOKKEEPING "id isSelfJoin sampleQuery joinCount=0 distinctQueryCount "

/* Our server writes the join as SQL, which names both of its sides. */
static void show_joins(sb_call *call, sb_json joins, sb_page *page) {
    bool written = sb_json_is_set(sb_json_get(sb_json_at(joins, 0), "joinCondition"));
    sb_outline_add(page, joins,
                   written ? JOIN_OMITS "sourceTable sourceColumn targetTable targetColumn"
                           : JOIN_OMITS);
    sb_answer_parts(call, page, true);
}

static void add_scope(sb_call *call) {
    bool column = sb_arg_text(call, "columnName").len > 0;
    sb_json_put_text(&call->body, "scopeType", column ? "COLUMN" : "TABLE");
}

#define NOTE_OMITS "connectionId scopeType updatedAt stale=false"

const sb_tool sb_brain_tools[] = {
    {
        "get_brain_context",
        "Find tables for a question",
        "Gives the tables, joins and rules that a question needs. Call it before writing SQL.",
        .sets = SB_CORE,
        .rights = SB_RIGHTS_TOLD,
        .args =
            SB_ARGS(SB_CONNECTION_ARG, SB_REQUIRED_ARG("question", "In plain words."),
                    {"topK", SB_ARG_INTEGER, "For a ranked list instead.", .min = 1, .max = 100},
                    SB_OFFSET_ARG),
        .route = {SB_POST, "/training/context/{connectionId}", "question"},
        .when = "topK",
        .other_route = {SB_GET, "/training/retrieve/{connectionId}?q={question}&topK={topK}"},
        .show = show_context,
        .omit = "connectionId question topK retrievalTopK retrievalIntent resultCount durationMs "
                "typeCounts skipped azureSearchEnabled azureSearch id",
    },
    {
        "list_business_rules",
        "List business rules",
        "Lists the rules that SQL here should follow, such as required filters.",
        .sets = SB_CORE,
        .args = SB_ARGS(SB_CONNECTION_ARG, {"question", SB_ARG_TEXT, "Picks those that apply."},
                        SB_OFFSET_ARG),
        .route = {SB_GET, "/business-rules/connection/{connectionId}?question={question}"},
        .show = show_rules,
    },
    {
        "get_relationships",
        "List joins",
        "Lists how tables join, declared or inferred, with a confidence of 0-100.",
        .sets = SB_CORE,
        .args = SB_ARGS(SB_CONNECTION_ARG, TABLE_ARG,
                        {"minConfidence", SB_ARG_INTEGER, "Lower it for guesses.", .max = 100},
                        SB_OFFSET_ARG),
        .route = {SB_GET, "/brain/inferred-relationships/{connectionId}"
                          "?table={table}&minConfidence={minConfidence}"},
        .select = select_joins,
        .show = show_joins,
        .empty = "No join is known. get_schema gives any declared foreign keys.",
    },
    {
        "get_anti_patterns",
        "Find anti-patterns",
        "Finds design faults in tables, or wasteful habits in queries, with fixes.",
        .sets = SB_CORE,
        .args = SB_ARGS(SB_CONNECTION_ARG,
                        {"kind", SB_ARG_CHOICE, "", .fallback = "table", .choices = "table query"},
                        {"limit", SB_ARG_INTEGER, "Of queries.", .min = 1, .max = 500}, TABLE_ARG,
                        SB_OFFSET_ARG),
        .route = {SB_GET, "/brain/table-anti-patterns/{connectionId}?table={table}"},
        .when = "kind=query",
        .other_route = {SB_GET, "/brain/query-anti-patterns/{connectionId}?limit={limit}"},
        .show = sb_show_anti_patterns,
        .omit = SB_BOOKKEEPING "id queryFingerprint "
                               "firstDetectedAt lastDetectedAt row_count=0",
    },
    {
        "list_brain_recommendations",
        "List tables that need notes",
        "Lists the tables and columns that most need a note on what they mean.",
        .sets = SB_IN_ALL,
        .rights = SB_RIGHTS_TOLD,
        .args = SB_ARGS(SB_CONNECTION_ARG, SB_LIMIT_ARG(100, "10"), SB_OFFSET_ARG),
        .route = {SB_GET, "/brain/notes/suggestions/{connectionId}?limit={limit}"},
        .omit = "generatedAt scopeType",
    },
    {
        "save_brain_note",
        "Save a note",
        "Saves a note on a table or column, which get_brain_context then gives to everyone. Save "
        "only what the user has confirmed.",
        .sets = SB_IN_ALL,
        .effect = SB_ADDS_RECORD,
        .rights = SB_RIGHTS_NEEDED,
        .args = SB_ARGS(SB_CONNECTION_ARG, SB_REQUIRED_ARG("tableName", ""),
                        SB_REQUIRED_ARG("noteText", ""),
                        {"columnName", SB_ARG_TEXT, "For a note on one column."}),
        .route = {SB_POST, "/brain/notes", "connectionId tableName columnName noteText"},
        .extend = add_scope,
        .omit = NOTE_OMITS,
        .note = "The note was saved.",
    },
    {
        "list_brain_notes",
        "List notes",
        "Lists the notes saved on tables and columns.",
        .sets = SB_IN_ALL,
        .args = SB_ARGS(SB_CONNECTION_ARG, SB_TABLE_NAME_ARG,
                        {"columnName", SB_ARG_TEXT, "Only this column."}, SB_OFFSET_ARG),
        .route = {SB_GET,
                  "/brain/notes/{connectionId}?tableName={tableName}&columnName={columnName}"},
        .omit = NOTE_OMITS,
    },
    {
        "reinit_connection_brain",
        "Relearn a database",
        "Has the backend study a database's schema and workload again.",
        .sets = SB_IN_ALL,
        .effect = SB_ADDS_RECORD,
        .args = SB_ARGS(SB_CONNECTION_ARG,
                        {"force", SB_ARG_BOOL, "Even if nothing changed.", .fallback = "false"}),
        .route = {SB_POST, "/connections/{connectionId}/reinit?force={force}"},
    },
    {0},
};
