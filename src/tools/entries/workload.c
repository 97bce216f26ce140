/* The tools that show which queries are slow, and how that has changed. */
#include "entries.h"

#define FINGERPRINT_ARG SB_REQUIRED_ARG("fingerprint", "From list_tracked_queries.")
#define ANALYTICS "/slow-query-analytics/{connectionId}"

/* DeepSQL says LAST_24_HOURS of counters that have no such bound, and nests a plan with a perfect
 * score where it made none. */
#define ANALYSIS_OMITS                                                                             \
    "connectionId analysisDate timeRange=LAST_24_HOURS totalQueriesAnalyzed summaryStats summary " \
    "normalizedQuery database explainAnalysis efficiencyRatio expensive minExecutionTimeMs "       \
    "stdDevExecutionTimeMs sourceTruncated=false truncated=false rowsSent"

static void show_analysis(sb_call *call, sb_json analysis, sb_page *page) {
    if (sb_json_is(sb_json_get(analysis, "timeRange"), "LAST_24_HOURS"))
        sb_page_note(page, "Figures add up since the database's statistics were last reset.");
    sb_show_outline(call, analysis, page);
}

/* The backend passes over `limit`. */
static void select_latest(sb_call *call, sb_json history, sb_buf *out) {
    sb_json_open_array(out, nullptr);
    sb_select_items(history, nullptr, SB_STR(""), (size_t)sb_arg_number(call, "limit"), out);
    sb_json_close_array(out);
}

const sb_tool sb_workload_tools[] = {
    {
        "analyze_slow_queries",
        "Find slow queries",
        "Lists the slowest statements that the database has run, with calls and times.",
        .sets = SB_CORE,
        .args = SB_ARGS(
            SB_CONNECTION_ARG, {"thresholdMs", SB_ARG_NUMBER, "Least mean time; 100 if unset."},
            {"limit", SB_ARG_INTEGER, "10 if unset.", .min = 1, .max = 500}, SB_OFFSET_ARG),
        .route = {SB_GET,
                  "/slow-queries/analyze/{connectionId}?threshold={thresholdMs}&limit={limit}"},
        .omit = ANALYSIS_OMITS,
        .show = show_analysis,
    },
    {
        "get_slow_query_timeline",
        "Show a query by day",
        "Gives one tracked query's calls and times for each day.",
        .sets = SB_IN_ALL,
        .args = SB_ARGS(SB_CONNECTION_ARG, FINGERPRINT_ARG, SB_OFFSET_ARG),
        .route = {SB_GET, ANALYTICS "/timeline/{fingerprint}"},
    },
    {
        "get_query_regressions",
        "Find queries that slowed",
        "Lists the tracked queries that have become slower.",
        .sets = SB_IN_ALL,
        .args = SB_ARGS(SB_CONNECTION_ARG,
                        {"minFactor", SB_ARG_NUMBER, "At least this many times slower.", .min = 1,
                         .fallback = "1.5"},
                        SB_OFFSET_ARG),
        .route = {SB_GET, ANALYTICS "/regressions?minFactor={minFactor}"},
    },
    {
        "list_tracked_queries",
        "List tracked queries",
        "Lists the queries whose history is kept, with their fingerprints and latest times.",
        .sets = SB_IN_ALL,
        .args = SB_PLAIN_ARGS,
        .route = {SB_GET, ANALYTICS "/queries"},
    },
    {
        "get_slow_query_customers",
        "Find slow customers",
        "Lists the customers (tenants) whose queries spend the most time being slow.",
        .sets = SB_IN_ALL,
        .args = SB_PLAIN_ARGS,
        .route = {SB_GET, ANALYTICS "/customers"},
    },
    {
        "get_query_samples",
        "Show a query's samples",
        "Gives logged runs of one tracked query, with their real values and times.",
        .sets = SB_IN_ALL,
        .args = SB_ARGS(SB_CONNECTION_ARG, FINGERPRINT_ARG, SB_OFFSET_ARG),
        .route = {SB_GET, ANALYTICS "/query/{fingerprint}/samples"},
    },
    {
        "get_slow_query_insights",
        "Show workload insights",
        "Gives hotspots, fixes, tail latency, changed plans and skew among the slow queries.",
        .sets = SB_IN_ALL,
        .args = SB_ARGS(SB_CONNECTION_ARG,
                        {"kind", SB_ARG_CHOICE, "", .fallback = "all",
                         .choices = "all hotspots remediation tail-risk plan-drift skew"},
                        {"window", SB_ARG_CHOICE, "", .fallback = "LAST_7_DAYS",
                         .choices = "LAST_24_HOURS=24h LAST_7_DAYS=7d LAST_30_DAYS=30d"},
                        SB_LIMIT_ARG(100, "10"), SB_OFFSET_ARG),
        .route = {SB_GET,
                  "/slow-queries/insights/{connectionId}/{kind}?window={window}&limit={limit}"},
        .when = "kind=all",
        .other_route = {SB_GET,
                        "/slow-queries/insights/{connectionId}?window={window}&limit={limit}"},
        .omit = "connectionId",
        .empty = "Nothing was found in this window.",
    },
    {
        "optimize_slow_query",
        "Suggest a faster query",
        "Suggests a rewrite and indexes for one read-only statement. The backend may run it.",
        .sets = SB_IN_ALL,
        .args = SB_ARGS(
            SB_CONNECTION_ARG, {"queryText", SB_ARG_SQL, "One statement.", .required = true},
            {"avgExecutionTimeMs", SB_ARG_NUMBER, "Its mean time, if known."}, SB_OFFSET_ARG),
        .route = {SB_POST, "/slow-queries/optimize", "connectionId queryText avgExecutionTimeMs"},
        .omit =
            "connectionId originalQuery canonicalFingerprint explainAnalysis generatedAt cached",
    },
    {
        "get_latest_slow_query_analysis",
        "Show the last analysis",
        "Gives the last stored analysis of slow queries, without making a new one.",
        .sets = SB_IN_ALL,
        .args = SB_PLAIN_ARGS,
        .route = {SB_GET, "/slow-queries/latest/{connectionId}"},
        .omit = ANALYSIS_OMITS " userId",
        .empty = "No analysis is stored. analyze_slow_queries makes one.",
    },
    {
        "list_slow_query_history",
        "List past analyses",
        "Lists the stored analyses of slow queries, newest first.",
        .sets = SB_IN_ALL,
        .args = SB_ARGS(SB_CONNECTION_ARG, SB_LIMIT_ARG(100, "10"), SB_OFFSET_ARG),
        .route = {SB_GET, "/slow-queries/history/{connectionId}?limit={limit}"},
        .select = select_latest,
        .omit = "connectionId userId timeRange=LAST_24_HOURS",
    },
    {0},
};
