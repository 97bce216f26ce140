/* Tells which reads form a burst. */
#include "burst.h"

#include "sqlbridge/base/clock.h"
#include "sqlbridge/sql/lexer.h"

/* Also the longest that a plan is used. */
constexpr int PERIOD_MS = 250;
/* Keeping plans costs two more round trips a period, which fewer reads would not win back. */
constexpr int READS_BEFORE_BURST = 8;
/* Bounds the memory of the plans, here and in the server. */
constexpr size_t PLAIN_MAX_BYTES = 4 * SB_KIB;

bool sb_pg_burst_count(sb_pg_burst *burst) {
    int64_t now = sb_clock_ms();
    if (burst->reads == 0 || now - burst->since_ms >= PERIOD_MS)
        *burst = (sb_pg_burst){now};
    return ++burst->reads > READS_BEFORE_BURST;
}

static bool is_name(sb_token token) {
    return token.kind == SB_TOKEN_WORD || token.kind == SB_TOKEN_NAME;
}

/* A function may run any SQL that it is given. Even a harmless one would do: in FROM it makes its
 * result a row `t`, and `t.f` then calls `f` on that. An aggregate cannot stand there. */
static bool opens_no_call(sb_token second_last, sb_token last) {
    static const char harmless[] = "select from join on using where and or not in exists any all "
                                   "as by having union over filter count sum avg min max";
    return !is_name(last) ||
           (sb_str_among(last.text, harmless) && !sb_token_is_symbol(second_last, '.'));
}

static bool is_plain(sb_token second_last, sb_token last, sb_token token) {
    if (sb_token_is_symbol(token, '('))
        return opens_no_call(second_last, last);
    if (sb_token_is_symbol(token, '.')) /* (x).f is a call too */
        return is_name(last);
    return token.kind != SB_TOKEN_BROKEN;
}

bool sb_pg_is_plain_read(sb_str sql) {
    /* That view lists the plans of other callers, and U& could spell its name. */
    if (sql.len > PLAIN_MAX_BYTES || sb_str_find_nocase(sql, SB_STR("pg_prepared_statement")) ||
        sb_str_find_nocase(sql, SB_STR("u&")))
        return false;
    sb_lexer lexer = sb_lexer_start(sql, SB_DIALECT_POSTGRES);
    sb_token second_last = {}, last = {};
    for (sb_token token; (token = sb_lexer_next(&lexer)).kind != SB_TOKEN_END; last = token) {
        if (!is_plain(second_last, last, token))
            return false;
        second_last = last;
    }
    return true;
}
