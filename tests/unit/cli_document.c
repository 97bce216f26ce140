/* Changes to a user's JSON file: exact text for known cases, and no loss for random ones. */
#include "unit.h"

#include "cli/document.h"

static void set_text(sb_document *document, const char *const *path, const char *text) {
    sb_error error;
    assert_true(sb_document_set(document, path, cJSON_CreateString(text), &error));
}

static void setting_changes_only_its_member(void **) {
    static const char *const cases[][2] = {
        {"", "{\n  \"a\": {\n    \"b\": \"x\"\n  }\n}\n"},
        {"// only", "// only\n{\n  \"a\": {\n    \"b\": \"x\"\n  }\n}\n"},
        {"{\"a\": null}", "{\"a\": {\n  \"b\": \"x\"\n}}"},
        {"{\"a\": {\"b\": /* 1 */ [2] /* 3 */}}", "{\"a\": {\"b\": /* 1 */ \"x\" /* 3 */}}"},
        {"{\"a\": {\"b\": 1}, \"a\": {\"b\": 2}}", "{\"a\": {\"b\": 1}, \"a\": {\"b\": \"x\"}}"},
        {"{\"A\": 1, \"\\u0061\": {\"b\": 1,}}", "{\"A\": 1, \"\\u0061\": {\"b\": \"x\",}}"},
        {"{\n    \"a\": {\n        \"c\": 1, // c\n    }\n}",
         "{\n    \"a\": {\n        \"c\": 1, // c\n        \"b\": \"x\"\n    }\n}"},
    };
    for (size_t i = 0; i < SB_COUNT(cases); i++) {
        sb_arena arena = {};
        sb_document document;
        sb_error error;
        assert_true(sb_document_parse(&document, sb_str_from(cases[i][0]), &arena, &error));
        set_text(&document, SB_PATH("a", "b"), "x");
        assert_str(document.text, cases[i][1]);
        sb_arena_fini(&arena);
    }
}

static void what_is_not_json_is_refused(void **) {
    static const char *const cases[] = {"{", "{} /* open", "{\"a\": \"\\", "{\"a\":1,,}",
                                        "1", "{,}",        "{\"a\":[ ,]}"};
    for (size_t i = 0; i < SB_COUNT(cases); i++) {
        sb_arena arena = {};
        sb_document document;
        sb_error error;
        assert_false(sb_document_parse(&document, sb_str_from(cases[i]), &arena, &error));
        sb_arena_fini(&arena);
    }
}

static void add_gap(uint64_t *seed, sb_buf *out) {
    static const char *const gaps[] = {"",           "",       " ",   "\r\n\t", "/* }, \" */",
                                       " // \",{\n", "//\f\n", "//\r"};
    sb_buf_puts(out, gaps[random_below(seed, SB_COUNT(gaps))]);
}

static const char *const names[] = {"a", "b", "c", "d"};

static void add_object(uint64_t *seed, sb_buf *out) {
    static const char *const values[] = {"1.50", "\"//\\\"/*\"", "[1,]", "{\"a\":{}}", "null"};
    sb_buf_putc(out, '{');
    for (size_t left = random_below(seed, 5); left; left--) {
        char key[] = {'"', names[random_below(seed, SB_COUNT(names))][0], '"', '\0'};
        const char *parts[] = {key, ":", values[random_below(seed, SB_COUNT(values))],
                               left > 1 || random_below(seed, 2) ? "," : ""};

        for (size_t i = 0; i < SB_COUNT(parts); i++) {
            add_gap(seed, out);
            sb_buf_puts(out, parts[i]);
        }
    }
    add_gap(seed, out);
    sb_buf_putc(out, '}');
}

static void other_members_outlast_any_change(void **) {
    uint64_t seed = 8;
    for (int round = 0; round < 3000; round++) {
        sb_arena arena = {};
        sb_buf text = {};
        add_object(&seed, &text);
        sb_document before;
        sb_error error;
        assert_true(sb_document_parse(&before, sb_str_from(sb_buf_cstr(&text)), &arena, &error));
        sb_document set = before, removed = before;
        set_text(&set, SB_PATH("a"), "x");
        sb_document_remove(&removed, SB_PATH("a"));
        assert_true(sb_json_is(sb_document_get(&set, SB_PATH("a")), "x"));
        assert_null(sb_document_get(&removed, SB_PATH("a")).at);
        for (size_t i = 1; i < SB_COUNT(names); i++) {
            sb_str old = sb_json_span(sb_document_get(&before, SB_PATH(names[i])));
            assert_true(sb_str_eq(old, sb_json_span(sb_document_get(&set, SB_PATH(names[i])))));
            assert_true(sb_str_eq(old, sb_json_span(sb_document_get(&removed, SB_PATH(names[i])))));
        }
        sb_buf_fini(&text);
        sb_arena_fini(&arena);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(setting_changes_only_its_member),
        cmocka_unit_test(what_is_not_json_is_refused),
        cmocka_unit_test(other_members_outlast_any_change),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
