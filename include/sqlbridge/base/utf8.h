/* UTF-8. Overlong forms, surrogates and values past U+10FFFF are invalid. */
#pragma once

#include "sqlbridge/base/buf.h"

constexpr uint32_t SB_UTF8_REPLACEMENT = 0xFFFD;

/* The length of the character that `text` starts with, or 0 if that is invalid or missing. */
size_t sb_utf8_decode(sb_str text, uint32_t *code_point);
void sb_utf8_encode(sb_buf *out, uint32_t code_point);

bool sb_utf8_valid(sb_str text);
size_t sb_utf8_count(sb_str text);

/* The longest start of `text` that has at most `max_bytes` and splits no character. */
sb_str sb_utf8_prefix(sb_str text, size_t max_bytes);

/* Appends `text` with U+FFFD for each invalid byte. */
void sb_utf8_repair(sb_buf *out, sb_str text);

/* Appends `text` for one line of a terminal or log: repaired, and with control and
 * direction-changing characters spelt out (\n, \x1b, \u202e). */
void sb_utf8_printable(sb_buf *out, sb_str text);

/* Where a byte stands, as an editor would count: from 1, and in characters. */
typedef struct {
    size_t line;
    size_t column;
} sb_place;

sb_place sb_utf8_place(sb_str text, size_t offset);
