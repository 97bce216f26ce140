/* The filter on files of labelled statements. */
#include "unit.h"

#include "sqlbridge/base/os.h"
#include "sqlbridge/json/read.h"
#include "sqlbridge/sql/filter.h"

/* Whether the statement gets its label, and no other verdict when its dialect is not known. */
static bool judged_rightly(sb_json entry) {
    sb_buf scratch = {};
    sb_dialect dialect = sb_dialect_named(sb_json_view(sb_json_get(entry, "dialect"), &scratch));
    assert_int_not_equal(dialect, SB_DIALECT_UNKNOWN);
    sb_str sql = sb_json_view(sb_json_get(entry, "sql"), &scratch);
    sb_sql_verdict verdict = sb_sql_judge(sql, dialect);
    sb_sql_class blind = sb_sql_judge(sql, SB_DIALECT_UNKNOWN).class;
    bool right =
        (verdict.class == SB_SQL_READ) == sb_json_is(sb_json_get(entry, "expect"), "allow") &&
        (blind == verdict.class || blind == SB_SQL_DEPENDS);
    if (!right)
        print_error("%.*s\n  => %s\n", SB_STR_ARG(sb_json_span(entry)),
                    verdict.class == SB_SQL_READ ? "read" : verdict.reason);
    sb_buf_fini(&scratch);
    return right;
}

static void check_file(const char *path) {
    sb_buf text = {};
    sb_error error;
    if (!sb_file_read(path, &text, &error))
        fail_msg("%s", error.message);
    size_t count = 0, wrong = 0;
    for (sb_str rest = sb_str_trim(sb_buf_str(&text)), line; sb_str_split(&rest, '\n', &line);) {
        sb_json entry;
        assert_true(sb_json_parse(line, &entry, &error));
        count++;
        wrong += !judged_rightly(entry);
    }
    sb_buf_fini(&text);
    assert_true(count > 100);
    assert_int_equal(wrong, 0);
}

static void labelled_cases(void **) {
    check_file("data/sql-corpus/cases.jsonl");
}

static void edge_cases(void **) {
    check_file("data/sql-corpus/edges.jsonl");
}

static void public_reads(void **) {
    const char *folder = sb_env("SQLBRIDGE_OUTSIDE_DATA");
    if (!folder)
        skip();
    char *path = sb_format("%s/sql-corpus/real-reads.jsonl", folder);
    check_file(path);
    free(path);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(labelled_cases),
                                       cmocka_unit_test(edge_cases),
                                       cmocka_unit_test(public_reads)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
