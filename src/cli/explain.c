/* `explain`: the plan as a tree, with each step's own share of the time or cost. */
#include "commands.h"
#include "report.h"
#include "session.h"
#include "sqlbridge/json/write.h"
#include "sqlbridge/sql/filter.h"

#define BRANCH "\xe2\x94\x9c\xe2\x94\x80 "
#define LAST_BRANCH "\xe2\x94\x94\xe2\x94\x80 "
#define TRUNK "\xe2\x94\x82  "
#define NO_TRUNK "   "
#define BLOCK "\xe2\x96\x88"
constexpr double HEAVY_SHARE = 0.3;
enum { BAR_BLOCKS = 5, GAUGE_COLUMNS = BAR_BLOCKS + 7 };

typedef struct {
    sb_cli *cli;
    bool timed;
    double whole; /* the root's time or cost; 0 if the engine gives neither */
} drawing;

static double figure(sb_json node, const char *name, double fallback) {
    return sb_json_double_or(sb_json_get(node, name), fallback);
}

/* With its children. */
static double weight_of(const drawing *self, sb_json node) {
    return self->timed ? figure(node, "actualTotalTime", 0) * figure(node, "actualLoops", 1)
                       : figure(node, "totalCost", 0);
}

static void draw_gauge(const drawing *self, double share) {
    sb_screen *out = &self->cli->out;
    if (self->whole <= 0)
        return;
    sb_style style = share >= HEAVY_SHARE ? SB_RED : SB_DIM;
    size_t blocks = (size_t)(share * BAR_BLOCKS + 0.5);
    sb_screen_printf(out, style, "%3.0f%% ", share * 100);
    for (size_t i = 0; i < blocks; i++)
        sb_screen_printable(out, style, SB_STR(BLOCK));
    sb_screen_spaces(out, BAR_BLOCKS - blocks + 2);
}

/* Each field that is set, after its title. */
static const char *phrase(sb_cli *cli, sb_json node, const sb_view_field *fields,
                          const char *separator) {
    const char *text = "";
    for (const sb_view_field *field = fields; field->title; field++) {
        const char *value = sb_report_text(cli, node, field->paths, field->form);
        if (*value)
            text = sb_arena_format(&cli->arena, "%s%s%s%s", text, *text ? separator : "",
                                   field->title, value);
    }
    return text;
}

/* What does not fit the terminal goes on under the same trunks. */
static void draw_note(const drawing *self, const char *trunks, const char *note) {
    sb_screen *out = &self->cli->out;
    size_t gauge = self->whole > 0 ? GAUGE_COLUMNS : 0;
    sb_screen_folded(out, SB_DIM,
                     sb_arena_format(&self->cli->arena, "%*s%s", (int)gauge, "", trunks),
                     sb_str_from(note));
}

static void draw_step(const drawing *self, sb_json node, double share, const char *branch,
                      const char *trunks) {
    static const sb_view_field name[] = {
        {"", "nodeType|accessType"}, {"on ", "tableName"}, {"using ", "key"}, {0}};
    static const sb_view_field measured[] = {{"", "actualTotalTime", SB_AS_MS},
                                             {"rows ", "actualRows", SB_AS_NUMBER},
                                             {"expected ", "planRows", SB_AS_NUMBER},
                                             {0}};
    static const sb_view_field estimated[] = {
        {"cost ", "totalCost", SB_AS_NUMBER}, {"expected rows ", "planRows", SB_AS_NUMBER}, {0}};
    static const sb_view_field notes[] = {{"index: ", "indexCondition"},
                                          {"join: ", "joinCondition"},
                                          {"filter: ", "filter"},
                                          {"sort: ", "sortKey"},
                                          {"", "extra"},
                                          {0}};
    sb_cli *cli = self->cli;
    draw_gauge(self, share);
    sb_screen_printable(&cli->out, SB_DIM, sb_str_from(branch));
    sb_screen_line(&cli->out, share >= HEAVY_SHARE ? SB_RED : SB_BOLD, "%s",
                   phrase(cli, node, name, " "));

    const char *counts = phrase(cli, node, self->timed ? measured : estimated, ", ");
    if (figure(node, "rowsRemovedByFilter", 0) > 0)
        counts = sb_arena_format(&cli->arena, "%s, filtered out %.0f", counts,
                                 figure(node, "rowsRemovedByFilter", 0));
    if (figure(node, "actualLoops", 1) > 1)
        counts = sb_arena_format(&cli->arena, "%s, in each of %.0f loops", counts,
                                 figure(node, "actualLoops", 1));
    draw_note(self, trunks, counts);
    draw_note(self, trunks, phrase(cli, node, notes, "\n"));
}

/* `weight` is what the parent leaves for this node. Children that seem to take more, as parallel
 * workers and steps under a LIMIT do, are scaled to it. */
static void draw_node(const drawing *self, sb_json node, double weight, const char *branch,
                      const char *trunks) {
    sb_arena *arena = &self->cli->arena;
    sb_json children = sb_json_get(node, "children");
    size_t left = 0;
    double below = 0;
    for (sb_json_iter child = sb_json_iterate(children); sb_json_next(&child); left++)
        below += weight_of(self, child.value);
    double unscaled = SB_MAX(weight_of(self, node), below);
    double scale = unscaled > 0 ? weight / unscaled : 0;
    double share =
        figure(node, "selfShare", self->whole > 0 ? (weight - below * scale) / self->whole : 0);
    draw_step(self, node, share > 0 ? SB_MIN(share, 1) : 0, branch,
              sb_arena_format(arena, "%s%s", trunks, left ? TRUNK : NO_TRUNK));
    for (sb_json_iter child = sb_json_iterate(children); sb_json_next(&child);) {
        bool last = --left == 0;
        draw_node(self, child.value, weight_of(self, child.value) * scale,
                  sb_arena_format(arena, "%s%s", trunks, last ? LAST_BRANCH : BRANCH),
                  sb_arena_format(arena, "%s%s", trunks, last ? NO_TRUNK : TRUNK));
    }
}

static void draw_tree(sb_cli *cli, sb_json plan) {
    static const sb_view_field totals[] = {
        {"Planning", "planningTimeMs", SB_AS_MS}, {"Execution", "executionTimeMs", SB_AS_MS}, {0}};
    sb_json root = sb_json_get(plan, "planTree");
    drawing self = {cli, sb_json_is_set(sb_json_get(root, "actualTotalTime"))};
    self.whole = weight_of(&self, root);

    if (self.whole > 0)
        sb_screen_line(&cli->out, SB_DIM,
                       "Each step's own share of the %s:", self.timed ? "time" : "estimated cost");
    draw_node(&self, root, self.whole, "", "");
    sb_report_details(cli, plan, totals, 0);
}

static void list_findings(sb_cli *cli, sb_json plan) {
    static const sb_view_field advice[] = {
        {"Advice", "recommendation"}, {"SQL", "suggestedSQL"}, {0}};
    for (sb_json_iter issue = sb_json_iterate(sb_json_get(plan, "issues")); sb_json_next(&issue);) {
        const char *severity = sb_cli_field(cli, issue.value, "severity");
        sb_screen_printf(&cli->out, sb_grade_style(severity), "\n%-9s ", severity);
        sb_screen_hanging(&cli->out, SB_PLAIN, strlen("CRITICAL  "),
                          sb_str_from(sb_cli_field(cli, issue.value, "message")));
        sb_report_details(cli, issue.value, advice, strlen("CRITICAL  "));
    }
    for (sb_json_iter note = sb_json_iterate(sb_json_get(plan, "notes")); sb_json_next(&note);)
        sb_screen_paragraph(&cli->out, SB_YELLOW, 0,
                            sb_str_from(sb_json_dup(note.value, &cli->arena)));
}

bool sb_run_explain(void *context) {
    sb_cli *cli = context;
    sb_str sql;
    if (!sb_cli_input(cli, 0, "SQL", SB_SQL_MAX_BYTES, &sql))
        return false;
    sb_buf *arguments = sb_session_arguments(cli);
    sb_json_put_str(arguments, "query", sql);
    sb_json_put_bool(arguments, "useAnalyze", sb_cli_has(cli, SB_OPT_ANALYZE));
    sb_json_put_bool(arguments, "confirmMutation", sb_cli_has(cli, SB_OPT_CONFIRM));
    sb_json plan;
    if (!sb_session_tool_on_connection(cli, "analyze_query_plan", &plan))
        return false;
    if (sb_report_json(cli, plan))
        return true;
    if (sb_json_is_set(sb_json_get(plan, "planTree")))
        draw_tree(cli, plan);
    else
        sb_screen_paragraph(&cli->out, SB_PLAIN, 0,
                            sb_str_from(sb_cli_field(cli, plan, "planText")));
    list_findings(cli, plan);
    return true;
}
