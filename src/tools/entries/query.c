/* The tools that find a database, describe it, and run or plan SQL on it. */
#include "entries.h"

#define TABLE_FILTER_ARGS                                                                          \
    SB_ARGS(SB_CONNECTION_ARG,                                                                     \
            {"table", SB_ARG_TEXT, "Names, parts or * patterns; comma-separated."},                \
            {"schema", SB_ARG_TEXT, "Only this one."}, SB_OFFSET_ARG_TO(SB_MAX_BOOKMARK))
#define QUERY_ARG {"query", SB_ARG_SQL, "One statement.", .required = true}
#define ROWS_ARGS                                                                                  \
    SB_CONNECTION_ARG, QUERY_ARG, SB_LIMIT_ARG(1000, "100"),                                       \
        {"timeoutSeconds", SB_ARG_INTEGER, "", .min = 1, .max = 60, .fallback = "25"},             \
        SB_OFFSET_ARG
#define CONFIRM_ARG {"confirmMutation", SB_ARG_CONFIRM, "Once the user approves a write."}

#define ROWS_EXCHANGE                                                                              \
    .extend = sb_request_rows, .root = "result", .show = sb_show_rows,                             \
    .show_json = sb_show_rows_json, .too_large = "Select fewer columns."

/* DeepSQL skips a statement with ? or $1 in it, and still gives it a perfect score. */
static void check_planned(sb_call *call, sb_json plan) {
    sb_json reason = sb_json_get(plan, "planParseError");
    if (sb_json_is_set(sb_json_get(plan, "planTree")) ||
        sb_json_is_set(sb_json_get(plan, "planText")))
        return;
    if (!sb_json_is_set(reason))
        sb_call_fail_shape(call);
    else if (sb_json_is_true(sb_json_get(plan, "wasExecuted")))
        sb_call_fail_because(call, SB_ERR_SQL, "the statement ran, but gave no plan.", reason,
                             "Do not repeat a write.");
    else
        sb_call_fail_because(call, SB_ERR_SQL, "planning was skipped, so nothing was analysed.",
                             reason, "Write values in place of any ? or $1, even inside text.");
}

const sb_tool sb_query_tools[] = {
    {
        "list_connections",
        "List databases",
        "Lists the databases you can reach, with their ids and engines.",
        .sets = SB_CORE,
        .args = SB_ARGS(SB_OFFSET_ARG),
        .route = {SB_GET, SB_CONNECTIONS_TARGET},
        .omit = "host port username ssl sslMode sshEnabled sshAuthType sshHost sshPort sshUsername "
                "cloudProvider managedService instanceClass instanceVcpus instanceMemoryGb "
                "storageType storageMaxIops enableDataSampling ownerUsername ownershipType "
                "canManageConfig",
        .empty = "No connection is available to this caller. An operator can add one.",
    },
    {
        "get_schema",
        "Describe tables",
        "Gives tables and views with columns, types, keys, indexes and comments.",
        .sets = SB_CORE,
        .args = TABLE_FILTER_ARGS,
        .route = {SB_GET, "/connections/{connectionId}/schema?table={table}&schema={schema}"},
        .extend = sb_request_tables,
        .root = "schema",
        .show = sb_show_schema,
        .show_json = sb_show_tables_json,
    },
    {
        "get_database_objects",
        "List objects",
        "Lists tables, views, functions and procedures, with definitions.",
        .sets = SB_CORE,
        .args = TABLE_FILTER_ARGS,
        .route = {SB_GET, "/connections/{connectionId}/objects?table={table}&schema={schema}"},
        .extend = sb_request_tables,
        .root = "objects",
        .show = sb_show_objects,
        .show_json = sb_show_tables_json,
    },
    {
        "execute_sql",
        "Run SQL",
        "Runs one read-only SQL statement and gives its rows as CSV. Writes are refused.",
        "Runs one SQL statement and gives its rows as CSV. A write takes two calls: the first asks "
        "for confirmation; if the user agrees, repeat it with confirmMutation.",
        SB_CORE,
        SB_RUNS_SQL,
        .args = SB_ARGS(ROWS_ARGS, CONFIRM_ARG),
        .route = {SB_POST, "/connections/{connectionId}/query",
                  "query mutationConfirmed=confirmMutation"},
        ROWS_EXCHANGE,
    },
    {
        "analyze_query_plan",
        "Explain SQL",
        "Gives a statement's plan, its costly steps and indexes that would help. Omit EXPLAIN.",
        "Gives a statement's plan, its costly steps and indexes that would help. Omit EXPLAIN. "
        "With useAnalyze a write really runs, once confirmed as for execute_sql.",
        SB_CORE,
        SB_PLANS_SQL,
        .args = SB_ARGS(SB_CONNECTION_ARG, QUERY_ARG,
                        {"useAnalyze", SB_ARG_BOOL, "Run it, for real times.", .fallback = "false"},
                        CONFIRM_ARG, SB_OFFSET_ARG),
        .route = {SB_POST, "/explain/analyze",
                  "connectionId query useAnalyze mutationConfirmed=confirmMutation"},
        .check = check_planned,
        .show = sb_show_plan,
    },
    {
        "execute_readonly_sql",
        "Run read-only SQL",
        "Runs one read-only SQL statement and gives its rows as CSV. It never writes.",
        .args = SB_ARGS(ROWS_ARGS),
        .route = {SB_POST, "/connections/{connectionId}/query", "query mutationConfirmed=false"},
        ROWS_EXCHANGE,
    },
    {
        "explain_readonly_sql",
        "Explain read-only SQL",
        "Gives the plan of one read-only statement without running it. Omit EXPLAIN.",
        .args = SB_ARGS(SB_CONNECTION_ARG, QUERY_ARG, SB_OFFSET_ARG),
        .route = {SB_POST, "/explain/analyze",
                  "connectionId query useAnalyze=false mutationConfirmed=false"},
        .check = check_planned,
        .show = sb_show_plan,
    },
    {0},
};
