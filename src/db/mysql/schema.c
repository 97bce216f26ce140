/* Reads the catalogue of MySQL or MariaDB: the connection's database, or with none, every one that
 * the login may see. Each statement reads one view of information_schema, since MariaDB joins them
 * by opening every table again. */
#include "column_row.h"
#include "link.h"

#include "sqlbridge/base/clock.h"
#include "sqlbridge/base/map.h"

#include <stdlib.h>

/* The server counts a statement when it starts, so a schema read during a long ALTER is already
 * out of date with nothing to show for it. This bounds how long that lasts. */
constexpr int VERSION_LIFETIME_MS = 30000;

#define TABLE_KEY "CONCAT(table_schema, CHAR(0), table_name)"

typedef struct {
    sb_row_sink sink;
    sb_buf state;
} counters;

static bool take_counter(sb_row_sink *sink, const sb_value *row, size_t count) {
    static const char *const verbs[] = {"Com_alter",  "Com_create", "Com_drop",
                                        "Com_rename", "Com_grant",  "Com_revoke"};
    for (size_t i = 0; count == 2 && i < SB_COUNT(verbs); i++)
        if (sb_str_starts(row[0].text, verbs[i]))
            sb_buf_printf(&((counters *)sink)->state, ",%.*s", SB_STR_ARG(row[1].text));
    return true;
}

/* No one view says cheaply whether the catalogue changed, but the server counts its DDL. */
bool sb_mysql_schema_version(sb_link *base, uint64_t *version, const sb_job *job, sb_error *error) {
    sb_statement show = {SB_STR(SB_OWN_SQL "SHOW GLOBAL STATUS LIKE 'Com\\_%'"), SB_RUN_OWN};
    counters seen = {{.row = take_counter}};
    sb_buf_int(&seen.state, sb_clock_ms() / VERSION_LIFETIME_MS);
    sb_buf_puts(&seen.state, ((sb_mysql_link *)base)->identity);
    bool ok = sb_mysql_run(base, &show, &seen.sink, job, error);
    *version = sb_hash(sb_buf_str(&seen.state));
    sb_buf_fini(&seen.state);
    return ok;
}

/* What the first statements have shown: the builder's context. */
enum { IS_MARIADB = 1 << 0, HAS_VIEWS = 1 << 1, HAS_PARTITIONS = 1 << 2 };

static unsigned *findings(sb_builder *builder) {
    return builder->context;
}

/* The catalogue says "none" with empty text. */
static const char *optional_text(sb_builder *builder, sb_value value) {
    return value.text.len ? sb_builder_text(builder, value) : nullptr;
}

static void on_database(sb_builder *builder, const sb_value *row) {
    builder->schema->database = sb_builder_text(builder, row[0]);
    builder->schema->default_schema = builder->schema->database;
    *findings(builder) |= sb_value_is_true(row[1]) ? IS_MARIADB : 0;
}

static void on_table(sb_builder *builder, const sb_value *row) {
    sb_table *table = sb_builder_add_table(builder, row[0].text);
    table->schema = sb_builder_text(builder, row[1]);
    table->name = sb_builder_text(builder, row[2]);
    if (sb_str_ends(row[3].text, "VIEW")) {
        table->kind = SB_VIEW;
        *findings(builder) |= HAS_VIEWS;
        return;
    }
    table->comment = optional_text(builder, row[4]);
    table->row_estimate = sb_value_int_or(row[5], -1);
    table->size_bytes = sb_value_int_or(row[6], -1);
    *findings(builder) |= sb_value_is_true(row[7]) ? HAS_PARTITIONS : 0;
}

static void on_view(sb_builder *builder, const sb_value *row) {
    sb_table *table = sb_builder_table(builder, row[0].text);
    if (table)
        table->definition = optional_text(builder, row[1]);
}

static void on_partitions(sb_builder *builder, const sb_value *row) {
    sb_table *table = sb_builder_table(builder, row[0].text);
    if (table)
        table->partition_count = (size_t)sb_value_int_or(row[1], 0);
}

static void on_column_grant(sb_builder *builder, const sb_value *row) {
    sb_table *table = sb_builder_table(builder, row[0].text);
    if (table)
        table->restricted = true;
}

static void on_column(sb_builder *builder, const sb_value *row) {
    sb_column *column = sb_builder_read_column(builder, row, SB_DIALECT_MYSQL);
    /* MariaDB gives a default as SQL, so none reads as the word NULL. */
    if (column && *findings(builder) & IS_MARIADB && sb_str_is(row[4].text, "NULL"))
        column->default_value = nullptr;
}

static void on_index_column(sb_builder *builder, const sb_value *row) {
    sb_table *table = sb_builder_table(builder, row[0].text);
    if (!table)
        return;
    /* MySQL's functional key parts have no column, and it lists columns that are not granted. */
    const char *column = optional_text(builder, row[2]);
    if (!column || !sb_table_column(table, column))
        column = column ? "(not readable)" : "(expression)";
    sb_index *index =
        sb_builder_add_index_column(builder, table, sb_builder_text(builder, row[1]), column);
    index->primary = sb_str_is(row[1].text, "PRIMARY");
    index->unique = !sb_value_is_true(row[3]);
    index->method = sb_builder_text(builder, row[4]);
}

static void on_key_column(sb_builder *builder, const sb_value *row) {
    sb_table *table = sb_builder_table(builder, row[0].text);
    if (!table)
        return;
    sb_foreign_key *key = sb_builder_add_key_column(
        builder, table, sb_builder_text(builder, row[1]), sb_builder_text(builder, row[2]),
        sb_builder_text(builder, row[3]));
    key->target_schema = sb_builder_text(builder, row[4]);
    key->target_table = sb_builder_text(builder, row[5]);
}

static void on_routine(sb_builder *builder, const sb_value *row) {
    sb_routine *routine = sb_builder_add_routine(builder);
    routine->schema = sb_builder_text(builder, row[0]);
    routine->name = sb_builder_text(builder, row[1]);
    routine->procedure = sb_str_is(row[2].text, "PROCEDURE");
    routine->comment = optional_text(builder, row[3]);
    routine->signature = sb_builder_text(builder, row[4]);
}

/* Each statement is `select`, a condition on the database named just before it, and `rest`. */
static const struct {
    const char *select;
    const char *rest;
    sb_builder_row *on_row;
    unsigned needs; /* it is left out without these findings, which saves opening every table */
} parts[] = {
    {"SELECT " TABLE_KEY ", table_schema, table_name, table_type, table_comment, table_rows,"
     " data_length + index_length, create_options LIKE '%partitioned%'"
     " FROM information_schema.tables WHERE table_schema",
     "AND table_type <> 'SEQUENCE'", on_table},
    {"SELECT " TABLE_KEY ", view_definition FROM information_schema.views WHERE table_schema", "",
     on_view, HAS_VIEWS},
    {"SELECT " TABLE_KEY " AS k, COUNT(DISTINCT partition_name)"
     " FROM information_schema.partitions WHERE table_schema",
     "AND partition_name IS NOT NULL GROUP BY k", on_partitions, HAS_PARTITIONS},
    {"SELECT " TABLE_KEY ", column_name, column_type, is_nullable, column_default, column_comment,"
     " character_maximum_length FROM information_schema.columns WHERE table_schema",
     "AND privileges LIKE '%select%' ORDER BY ordinal_position", on_column},
    {"SELECT DISTINCT " TABLE_KEY " FROM information_schema.column_privileges WHERE table_schema",
     "AND privilege_type = 'SELECT' AND REPLACE(grantee, CHAR(39), '') = CURRENT_USER()",
     on_column_grant},
    {"SELECT " TABLE_KEY ", index_name, column_name, non_unique, LOWER(index_type)"
     " FROM information_schema.statistics WHERE table_schema",
     "ORDER BY index_name <> 'PRIMARY', index_name, seq_in_index", on_index_column},
    {"SELECT " TABLE_KEY ", constraint_name, column_name, referenced_column_name,"
     " referenced_table_schema, referenced_table_name"
     " FROM information_schema.key_column_usage WHERE table_schema",
     "AND referenced_table_name IS NOT NULL ORDER BY constraint_name, ordinal_position",
     on_key_column},
    {"SELECT routine_schema, routine_name, routine_type, routine_comment, CONCAT(routine_name, '(',"
     " COALESCE((SELECT GROUP_CONCAT(parameter_name, ' ', p.dtd_identifier"
     "  ORDER BY ordinal_position SEPARATOR ', ') FROM information_schema.parameters p"
     "  WHERE specific_schema = r.routine_schema AND p.specific_name = r.specific_name"
     "  AND p.routine_type = r.routine_type), ''), ')')"
     " FROM information_schema.routines r WHERE routine_schema",
     "ORDER BY routine_schema, routine_name", on_routine},
};

bool sb_mysql_read_schema(sb_builder *builder, sb_error *error) {
    unsigned found = 0;
    builder->context = &found;
    bool ok = sb_builder_read(builder, SB_OWN_SQL "SELECT DATABASE(), @@version LIKE '%MariaDB%'",
                              on_database, error);
    /* Or it would look up each index in its tables of statistics, which we do not ask for. */
    if (ok && found & IS_MARIADB)
        ok = sb_builder_read(builder, SB_OWN_SQL "SET use_stat_tables = never", nullptr, error);
    const char *scope = builder->schema->database
                            ? "= DATABASE()"
                            : "NOT IN ('mysql', 'information_schema', 'performance_schema', 'sys')";
    for (size_t i = 0; ok && i < SB_COUNT(parts); i++) {
        if (parts[i].needs & ~found)
            continue;
        char *sql = sb_format(SB_OWN_SQL "%s %s %s", parts[i].select, scope, parts[i].rest);
        ok = sb_builder_read(builder, sql, parts[i].on_row, error);
        free(sql);
    }
    builder->context = nullptr;
    return ok;
}
