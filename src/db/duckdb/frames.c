/* Writes, reads and carries the frames between the server and a DuckDB worker. */
#include "frames.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

constexpr size_t READ_BYTES = 64 * SB_KIB;

/* A cell is laid out like a frame, with its kind for the type. */
static size_t begin(sb_buf *out, uint32_t type) {
    size_t mark = out->len;
    sb_frame_head head = {type};
    sb_buf_add(out, (sb_str){(const char *)&head, sizeof head});
    return mark;
}

size_t sb_frame_begin(sb_buf *out, sb_frame_type type) {
    return begin(out, type);
}

void sb_frame_end(sb_buf *out, size_t mark) {
    uint32_t size = (uint32_t)(out->len - mark - sizeof(sb_frame_head));
    if (!out->overflowed)
        memcpy(out->data + mark + offsetof(sb_frame_head, size), &size, sizeof size);
}

size_t sb_cell_begin(sb_buf *out) {
    return begin(out, SB_VALUE_NULL);
}

void sb_cell_end(sb_buf *out, size_t mark, sb_value_kind kind) {
    sb_buf_putc(out, '\0');
    sb_frame_head head = {kind, (uint32_t)(out->len - mark - sizeof head)};
    if (!out->overflowed)
        memcpy(out->data + mark, &head, sizeof head);
}

void sb_cell_put(sb_buf *out, sb_value_kind kind, sb_str text) {
    size_t mark = sb_cell_begin(out);
    sb_buf_add(out, text);
    sb_cell_end(out, mark, kind);
}

static bool take(sb_str *rest, uint32_t *type, sb_str *content) {
    sb_frame_head head;
    if (rest->len < sizeof head)
        return false;
    memcpy(&head, rest->ptr, sizeof head);
    if (rest->len - sizeof head < head.size)
        return false;
    *type = head.type;
    *content = (sb_str){rest->ptr + sizeof head, head.size};
    *rest = (sb_str){content->ptr + head.size, rest->len - sizeof head - head.size};
    return true;
}

bool sb_frame_take(sb_str *rest, sb_frame_type *type, sb_str *content) {
    uint32_t number;
    if (!take(rest, &number, content))
        return false;
    *type = (sb_frame_type)number;
    return true;
}

bool sb_cell_take(sb_str *rest, sb_value *value) {
    uint32_t kind;
    sb_str text;
    if (!take(rest, &kind, &text) || text.len == 0 || kind > SB_VALUE_JSON)
        return false;
    *value = (sb_value){(sb_value_kind)kind, {text.ptr, text.len - 1}};
    return true;
}

bool sb_frames_receive(int socket, sb_buf *in) {
    char *room = sb_buf_reserve(in, READ_BYTES);
    if (!room)
        return false;
    ssize_t count;
    while ((count = read(socket, room, READ_BYTES)) < 0 && errno == EINTR) {
    }
    in->len += (size_t)SB_MAX(count, 0);
    return count > 0;
}

bool sb_frames_send(int socket, sb_str frames) {
    while (frames.len) {
        ssize_t count = send(socket, frames.ptr, frames.len, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR)
            return false;
        frames = sb_str_skip(frames, (size_t)SB_MAX(count, 0));
    }
    return true;
}
