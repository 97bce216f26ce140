/* The routes of slow queries, index recommendations and catalogue probes. */
#include "sqlbridge/advisor/advisor.h"

#include "brain.h"

constexpr int DEFAULT_SLOW_QUERIES = 10;
constexpr int MAX_SLOW_QUERIES = 10000;
constexpr int DEFAULT_TOP = 5;
constexpr int MAX_TOP = 50;
constexpr int DEFAULT_LOCK_SECONDS = 5;
constexpr int MAX_LOCK_SECONDS = 600;

#define ADVISOR(exchange)                                                                          \
    (&(sb_advisor){(exchange)->connection->source, (exchange)->store, (exchange)->connection->id,  \
                   &(exchange)->job, (exchange)->reply})

static sb_str param(sb_exchange *exchange, const char *name) {
    return sb_str_trim(sb_str_from(sb_exchange_param(exchange, name)));
}

static bool slow_queries(sb_exchange *exchange, sb_error *error) {
    sb_str typed = param(exchange, "threshold");
    double threshold_ms = SB_USUAL_THRESHOLD;
    int64_t limit = DEFAULT_SLOW_QUERIES;
    if (typed.len && (!sb_str_to_double(typed, &threshold_ms) || threshold_ms < 0))
        return SB_FAIL(error, SB_ERR_INVALID, "threshold must be a number of milliseconds.");
    return sb_brain_number(exchange, "limit", 1, MAX_SLOW_QUERIES, &limit, error) &&
           sb_advisor_slow_queries(ADVISOR(exchange), threshold_ms, (size_t)limit, error);
}

static bool anti_patterns(sb_exchange *exchange, sb_error *error) {
    int64_t limit = 0;
    return sb_brain_number(exchange, "limit", 0, INT32_MAX, &limit, error) &&
           sb_advisor_anti_patterns(ADVISOR(exchange), limit ? (size_t)limit : SIZE_MAX, error);
}

static bool top(sb_exchange *exchange, sb_error *error) {
    int64_t limit = DEFAULT_TOP;
    return sb_brain_number(exchange, "limit", 1, MAX_TOP, &limit, error) &&
           sb_advisor_top(ADVISOR(exchange), (size_t)limit, error);
}

static bool list_all(sb_exchange *exchange, sb_error *error) {
    return sb_advisor_list(ADVISOR(exchange), false, error);
}

static bool list_pending(sb_exchange *exchange, sb_error *error) {
    return sb_advisor_list(ADVISOR(exchange), true, error);
}

static bool refresh(sb_exchange *exchange, sb_error *error) {
    return sb_advisor_refresh(ADVISOR(exchange), error);
}

static const char *locate(sb_exchange *exchange, sb_error *error) {
    sb_advice advice;
    const char *id = sb_exchange_param(exchange, "id");
    bool found = sb_ledger_find(exchange->store, id, &exchange->arena, &advice, error);
    return found ? advice.source_key : nullptr;
}

static bool dismiss(sb_exchange *exchange, sb_error *error) {
    return sb_advisor_mark(ADVISOR(exchange), sb_exchange_param(exchange, "id"),
                           SB_ADVICE_DISMISSED, error);
}

static bool mark_applied(sb_exchange *exchange, sb_error *error) {
    return sb_advisor_mark(ADVISOR(exchange), sb_exchange_param(exchange, "id"), SB_ADVICE_APPLIED,
                           error);
}

static bool read_flag(sb_exchange *exchange, const char *name, bool *value, sb_error *error) {
    sb_str typed = param(exchange, name);
    return !typed.len || sb_str_to_bool(typed, value) ||
           SB_FAIL(error, SB_ERR_INVALID, "%s must be true or false.", name);
}

static bool may_change_indexes(const sb_exchange *exchange, sb_error *error) {
    if (!exchange->caller.admin)
        return SB_FAIL(error, SB_ERR_DENIED,
                       "Changing an index needs a token with the role admin. DRY_RUN does not.");
    return sb_source_config(exchange->connection->source)->writable ||
           SB_FAIL(
               error, SB_ERR_DENIED,
               "Connection \"%s\" has no write login. Give it a `write` entry in the connection "
               "file, or start sqlbridge --db with --allow-index-changes.",
               exchange->connection->id);
}

static bool apply(sb_exchange *exchange, sb_error *error) {
    sb_apply_request request = {sb_exchange_param(exchange, "id"), .concurrent = true};
    sb_str mode = param(exchange, "mode");
    int64_t lock_seconds = DEFAULT_LOCK_SECONDS;
    if (mode.len && !sb_apply_mode_named(mode, &request.mode))
        return SB_FAIL(error, SB_ERR_INVALID, "mode must be DRY_RUN, APPLY or APPLY_AND_MEASURE.");
    if (!read_flag(exchange, "confirm", &request.confirmed, error) ||
        !read_flag(exchange, "concurrent", &request.concurrent, error) ||
        !sb_brain_number(exchange, "lockTimeoutSeconds", 1, MAX_LOCK_SECONDS, &lock_seconds, error))
        return false;
    request.lock_timeout_ms = lock_seconds * 1000;
    bool writes = request.mode != SB_DRY_RUN && request.confirmed;
    return (!writes || may_change_indexes(exchange, error)) &&
           sb_advisor_apply(ADVISOR(exchange), &request, error);
}

static bool missing(sb_exchange *exchange, sb_error *error) {
    return sb_advisor_missing(ADVISOR(exchange), error);
}

static bool health(sb_exchange *exchange, sb_error *error) {
    return sb_advisor_health(ADVISOR(exchange), error);
}

static bool unused(sb_exchange *exchange, sb_error *error) {
    return sb_advisor_unused(ADVISOR(exchange), error);
}

static bool duplicates(sb_exchange *exchange, sb_error *error) {
    return sb_advisor_duplicates(ADVISOR(exchange), error);
}

static bool usage(sb_exchange *exchange, sb_error *error) {
    return sb_advisor_usage(ADVISOR(exchange), sb_exchange_param(exchange, "table"), error);
}

const sb_route sb_routes_advisor[] = {
    {SB_GET, "/slow-queries/analyze/{connection}", "analyze_slow_queries", slow_queries},
    {SB_GET, "/brain/query-anti-patterns/{connection}", "get_query_anti_patterns", anti_patterns},
    {SB_GET, "/index-recommendations/{connection}/top", "get_index_recommendations", top,
     .timeout_ms = SB_ADVISOR_TIMEOUT_MS},
    {SB_GET, "/index-recommendations/{connection}", "list_index_recommendations", list_all},
    {SB_GET, "/index-recommendations/pending/{connection}", "list_pending_recommendations",
     list_pending},
    {SB_POST, "/index-recommendations/generate/{connection}", "refresh_index_recommendations",
     refresh, .timeout_ms = SB_ADVISOR_TIMEOUT_MS},
    {SB_PUT, "/index-recommendations/{id}/dismiss", "dismiss_index_recommendation", dismiss,
     .admin_only = true, .locate = locate},
    {SB_PUT, "/index-recommendations/{id}/apply", "mark_recommendation_applied", mark_applied,
     .admin_only = true, .locate = locate},
    {SB_POST, "/index-recommendations/{id}/apply", "apply_index_recommendation", apply,
     .locate = locate, .timeout_ms = SB_ADVISOR_TIMEOUT_MS},
    {SB_GET, "/advisor/indexes/{connection}", "get_missing_indexes", missing},
    {SB_GET, "/index-advisor/{connection}/health-report", "get_index_health", health},
    {SB_GET, "/index-advisor/{connection}/unused", "get_unused_indexes", unused},
    {SB_GET, "/index-advisor/{connection}/duplicates", "get_duplicate_indexes", duplicates},
    {SB_GET, "/index-advisor/{connection}/usage/{table}", "get_index_usage", usage},
    {0},
};
