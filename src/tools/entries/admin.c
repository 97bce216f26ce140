/* The tools for the caller, connections, digests and the watch on growth. */
#include "entries.h"

#define ANY_CONNECTION_ARG {"connectionId", SB_ARG_ANY_CONNECTION, "Id or name; all if unset."}
#define DAYS_ARG {"days", SB_ARG_INTEGER, "", .min = 1, .max = 365, .fallback = "30"}
#define DIGESTS "/admin/slack/digests?connectionId={connectionId}&size="
#define GROWTH "/growth-monitoring"

static void select_connection(sb_call *call, sb_json list, sb_buf *out) {
    const sb_connection *known = sb_connection_known(call);
    if (!known || !sb_select_items(list, "id", sb_str_from(known->id), 1, out))
        sb_call_fail(call, SB_ERR_NOT_FOUND,
                     "connection \"%.*s\" was not found. list_connections gives the names.",
                     SB_QUOTED(call->connection_typed));
}

static void select_latest_digest(sb_call *, sb_json digests, sb_buf *out) {
    if (!sb_select_items(digests, nullptr, SB_STR(""), 1, out))
        sb_buf_puts(out, "{}");
}

static void select_digest(sb_call *call, sb_json digests, sb_buf *out) {
    sb_str id = sb_arg_text(call, "digestId");
    if (!sb_select_items(digests, "id", id, 1, out))
        sb_call_fail(
            call, SB_ERR_NOT_FOUND,
            "digest %.*s was not found among the latest 100. list_digests gives their ids.",
            SB_QUOTED(id));
}

/* Takes one configuration, or get_growth_config's whole answer if that holds only one. */
static void add_configuration(sb_call *call) {
    sb_json config;
    sb_error unused;
    if (!sb_json_parse(sb_arg_text(call, "config"), &config, &unused))
        return;
    sb_json wrapped = sb_json_get(config, "configurations");
    if (wrapped.at)
        config = sb_json_count(wrapped) == 1 ? sb_json_at(wrapped, 0) : (sb_json){};
    if (sb_json_type_of(config) != SB_JSON_OBJECT) {
        sb_call_fail(call, SB_ERR_INVALID, "config must be one element of configurations.");
        return;
    }
    for (sb_json_iter member = sb_json_iterate(config); sb_json_next(&member);) {
        if (sb_json_is(member.key, "connectionId"))
            continue;
        sb_json_put_value(&call->body, nullptr, member.key);
        sb_buf_putc(&call->body, ':');
        sb_json_put_value(&call->body, nullptr, member.value);
    }
}

const sb_tool sb_admin_tools[] = {
    {
        "get_current_user",
        "Show the caller",
        "Says who the caller is, and what they may not do.",
        .sets = SB_IN_ALL,
        .rights = SB_RIGHTS_TOLD,
        .args = SB_ARGS(SB_OFFSET_ARG),
        .route = {SB_GET, SB_CALLER_TARGET},
        .omit = "emailVerified emailTwoFactorEnabled impersonating=false",
    },
    {
        "test_connection",
        "Test a connection",
        "Checks that a database can be reached, and which privileges its login has.",
        .sets = SB_IN_ALL,
        .args = SB_PLAIN_ARGS,
        .route = {SB_POST, "/connections/test", "id=connectionId"},
    },
    {
        "show_connection",
        "Show a connection",
        "Gives one connection's settings. They hold no secret.",
        .sets = SB_IN_ALL,
        .args = SB_PLAIN_ARGS,
        .route = {SB_GET, SB_CONNECTIONS_TARGET},
        .select = select_connection,
    },
    {
        "get_latest_digest",
        "Show the latest digest",
        "Gives the latest daily digest of database health. For admins.",
        .sets = SB_IN_ALL,
        .args = SB_ARGS(ANY_CONNECTION_ARG, SB_OFFSET_ARG),
        .route = {SB_GET, DIGESTS "1"},
        .root = "content",
        .select = select_latest_digest,
        .empty = "No digest has been sent.",
    },
    {
        "list_digests",
        "List digests",
        "Gives recent daily digests, newest first. For admins.",
        .sets = SB_IN_ALL,
        .args = SB_ARGS(ANY_CONNECTION_ARG,
                        {"count", SB_ARG_INTEGER, "", .min = 1, .max = 100, .fallback = "10"},
                        SB_OFFSET_ARG),
        .route = {SB_GET, DIGESTS "{count}"},
        .root = "content",
    },
    {
        "get_digest_by_id",
        "Show a digest",
        "Gives one of the latest 100 daily digests. For admins.",
        .sets = SB_IN_ALL,
        .args = SB_ARGS(SB_REQUIRED_ARG("digestId", "From list_digests."), ANY_CONNECTION_ARG,
                        SB_OFFSET_ARG),
        .route = {SB_GET, DIGESTS "100"},
        .root = "content",
        .select = select_digest,
    },
    {
        "get_table_growth",
        "Show table growth",
        "Gives tables' sizes and row counts over time.",
        .sets = SB_IN_ALL,
        .args = SB_ARGS(SB_CONNECTION_ARG, SB_TABLE_NAME_ARG, DAYS_ARG, SB_OFFSET_ARG),
        .route = {SB_GET, GROWTH "/trends/{connectionId}?days={days}&tableName={tableName}"},
        .omit = "sizeGB",
    },
    {
        "get_growth_anomalies",
        "Find unusual growth",
        "Lists the times that a table grew unusually fast.",
        .sets = SB_IN_ALL,
        .args = SB_ARGS(SB_CONNECTION_ARG, SB_TABLE_NAME_ARG,
                        {"unacknowledgedOnly", SB_ARG_BOOL, "Only open ones, of any age."},
                        DAYS_ARG, SB_OFFSET_ARG),
        .route = {SB_GET, GROWTH "/anomalies/{connectionId}?days={days}&tableName={tableName}"
                                 "&unacknowledgedOnly={unacknowledgedOnly}"},
        .omit = SB_BOOKKEEPING,
    },
    {
        "acknowledge_growth_anomaly",
        "Acknowledge unusual growth",
        "Marks a growth anomaly as seen.",
        .sets = SB_IN_ALL,
        .effect = SB_SETS_RECORD,
        .args = SB_ARGS(SB_REQUIRED_ARG("anomalyId", "From get_growth_anomalies.")),
        .route = {SB_POST, GROWTH "/anomalies/{anomalyId}/acknowledge", ""},
        .omit = SB_BOOKKEEPING,
    },
    {
        "get_growth_config",
        "Show growth alerts",
        "Gives the thresholds at which growth raises an alert, and who is told.",
        .sets = SB_IN_ALL,
        .args = SB_PLAIN_ARGS,
        .route = {SB_GET, GROWTH "/config/{connectionId}"},
        .omit = SB_BOOKKEEPING,
        .note = "set_growth_config takes one of the configurations, with all its settings.",
    },
    {
        "set_growth_config",
        "Set growth alerts",
        "Replaces all growth alert settings of one table, or of the connection.",
        .sets = SB_IN_ALL,
        .effect = SB_SETS_RECORD,
        .args =
            SB_ARGS(SB_CONNECTION_ARG,
                    {"config", SB_ARG_OBJECT,
                     "One of get_growth_config's configurations, edited. Keys: tableName, "
                     "percentageGrowthWarning, percentageGrowthCritical, "
                     "absoluteGrowthWarningBytes, absoluteGrowthCriticalBytes, rowSpikeWarning, "
                     "rowSpikeCritical, rowSpikePercentage, historicalWindowHours, "
                     "notificationChannels (array), emailRecipients (array), webhookUrl, "
                     "minHoursBetweenAlerts, isEnabled.",
                     .required = true}),
        .route = {SB_POST, GROWTH "/config", "connectionId"},
        .extend = add_configuration,
        .omit = SB_BOOKKEEPING,
    },
    {0},
};
