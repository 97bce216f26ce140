/* The two framings of stdio. Each state has a function that takes what it can; sb_framer_next runs
 * them until one yields a frame or makes no progress. */
#include "sqlbridge/mcp/frame.h"

#define LENGTH_HEADER "content-length:"
/* A buffer that one large message grew is given back. */
constexpr size_t KEEP_BYTES = 256 * SB_KIB;

void sb_framer_fini(sb_framer *framer) {
    sb_buf_fini(&framer->bytes);
}

void sb_framer_feed(sb_framer *framer, sb_str bytes) {
    if (framer->start)
        sb_buf_consume(&framer->bytes, framer->start);
    framer->start = 0;
    if (!framer->bytes.len && framer->bytes.capacity > KEEP_BYTES)
        sb_buf_fini(&framer->bytes);
    sb_buf_add(&framer->bytes, bytes);
}

static sb_str untaken(const sb_framer *framer) {
    return sb_str_skip(sb_buf_str(&framer->bytes), framer->start);
}

static sb_str take(sb_framer *framer, size_t count) {
    sb_str taken = {untaken(framer).ptr, count};
    framer->start += count;
    framer->searched = 0;
    return taken;
}

/* Whether the next line is whole, and its length so far, with any line feed. */
static bool measure_line(sb_framer *framer, size_t *length) {
    sb_str rest = untaken(framer);
    const char *end = memchr(rest.ptr + framer->searched, '\n', rest.len - framer->searched);
    framer->searched = end ? (size_t)(end - rest.ptr) : rest.len;
    *length = framer->searched + (end ? 1 : 0);
    return end || framer->ended;
}

static sb_frame_kind end_headers(sb_framer *framer, sb_str *text) {
    framer->in_headers = false;
    framer->refused = framer->length < 0;
    if (framer->refused)
        return SB_FRAME_NO_LENGTH;
    if ((uint64_t)framer->length <= SB_MCP_MAX_MESSAGE_BYTES) {
        framer->state = SB_FRAMER_BODY;
        return SB_FRAME_NONE;
    }
    framer->state = SB_FRAMER_LONG_BODY;
    framer->finder = (sb_id_finder){};
    sb_str body = untaken(framer);
    body.len = (size_t)SB_MIN((uint64_t)body.len, (uint64_t)framer->length);
    sb_id_finder_feed(&framer->finder, body);
    *text = framer->finder.id;
    return SB_FRAME_TOO_LARGE;
}

/* A message where headers should be. Its sender would wait for ever, unless it is the body of a
 * frame that has been refused already. */
static sb_frame_kind refuse_bare_message(sb_framer *framer, sb_str line, sb_str *text) {
    bool told = framer->refused;
    framer->refused = false;
    framer->finder = (sb_id_finder){};
    sb_id_finder_feed(&framer->finder, line);
    *text = framer->finder.id;
    return told ? SB_FRAME_NONE : SB_FRAME_NO_LENGTH;
}

static sb_frame_kind read_header(sb_framer *framer, sb_str line, sb_str *text) {
    if (!line.len)
        return framer->in_headers ? end_headers(framer, text) : SB_FRAME_NONE;
    /* After a wrong length, the next header starts in the middle of a line. */
    const char *header = sb_str_find_nocase(line, SB_STR(LENGTH_HEADER));
    if (!framer->in_headers && !header && sb_str_starts(line, "{"))
        return refuse_bare_message(framer, line, text);
    if (!framer->in_headers)
        framer->length = -1;
    framer->in_headers = true;
    if (header) {
        sb_str value = sb_str_skip(line, (size_t)(header - line.ptr) + strlen(LENGTH_HEADER));
        if (!sb_str_to_int(sb_str_trim(value), &framer->length))
            framer->length = -1;
    }
    return SB_FRAME_NONE;
}

static sb_frame_kind read_line(sb_framer *framer, sb_str *text) {
    size_t length;
    bool whole = measure_line(framer, &length);
    bool has_cr = framer->searched && untaken(framer).ptr[framer->searched - 1] == '\r';
    if (framer->searched - has_cr > SB_MCP_MAX_MESSAGE_BYTES) {
        framer->state = SB_FRAMER_LONG_LINE;
        framer->finder = (sb_id_finder){};
        framer->refused = false;
        return SB_FRAME_NONE;
    }
    if (!whole || !length)
        return SB_FRAME_NONE;

    sb_str line = sb_str_trim(sb_str_skip_bom(take(framer, length)));
    if (framer->framing == SB_FRAMING_UNDECIDED && sb_str_starts_nocase(line, "content-"))
        framer->framing = SB_FRAMING_HEADERS;
    if (framer->framing == SB_FRAMING_UNDECIDED && sb_str_starts(line, "{"))
        framer->framing = SB_FRAMING_LINES;
    if (framer->framing == SB_FRAMING_HEADERS)
        return read_header(framer, line, text);
    *text = line;
    return line.len ? SB_FRAME_MESSAGE : SB_FRAME_NONE;
}

static sb_frame_kind read_body(sb_framer *framer, sb_str *text) {
    size_t length = SB_MIN(untaken(framer).len, (size_t)framer->length);
    if (length < (size_t)framer->length && !framer->ended)
        return SB_FRAME_NONE;
    framer->state = SB_FRAMER_LINE;
    *text = take(framer, length);
    return SB_FRAME_MESSAGE;
}

/* The refusal waits for the id, which some clients send last. */
static sb_frame_kind drop_line(sb_framer *framer, sb_str *text) {
    size_t length;
    bool whole = measure_line(framer, &length);
    sb_id_finder_feed(&framer->finder, take(framer, length));
    if (whole)
        framer->state = SB_FRAMER_LINE;
    if (framer->refused || !(whole || framer->finder.id.len))
        return SB_FRAME_NONE;
    framer->refused = true;
    *text = framer->finder.id;
    return SB_FRAME_TOO_LARGE;
}

static sb_frame_kind drop_body(sb_framer *framer, sb_str *) {
    size_t length = (size_t)SB_MIN((uint64_t)untaken(framer).len, (uint64_t)framer->length);
    framer->length -= (int64_t)take(framer, length).len;
    if (!framer->length)
        framer->state = SB_FRAMER_LINE;
    return SB_FRAME_NONE;
}

sb_frame_kind sb_framer_next(sb_framer *framer, sb_str *text) {
    static sb_frame_kind (*const steps[])(sb_framer *, sb_str *) = {
        [SB_FRAMER_LINE] = read_line,
        [SB_FRAMER_BODY] = read_body,
        [SB_FRAMER_LONG_LINE] = drop_line,
        [SB_FRAMER_LONG_BODY] = drop_body,
    };
    for (;;) {
        size_t start = framer->start;
        unsigned state = framer->state;
        *text = SB_STR("");
        sb_frame_kind kind = steps[state](framer, text);
        if (kind != SB_FRAME_NONE || (framer->start == start && framer->state == state))
            return kind;
    }
}

void sb_framer_write(const sb_framer *framer, sb_str message, sb_buf *out) {
    if (framer->framing == SB_FRAMING_HEADERS)
        sb_buf_printf(out, "Content-Length: %zu\r\n\r\n", message.len);
    sb_buf_add(out, message);
    if (framer->framing != SB_FRAMING_HEADERS)
        sb_buf_putc(out, '\n');
}
