/* Whatever the span reader accepts can be walked, and written again without change of meaning. */
#include "fuzz.h"
#include "sqlbridge/base/utf8.h"
#include "sqlbridge/json/write.h"

static void walk(sb_json value, sb_buf *scratch) {
    sb_json alone;
    sb_error error;
    REQUIRE(sb_json_parse(sb_json_span(value), &alone, &error));
    REQUIRE(sb_json_view(value, scratch).len <= sb_json_span(value).len);
    (void)sb_json_int_or(value, 0);
    for (sb_json_iter item = sb_json_iterate(value); sb_json_next(&item);)
        walk(item.value, scratch);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    sb_str text = {(const char *)data, size};
    sb_buf compact = {}, pretty = {}, again = {};
    sb_json root;
    sb_error error;
    if (sb_json_parse(text, &root, &error)) {
        walk(root, &again);
        sb_buf_truncate(&again, 0);
        sb_json_put_value(&compact, nullptr, root);
        sb_json_pretty(&pretty, root);
        REQUIRE(sb_json_parse(sb_buf_str(&pretty), &root, &error));
        sb_json_put_value(&again, nullptr, root);
        REQUIRE(sb_str_eq(sb_buf_str(&again), sb_buf_str(&compact)));
    } else {
        sb_json_put_str(&compact, nullptr, text);
        REQUIRE(compact.len == sb_json_escaped_size(text) + 2);
        REQUIRE(sb_json_parse(sb_buf_str(&compact), &root, &error));
        sb_utf8_repair(&again, text);
        REQUIRE(sb_str_eq(sb_json_view(root, &pretty), sb_buf_str(&again)));
    }
    REQUIRE(sb_utf8_valid(sb_buf_str(&compact)));
    sb_buf_fini(&compact);
    sb_buf_fini(&pretty);
    sb_buf_fini(&again);
    return 0;
}
