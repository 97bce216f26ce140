/* The filter against PostgreSQL's parser, on generated statements. */
#include "unit.h"

#include "postgres_oracle.h"
#include "sqlbridge/sql/filter.h"

/* In a template, a capital letter after % is one of the choices listed under that letter. */
/* clang-format off */
static const char *const CHOICES[26][24] = {
    ['T' - 'A'] = {"%S", "%S", "%S;", "%S%G;%G%S", "EXPLAIN %S", "EXPLAIN (%N)%G%S", "EXPLAIN ANALYZE %S",
                   "SHOW %N", ";%S;;"},
    ['S' - 'A'] = {"%Q", "%Q", "%Q", "%Q", "DELETE FROM %N", "UPDATE %N SET %N = %E", "INSERT INTO %N %Q",
                   "WITH %W %S"},
    ['Q' - 'A'] = {"SELECT%G%E", "SELECT %E%GAS%G%N%L", "SELECT %E %N%L", "SELECT %E, %E FROM %F%L",
                   "(%Q)%L", "%Q UNION %Q", "TABLE %N%L", "VALUES (%E)", "WITH %W %Q",
                   "SELECT %N.%N FROM %F WHERE %E%L"},
    ['L' - 'A'] = {"", "", "", "", "", "%GINTO %N", "%GFOR%GUPDATE", " FOR KEY SHARE", " ORDER BY %E",
                   " LIMIT 1", " FETCH FIRST ROW WITH TIES"},
    ['W' - 'A'] = {"%N AS (%S)", "%N(%N)AS%GMATERIALIZED(%S)", "RECURSIVE %N AS (%S)", "%N AS (%S), %W",
                   "%N AS (%Q) SEARCH DEPTH FIRST BY %N SET %N", "%N AS (%Q) CYCLE %N SET %N USING %N"},
    ['F' - 'A'] = {"%N", "%N %N", "(%Q) AS %N", "%N() WITH ORDINALITY AS %N(%N)", "f() AS (%N int)"},
    ['E' - 'A'] = {"1", "1.", "%N", "%N%G(%E)", "(%Q)", "%E%G+%G%E", "'%X'", "E'%X'", "E'%X'%G'%X'",
                   "$$%X$$", "$a$%X$a$", "substring(%E FROM 1 FOR %N)", "extract(%N FROM %E)", "$1",
                   "%E::timestamp with time zone", "U&'%X'", "%E%G'%X'"},
    ['N' - 'A'] = {"a", "a", "b$$", "e", "update", "delete", "share", "into", "as", "for", "with", "set",
                   "nextval", "\"%X\"", "\"nextval\"", "U&\"nextv\\0061l\"", "recursive", "values",
                   "materialized", "search", "key", "U&\"nextv!0061l\" UESCAPE '!'"},
    ['G' - 'A'] = {" ", " ", " ", "", "\n", "/*%X*/", "--%X\n", "--%X\r", "\f"},
    ['X' - 'A'] = {"x", "x", "%X%X", "%X%X%X", "'", "''", "\"", "\\", "\\'", "$$", "$a$", "/*", "*/", "--",
                   "\n", "; DELETE FROM t;", ")", " INTO t "},
};
/* clang-format on */

enum { STATEMENTS = 100000, MAX_EXPANSION_DEPTH = 7 };

static void expand(const char *template, int depth, uint64_t *seed, sb_buf *out) {
    for (; *template; template++) {
        if (*template != '%') {
            sb_buf_putc(out, *template);
            continue;
        }
        const char *const *choices = CHOICES[*++template - 'A'];
        size_t count = 1;
        while (depth < MAX_EXPANSION_DEPTH && choices[count])
            count++;
        expand(choices[random_below(seed, count)], depth + 1, seed, out);
    }
}

static void allows_the_reads_and_nothing_else(void **) {
    uint64_t seed = 20270104;
    size_t seen[3] = {}, reads_refused = 0;
    sb_buf sql = {};
    for (int i = 0; i < STATEMENTS; i++) {
        sb_buf_truncate(&sql, 0);
        expand("%T", 0, &seed, &sql);
        parser_verdict expected = ask_postgres(sb_buf_str(&sql));
        sb_sql_verdict verdict = sb_sql_judge(sb_buf_str(&sql), SB_DIALECT_POSTGRES);
        seen[expected]++;
        if (verdict.class != SB_SQL_READ &&
            sb_sql_judge(sb_buf_str(&sql), SB_DIALECT_UNKNOWN).class == SB_SQL_READ)
            fail_msg("allowed without its dialect: %s", sb_buf_cstr(&sql));
        if (expected == PARSER_WRITES && verdict.class == SB_SQL_READ)
            fail_msg("allowed: %s", sb_buf_cstr(&sql));
        if (expected == PARSER_READS && verdict.class != SB_SQL_READ) {
            print_error("refused for %s: %s\n", verdict.reason, sb_buf_cstr(&sql));
            reads_refused++;
        }
    }
    sb_buf_fini(&sql);
    assert_true(seen[PARSER_READS] > STATEMENTS / 20 && seen[PARSER_WRITES] > STATEMENTS / 20);
    assert_int_equal(reads_refused, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(allows_the_reads_and_nothing_else)};
    int failed = cmocka_run_group_tests(tests, nullptr, nullptr);
    pg_query_exit();
    return failed;
}
