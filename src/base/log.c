/* The log on stderr. */
#include "sqlbridge/base/log.h"

#include "sqlbridge/base/utf8.h"

#include <stdio.h>

static const char *program_name = "sqlbridge";
static bool show_debug;

void sb_log_init(const char *program, bool verbose) {
    program_name = program;
    show_debug = verbose;
}

SB_PRINTF(1, 0) static void write_line(const char *format, va_list args) {
    sb_buf text = {};
    sb_buf line = {};
    sb_buf_vprintf(&text, format, args);
    sb_buf_printf(&line, "%s: ", program_name);
    sb_utf8_printable(&line, sb_buf_str(&text));
    sb_buf_putc(&line, '\n');
    fputs(sb_buf_cstr(&line), stderr); /* one write, so threads' lines do not mix */
    sb_buf_fini(&line);
    sb_buf_fini(&text);
}

void sb_log(const char *format, ...) {
    va_list args;
    va_start(args, format);
    write_line(format, args);
    va_end(args);
}

void sb_log_debug(const char *format, ...) {
    if (!show_debug)
        return;
    va_list args;
    va_start(args, format);
    write_line(format, args);
    va_end(args);
}
