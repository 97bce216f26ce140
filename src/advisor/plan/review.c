/* Judges a plan, and sums the verdict up in a score and a few sentences. */
#include "finder.h"
#include "judging.h"

#include <math.h>

constexpr int SUMMARY_ISSUES = 3;

const char *sb_plan_count(const sb_judging *judging, double count, const char *noun) {
    const char *digits = sb_arena_format(judging->arena, "%.0f", count);
    size_t length = strlen(digits);
    sb_buf text = {};
    for (size_t i = 0; i < length && !isnan(count); i++)
        sb_buf_printf(&text, "%s%c", i && (length - i) % 3 == 0 ? "," : "", digits[i]);
    sb_buf_puts(&text, isnan(count) ? "many" : "");
    if (noun)
        sb_buf_printf(&text, " %s%s", noun, strcmp(digits, "1") == 0 ? "" : "s");
    const char *kept = sb_arena_dup(judging->arena, sb_buf_str(&text));
    sb_buf_fini(&text);
    return kept;
}

const char *sb_plan_step_name(const sb_plan_step *step, sb_arena *arena) {
    const sb_plan_node *node = step->node;
    const char *object = node->table ? node->table : node->alias ? node->alias : node->index;
    return object ? sb_arena_format(arena, "%s on %s", node->type, object) : node->type;
}

static const sb_plan_step *costliest(const sb_plan_step *step) {
    const sb_plan_step *best = step;
    for (size_t i = 0; i < step->node->child_count; i++) {
        const sb_plan_step *other = costliest(&step->children[i]);
        best = other->share > best->share ? other : best;
    }
    return best;
}

static void write_outcome(const sb_judging *judging, sb_buf *out) {
    const sb_plan *plan = judging->plan;
    double rows = plan->executed ? plan->root.actual_rows : plan->root.rows;
    sb_buf_puts(out, plan->executed ? "The statement ran" : "The statement was planned, not run");
    if (plan->execution_ms >= 0)
        sb_buf_printf(out, " in %.*f ms", plan->execution_ms < 10 ? 2 : 0, plan->execution_ms);
    if (!isnan(rows) && !sb_plan_is_write(&judging->statement))
        sb_buf_printf(out, plan->executed ? " and gave %s" : ", and should give about %s",
                      sb_plan_count(judging, rows, "row"));
    sb_buf_putc(out, '.');
    const sb_plan_step *worst = costliest(judging->review.root);
    if (worst->costly && judging->review.step_count > 1)
        sb_buf_printf(out, " %s accounts for %.0f%% of the %s.",
                      sb_plan_step_name(worst, judging->arena), 100 * worst->share,
                      judging->review.measure);
}

static const char *summarise(const sb_judging *judging) {
    const sb_plan_review *review = &judging->review;
    sb_buf out = {};
    write_outcome(judging, &out);
    for (size_t i = 0; i < SB_MIN(review->issue_count, SUMMARY_ISSUES); i++)
        if (i == 0 || review->issues[i].severity > SB_SEVERITY_INFO)
            sb_buf_printf(&out, " %s", review->issues[i].message);
    for (size_t i = 0; i < SB_MIN(review->index_count, SUMMARY_ISSUES); i++)
        sb_buf_printf(&out, " %s", review->indexes[i].reason);
    if (!review->issue_count)
        sb_buf_puts(&out, " Nothing in the plan needs attention.");
    else if (!review->index_count)
        sb_buf_printf(&out, " %s", review->issues[0].fix);
    const char *summary = sb_arena_dup(judging->arena, sb_buf_str(&out));
    sb_buf_fini(&out);
    return summary;
}

static int score(const sb_plan_review *review) {
    static const int penalties[] = {[SB_SEVERITY_LOW] = 5,
                                    [SB_SEVERITY_MEDIUM] = 10,
                                    [SB_SEVERITY_HIGH] = 25,
                                    [SB_SEVERITY_CRITICAL] = 50};
    int left = 100;
    for (size_t i = 0; i < review->issue_count; i++)
        left -= penalties[review->issues[i].severity];
    return SB_MAX(left, 0);
}

sb_plan_review sb_plan_judge(const sb_plan *plan, const sb_plan_request *request, sb_arena *arena) {
    sb_judging judging = {plan, request->schema,
                          sb_tokens_read(request->sql, request->dialect, arena), .arena = arena};
    judging.aliases = sb_aliases_read(&judging.statement, request->schema, arena);
    sb_judge_steps(&judging);
    sb_judge_issues(&judging);
    judging.review.score = score(&judging.review);
    judging.review.summary = summarise(&judging);
    return judging.review;
}
