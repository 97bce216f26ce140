/* Numbers that an engine hands over in binary come out exactly. */
#include "unit.h"

#include "db/number.h"
#include "sqlbridge/json/read.h"

#include <math.h>

static void known_values(void **) {
    sb_number_text room;
    assert_str(sb_number_from_int(&room, 0), "0");
    assert_str(sb_number_from_int(&room, INT64_MIN), "-9223372036854775808");
    assert_str(sb_number_from_double(&room, 3), "3.0");
    assert_str(sb_number_from_double(&room, -0.0), "-0.0");
    assert_str(sb_number_from_double(&room, 0.000001), "0.000001");
    assert_str(sb_number_from_double(&room, 129.9), "129.9");
    assert_str(sb_number_from_double(&room, 0.1 + 0.2), "0.30000000000000004");
    assert_str(sb_number_from_double(&room, -INFINITY), "-Infinity");
}

static void assert_reads_back(double value) {
    sb_number_text room;
    sb_str text = sb_number_from_double(&room, value);
    sb_json json;
    sb_error error;
    char *copy = sb_str_dup(text);
    assert_true(sb_json_parse(text, &json, &error));
    assert_true(strtod(copy, nullptr) == value);
    free(copy);
}

static void every_finite_double_is_json_that_reads_back(void **) {
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        double digits = (double)random_below(&seed, (size_t)1 << random_below(&seed, 60));
        assert_reads_back(digits / pow(10, (double)random_below(&seed, 9)));
        double any;
        memcpy(&any, &seed, sizeof any);
        if (isfinite(any))
            assert_reads_back(any);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_values),
        cmocka_unit_test(every_finite_double_is_json_that_reads_back),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
