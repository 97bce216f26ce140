/* The routes that list, save and delete notes. */
#include "brain.h"

#include "sqlbridge/base/clock.h"

static const char *scope_of(const sb_note *note) {
    return note->column ? "COLUMN" : "TABLE";
}

static void put_note(sb_exchange *exchange, const sb_note *note, const sb_table *table) {
    sb_buf *out = exchange->reply;
    sb_timestamp created = sb_timestamp_zoneless(note->created_at_ms);
    sb_json_open_object(out, nullptr);
    sb_json_put_format(out, "id", "%lld", (long long)note->id);
    sb_json_put_text(out, "connectionId", exchange->connection->id);
    sb_json_put_text(out, "scopeType", scope_of(note));
    sb_json_put_text(out, "tableName", table->label);
    sb_json_put_text(out, "columnName", note->column);
    sb_json_put_text(out, "noteText", note->text);
    sb_json_put_text(out, "createdBy", note->created_by);
    sb_json_put_text(out, "createdAt", created.text);
    sb_json_put_text(out, "updatedAt", created.text);
    sb_json_put_bool(out, "stale", false);
    sb_json_put_nulls(out, "confidenceScore staleReason source sourceFiles");
    sb_json_close_object(out);
}

static bool passes(sb_exchange *exchange, const char *parameter, const char *value) {
    sb_str wanted = sb_str_trim(sb_str_from(sb_exchange_param(exchange, parameter)));
    return !wanted.len || sb_str_eq_nocase(wanted, sb_str_from(value));
}

static bool reply_notes(sb_exchange *exchange, const sb_brain *brain, sb_error *) {
    const bool *kept = sb_brain_filter(exchange, "tableName", brain->schema);
    sb_json_open_array(exchange->reply, nullptr);
    for (size_t i = 0; i < brain->note_count; i++) {
        sb_placed_note placed = brain->notes[i];
        if (kept[placed.table - brain->schema->tables] &&
            passes(exchange, "columnName", placed.note->column) &&
            passes(exchange, "scopeType", scope_of(placed.note)))
            put_note(exchange, placed.note, placed.table);
    }
    sb_json_close_array(exchange->reply);
    return true;
}

/* Questions carry on without a store, but an empty list would be a wrong answer. */
bool sb_route_list_notes(sb_exchange *exchange, sb_error *error) {
    return sb_store_open(exchange->store, error) &&
           sb_with_brain(exchange, SB_BRAIN_MAX_AGE_MS, reply_notes, error);
}

/* The name that fits best, where only one does. */
typedef struct {
    sb_str typed;
    size_t found;
    size_t distance; /* 0 for the very name, 1 in another case or form, more for a slip */
    const char *name;
    bool tied;
} name_search;

static void try_name(name_search *search, size_t number, const char *name, size_t handicap) {
    sb_str text = sb_str_from(name);
    size_t distance = sb_str_eq(search->typed, text) ? handicap
                      : sb_str_eq_nocase(search->typed, text)
                          ? 1
                          : sb_str_typo_distance(search->typed, text);
    if (distance == SIZE_MAX)
        return;
    distance += !sb_str_eq_nocase(search->typed, text);
    if (!search->name || distance < search->distance)
        *search = (name_search){search->typed, number, distance, name};
    else if (distance == search->distance && number != search->found)
        search->tied = true;
}

static bool is_found(const name_search *search, const char *kind, sb_error *error) {
    if (search->name && search->distance <= 1)
        return !search->tied ||
               SB_FAIL(error, SB_ERR_INVALID,
                       "More than one %s is called \"%.*s\". Give its full name, in its own "
                       "letter case.",
                       kind, SB_STR_ARG(search->typed));
    sb_error_set(error, SB_ERR_INVALID, "There is no %s \"%.*s\" that this connection may read.",
                 kind, SB_STR_ARG(search->typed));
    if (search->name)
        sb_error_set_hint(error, "Did you mean \"%s\"?", search->name);
    return false;
}

static const sb_table *find_table(const sb_schema *schema, sb_str typed, sb_arena *arena,
                                  sb_error *error) {
    name_search search = {typed};
    for (size_t i = 0; i < schema->table_count; i++) {
        const sb_table *table = &schema->tables[i];
        try_name(&search, i, table->label, 0);
        if (strcmp(table->label, table->name) != 0)
            try_name(&search, i, table->name, 1);
        else if (table->schema && sb_str_starts_nocase(typed, table->schema))
            try_name(&search, i, sb_arena_format(arena, "%s.%s", table->schema, table->name), 0);
    }
    return is_found(&search, "table", error) ? &schema->tables[search.found] : nullptr;
}

static const char *find_column(const sb_table *table, sb_str typed, sb_error *error) {
    name_search search = {typed};
    for (size_t c = 0; c < table->column_count; c++)
        try_name(&search, c, table->columns[c].name, 0);
    return is_found(&search, "column", error) ? search.name : nullptr;
}

static bool read_text(sb_exchange *exchange, const char *name, bool required, sb_str *text,
                      sb_error *error) {
    sb_json member = sb_json_get(exchange->body, name);
    sb_buf scratch = {};
    sb_str given = sb_str_trim(sb_json_view(member, &scratch));
    *text = sb_str_from(sb_arena_dup(&exchange->arena, given));
    bool whole = text->len == given.len;
    sb_buf_fini(&scratch);
    if (!whole || (sb_json_is_set(member) && sb_json_type_of(member) != SB_JSON_STRING))
        return SB_FAIL(error, SB_ERR_INVALID, "%s must be text, with no NUL character.", name);
    return text->len || !required || SB_FAIL(error, SB_ERR_INVALID, "A note needs its %s.", name);
}

static bool save_note(sb_exchange *exchange, const sb_schema *schema, sb_error *error) {
    sb_str table_name, column_name, text;
    bool on_column = sb_json_is(sb_json_get(exchange->body, "scopeType"), "COLUMN");
    if (!read_text(exchange, "tableName", true, &table_name, error) ||
        !read_text(exchange, "columnName", on_column, &column_name, error) ||
        !read_text(exchange, "noteText", true, &text, error))
        return false;
    const sb_table *table = find_table(schema, table_name, &exchange->arena, error);
    if (!table)
        return false;
    sb_note note = {.schema = table->schema,
                    .table = table->name,
                    .column = column_name.len ? find_column(table, column_name, error) : nullptr,
                    .text = text.ptr,
                    .created_by = exchange->caller.user};
    if ((column_name.len && !note.column) ||
        !sb_note_save(exchange->store, sb_source_key(exchange->connection->source), &note, error))
        return false;
    put_note(exchange, &note, table);
    return true;
}

bool sb_route_save_note(sb_exchange *exchange, sb_error *error) {
    const sb_schema *schema =
        sb_source_schema(exchange->connection->source, 0, &exchange->job, error);
    if (!schema)
        return false;
    bool saved = save_note(exchange, schema, error);
    sb_schema_unref(schema);
    return saved;
}

bool sb_route_delete_note(sb_exchange *exchange, sb_error *error) {
    int64_t id = 0;
    if (!sb_brain_number(exchange, "id", 0, INT64_MAX, &id, error) ||
        !sb_note_delete(exchange->store, sb_source_key(exchange->connection->source), id, error))
        return false;
    sb_json_open_object(exchange->reply, nullptr);
    sb_json_put_bool(exchange->reply, "success", true);
    sb_json_close_object(exchange->reply);
    return true;
}
