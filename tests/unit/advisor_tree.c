/* No text makes libpg_query end the process. */
#include "unit.h"

#include "advisor/parse/tree.h"

#include <limits.h>
#include <uv.h>

static bool parses(sb_str sql) {
    char *tree = sb_tree_parse(sql);
    bool parsed = tree != nullptr;
    free(tree);
    return parsed;
}

static bool parses_repeated(const char *start, const char *open, const char *middle,
                            const char *close, size_t count) {
    sb_buf sql = {};
    sb_buf_puts(&sql, start);
    for (size_t i = 0; i < 2 * count + 1; i++)
        sb_buf_puts(&sql, i < count ? open : i == count ? middle : close);
    bool parsed = parses(sb_buf_str(&sql));
    sb_buf_fini(&sql);
    return parsed;
}

static void the_deepest_trees_fit_the_stack(void **) {
    assert_true(parses_repeated("SELECT ", "a+", "a", "", SB_TREE_MAX_SQL_BYTES / 2 - 4));
    assert_true(parses_repeated("SELECT ", "", "a", "::b", SB_TREE_MAX_SQL_BYTES / 3 - 4));
    assert_true(parses_repeated("SELECT ", "(SELECT ", "1", ")", 1000));
    assert_false(parses_repeated("SELECT ", "~ ", "a", "", SB_TREE_MAX_SQL_BYTES / 2 - 4));
    assert_false(parses_repeated("SELECT ", "a+", "a", "", 100000));
}

static void a_tree_that_would_print_exponentially_is_refused(void **) {
    const char *open = "UPDATE t SET (a, b) = (WITH w AS (", *close = ") SELECT 1, 2)";
    assert_true(parses_repeated("", open, "SELECT 1", close, 2));
    assert_false(parses_repeated("", open, "SELECT 1", close, 40));
}

static void other_text_is_refused(void **) {
    const sb_str texts[] = {SB_STR(""),           SB_STR("SELECT 1; SELECT 2"),
                            SB_STR("SELECT '"),   SB_STR("SELECT '\xff'"),
                            SB_STR("SELECT 1\0"), SB_STR("SELECT U&'\\D800'"),
                            SB_STR("VACUUM"),     SB_STR("SELECT FROM WHERE")};
    for (size_t i = 0; i < SB_COUNT(texts); i++)
        assert_false(parses(texts[i]));
}

static void parse_one(void *parsed) {
    *(bool *)parsed = parses(SB_STR("SELECT 1"));
}

static void many_threads_use_up_no_thread_keys(void **) {
    for (size_t i = 0; i <= PTHREAD_KEYS_MAX; i++) {
        uv_thread_t thread;
        bool parsed = false;
        assert_int_equal(uv_thread_create(&thread, parse_one, &parsed), 0);
        uv_thread_join(&thread);
        assert_true(parsed);
    }
    uv_key_t key;
    assert_int_equal(uv_key_create(&key), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_deepest_trees_fit_the_stack),
        cmocka_unit_test(a_tree_that_would_print_exponentially_is_refused),
        cmocka_unit_test(other_text_is_refused),
        cmocka_unit_test(many_threads_use_up_no_thread_keys),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
