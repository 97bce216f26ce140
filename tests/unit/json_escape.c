/* Escaping by words gives what escaping a character at a time does. */
#include "unit.h"

#include "sqlbridge/json/write.h"

static void any_text_under_any_ceiling(void **) {
    /* The first seven are printable ASCII, and lie next to a quote, a backslash or a control. */
    static const char *const pieces[][2] = {{"\"", "\\\""},
                                            {"\\", "\\\\"},
                                            {" ", " "},
                                            {"#", "#"},
                                            {"!", "!"},
                                            {"]", "]"},
                                            {"\x7f", "\x7f"},
                                            {"\x1f", "\\u001f"},
                                            {"\n", "\\n"},
                                            {"é", "é"},
                                            {"\xa2", "\xEF\xBF\xBD"}};
    uint64_t seed = 1;
    for (int round = 0; round < 5000; round++) {
        sb_buf text = {}, expected = {}, out = {.limit = 1 + random_below(&seed, 700)};
        for (size_t left = random_below(&seed, 300); left > 0; left--) {
            size_t pick = random_below(&seed, random_below(&seed, 8) ? 7 : SB_COUNT(pieces));
            sb_buf_puts(&text, pieces[pick][0]);
            sb_buf_puts(&expected, pieces[pick][1]);
        }
        sb_json_escape(&out, sb_buf_str(&text));
        assert_int_equal(sb_json_escaped_size(sb_buf_str(&text)), expected.len);
        assert_int_equal(out.overflowed, expected.len > out.limit);
        if (!out.overflowed)
            assert_str(sb_buf_str(&out), sb_buf_cstr(&expected));
        sb_buf_fini(&text);
        sb_buf_fini(&expected);
        sb_buf_fini(&out);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(any_text_under_any_ceiling)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
