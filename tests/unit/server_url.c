#include "unit.h"

#include "server/url.h"

static void reads_a_url(void **) {
    sb_url url;
    assert_true(sb_url_parse(SB_STR("HTTPS://[::1]:8443/sql/api/mcp"), &url));
    assert_true(url.https);
    assert_str(url.host, "[::1]");
    assert_int_equal(url.port, 8443);
    assert_str(url.path, "/sql/api/mcp");
    assert_true(sb_url_parse(SB_STR("http://localhost"), &url));
    assert_int_equal(url.port, -1);
    assert_str(url.path, "");
}

/* An Origin is allowed by its host, so nothing else may be taken for one. */
static void refuses_what_could_pass_for_another_host(void **) {
    static const char *const texts[] = {
        "null",
        "http://",
        "ftp://localhost",
        "http://localhost@other.test",
        "http://localhost:80@other.test",
        "http://localhost\\.other.test",
        "http://localhost#.other.test",
        "http://localhost/?x",
        "http://localhost:",
        "http://localhost:-1",
        "http://localhost:65536",
        "http://[::1",
        "http://[::1].other.test",
        "http://[]",
    };
    for (size_t i = 0; i < SB_COUNT(texts); i++) {
        sb_url url;
        if (sb_url_parse(sb_str_from(texts[i]), &url))
            fail_msg("%s was accepted", texts[i]);
    }
}

static void a_name_stands_for_one_whole_segment(void **) {
    const char *pattern = "/a/{first}/b/{second}";
    assert_true(sb_path_matches(pattern, SB_STR("/a/x%2Fy/b/z")));
    assert_false(sb_path_matches(pattern, SB_STR("/a/x/y/b/z")));
    assert_false(sb_path_matches(pattern, SB_STR("/a//b/z")));
    assert_false(sb_path_matches(pattern, SB_STR("/a/x/b/")));
    assert_false(sb_path_matches(pattern, SB_STR("/a/x/b/z/more")));
    sb_str value;
    assert_true(sb_path_param(pattern, SB_STR("/a/x%2Fy/b/z"), "first", &value));
    assert_str(value, "x%2Fy");
    assert_false(sb_path_param(pattern, SB_STR("/a/x/b/z"), "firs", &value));
}

static void finds_the_first_query_parameter_of_a_name(void **) {
    sb_str query = SB_STR("tables=1&table=a=b&table=c&flag");
    sb_str value;
    assert_true(sb_query_param(query, "table", &value));
    assert_str(value, "a=b");
    assert_true(sb_query_param(query, "flag", &value));
    assert_str(value, "");
    assert_false(sb_query_param(query, "tab", &value));
}

/* Each text has a block of its own size, so that the sanitizer sees a read past its end. */
static void an_accepted_host_follows_the_scheme_directly(void **) {
    static const char *const pieces[] = {"a", ".", ":", "80", "[", "]", "/", "@", "%", " "};
    uint64_t seed = 1;
    size_t accepted = 0;
    for (int round = 0; round < 20000; round++) {
        sb_buf text = {};
        sb_buf_puts(&text, "http://");
        for (size_t count = random_below(&seed, 7); count; count--)
            sb_buf_puts(&text, pieces[random_below(&seed, SB_COUNT(pieces))]);
        char *exact = memcpy(sb_alloc(text.len, 1), text.data, text.len);
        sb_url url;
        if (sb_url_parse((sb_str){exact, text.len}, &url)) {
            accepted++;
            assert_ptr_equal(url.host.ptr, exact + strlen("http://"));
            assert_ptr_equal(url.path.ptr + url.path.len, exact + text.len);
            assert_null(memchr(exact, '@', text.len));
        }
        free(exact);
        sb_buf_fini(&text);
    }
    assert_true(accepted > 1000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_a_url),
        cmocka_unit_test(refuses_what_could_pass_for_another_host),
        cmocka_unit_test(a_name_stands_for_one_whole_segment),
        cmocka_unit_test(finds_the_first_query_parameter_of_a_name),
        cmocka_unit_test(an_accepted_host_follows_the_scheme_directly),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
