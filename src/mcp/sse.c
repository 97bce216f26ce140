/* Server-sent events, by the HTML standard's rules. */
#include "sqlbridge/mcp/sse.h"

void sb_sse_fini(sb_sse *sse) {
    sb_buf_fini(&sse->data);
    sb_buf_fini(&sse->last_id);
    sb_buf_fini(&sse->id);
}

void sb_sse_restart(sb_sse *sse) {
    sb_buf_fini(&sse->data);
    sb_buf_fini(&sse->id);
    *sse = (sb_sse){.last_id = sse->last_id, .retry_ms = sse->retry_ms};
}

/* A line ends in LF, CRLF or CR. */
static bool next_line(sb_sse *sse, sb_str body, sb_str *line) {
    if (sse->after_cr && sse->line < body.len) {
        sse->after_cr = false;
        sse->line += body.ptr[sse->line] == '\n';
        sse->searched = sse->line;
    }
    size_t end = sse->searched;
    while (end < body.len && body.ptr[end] != '\n' && body.ptr[end] != '\r')
        end++;
    sse->searched = end;
    if (end == body.len)
        return false;
    *line = (sb_str){body.ptr + sse->line, end - sse->line};
    if (sse->line == 0)
        *line = sb_str_skip_bom(*line);
    sse->after_cr = body.ptr[end] == '\r';
    sse->line = sse->searched = end + 1;
    return true;
}

static void read_field(sb_sse *sse, sb_str line) {
    const char *colon = memchr(line.ptr, ':', line.len);
    sb_str name = {line.ptr, colon ? (size_t)(colon - line.ptr) : line.len};
    sb_str value = colon ? sb_str_skip(line, name.len + 1) : SB_STR("");
    if (sb_str_starts(value, " "))
        value = sb_str_skip(value, 1);

    int64_t retry_ms;
    if (sb_str_is(name, "data")) {
        sb_buf_add(&sse->data, value);
        sb_buf_putc(&sse->data, '\n');
    } else if (sb_str_is(name, "id") && !memchr(value.ptr, '\0', value.len)) {
        sb_buf_truncate(&sse->id, 0);
        sb_buf_add(&sse->id, value);
    } else if (sb_str_is(name, "retry") && sb_str_to_int(value, &retry_ms) && retry_ms >= 0) {
        sse->retry_ms = retry_ms;
    }
}

static bool end_event(sb_sse *sse) {
    if (sse->id.len) {
        sb_buf_fini(&sse->last_id);
        sse->last_id = sse->id;
        sse->id = (sb_buf){};
    }
    if (sse->data.len)
        sb_buf_truncate(&sse->data, sse->data.len - 1);
    return sse->data.len > 0;
}

bool sb_sse_next(sb_sse *sse, sb_str body) {
    if (sse->dispatched)
        sb_buf_truncate(&sse->data, 0);
    sse->dispatched = false;
    for (sb_str line; !sse->dispatched && next_line(sse, body, &line);) {
        if (line.len)
            read_field(sse, line);
        else
            sse->dispatched = end_event(sse);
    }
    return sse->dispatched;
}
