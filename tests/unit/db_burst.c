/* Which reads may run among PostgreSQL's kept plans. */
#include "unit.h"

#include "db/postgres/burst.h"

static const char *const plain[] = {
    "SELECT * FROM orders WHERE id = 4711",
    "SELECT count(*), max(o.total) FROM s.orders o JOIN \"Users\" u USING (id) WHERE (a OR b)",
    "SELECT 'f(x)' FROM (SELECT 1) t WHERE x IN (1, 2.5) AND NOT EXISTS (SELECT 1) -- f(x)",
};
/* Pairs of tokens, which spaces and comments may part. */
static const char *const unsafe[][2] = {
    {"f", "(1)"},  {"\"count\"", "(1)"}, {"s.count", "(1)"}, {"CAST", "(1 AS text)"},
    {"(x)", ".f"}, {"x[1]", ".f"},       {"1", "U&'x'"},     {"TABLE", "PG_prepared_statements"},
};

static void ordinary_reads_are_plain_up_to_a_length(void **) {
    for (size_t i = 0; i < SB_COUNT(plain); i++)
        assert_true(sb_pg_is_plain_read(sb_str_from(plain[i])));
    char *long_read = sb_format("SELECT %4096s", "1");
    assert_false(sb_pg_is_plain_read(sb_str_from(long_read)));
    free(long_read);
}

static void no_spacing_hides_an_unsafe_part(void **) {
    static const char *const gaps[] = {" ", "\n", "\t", "\r\n", "\f", "/* /* ' */ */", "-- (\n"};
    uint64_t seed = 4;
    for (size_t round = 0; round < 2000; round++) {
        const char *const *part = unsafe[round % SB_COUNT(unsafe)];
        sb_buf sql = {};
        sb_buf_printf(&sql, "%s\n, %s", plain[random_below(&seed, SB_COUNT(plain))], part[0]);
        for (size_t count = 1 + random_below(&seed, 3); count > 0; count--)
            sb_buf_puts(&sql, gaps[random_below(&seed, SB_COUNT(gaps))]);
        sb_buf_puts(&sql, part[1]);
        if (sb_pg_is_plain_read(sb_buf_str(&sql)))
            fail_msg("taken for plain: %s", sb_buf_cstr(&sql));
        sb_buf_fini(&sql);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ordinary_reads_are_plain_up_to_a_length),
        cmocka_unit_test(no_spacing_hides_an_unsafe_part),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
