/* Text for a person on stdout or stderr. Nothing written here can carry an escape code. */
#pragma once

#include "sqlbridge/json/read.h"

#include <stdio.h>

typedef enum { SB_PLAIN, SB_BOLD, SB_DIM, SB_RED, SB_GREEN, SB_YELLOW, SB_CYAN } sb_style;

typedef struct {
    FILE *file;
    size_t columns; /* 0 unless it is a terminal */
    bool colour;
    sb_buf pending;
    int failure; /* the errno of the first write that failed */
} sb_screen;

/* False if some of the output could not be written. */
bool sb_screen_flush(sb_screen *screen);
void sb_screen_fini(sb_screen *screen);

/* Control characters other than line ends are spelt out. */
void sb_screen_text(sb_screen *screen, sb_style style, sb_str text);
SB_PRINTF(3, 4) void sb_screen_printf(sb_screen *screen, sb_style style, const char *format, ...);
/* One line, with its end: a line end among the arguments is spelt out too. */
SB_PRINTF(3, 4) void sb_screen_line(sb_screen *screen, sb_style style, const char *format, ...);
/* Text that is our own, or that sb_utf8_printable made. */
void sb_screen_printable(sb_screen *screen, sb_style style, sb_str text);
void sb_screen_spaces(sb_screen *screen, size_t count);

/* A paragraph, indented, and on a terminal folded at spaces. */
void sb_screen_paragraph(sb_screen *screen, sb_style style, size_t indent, sb_str text);
/* The same, going on from a first line that has reached `indent` already. */
void sb_screen_hanging(sb_screen *screen, sb_style style, size_t indent, sb_str text);

/* The same, with `margin` of our own before every line. */
void sb_screen_folded(sb_screen *screen, sb_style style, const char *margin, sb_str text);

/* Output for programs: exact in a pipe or file, and made harmless only on a terminal. */
void sb_screen_data(sb_screen *screen, sb_str text);
/* A value as it came; on a terminal, indented. */
void sb_screen_json(sb_screen *screen, sb_json value);

/* The columns that printable text takes, and its longest start that fits `columns`. */
size_t sb_text_width(sb_str text);
sb_str sb_text_fit(sb_str text, size_t columns);
