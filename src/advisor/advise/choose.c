/* Chooses greedily: each index is judged by what it adds to those already chosen, less its upkeep.
 * Each choice is then made again in the light of the later ones. */
#include "search.h"

#include <stdlib.h>

/* The first few are settled among themselves, since they may be the only ones applied. */
constexpr int FIRST_FEW = 5;
constexpr int MAX_CHOICES = 20;
/* For one choice, among the first few and after. The model puts the likeliest candidates first. */
constexpr int MAX_PLANS = 150;
constexpr int MAX_LATER_PLANS = 30;
/* Planners err, so a statement counts as helped only if it gains clearly. */
constexpr int MIN_COST_SAVED = 15;
constexpr double MIN_SHARE_SAVED = 0.15;
/* An index must save this much of the time that is still spent, and of all that was. */
constexpr double MIN_SHARE_OF_REST = 0.001;
constexpr double MIN_SHARE_OF_ALL = 0.0002;
/* Of the time that is left, or saved if that is less, for each key: the narrower of two equals
 * wins. */
constexpr double KEY_PENALTY = 0.02;

/* A candidate with its companions that are not yet active. */
typedef struct {
    sb_candidate *members[3];
    size_t count;
    double worth_ms; /* for each member */
} move;

typedef struct {
    sb_search *search;
    sb_candidate *chosen[MAX_CHOICES + 2];
    size_t count;
    bool finalists_only;
} selection;

static void set_active(const move *m, bool active) {
    for (size_t i = 0; i < m->count; i++)
        m->members[i]->active = active;
}

static sb_saving saving_of(sb_search *search, const move *m, sb_demand *demand, sb_judge judge) {
    sb_saving saving = {demand, .cost_before = sb_demand_cost(search, demand, judge)};
    double least = MIN_COST_SAVED / demand->underrated[judge];
    if (saving.cost_before < least)
        return saving;
    set_active(m, true);
    saving.cost_after = sb_demand_cost(search, demand, judge);
    set_active(m, false);
    double saved = saving.cost_before - saving.cost_after;
    if (saved >= SB_MAX(least, saving.cost_before * MIN_SHARE_SAVED))
        saving.saved_ms = saved * demand->ms_per_cost[judge];
    return saving;
}

static double time_left_ms(sb_search *search, sb_demand *demand) {
    return sb_demand_cost(search, demand, SB_BY_BEST_JUDGE) * demand->ms_per_cost[SB_BY_BEST_JUDGE];
}

/* It gives up early once the remaining demands could not bring it above `to_beat`. */
static double worth_ms(sb_search *search, const move *m, sb_judge judge, double to_beat) {
    const sb_candidate *lead = m->members[0];
    double worth = 0, unexamined = 0;
    for (size_t i = 0; i < m->count; i++)
        worth -= m->members[i]->write_ms;
    bool bounded = judge == SB_BY_BEST_JUDGE;
    for (size_t i = 0; bounded && i < lead->demand_count; i++)
        unexamined += time_left_ms(search, lead->demands[i]);
    for (size_t i = 0; i < lead->demand_count; i++) {
        sb_demand *demand = lead->demands[i];
        if (bounded && worth + unexamined <= to_beat * (double)m->count)
            break;
        unexamined -= bounded ? time_left_ms(search, demand) : 0;
        sb_saving saving = saving_of(search, m, demand, judge);
        double left_ms = SB_MIN(saving.cost_after * demand->ms_per_cost[judge], saving.saved_ms);
        worth += saving.saved_ms - KEY_PENALTY * (double)lead->design.key_count * left_ms;
    }
    return worth / (double)m->count;
}

static bool is_open(const selection *s, const sb_candidate *candidate) {
    for (size_t i = 0; i < s->count; i++)
        if (s->chosen[i]->active && (sb_design_covers(&s->chosen[i]->design, &candidate->design) ||
                                     sb_design_covers(&candidate->design, &s->chosen[i]->design)))
            return false;
    return candidate->finalist || !s->finalists_only;
}

static int by_worth(const void *a, const void *b) {
    const move *first = a, *second = b;
    if (first->worth_ms != second->worth_ms)
        return first->worth_ms < second->worth_ms ? 1 : -1;
    return first->members[0]->mark < second->members[0]->mark ? -1 : 1;
}

/* The likeliest first. Release with free(). */
static move *list_moves(const selection *s, const sb_relation *table, size_t *count) {
    sb_search *search = s->search;
    move *moves = sb_alloc(2 * search->candidate_count + 1, sizeof *moves);
    *count = 0;
    for (size_t i = 0; i < search->candidate_count; i++) {
        sb_candidate *candidate = search->candidates[i];
        if ((table && candidate->design.table != table) || !is_open(s, candidate))
            continue;
        move together = moves[(*count)++] = (move){{candidate}, 1};
        for (size_t j = 0; !table && j < SB_COUNT(candidate->companions); j++)
            if (candidate->companions[j] && candidate->companions[j] != together.members[1] &&
                is_open(s, candidate->companions[j]))
                together.members[together.count++] = candidate->companions[j];
        if (together.count > 1)
            moves[(*count)++] = together;
    }
    for (size_t i = 0; i < *count; i++)
        moves[i].worth_ms = worth_ms(search, &moves[i], SB_BY_MODEL, 0);
    qsort(moves, *count, sizeof *moves, by_worth);
    return moves;
}

static double least_worth_ms(const selection *s) {
    sb_search *search = s->search;
    double rest_ms = 0, all_ms = 0;
    for (size_t i = 0; i < search->demand_count && !s->finalists_only; i++) {
        rest_ms += time_left_ms(search, &search->demands[i]);
        all_ms += search->demands[i].total_ms;
    }
    return SB_MAX(rest_ms * MIN_SHARE_OF_REST, all_ms * MIN_SHARE_OF_ALL);
}

static void consider(sb_search *search, move m, move *best) {
    m.worth_ms = worth_ms(search, &m, SB_BY_BEST_JUDGE, best->worth_ms);
    if (m.worth_ms > best->worth_ms)
        *best = m;
}

/* With an incumbent, the best for its place on its table. It has no members if none is worth it. */
static move best_move(const selection *s, sb_candidate *incumbent) {
    sb_search *search = s->search;
    move best = {.worth_ms = least_worth_ms(s)};
    if (incumbent)
        consider(search, (move){{incumbent}, 1}, &best);
    size_t count,
        last_plan = search->plans_made + (s->count <= FIRST_FEW ? MAX_PLANS : MAX_LATER_PLANS);
    move *moves = list_moves(s, incumbent ? incumbent->design.table : nullptr, &count);
    for (size_t i = 0; i < count && !search->failed; i++)
        if (search->plans_made < last_plan || s->finalists_only)
            consider(search, moves[i], &best);
    free(moves);
    search->failed = search->failed || !sb_job_alive(search->tuning->job, search->tuning->error);
    return search->failed ? (move){0} : best;
}

static void take(selection *s, const move *m) {
    set_active(m, true);
    for (size_t i = 0; i < m->count; i++)
        s->chosen[s->count++] = m->members[i];
}

static void extend(selection *s, size_t limit) {
    for (move m; s->count < limit && (m = best_move(s, nullptr)).count;)
        take(s, &m);
}

static void reconsider(selection *s, size_t from) {
    for (size_t i = from; i < s->count;) {
        s->chosen[i]->active = false;
        move m = best_move(s, s->chosen[i]);
        set_active(&m, true);
        if (m.count)
            s->chosen[i++] = m.members[0];
        else
            s->chosen[i] = s->chosen[--s->count];
    }
}

static sb_choice account_for(sb_search *search, const move *m, size_t member) {
    const sb_candidate *lead = m->members[0];
    sb_choice choice = {m->members[member], m->count > 1 ? m->members[!member] : nullptr};
    for (size_t i = 0; i < lead->demand_count; i++) {
        sb_saving saving = saving_of(search, m, lead->demands[i], SB_BY_BEST_JUDGE);
        choice.saved_ms += saving.saved_ms / (double)m->count;
        if (saving.saved_ms > 0)
            *SB_ARENA_PUSH(&search->tuning->arena, choice.savings, choice.saving_count) = saving;
    }
    return choice;
}

sb_choice *sb_search_choose(sb_search *search, size_t *count) {
    selection s = {search};
    extend(&s, FIRST_FEW);
    reconsider(&s, 0);
    extend(&s, FIRST_FEW);
    size_t settled = s.count;
    if (settled >= FIRST_FEW) {
        extend(&s, MAX_CHOICES);
        reconsider(&s, settled);
    }

    for (size_t i = 0; i < s.count; i++) {
        s.chosen[i]->finalist = true;
        s.chosen[i]->active = false;
    }
    s = (selection){search, .finalists_only = true};
    sb_choice *choices = nullptr;
    *count = 0;
    for (move m; (m = best_move(&s, nullptr)).count; take(&s, &m))
        for (size_t i = 0; i < m.count; i++) {
            sb_choice choice = account_for(search, &m, i);
            *SB_ARENA_PUSH(&search->tuning->arena, choices, *count) = choice;
        }
    return choices;
}
