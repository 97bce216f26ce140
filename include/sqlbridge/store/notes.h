/* Notes on tables and columns, filed under a database's sb_source_key. */
#pragma once

#include "sqlbridge/base/arena.h"
#include "sqlbridge/store/store.h"

constexpr int SB_NOTE_MAX_BYTES = 4000;
constexpr int SB_NOTES_MAX = 10000; /* for one database */

typedef struct {
    int64_t id;
    const char *schema; /* NULL on an engine without schemas */
    const char *table;
    const char *column; /* NULL for the whole table */
    const char *text;
    const char *created_by;
    int64_t created_at_ms;
} sb_note;

typedef struct {
    sb_note *items; /* oldest first */
    size_t count;
} sb_notes;

/* Fills in the id and the time. The same text on the same table or column is kept once. */
[[nodiscard]] bool sb_note_save(sb_store *store, const char *source_key, sb_note *note,
                                sb_error *error);
[[nodiscard]] bool sb_note_delete(sb_store *store, const char *source_key, int64_t id,
                                  sb_error *error);

[[nodiscard]] bool sb_notes_read(sb_store *store, const char *source_key, sb_arena *arena,
                                 sb_notes *notes, sb_error *error);

/* Differs whenever the notes do, whichever process changed them. */
typedef struct {
    int64_t count;
    int64_t last_id;
} sb_notes_version;

[[nodiscard]] bool sb_notes_read_version(sb_store *store, const char *source_key,
                                         sb_notes_version *version, sb_error *error);
