/* Builds the catalogue from the rows of an engine's queries, whose columns engine.h lists. */
#include "plan/tokens.h"
#include "sqlbridge/sql/quote.h"
#include "tuning.h"

/* What PostgreSQL's planner assumes of a column without statistics. */
constexpr int GUESSED_DISTINCT = 200;
/* Searching a longer text for each name would cost more than it saves. */
constexpr size_t MAX_SEARCHED_BYTES = 16 * SB_KIB;

sb_relation *sb_catalog_table(const sb_catalog *catalog, const char *schema, const char *name) {
    sb_relation *first = sb_map_get(&catalog->by_name, sb_str_from(name));
    sb_relation *on_path = nullptr;
    for (sb_relation *table = first; table; table = table->namesake) {
        if (schema && strcmp(schema, table->schema) == 0)
            return table;
        if (table->path_rank && (!on_path || table->path_rank < on_path->path_rank))
            on_path = table;
    }
    if (schema || !first)
        return nullptr;
    return first->namesake ? on_path : first;
}

sb_attribute *sb_relation_column(const sb_relation *table, const char *name) {
    sb_attribute *alike = nullptr;
    sb_str wanted = sb_str_from(name);
    for (size_t i = 0; i < table->column_count; i++) {
        if (sb_str_is(wanted, table->columns[i].name))
            return &table->columns[i];
        if (sb_str_is_nocase(wanted, table->columns[i].name))
            alike = &table->columns[i];
    }
    return alike;
}

sb_live_index *sb_relation_index(const sb_relation *table, const char *name) {
    for (size_t i = 0; i < table->index_count; i++)
        if (sb_str_is(sb_str_from(name), table->indexes[i].name))
            return &table->indexes[i];
    return nullptr;
}

bool sb_index_filters_on(const sb_live_index *index, const sb_attribute *column) {
    for (size_t i = 0; i < index->filtered_count; i++)
        if (index->filtered[i] == column)
            return true;
    return false;
}

const char *sb_key_function(sb_str name, const sb_attribute *column) {
    static const struct {
        const char *name;
        sb_attribute_kind kind;
    } functions[] = {
        {"lower", SB_KIND_TEXT}, {"upper", SB_KIND_TEXT}, {"date", SB_KIND_LOCAL_TIME}};
    for (size_t i = 0; i < SB_COUNT(functions); i++)
        if (column->kind == functions[i].kind && sb_str_is(name, functions[i].name))
            return functions[i].name;
    return nullptr;
}

bool sb_key_same(sb_index_key a, sb_index_key b) {
    return a.column && a.column == b.column && a.function == b.function;
}

const sb_spread *sb_catalog_spread(sb_tuning *tuning, const sb_relation *table,
                                   sb_attribute *column) {
    if (column->spread)
        return column->spread;
    sb_spread *spread = column->spread = SB_ARENA_NEW(&tuning->arena, sb_spread, 1);
    if (column->kind != SB_KIND_UNINDEXABLE)
        tuning->engine->read_spread(tuning, table, column, spread);
    if (spread->distinct < 1 && column->references)
        spread->distinct = SB_MIN(column->references->rows, table->rows);
    if (spread->distinct < 1)
        spread->distinct = column->kind == SB_KIND_BOOLEAN ? 2 : GUESSED_DISTINCT;
    return spread;
}

/* One row of a result whose first two cells name a table. */
typedef struct {
    sb_tuning *tuning;
    sb_relation *table;
    sb_rows rows;
    size_t at;
} cursor;

static const char *text(const cursor *row, size_t cell) {
    return sb_rows_text(&row->rows, row->at, cell);
}

static int64_t integer(const cursor *row, size_t cell) {
    return sb_rows_int(&row->rows, row->at, cell);
}

static double number(const cursor *row, size_t cell) {
    return sb_rows_double(&row->rows, row->at, cell);
}

static bool flag(const cursor *row, size_t cell) {
    return sb_rows_bool(&row->rows, row->at, cell);
}

static bool read_tables(sb_tuning *tuning) {
    enum { SCHEMA, NAME, PATH_RANK, PARTITIONED, ROWS, BYTES, DEFINITION };
    sb_catalog *catalog = &tuning->catalog;
    cursor row = {tuning};
    if (!sb_tuning_fetch(tuning, tuning->engine->tables_sql, nullptr, &row.rows))
        return false;
    catalog->table_count = row.rows.row_count;
    catalog->tables = SB_ARENA_NEW(&tuning->arena, sb_relation, catalog->table_count);
    for (; row.at < catalog->table_count; row.at++) {
        sb_str name = sb_str_from(text(&row, NAME));
        catalog->tables[row.at] = (sb_relation){.schema = text(&row, SCHEMA),
                                                .name = name.ptr,
                                                .label = name.ptr,
                                                .definition = text(&row, DEFINITION),
                                                .path_rank = integer(&row, PATH_RANK),
                                                .partitioned = flag(&row, PARTITIONED),
                                                .rows = number(&row, ROWS),
                                                .bytes = integer(&row, BYTES),
                                                .namesake = sb_map_get(&catalog->by_name, name)};
        sb_map_put(&catalog->by_name, name, &catalog->tables[row.at]);
    }
    SB_EACH (sb_relation, table, catalog->tables, row.at)
        if (!table->path_rank || sb_catalog_table(catalog, nullptr, table->name) != table)
            table->label = sb_arena_format(&tuning->arena, "%s.%s", table->schema, table->name);
    return true;
}

static void take_column(const cursor *row) {
    enum { NAME = 2, KIND };
    *SB_ARENA_PUSH(&row->tuning->arena, row->table->columns, row->table->column_count) =
        (sb_attribute){.name = text(row, NAME), .kind = (sb_attribute_kind)integer(row, KIND)};
}

/* Knows lower(a), lower(a::text) and (a::date). */
static sb_index_key expression_key(const cursor *row, const char *expression) {
    sb_tuning *tuning = row->tuning;
    sb_tokens tokens = sb_tokens_read(sb_str_from(expression), tuning->dialect, &tuning->arena);
    sb_token words[2] = {};
    size_t count = 0;
    SB_EACH (const sb_token, token, tokens.items, tokens.count) {
        bool symbol = token->kind == SB_TOKEN_SYMBOL;
        if (symbol ? strchr("():", token->text.ptr[0]) != nullptr : sb_token_is(*token, "text"))
            continue;
        if (symbol || count == SB_COUNT(words))
            return (sb_index_key){};
        words[count++] = *token;
    }
    if (count < SB_COUNT(words))
        return (sb_index_key){};
    bool cast = sb_token_is(words[1], "date");
    sb_attribute *column =
        sb_relation_column(row->table, sb_token_dup_name(words[!cast], &tuning->arena));
    const char *function = column ? sb_key_function(words[cast].text, column) : nullptr;
    return (sb_index_key){function ? column : nullptr, function};
}

static void find_filtered(sb_tuning *tuning, sb_live_index *index) {
    sb_arena *arena = &tuning->arena;
    sb_tokens tokens = sb_tokens_read(sb_str_from(index->predicate), tuning->dialect, arena);
    SB_EACH (const sb_token, token, tokens.items, tokens.count) {
        sb_attribute *column =
            sb_token_is_name(*token)
                ? sb_relation_column(index->table, sb_token_dup_name(*token, arena))
                : nullptr;
        if (column)
            *SB_ARENA_PUSH(arena, index->filtered, index->filtered_count) = column;
    }
}

static void take_index_key(const cursor *row) {
    enum { NAME = 2, METHOD, UNIQUE, PRIMARY, NEEDED, USABLE, BROKEN, PREDICATE, DEFINITION };
    enum { INCLUDED = DEFINITION + 1, KEY, FORM, DESCENDING, NULLS_MOVED, TRAITS };
    sb_arena *arena = &row->tuning->arena;
    sb_relation *table = row->table;
    sb_live_index *index = sb_relation_index(table, text(row, NAME));
    if (!index) {
        index = SB_ARENA_PUSH(arena, table->indexes, table->index_count);
        *index = (sb_live_index){.name = text(row, NAME),
                                 .table = table,
                                 .method = text(row, METHOD),
                                 .predicate = text(row, PREDICATE),
                                 .definition = text(row, DEFINITION),
                                 .included = text(row, INCLUDED),
                                 .unique = flag(row, UNIQUE),
                                 .primary = flag(row, PRIMARY),
                                 .needed = flag(row, NEEDED),
                                 .usable = flag(row, USABLE),
                                 .broken = flag(row, BROKEN),
                                 .bytes = -1,
                                 .scans = -1};
        find_filtered(row->tuning, index);
    }
    sb_live_key *live = SB_ARENA_PUSH(arena, index->keys, index->key_count);
    *live = (sb_live_key){.text = text(row, KEY), .traits = text(row, TRAITS)};
    if (sb_str_is(sb_str_from(text(row, FORM)), "column"))
        live->key.column = sb_relation_column(table, live->text);
    else if (sb_str_is(sb_str_from(text(row, FORM)), "expression"))
        live->key = expression_key(row, live->text);
    live->key.descending = flag(row, DESCENDING);
    live->key.nulls_moved = flag(row, NULLS_MOVED);
}

static void take_reference_column(const cursor *row) {
    enum { NAME = 2, COLUMN, PARENT_SCHEMA, PARENT };
    sb_arena *arena = &row->tuning->arena;
    sb_relation *table = row->table;
    size_t count = table->reference_count;
    if (!count || strcmp(table->references[count - 1].name, text(row, NAME)) != 0)
        *SB_ARENA_PUSH(arena, table->references, table->reference_count) = (sb_reference){
            text(row, NAME),
            sb_catalog_table(&row->tuning->catalog, text(row, PARENT_SCHEMA), text(row, PARENT))};
    sb_reference *reference = &table->references[table->reference_count - 1];
    sb_attribute *column = sb_relation_column(table, text(row, COLUMN));
    reference->hidden |= !column;
    if (!column)
        return;
    *SB_ARENA_PUSH(arena, reference->columns, reference->column_count) = column;
    reference->columns[0]->references = reference->column_count == 1 ? reference->parent : nullptr;
}

static void take_table_counters(const cursor *row) {
    enum { INSERTED = 2, UPDATED, IN_PLACE, DELETED, FULL_SCANS, ROWS_SCANNED };
    row->table->inserted = number(row, INSERTED);
    row->table->updated = number(row, UPDATED);
    row->table->updated_in_place = number(row, IN_PLACE);
    row->table->deleted = number(row, DELETED);
    row->table->full_scans = integer(row, FULL_SCANS);
    row->table->rows_scanned = integer(row, ROWS_SCANNED);
}

static void take_index_counters(const cursor *row) {
    enum { NAME = 2, SCANS, OTHERS };
    sb_live_index *index = sb_relation_index(row->table, text(row, NAME));
    if (!index)
        return;
    index->scans = integer(row, SCANS);
    for (size_t i = OTHERS; i < row->rows.column_count; i++)
        index->counters[i - OTHERS] = integer(row, i);
}

static void take_index_size(const cursor *row) {
    enum { NAME = 2, BYTES };
    sb_live_index *index = sb_relation_index(row->table, text(row, NAME));
    if (index)
        index->bytes = integer(row, BYTES);
}

static void take_hinted_index(const cursor *row) {
    enum { NAME = 2 };
    sb_live_index *index = sb_relation_index(row->table, text(row, NAME));
    if (index)
        index->needed = true;
}

static bool read_each(sb_tuning *tuning, const char *sql, void (*take)(const cursor *row)) {
    cursor row = {tuning};
    const char *const *narrowing = tuning->engine->narrowing;
    if (tuning->catalog.detailed)
        sql = sb_arena_format(&tuning->arena, "%s%s%s%s", narrowing[0], sql, narrowing[1],
                              tuning->catalog.detailed);
    if (!sb_tuning_fetch(tuning, sql, nullptr, &row.rows))
        return false;
    for (; row.at < row.rows.row_count; row.at++)
        if ((row.table = sb_catalog_table(&tuning->catalog, text(&row, 0), text(&row, 1))))
            take(&row);
    return true;
}

static bool read_if_allowed(sb_tuning *tuning, const char *sql, void (*take)(const cursor *row)) {
    return !sql || read_each(tuning, sql, take) || sb_tuning_recover(tuning);
}

static bool read_counters(sb_tuning *tuning) {
    const sb_tuning_engine *engine = tuning->engine;
    return engine->check_counters(tuning) &&
           (tuning->catalog.counters_gap ||
            (read_each(tuning, engine->table_counters_sql, take_table_counters) &&
             read_each(tuning, engine->index_counters_sql, take_index_counters)));
}

/* A name with a quote in it is spelt otherwise in SQL. */
static bool may_name(sb_str text, const sb_relation *table) {
    return strchr(table->name, '"') || sb_str_find_nocase(text, sb_str_from(table->name));
}

/* The tables that `text` may name, itself or through views, as a list in SQL; NULL for all. */
static const char *list_named(sb_tuning *tuning, sb_str text) {
    const sb_catalog *catalog = &tuning->catalog;
    bool *listed = SB_ARENA_NEW(&tuning->arena, bool, catalog->table_count);
    sb_buf list = {}, texts = {};
    sb_buf_puts(&list, "(NULL");
    sb_buf_add(&texts, text);
    for (size_t from = 0, to; (to = texts.len) > from && to <= MAX_SEARCHED_BYTES; from = to) {
        for (size_t i = 0; i < catalog->table_count; i++) {
            const sb_relation *table = &catalog->tables[i];
            if (listed[i] || !may_name((sb_str){texts.data + from, to - from}, table))
                continue;
            listed[i] = true;
            sb_buf_putc(&list, ',');
            sb_sql_quote_text(&list, sb_str_from(table->name), tuning->dialect);
            sb_buf_add(&texts, sb_str_from(table->definition));
        }
    }
    sb_buf_putc(&list, ')');
    bool searched = texts.len <= MAX_SEARCHED_BYTES;
    const char *names = sb_tuning_keep(tuning, &list);
    sb_buf_fini(&texts);
    return searched ? names : nullptr;
}

static bool read_catalog(sb_tuning *tuning, const sb_str *about) {
    const sb_tuning_engine *engine = tuning->engine;
    sb_map_fini(&tuning->catalog.by_name);
    tuning->catalog = (sb_catalog){};
    if (!read_tables(tuning))
        return false;
    if (about && engine->narrowing[0])
        tuning->catalog.detailed = list_named(tuning, *about);
    return read_each(tuning, engine->columns_sql, take_column) &&
           read_each(tuning, engine->index_keys_sql, take_index_key) &&
           read_each(tuning, engine->references_sql, take_reference_column) &&
           read_counters(tuning) &&
           read_if_allowed(tuning, engine->index_sizes_sql, take_index_size) &&
           read_if_allowed(tuning, engine->hinted_indexes_sql, take_hinted_index);
}

bool sb_catalog_read(sb_tuning *tuning) {
    return read_catalog(tuning, nullptr);
}

bool sb_catalog_read_about(sb_tuning *tuning, sb_str text) {
    return read_catalog(tuning, &text);
}
