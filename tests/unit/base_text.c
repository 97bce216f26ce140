/* Buffers, maps, encodings and times. */
#include "unit.h"

#include "sqlbridge/base/arena.h"
#include "sqlbridge/base/clock.h"
#include "sqlbridge/base/encoding.h"
#include "sqlbridge/base/map.h"
#include "sqlbridge/base/utf8.h"

#include <time.h>

static void a_buffer_stops_at_its_ceiling(void **) {
    sb_buf buf = {.limit = 6};
    sb_buf_printf(&buf, "%d", 1234);
    sb_buf_puts(&buf, "abc");
    sb_buf_putc(&buf, 'x');
    assert_true(buf.overflowed);
    assert_str(sb_buf_str(&buf), "1234");
    sb_buf_truncate(&buf, 3);
    sb_buf_puts(&buf, "abc");
    assert_false(buf.overflowed);
    assert_string_equal(sb_buf_cstr(&buf), "123abc");
    sb_buf_fini(&buf);
}

static void a_map_agrees_with_an_array(void **) {
    enum { KEYS = 300 };
    sb_arena arena = {};
    sb_map map = {};
    char *keys[KEYS];
    void *expected[KEYS] = {};
    for (int i = 0; i < KEYS; i++)
        keys[i] = sb_arena_format(&arena, "key %d", i);
    uint64_t seed = 3;
    for (int step = 0; step < 50000; step++) {
        size_t i = random_below(&seed, KEYS);
        assert_ptr_equal(sb_map_get(&map, sb_str_from(keys[i])), expected[i]);
        if (random_below(&seed, 2)) {
            expected[i] = keys[random_below(&seed, KEYS)];
            sb_map_put(&map, sb_str_from(keys[i]), expected[i]);
        } else {
            assert_ptr_equal(sb_map_remove(&map, sb_str_from(keys[i])), expected[i]);
            expected[i] = nullptr;
        }
    }
    sb_map_fini(&map);
    sb_arena_fini(&arena);
}

static void any_bytes_survive_encoding(void **) {
    uint64_t seed = 5;
    for (int i = 0; i < 2000; i++) {
        sb_buf bytes = {}, base64 = {}, url = {}, unescaped = {}, decoded = {};
        for (size_t left = random_below(&seed, 12); left; left--)
            sb_buf_putc(&bytes, (char)random_below(&seed, 256));
        sb_base64_encode(&base64, sb_buf_str(&bytes), SB_BASE64_PADDED);
        sb_percent_encode(&url, sb_buf_str(&base64));
        assert_null(strpbrk(sb_buf_cstr(&url), "/+="));
        assert_true(sb_percent_decode(&unescaped, sb_buf_str(&url)));
        assert_true(sb_base64_decode(&decoded, sb_buf_str(&unescaped)));
        assert_true(sb_str_eq(sb_buf_str(&decoded), sb_buf_str(&bytes)));
        sb_buf *all[] = {&bytes, &base64, &url, &unescaped, &decoded};
        for (size_t j = 0; j < SB_COUNT(all); j++)
            sb_buf_fini(all[j]);
    }
}

static void text_stays_text(void **) {
    sb_buf out = {};
    sb_percent_encode(&out, SB_STR(".."));
    sb_base64_encode(&out, SB_STR("foob"), SB_BASE64_PADDED);
    sb_utf8_printable(&out, SB_STR("é\x1b[0m\n\xC2\x9B\xE2\x80\xA8\xFF"));
    assert_str(sb_buf_str(&out), "%2E%2EZm9vYg==é\\x1b[0m\\n\\x9b\\u2028\uFFFD");
    assert_false(sb_percent_decode(&out, SB_STR("a%2")));
    sb_buf_fini(&out);
    assert_str(sb_utf8_prefix(SB_STR("a🛒"), 4), "a");
    assert_false(sb_utf8_valid(SB_STR("\xC0\xAF")));
}

static void times_agree_with_the_c_library(void **) {
    uint64_t seed = 9;
    for (int i = 0; i < 5000; i++) {
        time_t seconds = (time_t)random_below(&seed, 20000000000);
        char expected[40];
        strftime(expected, sizeof expected, "%Y-%m-%dT%H:%M:%S.042Z", gmtime(&seconds));
        assert_string_equal(sb_timestamp_utc(seconds * 1000 + 42).text, expected);
        int64_t ms = 0;
        assert_true(sb_timestamp_parse(sb_str_from(expected), &ms));
        assert_int_equal(ms, seconds * 1000 + 42);
    }
    int64_t ms = 0;
    assert_true(sb_timestamp_parse(SB_STR("1970-01-01 09:30+09"), &ms));
    assert_int_equal(ms, 30 * 60000);
    assert_false(sb_timestamp_parse(SB_STR("2025-02-29"), &ms));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_buffer_stops_at_its_ceiling),
        cmocka_unit_test(a_map_agrees_with_an_array), cmocka_unit_test(any_bytes_survive_encoding),
        cmocka_unit_test(text_stays_text), cmocka_unit_test(times_agree_with_the_c_library)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
