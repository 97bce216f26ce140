/* Database URLs as people type them. */
#include "unit.h"

#include "sqlbridge/db/config.h"

static bool parse(const char *url, sb_db_config *config, sb_arena *arena, sb_error *error) {
    *config = (sb_db_config){};
    return sb_db_config_parse(config, url, arena, error);
}

static void parts_are_found(void **) {
    static const char *const cases[][2] = {
        {"postgres://ann:pw@db.example:6432/shop", "postgres|ann|pw|db.example|6432|shop"},
        {"\xEF\xBB\xBF postgres://ann@db/shop\r\n", "postgres|ann||db|0|shop"},
        {"postgresql+psycopg://ann:a:b@c@db/shop", "postgresql|ann|a:b@c|db|0|shop"},
        {"postgres://a%40b:p%2Fw+%25@[::1]:5/my%20db", "postgres|a@b|p/w+%|::1|5|my db"},
        {"jdbc:postgresql://db/shop?user=ann&password=pw", "postgresql|ann|pw|db|0|shop"},
        {"postgres:///shop?host=/run/postgresql&port=7", "postgres|||/run/postgresql|7|shop"},
        {"oracle://db/shop", "oracle|||db|0|shop"},
    };
    for (size_t i = 0; i < SB_COUNT(cases); i++) {
        sb_arena arena = {};
        sb_db_config c;
        sb_error error;
        assert_true(parse(cases[i][0], &c, &arena, &error));
        assert_string_equal(
            sb_arena_format(&arena, "%s|%s|%s|%s|%d|%s", c.engine, sb_str_from(c.login.user).ptr,
                            sb_str_from(c.login.password).ptr, c.host, c.port, c.database),
            cases[i][1]);
        sb_arena_fini(&arena);
    }
}

static void faults_are_named(void **) {
    static const char *const cases[][2] = {
        {"postgres://db:70000/shop", "port"},
        {"postgres://db/shop?sslmode=maybe", "sslmode"},
        {"postgres://db/shop?sslmode", "without a value"},
        {"postgres://ann:50%@db/shop", "a %"},
        {"postgres://db/a%00b", "a %"},
        {"host=db password=secret", "is not a URL"},
        {"no-such-file.db", "no-such-file.db"},
        {"pytest.ini", "not a SQLite"},
    };
    for (size_t i = 0; i < SB_COUNT(cases); i++) {
        sb_arena arena = {};
        sb_db_config config;
        sb_error error;
        assert_false(parse(cases[i][0], &config, &arena, &error));
        assert_non_null(strstr(error.message, cases[i][1]));
        sb_arena_fini(&arena);
    }
}

/* Only the password holds a Z. */
static void a_raw_password_never_becomes_a_host_or_a_message(void **) {
    static const char alphabet[] = "ZZZ@/#?%:&=[]41";
    uint64_t seed = 1;
    size_t accepted = 0;
    for (int round = 0; round < 20000; round++) {
        char password[9] = {};
        for (size_t i = random_below(&seed, sizeof password); i > 0; i--)
            password[i - 1] = alphabet[random_below(&seed, sizeof alphabet - 1)];
        sb_arena arena = {};
        sb_db_config config;
        sb_error error;
        if (parse(sb_arena_format(&arena, "postgres://ann:%s@db/shop", password), &config, &arena,
                  &error)) {
            accepted++;
            assert_string_equal(config.host, "db");
            assert_string_equal(config.database, "shop");
        } else {
            assert_null(strchr(error.message, 'Z'));
        }
        sb_arena_fini(&arena);
    }
    assert_in_range(accepted, 1000, 19000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parts_are_found),
        cmocka_unit_test(faults_are_named),
        cmocka_unit_test(a_raw_password_never_becomes_a_host_or_a_message),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
