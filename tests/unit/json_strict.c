/* The span reader against Jansson, a strict parser, on mutated documents. */
#include "unit.h"

#include "sqlbridge/base/utf8.h"
#include "sqlbridge/json/write.h"

#include <jansson.h>

static const char *const DOCUMENTS[] = {
    "{\"a\":[1,-0.5e+3,true,false,null],\"b\":{\"\":{},\"c\":[[]]}}",
    " [ \"a\\\"\\\\\\/\\b\\f\\n\\r\\t\\u00e9\\ud83d\\uded2\" , \"a string of more than 16 "
    "bytes]}\" ]\r\n",
    "{\"rows\":[[1,\"x\\\\\",{\"k\":\"[{\"}],[2,\"\\\\\\\"\",null],[30000,\"some more text, "
    "é\",1E2]],\"n\":3}",
    "-10.25E-2",
};

static void assert_same(sb_json ours, const json_t *theirs) {
    sb_buf scratch = {};
    if (json_is_string(theirs))
        assert_true(sb_str_eq(sb_json_view(ours, &scratch),
                              (sb_str){json_string_value(theirs), json_string_length(theirs)}));
    else if (json_is_number(theirs))
        assert_true(sb_json_double_or(ours, 12345) == json_number_value(theirs));
    else if (json_is_boolean(theirs) || json_is_null(theirs))
        assert_str(sb_json_span(ours), json_is_null(theirs)   ? "null"
                                       : json_is_true(theirs) ? "true"
                                                              : "false");
    assert_int_equal(sb_json_count(ours), json_array_size(theirs) + json_object_size(theirs));
    size_t index = 0;
    for (sb_json_iter item = sb_json_iterate(ours); sb_json_next(&item); index++) {
        sb_str key = sb_json_view(item.key, &scratch);
        assert_same(item.value, item.in_object ? json_object_getn(theirs, key.ptr, key.len)
                                               : json_array_get(theirs, index));
    }
    sb_buf_fini(&scratch);
}

/* RFC 8259 leaves these to the parser: huge numbers, lone surrogates, repeated and odd keys. */
static bool is_optional_refusal(const json_error_t *error) {
    enum json_error_code code = json_error_code(error);
    return code == json_error_numeric_overflow || code == json_error_duplicate_key ||
           code == json_error_null_byte_in_key || strstr(error->text, "invalid Unicode");
}

static void mutate(sb_buf *text, sb_str from, uint64_t *seed) {
    static const char bytes[] = "{}[]\",:\\ \n\t0123456789.eE+-utfn\x01\x7f";
    size_t at = random_below(seed, from.len + 1);
    sb_buf_truncate(text, 0);
    sb_buf_add(text, (sb_str){from.ptr, at});
    for (size_t left = random_below(seed, 3); left; left--)
        sb_buf_putc(text, bytes[random_below(seed, sizeof bytes - 1)]);
    sb_buf_add(text, sb_str_skip(from, at + random_below(seed, 3)));
}

static void accepts_and_reads_what_a_strict_parser_does(void **) {
    uint64_t seed = 11;
    size_t accepted = 0, refused = 0;
    sb_buf once = {}, twice = {};
    for (size_t i = 0; i < 100000; i++) {
        mutate(&once, sb_str_from(DOCUMENTS[i % SB_COUNT(DOCUMENTS)]), &seed);
        mutate(&twice, sb_buf_str(&once), &seed);
        if (!sb_utf8_valid(sb_buf_str(&twice)))
            continue;
        /* An exact fit, so that the sanitizer sees a read past the end. */
        char *bytes = memcpy(sb_alloc(twice.len, 1), sb_buf_str(&twice).ptr, twice.len);
        json_error_t why;
        json_t *theirs = json_loadb(bytes, twice.len,
                                    JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL |
                                        JSON_REJECT_DUPLICATES,
                                    &why);
        sb_json ours;
        sb_error error;
        bool valid = sb_json_parse((sb_str){bytes, twice.len}, &ours, &error);
        if (valid != (theirs != nullptr) && !(valid && is_optional_refusal(&why)))
            fail_msg("%s: %s", valid ? "accepted" : "refused", sb_buf_cstr(&twice));
        if (theirs)
            assert_same(ours, theirs);
        accepted += valid;
        refused += !valid;
        json_decref(theirs);
        free(bytes);
    }
    sb_buf_fini(&once);
    sb_buf_fini(&twice);
    assert_true(accepted > 5000 && refused > 5000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(accepts_and_reads_what_a_strict_parser_does)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
