/* Exact values in, exact values out. */
#include "unit.h"

#include "sqlbridge/json/write.h"

static sb_json parsed(const char *text) {
    sb_json root;
    sb_error error;
    if (!sb_json_parse(sb_str_from(text), &root, &error))
        fail_msg("%s", error.message);
    return root;
}

static void numbers_keep_their_digits(void **) {
    sb_buf out = {};
    sb_json_put_value(&out, nullptr, parsed("[ 9007199254740993, 1.10, 1e400, -0 ]"));
    assert_str(sb_buf_str(&out), "[9007199254740993,1.10,1e400,-0]");
    sb_buf_fini(&out);
    assert_true(sb_json_int_or(parsed("-9223372036854775808"), 0) == INT64_MIN);
    assert_int_equal(sb_json_int_or(parsed("1e2"), 0), 100);
    assert_int_equal(sb_json_int_or(parsed("1.5"), 7), 7);
    assert_int_equal(sb_json_int_or(parsed("9223372036854775808"), 7), 7);
}

static void members_match_exactly(void **) {
    sb_json object =
        parsed("{\"Id\":1,\"id\\u0000\":2,\"\\u0069d\":3,\"id\":4,\"a\":{\"b\":[5,6]}}");
    assert_int_equal(sb_json_int_or(sb_json_get(object, "id"), 0), 3);
    assert_int_equal(sb_json_int_or(sb_json_at(sb_json_path(object, "a.b"), 1), 0), 6);
    assert_int_equal(sb_json_type_of(sb_json_path(object, "a.b.c")), SB_JSON_MISSING);
}

static void output_is_valid_utf8(void **) {
    sb_buf out = {}, scratch = {};
    sb_json_open_array(&out, nullptr);
    sb_json_put_str(&out, nullptr, SB_STR("a\0\"\xFF\xED\xA0\x80é"));
    sb_json_put_str(&out, nullptr, sb_json_view(parsed("\"\\ud83d!\""), &scratch));
    sb_json_close_array(&out);
    assert_str(sb_buf_str(&out), "[\"a\\u0000\\\"\uFFFD\uFFFD\uFFFD\uFFFDé\",\"\uFFFD!\"]");
    sb_buf_fini(&out);
    sb_buf_fini(&scratch);
}

static sb_code parse_nested(size_t depth) {
    sb_buf text = {};
    for (size_t i = 0; i < 2 * depth; i++)
        sb_buf_putc(&text, i < depth ? '[' : ']');
    sb_json root;
    sb_error error;
    bool valid = sb_json_parse(sb_buf_str(&text), &root, &error);
    sb_buf_fini(&text);
    return valid ? SB_OK : error.code;
}

static void faults_are_named(void **) {
    assert_int_equal(parse_nested(SB_JSON_MAX_DEPTH), SB_OK);
    assert_int_equal(parse_nested(SB_JSON_MAX_DEPTH + 1), SB_ERR_TOO_LARGE);
    assert_int_equal(parse_nested(1000000), SB_ERR_TOO_LARGE);
    sb_json root;
    sb_error error;
    assert_false(sb_json_parse(SB_STR("{\n \"é\" 1}"), &root, &error));
    assert_string_equal(error.message, "not valid JSON: expected a colon at line 2, column 6");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_keep_their_digits), cmocka_unit_test(members_match_exactly),
        cmocka_unit_test(output_is_valid_utf8), cmocka_unit_test(faults_are_named)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
