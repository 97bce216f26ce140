/* Holds a call to the SQL filter and to the flags that permit writes, before anything is sent. */
#include "state.h"

bool sb_guard_opens(const sb_tool_policy *policy, const sb_tool *tool) {
    if (tool->effect == SB_CHANGES_INDEXES)
        return policy->allow_index_changes;
    return (tool->effect == SB_RUNS_SQL || tool->effect == SB_PLANS_SQL) && policy->allow_writes;
}

/* Studio's name for the kind of refusal. */
static const char *studio_code(sb_str sql, sb_dialect dialect, const sb_sql_verdict *verdict) {
    if (verdict->class == SB_SQL_DEPENDS)
        return "DIALECT_AMBIGUOUS_TEXT";
    sb_lexer lexer =
        sb_lexer_start(sql, dialect == SB_DIALECT_UNKNOWN ? SB_DIALECT_POSTGRES : dialect);
    bool any = false, ended = false, several = false;
    for (sb_token token; (token = sb_lexer_next(&lexer)).kind != SB_TOKEN_END;) {
        if (token.kind == SB_TOKEN_BROKEN)
            return "UNDETERMINABLE_TEXT";
        bool semicolon = sb_token_is_symbol(token, ';');
        several |= ended && !semicolon;
        ended |= any && semicolon;
        any |= !semicolon;
    }
    if (several || !any)
        return several ? "MULTIPLE_STATEMENTS" : "NO_STATEMENT";
    static const char *const reading[] = {"SELECT", "VALUES", "TABLE", "EXPLAIN"};
    for (size_t i = 0; i < SB_COUNT(reading); i++)
        if (strcmp(verdict->verb, reading[i]) == 0)
            return "SIDE_EFFECT_KEYWORD";
    return "NON_READ_STATEMENT";
}

static bool refuse(sb_call *call, sb_dialect dialect, const char *advice) {
    const char *code = "";
    if (sb_tool_is_studio(call->tool))
        code = sb_arena_format(
            &call->arena, " (%s)",
            studio_code(sb_arg_of_kind(call, SB_ARG_SQL)->text, dialect, &call->verdict));
    call->answer.filtered = true;
    return SB_CALL_FAIL(call, SB_ERR_DENIED, "the SQL was refused and nothing ran%s: found %s. %s",
                        code, call->verdict.reason, advice);
}

/* Why the write in call->verdict may not pass, or NULL if it may. */
static const char *objection(sb_call *call, bool executes) {
    sb_effect effect = call->tool->effect;
    if (effect == SB_READS)
        return "This tool is read-only: send one statement that only reads.";
    if (!executes && call->verdict.plain_dml)
        return nullptr;
    if (!executes)
        return "Only a read, or a plain INSERT, UPDATE or DELETE, can be planned.";
    if (call->verdict.session)
        return "Each call stands alone, so a transaction or a session cannot be controlled.";
    if (call->toolbox->policy.allow_writes)
        return nullptr;
    if (effect == SB_PLANS_SQL && call->verdict.plain_dml)
        return sb_words(
            call,
            "useAnalyze would run it, and this session is read-only. Leave useAnalyze out "
            "to only plan it; a person can permit writes with --allow-writes.",
            "--analyze would run it. Leave that out to only plan it.");
    return sb_words(call,
                    "This session is read-only: send one statement that only reads. A person can "
                    "permit writes with --allow-writes.",
                    SB_WRITE_FLAGS);
}

static const char *advice_on_invalid(const sb_call *call, sb_str sql) {
    if (sb_str_starts(sql, "```"))
        return "Send the statement without the code fence.";
    bool describes = sb_str_starts_nocase(sql, "desc") || sb_str_starts(sql, "\\d");
    return describes ? sb_advice_on_tables(call) : "Send exactly one complete statement.";
}

static bool check_sql(sb_call *call, sb_str sql, sb_dialect dialect) {
    call->verdict = sb_sql_judge(sql, dialect);
    if (call->verdict.class == SB_SQL_DEPENDS)
        return true;
    if (call->verdict.class == SB_SQL_INVALID)
        return refuse(call, dialect, advice_on_invalid(call, sql));
    bool executes = call->tool->effect != SB_PLANS_SQL || sb_arg_number(call, "useAnalyze");
    bool write = call->verdict.class == SB_SQL_WRITE;
    const char *advice = write ? objection(call, executes) : nullptr;
    if (advice)
        return refuse(call, dialect, advice);
    /* A confirmed call counts as a write whatever its text: it may call a function that writes. */
    sb_arg_value *confirm = sb_arg_of_kind(call, SB_ARG_CONFIRM);
    if (confirm && !(executes && call->toolbox->policy.allow_writes))
        *confirm = (sb_arg_value){SB_STR("false")};
    call->writes = executes && (write || (confirm && confirm->number));
    if (call->writes && sb_arg_number(call, "offset"))
        return SB_CALL_FAIL(call, SB_ERR_INVALID,
                            "a write cannot be paged: offset would run it again. Nothing ran. "
                            "Read the rows with an unconfirmed SELECT.");
    return true;
}

static bool check_index_change(sb_call *call) {
    sb_str mode = sb_arg_text(call, "mode");
    sb_arg_value *confirm = sb_arg_of_kind(call, SB_ARG_CONFIRM);
    bool allowed = call->toolbox->policy.allow_index_changes;
    call->writes = !sb_str_is(mode, "DRY_RUN");
    if (!allowed)
        *confirm = (sb_arg_value){SB_STR("false")};
    if (call->writes && !allowed)
        return SB_CALL_FAIL(call, SB_ERR_DENIED,
                            "mode %.*s changes the database, and this session is read-only. "
                            "Nothing ran. Use DRY_RUN; a person can permit index changes with "
                            "--allow-index-changes.",
                            SB_STR_ARG(mode));
    if (call->writes && !confirm->number)
        return SB_CALL_FAIL(call, SB_ERR_DENIED,
                            "mode %.*s changes the database and needs confirmation "
                            "(BLOCKED_NEEDS_CONFIRMATION). Nothing ran. Ask the user, then call "
                            "again with confirm: true (the JSON boolean).",
                            SB_STR_ARG(mode));
    return true;
}

bool sb_guard_check(sb_call *call, sb_dialect dialect) {
    if (call->tool->effect == SB_CHANGES_INDEXES)
        return check_index_change(call);
    const sb_arg_value *sql = sb_arg_of_kind(call, SB_ARG_SQL);
    return !sql || check_sql(call, sql->text, dialect);
}

bool sb_guard_settle(sb_call *call, sb_dialect dialect) {
    if (call->verdict.class != SB_SQL_DEPENDS)
        return true;
    if (dialect != SB_DIALECT_UNKNOWN)
        return sb_guard_check(call, dialect);
    return refuse(call, dialect,
                  "Engines read this text differently, and the connection's engine is not known. "
                  "Check the connection's name, or use plainer quoting.");
}
