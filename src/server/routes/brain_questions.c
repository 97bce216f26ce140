/* The routes that take a question: context, ranked tables and rules. */
#include "brain.h"

#include "sqlbridge/base/clock.h"
#include "sqlbridge/base/utf8.h"
#include "sqlbridge/brain/ranking.h"

constexpr int DEFAULT_TOP_K = 20;
#define RULE_TYPE "BUSINESS_RULE"

static sb_str question_of(sb_exchange *exchange, const char *parameter) {
    sb_json member = sb_json_get(exchange->body, "question");
    if (parameter)
        return sb_str_trim(sb_str_from(sb_exchange_param(exchange, parameter)));
    if (sb_json_type_of(member) != SB_JSON_STRING)
        return SB_STR("");
    return sb_str_trim(sb_str_from(sb_json_dup(member, &exchange->arena)));
}

static bool has_question(sb_exchange *exchange, const char *parameter, sb_error *error) {
    return question_of(exchange, parameter).len ||
           SB_FAIL(error, SB_ERR_INVALID, "Give a question in plain words as `%s`.",
                   parameter ? parameter : "question");
}

/* Since the request began, reading the schema included. */
static void put_duration(sb_exchange *exchange) {
    sb_json_put_int(exchange->reply, "durationMs",
                    exchange->job.limit_ms - sb_job_remaining_ms(&exchange->job));
}

/* `applies` is NULL for all. Gives how many it wrote. */
static size_t put_rules_text(sb_exchange *exchange, const char *key, const bool *applies) {
    const sb_connection *connection = exchange->connection;
    sb_buf text = {};
    size_t count = 0;
    for (size_t i = 0; i < connection->rule_count; i++) {
        if (applies && !applies[i])
            continue;
        sb_buf_puts(&text, count++ ? "  " : "Rules\n  ");
        sb_utf8_printable(&text, sb_str_trim(sb_str_from(connection->rules[i])));
        sb_buf_putc(&text, '\n');
    }
    sb_json_put_str(exchange->reply, key, sb_buf_str(&text));
    sb_buf_fini(&text);
    return count;
}

static sb_context put_description(sb_buf *out, const sb_ranking *ranking, size_t count) {
    sb_buf text = {};
    sb_context context = sb_ranking_describe(ranking, count, &text);
    sb_json_put_str(out, "trainingContext", sb_buf_str(&text));
    sb_buf_fini(&text);
    return context;
}

static bool reply_context(sb_exchange *exchange, const sb_brain *brain, sb_error *) {
    sb_buf *out = exchange->reply;
    sb_ranking ranking = sb_brain_ask(brain, question_of(exchange, nullptr), &exchange->arena);
    sb_json_open_object(out, nullptr);
    sb_context context = put_description(out, &ranking, ranking.likely_count);
    size_t rules = put_rules_text(exchange, "companyKnowledgeContext", ranking.rule_applies);
    sb_json_put_text(out, "companyKnowledgeDiagnosticsContext", "");
    sb_json_open_array(out, "ragTableNames");
    for (size_t i = 0; i < context.table_count; i++)
        sb_json_put_text(out, nullptr, ranking.tables[i].table->label);
    sb_json_close_array(out);
    sb_json_put_text(out, "retrievalIntent", "GENERAL");
    sb_json_put_int(out, "retrievalTopK", (int64_t)context.table_count);

    static const char *const types[] = {"SCHEMA_DDL", "RELATIONSHIP", "DOCUMENTATION",
                                        "COMPANY_KNOWLEDGE"};
    const size_t counts[] = {context.table_count, context.join_count, context.note_count, rules};
    size_t total = 0;
    sb_json_open_object(out, "typeCounts");
    for (size_t i = 0; i < SB_COUNT(types); total += counts[i++])
        if (counts[i])
            sb_json_put_int(out, types[i], (int64_t)counts[i]);
    sb_json_close_object(out);
    sb_json_put_int(out, "resultCount", (int64_t)total);
    put_duration(exchange);
    sb_json_put_bool(out, "skipped", false);
    sb_json_put_null(out, "skipReason");
    sb_json_close_object(out);
    return true;
}

bool sb_route_context(sb_exchange *exchange, sb_error *error) {
    return has_question(exchange, nullptr, error) &&
           sb_with_brain(exchange, SB_BRAIN_MAX_AGE_MS, reply_context, error);
}

static void put_result(sb_buf *out, sb_ranked_table ranked) {
    sb_buf text = {};
    sb_json_open_object(out, nullptr);
    sb_json_put_text(out, "id", ranked.table->label);
    sb_json_put_text(out, "type", "SCHEMA_DDL");
    sb_json_put_double(out, "score", ranked.score, 4);
    sb_table_preview(ranked.table, &text);
    sb_json_put_str(out, "preview", sb_buf_str(&text));
    sb_buf_truncate(&text, 0);
    sb_json_open_object(&text, nullptr);
    sb_json_put_text(&text, "tableName", ranked.table->label);
    sb_json_close_object(&text);
    sb_json_put_str(out, "metadata", sb_buf_str(&text));
    sb_json_close_object(out);
    sb_buf_fini(&text);
}

static bool reply_ranked(sb_exchange *exchange, const sb_brain *brain, sb_error *error) {
    int64_t top_k = DEFAULT_TOP_K;
    if (!sb_brain_number(exchange, "topK", 1, SB_RANKING_MAX_TABLES, &top_k, error))
        return false;
    sb_buf *out = exchange->reply;
    sb_str question = question_of(exchange, "q");
    sb_ranking ranking = sb_brain_ask(brain, question, &exchange->arena);
    size_t count = SB_MIN((size_t)top_k, ranking.table_count);
    sb_json_open_object(out, nullptr);
    sb_json_put_text(out, "connectionId", exchange->connection->id);
    sb_json_put_str(out, "question", question);
    sb_json_put_int(out, "topK", top_k);
    sb_json_put_int(out, "resultCount", (int64_t)count);
    put_duration(exchange);
    sb_json_put_bool(out, "azureSearchEnabled", false);
    put_description(out, &ranking, SB_MIN(count, ranking.likely_count));
    put_rules_text(exchange, "companyKnowledgeContext", ranking.rule_applies);
    sb_json_open_array(out, "results");
    for (size_t i = 0; i < count; i++)
        put_result(out, ranking.tables[i]);
    sb_json_close_array(out);
    sb_json_close_object(out);
    return true;
}

bool sb_route_retrieve(sb_exchange *exchange, sb_error *error) {
    return has_question(exchange, "q", error) &&
           sb_with_brain(exchange, SB_BRAIN_MAX_AGE_MS, reply_ranked, error);
}

static void put_rule(sb_buf *out, const sb_connection *connection, size_t rule) {
    sb_json_open_object(out, nullptr);
    sb_json_put_format(out, "id", "%s:%zu", connection->id, rule + 1);
    sb_json_put_text(out, "connectionId", connection->id);
    sb_json_put_text(out, "ruleType", RULE_TYPE);
    sb_json_put_text(out, "ruleText", connection->rules[rule]);
    sb_json_put_int(out, "confidence", 100);
    sb_json_put_bool(out, "isActive", true);
    sb_json_put_nulls(out, "tableName columnName createdAt createdBy updatedAt updatedBy");
    sb_json_close_object(out);
}

static void put_guardrail(sb_buf *out, const char *rule) {
    sb_json_open_object(out, nullptr);
    sb_json_put_text(out, "type", RULE_TYPE);
    sb_json_put_text(out, "sourceText", rule);
    sb_json_put_int(out, "confidence", 100);
    sb_json_put_nulls(out, "tableName columnName value");
    sb_json_close_object(out);
}

static void put_rules(sb_exchange *exchange, const bool *applies) {
    const sb_connection *connection = exchange->connection;
    sb_buf *out = exchange->reply;
    sb_json_open_object(out, nullptr);
    sb_json_put_text(out, "connectionId", connection->id);
    sb_json_put_int(out, "activeRuleCount", (int64_t)connection->rule_count);
    sb_json_open_array(out, "activeRules");
    for (size_t i = 0; i < connection->rule_count; i++)
        put_rule(out, connection, i);
    sb_json_close_array(out);
    size_t count = put_rules_text(exchange, "guardrailContext", applies);
    sb_json_put_int(out, "applicableGuardrailCount", (int64_t)count);
    sb_json_open_array(out, "applicableGuardrails");
    for (size_t i = 0; i < connection->rule_count; i++)
        if (!applies || applies[i])
            put_guardrail(out, connection->rules[i]);
    sb_json_close_array(out);
    sb_json_close_object(out);
}

static bool reply_narrowed(sb_exchange *exchange, const sb_brain *brain, sb_error *) {
    sb_str question = question_of(exchange, "question");
    put_rules(exchange, sb_brain_ask(brain, question, &exchange->arena).rule_applies);
    return true;
}

bool sb_route_rules(sb_exchange *exchange, sb_error *error) {
    if (exchange->connection->rule_count && question_of(exchange, "question").len)
        return sb_with_brain(exchange, SB_BRAIN_MAX_AGE_MS, reply_narrowed, error);
    put_rules(exchange, nullptr);
    return true;
}
