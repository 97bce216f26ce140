/* The tools that judge, recommend and build indexes. */
#include "entries.h"

#define RECOMMENDATION_ARG SB_REQUIRED_ARG("recommendationId", "From get_index_recommendations.")
#define PROBE "/index-advisor/{connectionId}"
#define ZERO_SCORES "affectedQueries=0 workloadScoreMs=0 writeCostScore=0 "
#define RECOMMENDATION_OMITS SB_BOOKKEEPING ZERO_SCORES "evidenceCount hypopgEvaluatedAt "
/* get_index_recommendations gives the evidence. */
#define LISTED_OMITS RECOMMENDATION_OMITS "indexName topEvidence"

static void check_applied(sb_call *call, sb_json outcome) {
    static const struct {
        const char *status;
        sb_code code;
        const char *what, *advice;
    } failures[] = {
        {"BLOCKED_NEEDS_CONFIRMATION", SB_ERR_DENIED, "confirmation is required, and nothing ran",
         "Ask the user, then call again with confirm: true."},
        {"NO_USABLE_SAMPLES", SB_ERR_UNSUPPORTED, "there was nothing to measure, and no DDL ran",
         "Give the recommendation's statement to the user to judge."},
        {"NOT_FOUND", SB_ERR_NOT_FOUND, "the recommendation was not found",
         "get_index_recommendations gives the current ids."},
        {"FAILED", SB_ERR_SQL, "the recommendation could not be applied or tried",
         "Trying again helps only once the cause is gone."},
    };
    sb_json status = sb_json_get(outcome, "status");
    if (sb_json_is(status, "OK"))
        return;
    for (size_t i = 0; i < SB_COUNT(failures); i++) {
        if (sb_json_is(status, failures[i].status)) {
            const char *what =
                sb_arena_format(&call->arena, "%s (%s).", failures[i].what, failures[i].status);
            sb_call_fail_because(call, failures[i].code, what, sb_json_get(outcome, "message"),
                                 failures[i].advice);
            return;
        }
    }
    sb_call_fail_shape(call);
}

/* The reply names the statement executedDdl even when it did not run. */
static void show_applied(sb_call *call, sb_json outcome, sb_page *page) {
    sb_page_note(page, call->writes ? "The statement ran: the database was changed."
                                    : "A dry run: the statement did not run, and nothing changed.");
    sb_show_outline(call, outcome, page);
}

static void select_status(sb_call *call, sb_json list, sb_buf *out) {
    sb_json_open_array(out, nullptr);
    sb_select_items(list, "status", sb_arg_text(call, "status"), SIZE_MAX, out);
    sb_json_close_array(out);
}

const sb_tool sb_index_tools[] = {
    {
        "get_index_recommendations",
        "Recommend indexes",
        "Gives the indexes most worth creating or dropping, with evidence.",
        .sets = SB_CORE,
        .slow = true,
        .args = SB_ARGS(SB_CONNECTION_ARG, SB_LIMIT_ARG(50, "5"), SB_OFFSET_ARG),
        .route = {SB_GET, "/index-recommendations/{connectionId}/top?limit={limit}"},
        .show = sb_show_by_priority,
        .omit = RECOMMENDATION_OMITS "indexName status=PENDING",
        .empty = "No recommendation is pending.",
    },
    {
        "apply_index_recommendation",
        "Try an index",
        "Estimates a recommendation's gain and changes nothing (DRY_RUN). The APPLY modes need "
        "--allow-index-changes.",
        "Estimates a recommendation's gain (DRY_RUN), or runs its CREATE or DROP INDEX (APPLY) and "
        "times the effect (APPLY_AND_MEASURE). Ask the user before applying.",
        SB_CORE,
        SB_CHANGES_INDEXES,
        .args = SB_ARGS(RECOMMENDATION_ARG,
                        {"mode", SB_ARG_CHOICE, "", .fallback = "DRY_RUN",
                         .choices = "DRY_RUN APPLY APPLY_AND_MEASURE"},
                        {"confirm", SB_ARG_CONFIRM, "Once the user approves."},
                        {"concurrent", SB_ARG_BOOL, "Block no writes.", .fallback = "true"}),
        .route = {SB_POST, "/index-recommendations/{recommendationId}/apply"
                           "?mode={mode}&confirm={confirm}&concurrent={concurrent}"},
        .check = check_applied,
        .show = show_applied,
        .omit = "executedAt",
    },
    {
        "list_index_recommendations",
        "List all recommendations",
        "Lists index recommendations, pending, applied and dismissed.",
        .sets = SB_IN_ALL,
        .args = SB_ARGS(
            SB_CONNECTION_ARG,
            {"status", SB_ARG_CHOICE, "Only these.", .choices = "PENDING APPLIED DISMISSED"},
            SB_OFFSET_ARG),
        .route = {SB_GET, "/index-recommendations/{connectionId}"},
        .select = select_status,
        .show = sb_show_by_priority,
        .omit = LISTED_OMITS,
    },
    {
        "refresh_index_recommendations",
        "Refresh recommendations",
        "Studies the workload again and updates the index recommendations. It builds no index.",
        .sets = SB_IN_ALL,
        .effect = SB_ADDS_RECORD,
        .slow = true,
        .args = SB_ARGS(SB_CONNECTION_ARG),
        .route = {SB_POST, "/index-recommendations/generate/{connectionId}"},
        .omit = LISTED_OMITS,
        .note = "list_index_recommendations gives these again.",
    },
    {
        "dismiss_index_recommendation",
        "Dismiss a recommendation",
        "Marks an index recommendation as unwanted.",
        .sets = SB_IN_ALL,
        .effect = SB_SETS_RECORD,
        .args = SB_ARGS(RECOMMENDATION_ARG),
        .route = {SB_PUT, "/index-recommendations/{recommendationId}/dismiss"},
        .omit = LISTED_OMITS,
    },
    {
        "get_missing_indexes",
        "Find missing indexes",
        "Suggests indexes from the catalogue and its statistics, each with its SQL.",
        .sets = SB_IN_ALL,
        .args = SB_PLAIN_ARGS,
        .route = {SB_GET, "/advisor/indexes/{connectionId}"},
        .show = sb_show_by_priority,
        .omit = "id connectionId detectedAt applied=false indexType=BTREE",
    },
    {
        "get_index_health",
        "Report on indexes",
        "Scores a database's indexes, and lists the unused, duplicate and recommended ones.",
        .sets = SB_IN_ALL,
        .args = SB_PLAIN_ARGS,
        .route = {SB_GET, PROBE "/health-report"},
        .omit = RECOMMENDATION_OMITS "topEvidence status=PENDING",
    },
    {
        "get_unused_indexes",
        "Find unused indexes",
        "Lists the indexes that no query has used, with their sizes.",
        .sets = SB_IN_ALL,
        .args = SB_PLAIN_ARGS,
        .route = {SB_GET, PROBE "/unused"},
        .note = "Before dropping one, check that it backs no key and serves no replica.",
    },
    {
        "get_duplicate_indexes",
        "Find duplicate indexes",
        "Lists the indexes that another one makes redundant.",
        .sets = SB_IN_ALL,
        .args = SB_PLAIN_ARGS,
        .route = {SB_GET, PROBE "/duplicates"},
    },
    {
        "get_table_index_usage",
        "Show a table's index use",
        "Gives each index of one table with its size and how often it is used.",
        .sets = SB_IN_ALL,
        .args = SB_ARGS(SB_CONNECTION_ARG, SB_REQUIRED_ARG("tableName", ""), SB_OFFSET_ARG),
        .route = {SB_GET, PROBE "/usage/{tableName}"},
        .empty = "The table has no index, or there is no table of that name.",
    },
    {0},
};
