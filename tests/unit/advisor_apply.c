/* The server answers 404 for an unknown id, so only a row that goes during a call gets this far. */
#include "sqlbridge/advisor/advisor.h"
#include "sqlbridge/json/read.h"
#include "unit.h"

#include <unistd.h>

static void a_row_that_is_gone_is_not_found(void **) {
    char folder[] = "/tmp/sqlbridge-unit-XXXXXX";
    assert_non_null(mkdtemp(folder));
    sb_db_config config = {.engine = "postgres", .host = folder, .database = "db"};
    sb_job job = {};
    sb_buf out = {};
    sb_advisor advisor = {sb_source_new(&config), sb_store_new(folder), "db", &job, &out};
    sb_apply_request request = {.id = "gone", .mode = SB_APPLY, .confirmed = true};
    sb_error error;
    sb_json answer;
    assert_true(sb_advisor_apply(&advisor, &request, &error));
    assert_true(sb_json_parse(sb_buf_str(&out), &answer, &error));
    assert_true(sb_json_is(sb_json_get(answer, "status"), "NOT_FOUND"));
    assert_true(sb_json_is(sb_json_get(answer, "recommendationId"), "gone"));

    sb_store_free(advisor.store);
    sb_source_unref(advisor.source);
    sb_buf_truncate(&out, 0);
    sb_buf_printf(&out, "%s/sqlbridge.db", folder);
    assert_int_equal(unlink(sb_buf_cstr(&out)), 0);
    assert_int_equal(rmdir(folder), 0);
    sb_buf_fini(&out);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_row_that_is_gone_is_not_found)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
