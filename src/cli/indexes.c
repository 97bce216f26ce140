/* `indexes top|list|show|refresh|apply|dismiss`: the backend's recommendations. */
#include "commands.h"
#include "grid.h"
#include "report.h"
#include "session.h"
#include "sqlbridge/json/write.h"

#define NONE_PENDING "No recommendations. 'sqlbridge indexes refresh' looks for some."
enum { USUAL_TOP = 5, MAX_TOP = 50, DETAIL_INDENT = 2 };

static const sb_view_field details[] = {
    {"Id", "id"},
    {"Status", "status", SB_AS_GRADE},
    {"Net benefit", "netBenefitMs", SB_AS_MS},
    {"Cost before", "hypopgBeforeCost", SB_AS_NUMBER},
    {"Cost after", "hypopgAfterCost", SB_AS_NUMBER},
    {"Cost saved", "hypopgReductionPct", SB_AS_PERCENT},
    {"Reason", "reason"},
    {"SQL", "createStatement"},
    {0},
};

static void show_evidence(sb_cli *cli, sb_json evidence, size_t most) {
    for (sb_json_iter it = sb_json_iterate(evidence); most-- && sb_json_next(&it);) {
        sb_screen_printf(&cli->out, SB_DIM, "  %-13s", "Evidence");
        const char *text = sb_arena_format(
            &cli->arena, "%s calls of %s each (%s)\n%s", sb_cli_field(cli, it.value, "calls"),
            sb_report_text(cli, it.value, "meanExecTimeMs", SB_AS_MS),
            sb_cli_field(cli, it.value, "role"),
            sb_report_text(cli, it.value, "exampleSql|fingerprint", SB_AS_TEXT));
        sb_screen_hanging(&cli->out, SB_PLAIN, DETAIL_INDENT + strlen("Net benefit  "),
                          sb_str_from(text));
    }
}

static const char *change_of(sb_cli *cli, sb_json item) {
    bool drop = sb_json_is(sb_json_get(item, "kind"), "DROP_INDEX");
    return sb_arena_format(&cli->arena, "%s %s on %s (%s)", drop ? "drop" : "create",
                           sb_cli_field(cli, item, "indexName"),
                           sb_cli_field(cli, item, "tableName"),
                           sb_cli_field(cli, item, "columnNames"));
}

static void show_recommendation(sb_cli *cli, sb_json item) {
    const char *priority = sb_cli_field(cli, item, "priority");
    sb_screen_printf(&cli->out, sb_grade_style(priority), "%s ", priority);
    sb_screen_line(&cli->out, SB_BOLD, "%s", change_of(cli, item));
    sb_report_details(cli, item, details, DETAIL_INDENT);
}

/* DeepSQL sorts priorities as text, which puts LOW before MEDIUM. */
static sb_json by_priority(sb_cli *cli, sb_json items) {
    static const char *const order[] = {"HIGH", "MEDIUM"};
    sb_buf sorted = {};
    for (size_t rank = 0; rank <= SB_COUNT(order); rank++) {
        for (sb_json_iter it = sb_json_iterate(items); sb_json_next(&it);) {
            size_t own = 0;
            while (own < SB_COUNT(order) &&
                   !sb_json_is(sb_json_get(it.value, "priority"), order[own]))
                own++;
            if (own == rank)
                sb_json_put_value(&sorted, nullptr, it.value);
        }
    }
    return sb_report_array(cli, &sorted);
}

static bool fetch_top(sb_cli *cli, int64_t limit, sb_json *top) {
    sb_json_put_int(sb_session_arguments(cli), "limit", limit);
    return sb_session_list(cli, "get_index_recommendations", nullptr, top);
}

bool sb_run_indexes_top(void *context) {
    sb_cli *cli = context;
    int64_t limit = USUAL_TOP;
    sb_json top;
    if (!sb_cli_clamped(cli, SB_OPT_LIMIT, 1, MAX_TOP, &limit) || !fetch_top(cli, limit, &top))
        return false;
    if (sb_report_json(cli, top))
        return true;
    size_t count = 0;
    for (sb_json_iter it = sb_json_iterate(by_priority(cli, top)); sb_json_next(&it);) {
        sb_screen_text(&cli->out, SB_PLAIN, count++ ? SB_STR("\n") : SB_STR(""));
        show_recommendation(cli, it.value);
        show_evidence(cli, sb_json_get(it.value, "topEvidence"), 1);
    }
    if (count == 0)
        sb_screen_line(&cli->out, SB_PLAIN, NONE_PENDING);
    return true;
}

/* The items that are kept stay as they came, and so does the whole if all are. */
static sb_json with_status(sb_cli *cli, sb_json items, const char *status) {
    sb_buf kept = {};
    bool all = true;
    for (sb_json_iter it = sb_json_iterate(items); sb_json_next(&it);) {
        bool wanted = sb_str_is_nocase(sb_str_trim(sb_str_from(status)),
                                       sb_cli_field(cli, it.value, "status"));
        if (wanted)
            sb_json_put_value(&kept, nullptr, it.value);
        all &= wanted;
    }
    sb_json filtered = sb_report_array(cli, &kept);
    return all ? items : filtered;
}

/* An id takes nearly half of a terminal, so the rest is brief. */
static void show_list(sb_cli *cli, sb_json items, bool with_statuses) {
    sb_grid grid = {};
    sb_grid_add_column(&grid, SB_STR("id"), SB_ALIGN_WHOLE);
    sb_grid_add_column(&grid, SB_STR("priority"), SB_ALIGN_WHOLE);
    if (with_statuses)
        sb_grid_add_column(&grid, SB_STR("status"), SB_ALIGN_WHOLE);
    sb_grid_add_column(&grid, SB_STR("change"), SB_ALIGN_LEFT);
    for (sb_json_iter it = sb_json_iterate(items); sb_json_next(&it);) {
        const char *priority = sb_cli_field(cli, it.value, "priority");
        const char *status = sb_cli_field(cli, it.value, "status");
        sb_grid_add_cell(&grid, SB_PLAIN, sb_str_from(sb_cli_field(cli, it.value, "id")));
        sb_grid_add_cell(&grid, sb_grade_style(priority), sb_str_from(priority));
        if (with_statuses)
            sb_grid_add_cell(&grid, sb_grade_style(status), sb_str_from(status));
        sb_grid_add_cell(&grid, SB_PLAIN, sb_str_from(change_of(cli, it.value)));
    }
    sb_grid_draw(&grid, &cli->out);
}

bool sb_run_indexes_list(void *context) {
    sb_cli *cli = context;
    const char *status = sb_cli_text(cli, SB_OPT_STATUS);
    size_t unused;
    if (status &&
        !sb_choice_find(sb_options[SB_OPT_STATUS].value, status, "--status", &unused, &cli->error))
        return false;
    if (!status && !sb_cli_has(cli, SB_OPT_ALL))
        status = "pending";
    if (status)
        sb_json_put_text(sb_session_arguments(cli), "status", status);
    sb_json items;
    if (!sb_session_list(cli, "list_index_recommendations", nullptr, &items))
        return false;
    if (status)
        items = with_status(cli, items, status);
    if (sb_report_json(cli, items))
        return true;
    if (sb_json_count(items))
        show_list(cli, by_priority(cli, items), !status);
    else
        sb_screen_line(&cli->out, SB_PLAIN, NONE_PENDING);
    return true;
}

static sb_json with_id(sb_json items, const char *id) {
    for (sb_json_iter it = sb_json_iterate(items); sb_json_next(&it);)
        if (sb_json_is(sb_json_get(it.value, "id"), id))
            return it.value;
    return (sb_json){};
}

/* Only the top ones come with evidence, and only the full list has the rest and their costs. */
bool sb_run_indexes_show(void *context) {
    sb_cli *cli = context;
    const char *id = cli->arguments[0];
    sb_json top, all;
    if (!fetch_top(cli, MAX_TOP, &top) ||
        !sb_session_list(cli, "list_index_recommendations", nullptr, &all))
        return false;
    sb_json ranked = with_id(top, id), listed = with_id(all, id);
    if (!ranked.at && !listed.at)
        return SB_FAIL(
            &cli->error, SB_ERR_NOT_FOUND,
            "this connection has no recommendation '%s'. See 'sqlbridge indexes list --all'.", id);
    if (sb_report_json(cli, ranked.at ? ranked : listed))
        return true;

    sb_buf both = {};
    sb_json_open_object(&both, nullptr);
    const sb_json parts[] = {listed, ranked};
    for (size_t i = 0; i < SB_COUNT(parts); i++)
        for (sb_json_iter it = sb_json_iterate(parts[i]); sb_json_next(&it);) {
            sb_json_put_key(&both, sb_str_from(sb_json_dup(it.key, &cli->arena)));
            sb_json_put_value(&both, nullptr, it.value);
        }
    sb_json_close_object(&both);
    show_recommendation(cli, sb_json_at(sb_report_array(cli, &both), 0));
    show_evidence(cli, sb_json_get(ranked, "topEvidence"), SIZE_MAX);
    return true;
}

bool sb_run_indexes_refresh(void *context) {
    sb_cli *cli = context;
    sb_json outcome;
    if (!sb_session_tool_on_connection(cli, "refresh_index_recommendations", &outcome))
        return false;
    if (sb_report_json(cli, outcome))
        return true;
    int64_t count = sb_json_int_or(sb_json_get(outcome, "count"), 0);
    sb_screen_line(&cli->out, SB_PLAIN, "Found %lld recommendation%s.", (long long)count,
                   count == 1 ? "" : "s");
    sb_screen_paragraph(&cli->out, SB_DIM, 0, sb_str_from(sb_cli_field(cli, outcome, "note")));
    return true;
}

bool sb_run_indexes_dismiss(void *context) {
    sb_cli *cli = context;
    sb_json item;
    sb_json_put_text(sb_session_arguments(cli), "recommendationId", cli->arguments[0]);
    if (!sb_session_tool(cli, "dismiss_index_recommendation", &item))
        return false;
    if (!sb_report_json(cli, item))
        sb_screen_line(&cli->out, SB_PLAIN, "Dismissed %s (%s).", cli->arguments[0],
                       sb_cli_field(cli, item, "indexName"));
    return true;
}

static void show_outcome(sb_cli *cli, sb_json outcome) {
    static const sb_view_field summary[] = {{"Status", "status", SB_AS_GRADE},
                                            {"Mode", "mode"},
                                            {"SQL", "executedDdl"},
                                            {"Cost before", "beforeCost", SB_AS_NUMBER},
                                            {"Cost after", "afterCost", SB_AS_NUMBER},
                                            {"Cost saved", "costReductionPct", SB_AS_PERCENT},
                                            {"Time before", "beforeWallTimeMs", SB_AS_MS},
                                            {"Time after", "afterWallTimeMs", SB_AS_MS},
                                            {"Time saved", "wallTimeImprovementPct", SB_AS_PERCENT},
                                            {"Message", "message"},
                                            {0}};
    static const sb_view_field samples[] = {{"statement", "fingerprint"},
                                            {"cost before", "beforeCost", SB_AS_NUMBER},
                                            {"after", "afterCost", SB_AS_NUMBER},
                                            {"time before", "beforeWallTimeMs", SB_AS_MS},
                                            {"after", "afterWallTimeMs", SB_AS_MS},
                                            {"error", "error"},
                                            {0}};
    sb_report_details(cli, outcome, summary, 0);
    sb_report_further_table(cli, sb_json_get(outcome, "samples"), samples);
}

bool sb_run_indexes_apply(void *context) {
    static const char *const modes[] = {"DRY_RUN", "APPLY", "APPLY_AND_MEASURE"};
    sb_cli *cli = context;
    char *typed = sb_arena_dup(&cli->arena, sb_str_from(sb_cli_text(cli, SB_OPT_MODE)));
    for (char *c = typed; (c = strchr(c, '_'));)
        *c = '-';
    size_t mode;
    if (!sb_choice_find(sb_options[SB_OPT_MODE].value, typed, "--mode", &mode, &cli->error))
        return false;
    bool writes = mode > 0;
    if (writes && !sb_cli_has(cli, SB_OPT_CONFIRM))
        return SB_FAIL(&cli->error, SB_ERR_DENIED,
                       "--mode %s changes the database. Nothing ran; add --confirm to go ahead.",
                       typed);
    /* Here --confirm is the person who permits it. */
    cli->policy.allow_index_changes = writes;

    sb_buf *arguments = sb_session_arguments(cli);
    sb_json_put_text(arguments, "recommendationId", cli->arguments[0]);
    sb_json_put_text(arguments, "mode", modes[mode]);
    sb_json_put_bool(arguments, "confirm", writes);
    sb_json_put_bool(arguments, "concurrent", !sb_cli_has(cli, SB_OPT_NO_CONCURRENT));
    sb_json outcome;
    bool ok = sb_session_tool(cli, "apply_index_recommendation", &outcome);
    if (sb_json_is_set(sb_json_get(outcome, "recommendationId")) && !sb_report_json(cli, outcome))
        show_outcome(cli, outcome);
    return ok;
}
