/* Notes on tables and columns. */
#include "sqlbridge/store/notes.h"

#include "query.h"
#include "sqlbridge/base/clock.h"

static void read_version(void *context, sqlite3_stmt *row) {
    *(sb_notes_version *)context =
        (sb_notes_version){sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1)};
}

bool sb_notes_read_version(sb_store *store, const char *source_key, sb_notes_version *version,
                           sb_error *error) {
    sb_store_query query = {.sql = "SELECT count(*), max(id) FROM notes WHERE source_key = ?",
                            SB_BINDS(SB_BIND_TEXT(source_key)),
                            .row = read_version,
                            .context = version};
    return sb_store_run(store, &query, error);
}

typedef struct {
    const char *source_key;
    sb_note *note;
} saving;

static void read_identity(void *context, sqlite3_stmt *row) {
    sb_note *note = context;
    note->id = sqlite3_column_int64(row, 0);
    note->created_at_ms = sqlite3_column_int64(row, 1);
}

static bool save(sb_store *store, void *context, sb_error *error) {
    const saving *job = context;
    sb_note *note = job->note;
    const sb_bind binds[] = {
        SB_BIND_TEXT(job->source_key),  SB_BIND_TEXT(sb_str_from(note->schema).ptr),
        SB_BIND_TEXT(note->table),      SB_BIND_TEXT(sb_str_from(note->column).ptr),
        SB_BIND_TEXT(note->text),       SB_BIND_TEXT(note->created_by),
        SB_BIND_INT(sb_clock_unix_ms())};
    sb_store_query query = {.sql = "SELECT id, created_at FROM notes WHERE source_key = ? AND "
                                   "schema_name = ? AND table_name = ? AND column_name = ? AND "
                                   "text = ?",
                            .binds = binds,
                            .bind_count = 5,
                            .row = read_identity,
                            .context = note};
    sb_notes_version version;
    if (!sb_store_run(store, &query, error) ||
        !sb_notes_read_version(store, job->source_key, &version, error))
        return false;
    if (note->id)
        return true;
    if (version.count >= SB_NOTES_MAX)
        return SB_FAIL(error, SB_ERR_TOO_LARGE,
                       "This database already has %d notes, the most allowed. Delete some first.",
                       SB_NOTES_MAX);
    query.sql = "INSERT INTO notes (source_key, schema_name, table_name, column_name, text, "
                "created_by, created_at) VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING id, created_at";
    query.bind_count = SB_COUNT(binds);
    return sb_store_run(store, &query, error);
}

bool sb_note_save(sb_store *store, const char *source_key, sb_note *note, sb_error *error) {
    if (strlen(note->text) > SB_NOTE_MAX_BYTES)
        return SB_FAIL(error, SB_ERR_TOO_LARGE, "A note may have at most %d bytes. Shorten it.",
                       SB_NOTE_MAX_BYTES);
    note->id = 0;
    return sb_store_transact(store, save, &(saving){source_key, note}, error);
}

bool sb_note_delete(sb_store *store, const char *source_key, int64_t id, sb_error *error) {
    int64_t deleted;
    sb_store_query query = {.sql = "DELETE FROM notes WHERE source_key = ? AND id = ?",
                            SB_BINDS(SB_BIND_TEXT(source_key), SB_BIND_INT(id)),
                            .changes = &deleted};
    return sb_store_run(store, &query, error) &&
           (deleted || SB_FAIL(error, SB_ERR_NOT_FOUND, "This database has no such note."));
}

typedef struct {
    sb_arena *arena;
    sb_notes *notes;
} reading;

static void read_note(void *context, sqlite3_stmt *row) {
    const reading *job = context;
    *SB_ARENA_PUSH(job->arena, job->notes->items, job->notes->count) =
        (sb_note){.id = sqlite3_column_int64(row, 0),
                  .schema = sb_store_text(row, 1, job->arena),
                  .table = sb_store_text(row, 2, job->arena),
                  .column = sb_store_text(row, 3, job->arena),
                  .text = sb_store_text(row, 4, job->arena),
                  .created_by = sb_store_text(row, 5, job->arena),
                  .created_at_ms = sqlite3_column_int64(row, 6)};
}

bool sb_notes_read(sb_store *store, const char *source_key, sb_arena *arena, sb_notes *notes,
                   sb_error *error) {
    *notes = (sb_notes){};
    sb_store_query query = {
        .sql = "SELECT id, nullif(schema_name, ''), table_name, nullif(column_name, ''), text, "
               "created_by, created_at FROM notes WHERE source_key = ? ORDER BY id",
        SB_BINDS(SB_BIND_TEXT(source_key)),
        .row = read_note,
        .context = &(reading){arena, notes}};
    return sb_store_run(store, &query, error);
}
