/* Exact reading of JSON, with no tree and no allocation.
 *
 * sb_json_parse checks a whole text against RFC 8259. After that a value is only a place in that
 * text, which must outlive it. Numbers keep their digits. A zeroed value is missing, and every
 * accessor takes a missing value or one of another type, so look-ups chain without checks.
 *
 * Bytes inside strings are not checked as UTF-8: refuse a request with sb_utf8_valid, and let the
 * writer repair a backend's. */
#pragma once

#include "sqlbridge/base/arena.h"
#include "sqlbridge/base/buf.h"
#include "sqlbridge/base/error.h"

constexpr int SB_JSON_MAX_DEPTH = 128;

typedef enum {
    SB_JSON_MISSING,
    SB_JSON_NULL,
    SB_JSON_BOOL,
    SB_JSON_NUMBER,
    SB_JSON_STRING,
    SB_JSON_ARRAY,
    SB_JSON_OBJECT,
} sb_json_type;

typedef struct {
    const char *at;    /* the value's first byte */
    const char *limit; /* the end of the whole text */
} sb_json;

/* SB_ERR_TOO_LARGE past the depth limit, otherwise SB_ERR_INVALID with the line and column. */
[[nodiscard]] bool sb_json_parse(sb_str text, sb_json *root, sb_error *error);

/* The first few arrays within three levels of the top, which is where a reply's bulk is. */
typedef struct {
    struct sb_json_landmark {
        const char *start, *end;
        size_t elements;
    } arrays[8];
    size_t count;
} sb_json_landmarks;

/* The same, noting what sb_json_pass needs. */
[[nodiscard]] bool sb_json_survey(sb_str text, sb_json *root, sb_json_landmarks *landmarks,
                                  sb_error *error);

sb_json_type sb_json_type_of(sb_json value);
/* Neither missing nor null. */
bool sb_json_is_set(sb_json value);

/* The value's own text. It costs a scan of the value. */
sb_str sb_json_span(sb_json value);

/* Members match by exact name, and the first wins. A look-up scans the members before the match;
 * sb_json_pick finds several in one scan, which ends at the last of them. */
sb_json sb_json_get(sb_json object, const char *name);
void sb_json_pick(sb_json object, const char *const *names, size_t count, sb_json *values);
/* Follows "a.b.c". */
sb_json sb_json_path(sb_json object, const char *path);
sb_json sb_json_at(sb_json array, size_t index);
size_t sb_json_count(sb_json array_or_object);

/* Walks an array or an object:
 *     for (sb_json_iter row = sb_json_iterate(rows); sb_json_next(&row);) use(row.value); */
typedef struct {
    sb_json key; /* missing in an array */
    sb_json value;
    const char *resume; /* private */
    bool in_object;     /* private */
} sb_json_iter;

sb_json_iter sb_json_iterate(sb_json container);
bool sb_json_next(sb_json_iter *iter);
/* After `inner` has walked all of outer->value, saves `outer` scanning it again. */
void sb_json_resume(sb_json_iter *outer, const sb_json_iter *inner);
/* The text of iter->value, which `iter` then does not scan again. */
sb_str sb_json_take(sb_json_iter *iter);
/* The same for a value that a writer would give back unchanged and that needs no more looking at: a
 * number, a word, or a string of ASCII with no escapes. For any other it is empty. */
sb_str sb_json_take_plain(sb_json_iter *iter);
/* Counts the elements of iter->value. If it is a landmark, neither this nor `iter` scans it. */
size_t sb_json_pass(sb_json_iter *iter, const sb_json_landmarks *landmarks);

bool sb_json_is_true(sb_json value);
/* Whether it is a string with exactly this content. */
bool sb_json_is(sb_json value, const char *text);
/* A whole number in range, however spelt: 100, 100.0 or 1e2. */
[[nodiscard]] bool sb_json_to_int(sb_json value, int64_t *number);
int64_t sb_json_int_or(sb_json value, int64_t fallback);
/* For statistics and costs, never for a database's values. */
double sb_json_double_or(sb_json value, double fallback);

/* Appends a string's content, unescaped; any other value's own text; nothing for null or missing.
 * A lone surrogate becomes U+FFFD. */
void sb_json_text(sb_json value, sb_buf *out);
/* The same as a view of the JSON if it has no escapes, otherwise of `scratch`, which is reset. */
sb_str sb_json_view(sb_json value, sb_buf *scratch);
/* The same as a NUL-terminated copy; NULL for null or missing. */
char *sb_json_dup(sb_json value, sb_arena *arena);
