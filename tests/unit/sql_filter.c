/* What a verdict says beyond its class, the filter's limits, and quoting. */
#include "unit.h"

#include "sqlbridge/sql/filter.h"
#include "sqlbridge/sql/quote.h"

#define PG SB_DIALECT_POSTGRES
#define MYSQL SB_DIALECT_MYSQL
#define MSSQL SB_DIALECT_MSSQL

static sb_sql_verdict judge(sb_dialect dialect, const char *sql) {
    return sb_sql_judge(sb_str_from(sql), dialect);
}

static void reasons_say_what_and_where(void **) {
    static const char *const cases[][2] = {
        {"WITH d AS (\n  delete FROM t) SELECT 1", "delete at line 2, column 3"},
        {"SELECT 'é'; DROP TABLE t", "a second statement (DROP) at line 1, column 13"},
        {"DELETE FROM t; SELECT 1", "a second statement (SELECT) at line 1, column 16"},
        {"\xEF\xBB\xBFSELECT 'a", "an unterminated string at line 1, column 8"},
        {"SELECT f((1)", "a parenthesis that is not closed at line 1, column 9"},
        {"SELECT nextval('s')", "a call of nextval(), which has side effects, at line 1, column 8"},
        {"\"\x1b[2J\"", "an unknown kind of statement (\"\\x1b[2J\") at line 1, column 1"},
    };
    for (size_t i = 0; i < SB_COUNT(cases); i++)
        assert_string_equal(judge(PG, cases[i][0]).reason, cases[i][1]);
}

static void describe(sb_sql_verdict verdict, sb_buf *out) {
    static const char *const classes[] = {"read", "write", "invalid", "depends"};
    sb_buf_printf(out, "%s %s%s%s%s%s%s%s", classes[verdict.class], verdict.verb,
                  verdict.plain_dml ? " plain" : "", verdict.unbounded ? " unbounded" : "",
                  verdict.destructive ? " destructive" : "", verdict.session ? " session" : "",
                  verdict.ordered ? " ordered" : "", verdict.own_limit ? " limited" : "");
}

static void verdicts_describe_the_statement(void **) {
    static const struct {
        sb_dialect dialect;
        const char *sql, *expected;
    } cases[] = {
        {PG, "(select 1) order by 1 limit 2", "read SELECT ordered limited"},
        {PG, "SELECT rank() OVER (ORDER BY a), 1 AS limit FROM (TABLE t LIMIT 1) x", "read SELECT"},
        {PG, "explain select 1", "read EXPLAIN"},
        {PG, "UPDATE t SET a = 1 WHERE b", "write UPDATE plain"},
        {PG, "UPDATE t SET a = (SELECT 1 WHERE b)", "write UPDATE plain unbounded"},
        {PG, "UPDATE t SET a = u.where FROM u -- WHERE", "write UPDATE plain unbounded"},
        {PG, "INSERT INTO t VALUES (1) ON CONFLICT (a) DO UPDATE SET a = 2", "write INSERT plain"},
        {PG, "INSERT INTO t VALUES (nextval('s'))", "write INSERT"},
        {PG, "WITH a AS (SELECT 1) DELETE FROM t WHERE b", "write DELETE"},
        {PG, "WITH a AS (DELETE FROM t) SELECT 1 WHERE true", "write SELECT unbounded"},
        {PG, "CREATE TABLE u AS WITH d AS (DELETE FROM t) TABLE d", "write CREATE unbounded"},
        {PG, "COPY (DELETE FROM t RETURNING *) TO STDOUT", "write COPY unbounded"},
        {PG, "EXPLAIN ANALYZE DELETE FROM t", "write EXPLAIN unbounded"},
        {PG, "TRUNCATE t", "write TRUNCATE destructive"},
        {PG, "ALTER TABLE t DROP COLUMN a", "write ALTER destructive"},
        {PG, "ALTER TABLE t ALTER a DROP NOT NULL", "write ALTER"},
        {PG, "SET ROLE x", "write SET session"},
        {MYSQL, "CREATE OR REPLACE TABLE t (a int)", "write CREATE destructive"},
        {MYSQL, "DELETE FROM t /*!99999 WHERE a */", "write DELETE plain unbounded"},
        {MYSQL, "SELECT a FROM t USE INDEX FOR ORDER BY (i)", "read SELECT"},
        {MSSQL, "SELECT TOP 1 a FROM t", "read SELECT limited"},
        {MSSQL, "UPDATE t SET a = 1 WHERE b = 2", "write UPDATE plain"},
        {MSSQL, "INSERT t SELECT 1 UNION ALL SELECT 2", "write INSERT plain"},
        {MSSQL, "MERGE t USING u ON 1 = 1 WHEN MATCHED THEN UPDATE SET a = 1;", "write MERGE"},
        {MSSQL, "DELETE t WHERE a = 1 DROP TABLE u", "invalid DELETE"},
        {SB_DIALECT_UNKNOWN, "SELECT a FROM t ORDER BY a", "read SELECT ordered"},
        {SB_DIALECT_UNKNOWN, "DELETE FROM t WHERE a = 1", "write DELETE plain"},
        {SB_DIALECT_UNKNOWN, "SELECT 1 # ; DELETE FROM t", "depends SELECT"},
    };
    for (size_t i = 0; i < SB_COUNT(cases); i++) {
        sb_buf actual = {};
        describe(judge(cases[i].dialect, cases[i].sql), &actual);
        if (!sb_str_is(sb_buf_str(&actual), cases[i].expected))
            fail_msg("%s: %s", cases[i].sql, sb_buf_cstr(&actual));
        sb_buf_fini(&actual);
    }
}

static sb_sql_verdict judge_repeated(const char *start, const char *piece, size_t bytes) {
    sb_buf sql = {};
    sb_buf_puts(&sql, start);
    while (sql.len < bytes)
        sb_buf_puts(&sql, piece);
    sb_sql_verdict verdict = sb_sql_judge(sb_buf_str(&sql), PG);
    sb_buf_fini(&sql);
    return verdict;
}

static void limits_hold(void **) {
    assert_int_equal(judge_repeated("SELECT 1", ",1", SB_SQL_MAX_BYTES).class, SB_SQL_READ);
    assert_non_null(strstr(judge_repeated("SELECT 1", " ", SB_SQL_MAX_BYTES + 1).reason, "1 MiB"));
    assert_non_null(strstr(judge_repeated("SELECT ", "(", 500000).reason, "nesting"));
    assert_non_null(
        strstr(judge_repeated("", "INSERT WITH a AS (TABLE t) ", 500000).reason, "nesting"));
    assert_int_equal(sb_sql_judge(SB_STR("SELECT 1 --\0\n"), PG).class, SB_SQL_INVALID);
    assert_int_equal(sb_sql_judge((sb_str){}, PG).class, SB_SQL_INVALID);
}

static void a_statement_is_cut_free(void **) {
    assert_str(sb_sql_statement(SB_STR("\xEF\xBB\xBF ;; -- a\nSELECT ';' ; -- b\n;"), PG),
               "-- a\nSELECT ';'");
    assert_str(sb_sql_statement(SB_STR("SELECT 1 /*! + 2 */ # c"), MYSQL), "SELECT 1 /*! + 2 */");
    assert_str(sb_sql_statement(SB_STR("SELECT 1; SELECT 2;"), PG), "SELECT 1; SELECT 2");
    assert_str(sb_sql_statement(SB_STR("SELECT 'a; "), PG), "SELECT 'a; ");
    assert_str(sb_sql_statement(SB_STR(" ; /* */"), PG), "");
}

static void only_awkward_names_are_quoted(void **) {
    static const char *const names[] = {"total_2", "Orders", "order", "2nd", "a b", ""};
    sb_buf out = {};
    for (sb_dialect dialect = PG; dialect <= MYSQL; dialect++)
        for (size_t i = 0; i < SB_COUNT(names); i++) {
            sb_sql_write_name(&out, sb_str_from(names[i]), dialect);
            sb_buf_putc(&out, ',');
        }
    assert_str(sb_buf_str(&out), "total_2,\"Orders\",\"order\",\"2nd\",\"a b\",\"\","
                                 "total_2,Orders,`order`,`2nd`,`a b`,``,");
    sb_buf_fini(&out);
}

static void quoted_text_is_one_token(void **) {
    static const char bytes[] = "'\"`[]\\$;-/*#\n aE";
    uint64_t seed = 7;
    for (int i = 0; i < 5000; i++) {
        sb_dialect dialect = (sb_dialect)random_below(&seed, SB_DIALECT_UNKNOWN);
        sb_buf text = {}, sql = {}, name = {};
        for (size_t left = random_below(&seed, 9); left; left--)
            sb_buf_putc(&text, bytes[random_below(&seed, sizeof bytes - 1)]);
        sb_sql_quote_name(&sql, sb_buf_str(&text), dialect);
        sb_buf_putc(&sql, ' ');
        sb_sql_quote_text(&sql, sb_buf_str(&text), dialect);

        sb_lexer lexer = sb_lexer_start(sb_buf_str(&sql), dialect);
        sb_token_name(sb_lexer_next(&lexer), &name);
        assert_str(sb_buf_str(&name), sb_buf_cstr(&text));
        if (dialect == MSSQL)
            assert_true(sb_token_is(sb_lexer_next(&lexer), "n"));
        assert_int_equal(sb_lexer_next(&lexer).kind, SB_TOKEN_STRING);
        assert_int_equal(sb_lexer_next(&lexer).kind, SB_TOKEN_END);
        sb_buf_fini(&text);
        sb_buf_fini(&sql);
        sb_buf_fini(&name);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reasons_say_what_and_where),
        cmocka_unit_test(verdicts_describe_the_statement),
        cmocka_unit_test(limits_hold),
        cmocka_unit_test(a_statement_is_cut_free),
        cmocka_unit_test(only_awkward_names_are_quoted),
        cmocka_unit_test(quoted_text_is_one_token),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
