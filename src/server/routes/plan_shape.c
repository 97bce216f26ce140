/* A judged plan in DeepSQL's shape. */
#include "plan_shape.h"

#include "sqlbridge/base/clock.h"
#include "sqlbridge/base/map.h"

#include <math.h>

static void put_count(sb_buf *out, const char *key, double count) {
    sb_json_put_double(out, key, count, 0);
}

static void put_identity(sb_buf *out, const sb_plan_step *step) {
    const sb_plan_node *node = step->node;
    sb_json_put_int(out, "nodeId", (int64_t)step->number);
    sb_json_put_text(out, "nodeType", node->type);
    sb_json_put_text(out, "schemaName", node->schema);
    sb_json_put_text(out, "tableName", node->table);
    sb_json_put_text(out, "aliasName", node->alias);
    sb_json_put_text(out, "key", node->index);
    sb_json_put_text(out, "indexCondition", node->index_condition);
    sb_json_put_text(out, "filter", node->filter);
    sb_json_put_text(out, "joinType", node->join_type);
    sb_json_put_text(out, "joinCondition", node->join_condition);
    sb_json_put_text(out, "sortKey", node->sort_key);
    sb_json_put_text(out, "parentRelationship", node->relationship);
    sb_json_put_text(out, "extra", node->detail);
    sb_json_put_bool(out, "fullTableScan", node->full_scan);
    sb_json_put_bool(out, "usingIndex", node->index);
    sb_json_put_bool(out, "usingFilesort", node->sorts);
    sb_json_put_bool(out, "usingTemporary", node->temporary || node->spilled);
    sb_json_put_nulls(out, "selectType accessType possibleKeys keyLength ref additionalInfo");
}

static void put_figures(sb_buf *out, const sb_plan_node *node) {
    sb_json_put_double(out, "startupCost", node->startup_cost, 2);
    sb_json_put_double(out, "totalCost", node->total_cost, 2);
    sb_json_put_double(out, "cost", node->total_cost, 2);
    sb_json_put_double(out, "totalCostWithChildren", node->total_cost, 2);
    put_count(out, "planRows", node->rows);
    put_count(out, "estimatedRows", node->rows);
    put_count(out, "planWidth", node->width);
    sb_json_put_double(out, "actualStartupTime", node->actual_startup_ms, 3);
    sb_json_put_double(out, "actualTotalTime", node->actual_ms, 3);
    sb_json_put_double(out, "executionTimeMs", node->actual_ms * node->loops / node->processes, 3);
    put_count(out, "actualRows", node->actual_rows);
    put_count(out, "actualLoops", node->loops);
    put_count(out, "rowsRemovedByFilter", node->rows_removed);
}

static void put_step(sb_buf *out, const char *key, const sb_plan_step *step, const char *measure) {
    sb_json_open_object(out, key);
    put_identity(out, step);
    put_figures(out, step->node);
    sb_json_put_double(out, "selfShare", step->share, 3);
    sb_json_put_bool(out, "isSlowNode", step->costly);
    if (step->costly)
        sb_json_put_format(out, "slowReason", "%.0f%% of the %s", 100 * step->share, measure);
    else
        sb_json_put_null(out, "slowReason");
    sb_json_put_int(out, "depth", (int64_t)step->height);
    sb_json_open_array(out, "children");
    for (size_t i = 0; i < step->node->child_count; i++)
        put_step(out, nullptr, &step->children[i], measure);
    sb_json_close_array(out);
    sb_json_close_object(out);
}

static void put_issue(sb_buf *out, const sb_plan_issue *issue) {
    sb_json_open_object(out, nullptr);
    sb_json_put_text(out, "severity", sb_severity_name(issue->severity));
    sb_json_put_text(out, "type", issue->type);
    sb_json_put_text(out, "tableName", issue->step->node->table);
    sb_json_put_format(out, "nodePath", "%zu", issue->step->number);
    sb_json_put_text(out, "message", issue->message);
    sb_json_put_text(out, "technicalDetails", issue->step->node->filter);
    sb_json_put_text(out, "recommendation", issue->fix);
    sb_json_put_text(out, "suggestedSQL", issue->fix_sql);
    sb_json_put_double(out, "estimatedImpact", 100 * issue->step->share, 1);
    put_count(out, "affectedRows", issue->rows);
    sb_json_put_nulls(out, "costImpact timeImpact");
    sb_json_close_object(out);
}

static void put_index(sb_buf *out, const sb_plan_index *index) {
    sb_json_open_object(out, nullptr);
    sb_json_put_text(out, "schemaName", index->table->schema);
    sb_json_put_text(out, "tableName", index->table->name);
    sb_json_put_texts(out, "columns", index->columns, index->column_count);
    sb_json_put_text(out, "indexType", "BTREE");
    sb_json_put_text(out, "priority", sb_severity_name(index->priority));
    sb_json_put_text(out, "reasoning", index->reason);
    sb_json_put_text(out, "suggestedSQL", index->sql);
    sb_json_put_nulls(out, "id connectionId detectedAt applied metrics");
    sb_json_close_object(out);
}

static void put_verdict(sb_buf *out, const sb_plan_review *review) {
    sb_json_put_text(out, "aiSummary", review->summary);
    sb_json_put_int(out, "performanceScore", review->score);
    sb_json_put_text(
        out, "overallSeverity",
        sb_severity_name(review->issue_count ? review->issues[0].severity : SB_SEVERITY_INFO));
    sb_json_put_format(out, "summaryStats", "Score: %d/100 | Issues: %zu", review->score,
                       review->issue_count);
    sb_json_open_array(out, "issues");
    for (size_t i = 0; i < review->issue_count; i++)
        put_issue(out, &review->issues[i]);
    sb_json_close_array(out);
    double improvable = 0;
    sb_json_open_array(out, "indexRecommendations");
    for (size_t i = 0; i < review->index_count; i++) {
        put_index(out, &review->indexes[i]);
        improvable += review->indexes[i].share;
    }
    sb_json_close_array(out);
    sb_json_put_double(out, "totalEstimatedImprovement", 100 * improvable, 1);
    sb_json_put_raw(out, "optimizationSuggestions", SB_STR("[]"));
}

static void put_totals(sb_buf *out, const sb_plan *plan) {
    sb_json_put_bool(out, "wasExecuted", plan->executed);
    sb_json_put_double(out, "estimatedCost", plan->root.total_cost, 2);
    put_count(out, "estimatedRows", plan->root.rows);
    put_count(out, "actualRows", plan->root.actual_rows);
    put_count(out, "pagesRead", plan->pages);
    sb_json_put_double(out, "planningTimeMs", plan->planning_ms, 3);
    sb_json_put_double(out, "executionTimeMs", plan->execution_ms, 3);
    sb_json_put_double(out, "totalTimeMs", plan->execution_ms + fmax(plan->planning_ms, 0), 3);
    sb_json_put_texts(out, "notes", plan->notes, plan->note_count);
}

/* Equal for plans that take the same steps, whatever their figures. */
static void write_outline(const sb_plan_node *node, sb_buf *out) {
    sb_buf_printf(out, "%s,%s,%s(", node->type, sb_str_from(node->table).ptr,
                  sb_str_from(node->index).ptr);
    for (size_t i = 0; i < node->child_count; i++)
        write_outline(&node->children[i], out);
    sb_buf_putc(out, ')');
}

static void write_without_values(sb_str query, sb_dialect dialect, sb_buf *out) {
    sb_lexer lexer = sb_lexer_start(query, dialect);
    const char *end = query.ptr;
    for (sb_token token; (token = sb_lexer_next(&lexer)).kind != SB_TOKEN_END;) {
        bool is_value = token.kind == SB_TOKEN_STRING || token.kind == SB_TOKEN_NUMBER ||
                        token.kind == SB_TOKEN_PARAMETER;
        sb_buf_puts(out, out->len && token.text.ptr != end ? " " : "");
        sb_buf_add(out, is_value ? SB_STR("?") : token.text);
        end = token.text.ptr + token.text.len;
    }
}

void sb_plan_reply(sb_exchange *exchange, sb_str query, const sb_plan *plan,
                   const sb_plan_review *review) {
    sb_buf *out = exchange->reply, text = {};
    const sb_source *source = exchange->connection->source;
    sb_json_open_object(out, nullptr);
    sb_json_put_text(out, "connectionId", exchange->connection->id);
    sb_json_put_text(out, "dbType", sb_source_engine(source));
    sb_json_put_text(out, "analyzedAt", sb_timestamp_zoneless(sb_clock_unix_ms()).text);
    sb_json_put_nulls(out, "planParseError aiOptimization actualCost");
    put_totals(out, plan);
    put_verdict(out, review);
    sb_json_put_int(out, "nodeCount", (int64_t)review->step_count);
    put_step(out, "planTree", review->root, review->measure);
    write_outline(&plan->root, &text);
    sb_json_put_format(out, "planSignature", "%016llx",
                       (unsigned long long)sb_hash(sb_buf_str(&text)));
    sb_json_put_str(out, "query", query);
    sb_buf_truncate(&text, 0);
    write_without_values(query, sb_source_dialect(source), &text);
    sb_json_put_str(out, "normalizedQuery", sb_buf_str(&text));
    sb_json_put_text(out, "planText", plan->raw);
    sb_json_put_text(out, "planJson", plan->raw_is_json ? plan->raw : nullptr);
    sb_json_close_object(out);
    sb_buf_fini(&text);
}
