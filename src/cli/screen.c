/* Buffered, styled and harmless output, and the width of text. */
#include "screen.h"

#include "platform.h"
#include "sqlbridge/base/utf8.h"
#include "sqlbridge/json/write.h"

#include <errno.h>
#include <stdlib.h>

constexpr size_t FLUSH_BYTES = 64 * SB_KIB;

static const char *const style_codes[] = {
    [SB_BOLD] = "\x1b[1m",   [SB_DIM] = "\x1b[2m",     [SB_RED] = "\x1b[31m",
    [SB_GREEN] = "\x1b[32m", [SB_YELLOW] = "\x1b[33m", [SB_CYAN] = "\x1b[36m",
};

static void write_out(sb_screen *screen, sb_str text) {
    if (text.len && !screen->failure &&
        (fwrite(text.ptr, 1, text.len, screen->file) != text.len || fflush(screen->file) != 0))
        screen->failure = errno;
}

bool sb_screen_flush(sb_screen *screen) {
    write_out(screen, sb_buf_str(&screen->pending));
    sb_buf_truncate(&screen->pending, 0);
    return !screen->failure;
}

void sb_screen_fini(sb_screen *screen) {
    sb_buf_fini(&screen->pending);
}

static void open_style(sb_screen *screen, sb_style style) {
    if (screen->colour && style != SB_PLAIN)
        sb_buf_puts(&screen->pending, style_codes[style]);
}

static void close_style(sb_screen *screen, sb_style style) {
    if (screen->colour && style != SB_PLAIN)
        sb_buf_puts(&screen->pending, "\x1b[0m");
    if (screen->pending.len >= FLUSH_BYTES)
        sb_screen_flush(screen);
}

void sb_screen_printable(sb_screen *screen, sb_style style, sb_str text) {
    open_style(screen, style);
    sb_buf_add(&screen->pending, text);
    close_style(screen, style);
}

static void add_part_of_line(sb_screen *screen, sb_style style, sb_str text) {
    if (text.len == 0)
        return;
    open_style(screen, style);
    sb_utf8_printable(&screen->pending, text);
    close_style(screen, style);
}

void sb_screen_text(sb_screen *screen, sb_style style, sb_str text) {
    for (sb_str line; sb_str_split(&text, '\n', &line);) {
        add_part_of_line(screen, style, line);
        if (text.ptr)
            sb_buf_putc(&screen->pending, '\n');
    }
}

SB_PRINTF(4, 0)
static void add_formatted(sb_screen *screen, sb_style style,
                          void (*add)(sb_screen *, sb_style, sb_str), const char *format,
                          va_list args) {
    sb_buf text = {};
    sb_buf_vprintf(&text, format, args);
    add(screen, style, sb_buf_str(&text));
    sb_buf_fini(&text);
}

void sb_screen_printf(sb_screen *screen, sb_style style, const char *format, ...) {
    va_list args;
    va_start(args, format);
    add_formatted(screen, style, sb_screen_text, format, args);
    va_end(args);
}

void sb_screen_line(sb_screen *screen, sb_style style, const char *format, ...) {
    va_list args;
    va_start(args, format);
    add_formatted(screen, style, add_part_of_line, format, args);
    va_end(args);
    sb_buf_putc(&screen->pending, '\n');
}

void sb_screen_spaces(sb_screen *screen, size_t count) {
    char *room = count ? sb_buf_reserve(&screen->pending, count) : nullptr;
    if (room) {
        memset(room, ' ', count);
        screen->pending.len += count;
    }
}

/* Takes off `rest` as many whole words as fit, or one word that does not. */
static sb_str take_words(sb_str *rest, size_t columns) {
    size_t end = sb_text_fit(*rest, columns).len;
    while (end > 0 && end < rest->len && rest->ptr[end] != ' ')
        end--;
    if (end == 0)
        while (end < rest->len && (end == 0 || rest->ptr[end] != ' '))
            end++;
    sb_str words = {rest->ptr, end};
    *rest = sb_str_skip(*rest, SB_MIN(end + 1, rest->len));
    return words;
}

static void fold(sb_screen *screen, sb_style style, sb_str margin, bool hanging, sb_str text) {
    size_t indent = sb_text_width(margin);
    size_t room = screen->columns > indent ? screen->columns - indent : SIZE_MAX;
    sb_buf printable = {};
    for (sb_str rest = sb_str_trim(text), line; rest.len && sb_str_split(&rest, '\n', &line);) {
        sb_buf_truncate(&printable, 0);
        sb_utf8_printable(&printable, line);
        line = sb_buf_str(&printable);
        do {
            if (!hanging && line.len)
                sb_screen_printable(screen, style, margin);
            hanging = false;
            sb_screen_printable(screen, style, take_words(&line, room));
            sb_buf_putc(&screen->pending, '\n');
        } while (line.len);
    }
    sb_buf_fini(&printable);
}

static void fold_indented(sb_screen *screen, sb_style style, size_t indent, bool hanging,
                          sb_str text) {
    char *margin = sb_format("%*s", (int)indent, "");
    fold(screen, style, sb_str_from(margin), hanging, text);
    free(margin);
}

void sb_screen_paragraph(sb_screen *screen, sb_style style, size_t indent, sb_str text) {
    fold_indented(screen, style, indent, false, text);
}

void sb_screen_hanging(sb_screen *screen, sb_style style, size_t indent, sb_str text) {
    fold_indented(screen, style, indent, true, text);
}

void sb_screen_folded(sb_screen *screen, sb_style style, const char *margin, sb_str text) {
    fold(screen, style, sb_str_from(margin), false, text);
}

void sb_screen_data(sb_screen *screen, sb_str text) {
    if (screen->columns) {
        sb_screen_text(screen, SB_PLAIN, text);
        return;
    }
    if (screen->pending.len + text.len < FLUSH_BYTES) {
        sb_buf_add(&screen->pending, text);
        return;
    }
    sb_screen_flush(screen);
    write_out(screen, text);
}

void sb_screen_json(sb_screen *screen, sb_json value) {
    sb_buf pretty = {};
    if (screen->columns)
        sb_json_pretty(&pretty, value);
    bool indented = pretty.len && !pretty.overflowed;
    sb_screen_data(screen, indented ? sb_str_trim(sb_buf_str(&pretty)) : sb_json_span(value));
    sb_screen_data(screen, SB_STR("\n"));
    sb_buf_fini(&pretty);
}

/* Goes through `text` until `columns` are full; gives the bytes passed and their width. */
static size_t advance(sb_str text, size_t columns, size_t *width) {
    size_t at = 0;
    for (*width = 0; at < text.len;) {
        size_t size = 1, taken = 1;
        if ((unsigned char)text.ptr[at] >= 0x80) {
            uint32_t code_point;
            size_t decoded = sb_utf8_decode(sb_str_skip(text, at), &code_point);
            size = decoded ? decoded : 1;
            taken = decoded ? sb_platform_char_width(code_point) : 1;
        }
        if (*width + taken > columns)
            break;
        *width += taken;
        at += size;
    }
    return at;
}

size_t sb_text_width(sb_str text) {
    size_t width;
    advance(text, SIZE_MAX, &width);
    return width;
}

sb_str sb_text_fit(sb_str text, size_t columns) {
    size_t width;
    return (sb_str){text.ptr, advance(text, columns, &width)};
}
