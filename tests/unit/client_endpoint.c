/* URLs as typed, and which of them may have the token. Nothing here connects. */
#include "unit.h"

#include "client/token.h"

static void urls(void **) {
    static const struct {
        const char *typed, *base;
        bool relay, gets_token;
    } cases[] = {
        {"sql.example.com", "https://sql.example.com/api", false, true},
        {"localhost:8080/", "http://localhost:8080/api", false, true},
        {"http://[::1]:81/api/", "http://[::1]:81/api", false, true},
        {"http://127.9.9.9/api/mcp/", "http://127.9.9.9/api/mcp", true, true},
        {"HTTPS://mcp", "https://mcp/api", false, true},
        {"https://api/apis", "https://api/apis/api", false, true},
        {"https://example.com/a%20b/mcp", "https://example.com/a%20b/mcp", true, true},
        {"http://192.0.2.1", "http://192.0.2.1/api", false, false},
        {"http://127.0.0.1.example.com", "http://127.0.0.1.example.com/api", false, false},
        {"http://example.com/localhost", "http://example.com/localhost/api", false, false},
        {"http://localhost@example.com"},
        {"http://example.com#@localhost"},
        {"file:///etc/hosts"},
        {"http://a b"},
        {""},
    };
    sb_arena arena = {};
    for (size_t i = 0; i < SB_COUNT(cases); i++) {
        sb_endpoint endpoint;
        sb_error error;
        bool valid = sb_endpoint_parse(cases[i].typed, &arena, &endpoint, &error);
        assert_str(sb_str_from(valid ? endpoint.base : nullptr),
                   cases[i].base ? cases[i].base : "");
        if (!valid)
            continue;
        assert_int_equal(endpoint.relay, cases[i].relay);
        assert_int_equal(sb_token_check(&(sb_client_options){}, &endpoint, SB_STR("t"), &error),
                         cases[i].gets_token);
    }
    sb_arena_fini(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(urls)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
