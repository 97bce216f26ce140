/* Another server's schemas do not say which arguments are SQL, so their names decide: those that
 * Studio and DeepSQL use. */
#include "screening.h"

#include "sqlbridge/sql/filter.h"

static bool is_sql_argument(sb_json name) {
    return sb_json_is(name, "sql") || sb_json_is(name, "query") || sb_json_is(name, "queryText");
}

/* Servers differ on which of two members of one name counts, so every one must do. */
static bool absent_or(sb_json arguments, const char *name, const char *harmless) {
    sb_buf scratch = {};
    bool all = true;
    for (sb_json_iter member = sb_json_iterate(arguments); all && sb_json_next(&member);)
        all = !sb_json_is(member.key, name) || !sb_json_is_set(member.value) ||
              sb_str_is_nocase(sb_json_view(member.value, &scratch), harmless);
    sb_buf_fini(&scratch);
    return all;
}

static sb_screening screen_sql(const sb_tool_policy *policy, sb_str sql, sb_dialect dialect,
                               bool only_planned, sb_error *error) {
    sb_sql_verdict verdict = sb_sql_judge(sql, dialect);
    bool write = verdict.class == SB_SQL_WRITE && !verdict.session;
    if (verdict.class == SB_SQL_READ || (write && verdict.plain_dml && only_planned))
        return SB_SCREENING_READS;
    if (write && policy->allow_writes)
        return SB_SCREENING_WRITES;
    const char *advice = "Send exactly one complete statement that stands alone.";
    if (write)
        advice = "This session is read-only. A person can permit writes with --allow-writes.";
    else if (verdict.class == SB_SQL_DEPENDS)
        advice = "Engines read this text differently, and the server does not say which one the "
                 "connection has. Use plainer quoting.";
    sb_error_set(error, SB_ERR_DENIED, "the SQL was refused and nothing ran: found %s. %s",
                 verdict.reason, advice);
    return verdict.class == SB_SQL_DEPENDS ? SB_SCREENING_NEEDS_DIALECT : SB_SCREENING_REFUSED;
}

sb_screening sb_screening_of(const sb_tool_policy *policy, sb_str tool, sb_json arguments,
                             sb_dialect dialect, sb_error *error) {
    sb_screening worst = SB_SCREENING_READS;
    if (sb_str_is(tool, "apply_index_recommendation") && !absent_or(arguments, "mode", "DRY_RUN")) {
        worst = policy->allow_index_changes ? SB_SCREENING_WRITES : SB_SCREENING_REFUSED;
        sb_error_set(error, SB_ERR_DENIED,
                     "only mode DRY_RUN is open, and nothing ran. A person can permit index "
                     "changes with --allow-index-changes.");
    }
    bool only_planned =
        sb_str_is(tool, "analyze_query_plan") && absent_or(arguments, "useAnalyze", "false");
    sb_buf scratch = {};
    for (sb_json_iter member = sb_json_iterate(arguments);
         worst < SB_SCREENING_NEEDS_DIALECT && sb_json_next(&member);) {
        if (!is_sql_argument(member.key) || !sb_json_is_set(member.value))
            continue;
        sb_screening found =
            screen_sql(policy, sb_json_view(member.value, &scratch), dialect, only_planned, error);
        worst = SB_MAX(worst, found);
    }
    sb_buf_fini(&scratch);
    return worst;
}

/* Missing unless the arguments name exactly one. */
static sb_json named_connection(sb_json arguments) {
    sb_json named = {};
    size_t count = 0;
    for (sb_json_iter member = sb_json_iterate(arguments); sb_json_next(&member);) {
        if (sb_json_is(member.key, "connection_id") || sb_json_is(member.key, "connectionId")) {
            named = member.value;
            count++;
        }
    }
    return count == 1 ? named : (sb_json){};
}

sb_dialect sb_screening_dialect(sb_json connections, sb_json arguments) {
    sb_arena arena = {};
    const char *id = sb_json_dup(named_connection(arguments), &arena);
    const char *engine = nullptr;
    for (sb_json_iter entry = sb_json_iterate(connections); id && sb_json_next(&entry);) {
        if (sb_json_is(sb_json_get(entry.value, "id"), id))
            engine = sb_json_dup(sb_json_get(entry.value, "engine"), &arena);
    }
    sb_dialect dialect = sb_dialect_named(sb_str_from(engine));
    sb_arena_fini(&arena);
    return dialect;
}
