/* Frames and server-sent events, however the bytes are split. */
#include "unit.h"

#include "mcp_pieces.h"

static void expect(transcriber transcribe, const char *stream, const char *expected) {
    sb_buf out = {};
    transcribe(sb_str_from(stream), SIZE_MAX, &out);
    assert_str(sb_buf_str(&out), expected);
    sb_buf_fini(&out);
    for (size_t step = 1; step < 9; step++)
        assert_true(reads_alike(transcribe, sb_str_from(stream), step));
}

static void lines(void **) {
    expect(transcribe_frames, "\xEF\xBB\xBF{}\r\n\n {1} \n{2", "M{}|M{1}|M{2|");
    expect(transcribe_frames, "{}\nContent-Length: 2\n", "M{}|MContent-Length: 2|");
}

static void headers(void **) {
    expect(transcribe_frames, "Content-Length: 3\r\n\r\n{\n}content-length:0\n\n", "M{\n}|M|");
    expect(transcribe_frames, "Content-Length: -1\r\n\r\nContent-Length: 1\r\n\r\n7", "N|M7|");
    expect(transcribe_frames, "Content-Length: 1\n\n{}Content-Length: 2\n\n[]", "M{|M[]|");
    expect(transcribe_frames, "Content-Length: 9\n\n{}", "M{}|");
}

static void a_long_line_is_refused_by_its_own_id(void **) {
    sb_buf stream = {}, out = {};
    sb_buf_printf(&stream, "{\"params\":{\"id\":1,\"a\":\"\\\"}%*s\"}, \"id\" : \"x y\"}\n{}\n",
                  (int)SB_MCP_MAX_MESSAGE_BYTES, "");
    transcribe_frames(sb_buf_str(&stream), 65536, &out);
    assert_str(sb_buf_str(&out), "L\"x y\"|M{}|");
    sb_buf_fini(&stream);
    sb_buf_fini(&out);
}

static void events(void **) {
    expect(transcribe_events, "data: a\r\ndata:  b\r\n\r\n:note\rdata:c\r\rdata: cut",
           "a\n b|c|@0");
    expect(transcribe_events, "id: 1\nretry: 50\ndata:\n\nevent: x\ndata\n\nid: 2\n", "1@50");
}

static void random_streams_read_alike(void **) {
    static const char *const parts[] = {
        "\n",           "\r",    "\r\n", "{", "}", "data:", "id:", " ", "1", "7", "Content-Length:",
        "\xEF\xBB\xBF", "retry:"};
    uint64_t seed = 11;
    sb_buf stream = {};
    for (int round = 0; round < 5000; round++) {
        sb_buf_truncate(&stream, 0);
        for (size_t count = random_below(&seed, 30); count--;)
            sb_buf_puts(&stream, parts[random_below(&seed, SB_COUNT(parts))]);
        size_t step = 1 + random_below(&seed, 12);
        assert_true(reads_alike(transcribe_frames, sb_buf_str(&stream), step));
        assert_true(reads_alike(transcribe_events, sb_buf_str(&stream), step));
    }
    sb_buf_fini(&stream);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines),
        cmocka_unit_test(headers),
        cmocka_unit_test(a_long_line_is_refused_by_its_own_id),
        cmocka_unit_test(events),
        cmocka_unit_test(random_streams_read_alike),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
