/* Reads the catalogue in a fixed number of queries, under one snapshot.
 *
 * It avoids the functions that lock each table, such as pg_total_relation_size: they are slow on
 * thousands of tables, and wait behind any migration. */
#include "postgres.h"

#include <stdlib.h>

/* Objects from here up were made after initdb. */
#define FIRST_USER_OID "16384"
#define USER_SCHEMA                                                                                \
    " n.nspname !~ '^(pg_|information_schema$)' AND has_schema_privilege(n.oid, 'USAGE')"
#define NOT_OF_EXTENSION(catalog, oid)                                                             \
    " NOT EXISTS (SELECT FROM pg_depend WHERE classid = '" catalog "'::regclass"                   \
    " AND objid = " oid " AND deptype = 'e')"
#define COMMENT_ON(catalog, oid, column)                                                           \
    " LEFT JOIN pg_description d ON d.classoid = '" catalog "'::regclass AND d.objoid = " oid      \
    " AND d.objsubid = " column
/* Partitions are left out, unless the login can read them but not their parent. */
#define LISTED_TABLE                                                                               \
    " c.oid >= " FIRST_USER_OID " AND c.relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT"              \
    " (c.relispartition AND has_any_column_privilege(pg_partition_root(c.oid), 'SELECT'))"

/* Printing a view or an index's expression locks its tables, so one under a migration is skipped.
 */
#define IS_LOCKED(oid)                                                                             \
    " " oid " = ANY (ARRAY(SELECT relation FROM pg_locks JOIN pg_database ON oid = database"       \
    " WHERE mode = 'AccessExclusiveLock' AND relation IS NOT NULL"                                 \
    " AND datname = current_database()))"

/* A change to a catalogue row gives it a new xmin. Temporary tables come and go, and are not ours.
 */
#define CHANGES(rows) " UNION ALL SELECT count(*), sum(xmin::text::int8) FROM " rows
/* clang-format off */
const char sb_pg_schema_version_sql[] =
    SB_OWN_SQL "WITH temporary AS (SELECT oid FROM pg_class WHERE relpersistence = 't')"
    " SELECT count(*), sum(oid::int8) FROM pg_roles WHERE pg_has_role(oid, 'USAGE')"
    " UNION ALL SELECT count(*), sum(sign(reltuples)::int) FROM pg_class WHERE relkind = 'r'"
    "  AND relpersistence <> 't' AND oid >= " FIRST_USER_OID
    CHANGES("pg_class WHERE relpersistence <> 't'")
    CHANGES("pg_attribute WHERE attnum > 0 AND attrelid >= " FIRST_USER_OID
            " AND attrelid NOT IN (TABLE temporary)")
    CHANGES("pg_attrdef WHERE adrelid NOT IN (TABLE temporary)")
    CHANGES("pg_index WHERE indrelid NOT IN (TABLE temporary)")
    CHANGES("pg_constraint WHERE contype = 'f'")
    CHANGES("pg_type WHERE typtype IN ('e', 'd')")
    CHANGES("pg_description WHERE objoid >= " FIRST_USER_OID)
    CHANGES("pg_proc WHERE oid >= " FIRST_USER_OID)
    CHANGES("pg_namespace")
    CHANGES("pg_enum")
    CHANGES("pg_rewrite");
/* clang-format on */

static const char names_sql[] = SB_OWN_SQL "SELECT current_database(), current_schema()";

static void take_names(sb_builder *builder, const sb_value *row) {
    builder->schema->database = sb_builder_text(builder, row[0]);
    builder->schema->default_schema = sb_builder_text(builder, row[1]);
}

/* clang-format off */
static const char tables_sql[] =
    SB_OWN_SQL "SELECT c.oid, n.nspname, c.relname, c.relkind, d.description,"
    " NOT has_table_privilege(c.oid, 'SELECT'),"
    " CASE WHEN c.relkind NOT IN ('v', 'm') THEN NULL WHEN NOT EXISTS (SELECT FROM pg_rewrite r"
    "  JOIN pg_depend ON classid = 'pg_rewrite'::regclass AND objid = r.oid"
    "  WHERE ev_class = c.oid AND" IS_LOCKED("refobjid") ") THEN pg_get_viewdef(c.oid, true) END"
    " FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace"
    COMMENT_ON("pg_class", "c.oid", "0") " WHERE" LISTED_TABLE " AND" USER_SCHEMA
    " AND has_any_column_privilege(c.oid, 'SELECT') AND" NOT_OF_EXTENSION("pg_class", "c.oid");
/* clang-format on */

static void take_table(sb_builder *builder, const sb_value *row) {
    enum { OID, SCHEMA, NAME, KIND, COMMENT, RESTRICTED, DEFINITION };
    sb_table *table = sb_builder_add_table(builder, row[OID].text);
    table->schema = sb_builder_text(builder, row[SCHEMA]);
    table->name = sb_builder_text(builder, row[NAME]);
    table->comment = sb_builder_text(builder, row[COMMENT]);
    table->restricted = sb_value_is_true(row[RESTRICTED]);
    table->definition = sb_builder_text(builder, row[DEFINITION]);
    table->kind = sb_str_is(row[KIND].text, "v")   ? SB_VIEW
                  : sb_str_is(row[KIND].text, "m") ? SB_MATERIALIZED_VIEW
                                                   : SB_TABLE;
    builder->schema->partial |= table->kind != SB_TABLE && !table->definition;
}

/* Until a table is first analysed its reltuples is -1, and its relpages means nothing. */
static const char sizes_sql[] = SB_OWN_SQL
    "SELECT CASE WHEN c.relispartition THEN pg_partition_root(c.oid) ELSE c.oid END::oid,"
    " count(*) FILTER (WHERE c.relispartition),"
    " sum(CASE WHEN c.reltuples >= 0 AND c.relpages > 0 THEN c.reltuples::int8"
    "  WHEN pg_stat_get_live_tuples(c.oid) > 0 THEN pg_stat_get_live_tuples(c.oid)"
    "  WHEN c.reltuples >= 0 THEN 0 END),"
    " sum(c.relpages::int8 + coalesce(toast.relpages, 0) + coalesce(indexes.pages, 0))"
    "  FILTER (WHERE c.reltuples >= 0) * current_setting('block_size')::int"
    " FROM pg_class c LEFT JOIN pg_class toast ON toast.oid = c.reltoastrelid"
    " LEFT JOIN (SELECT indrelid, sum(relpages) AS pages FROM pg_index"
    "  JOIN pg_class ON oid = indexrelid GROUP BY 1) indexes ON indrelid = c.oid"
    " WHERE c.oid >= " FIRST_USER_OID " AND c.relkind IN ('r', 'm', 'f') GROUP BY 1";

static void take_size(sb_builder *builder, const sb_value *row) {
    enum { OID, PARTITIONS, ROWS, BYTES };
    sb_table *table = sb_builder_table(builder, row[OID].text);
    if (!table)
        return;
    table->partition_count = (size_t)sb_value_int_or(row[PARTITIONS], 0);
    table->row_estimate = sb_value_int_or(row[ROWS], -1);
    table->size_bytes = sb_value_int_or(row[BYTES], -1);
}

/* The labels of each enum, also under its array type and the domains over it. */
static const char enums_sql[] = SB_OWN_SQL
    "SELECT t.oid, enumlabel FROM pg_type t JOIN pg_enum ON enumtypid = CASE"
    "  WHEN typtype = 'e' THEN t.oid WHEN typtype = 'd' THEN typbasetype ELSE typelem END"
    " ORDER BY t.oid, enumsortorder";

typedef struct {
    const char **labels;
    size_t count;
} enum_type;

static void take_enum_label(sb_builder *builder, const sb_value *row) {
    enum { TYPE, LABEL };
    sb_arena *arena = &builder->schema->arena;
    enum_type *type = sb_map_get(builder->context, row[TYPE].text);
    if (!type) {
        type = SB_ARENA_NEW(arena, enum_type, 1);
        sb_map_put(builder->context, sb_str_from(sb_builder_text(builder, row[TYPE])), type);
    }
    *SB_ARENA_PUSH(arena, type->labels, type->count) = sb_builder_text(builder, row[LABEL]);
}

/* A default names no column, so pg_get_expr needs no table, which it would lock. */
/* clang-format off */
static const char columns_sql[] =
    SB_OWN_SQL "SELECT attrelid, attname, atttypid, format_type(atttypid, atttypmod), attnotnull,"
    " CASE WHEN attgenerated = '' THEN pg_get_expr(adbin, 0) END, d.description,"
    " CASE WHEN atttypid IN ('varchar'::regtype, 'bpchar'::regtype) AND atttypmod > 4"
    "  THEN atttypmod - 4 END FROM pg_attribute JOIN pg_class c ON c.oid = attrelid"
    " LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum"
    COMMENT_ON("pg_class", "attrelid", "attnum") " WHERE" LISTED_TABLE
    " AND attnum > 0 AND NOT attisdropped AND (has_table_privilege(c.oid, 'SELECT')"
    "  OR has_column_privilege(c.oid, attnum, 'SELECT')) ORDER BY attrelid, attnum";
/* clang-format on */

static void take_column(sb_builder *builder, const sb_value *row) {
    enum { TABLE, NAME, TYPE_OID, TYPE, NOT_NULL, DEFAULT, COMMENT, MAX_LENGTH };
    sb_table *table = sb_builder_table(builder, row[TABLE].text);
    if (!table)
        return;
    sb_column *column = sb_builder_add_column(builder, table);
    column->name = sb_builder_text(builder, row[NAME]);
    column->type = sb_builder_text(builder, row[TYPE]);
    column->nullable = !sb_value_is_true(row[NOT_NULL]);
    column->default_value = sb_builder_text(builder, row[DEFAULT]);
    column->comment = sb_builder_text(builder, row[COMMENT]);
    column->max_length = sb_value_int_or(row[MAX_LENGTH], -1);
    const enum_type *type = sb_map_get(builder->context, row[TYPE_OID].text);
    if (type) {
        column->enum_labels = type->labels;
        column->enum_label_count = type->count;
    }
}

/* Under column grants, an index is left out if it may name a column that cannot be read. */
/* clang-format off */
static const char indexes_sql[] =
    SB_OWN_SQL "SELECT indrelid, i.relname, CASE WHEN NOT locked"
    "  THEN coalesce(attname::text, pg_get_indexdef(indexrelid, k + 1, true)) END, amname,"
    " indisunique, indisprimary, CASE WHEN NOT locked THEN pg_get_expr(indpred, indrelid, true) END"
    " FROM pg_index JOIN pg_class c ON c.oid = indrelid JOIN pg_class i ON i.oid = indexrelid"
    " JOIN pg_am am ON am.oid = i.relam CROSS JOIN generate_series(0, indnkeyatts - 1) k"
    " LEFT JOIN LATERAL (SELECT attname FROM pg_attribute"
    "  WHERE attrelid = indrelid AND attnum = indkey[k] LIMIT 1) a ON true"
    " CROSS JOIN LATERAL (SELECT (indexprs IS NOT NULL OR indpred IS NOT NULL)  AND"
    IS_LOCKED("indrelid") " AS locked) l WHERE" LISTED_TABLE
    " AND indisvalid AND (has_table_privilege(c.oid, 'SELECT')"
    "  OR indexprs IS NULL AND indpred IS NULL AND NOT EXISTS (SELECT FROM unnest(indkey) key"
    "   WHERE NOT has_column_privilege(c.oid, key, 'SELECT')))"
    " ORDER BY indrelid, indisprimary DESC, i.relname, k";
/* clang-format on */

static void take_index_column(sb_builder *builder, const sb_value *row) {
    enum { TABLE, NAME, COLUMN, METHOD, UNIQUE, PRIMARY, PREDICATE };
    sb_table *table = sb_builder_table(builder, row[TABLE].text);
    builder->schema->partial |= table && row[COLUMN].kind == SB_VALUE_NULL;
    if (!table || row[COLUMN].kind == SB_VALUE_NULL)
        return;
    sb_index *index = sb_builder_add_index_column(
        builder, table, sb_builder_text(builder, row[NAME]), sb_builder_text(builder, row[COLUMN]));
    index->method = sb_builder_text(builder, row[METHOD]);
    index->unique = sb_value_is_true(row[UNIQUE]);
    index->primary = sb_value_is_true(row[PRIMARY]);
    index->predicate = sb_builder_text(builder, row[PREDICATE]);
}

static const char keys_sql[] = SB_OWN_SQL
    "SELECT conrelid, conname, confrelid,"
    " (SELECT attname FROM pg_attribute WHERE attrelid = conrelid AND attnum = conkey[k]),"
    " (SELECT attname FROM pg_attribute WHERE attrelid = confrelid AND attnum = confkey[k])"
    " FROM pg_constraint, generate_subscripts(conkey, 1) k"
    " WHERE contype = 'f' AND conparentid = 0 ORDER BY conrelid, conname, k";

/* clang-format off */
static const char routines_sql[] =
    SB_OWN_SQL "SELECT n.nspname, proname, '(' || pg_get_function_arguments(p.oid) || ')'"
    "  || coalesce(' RETURNS ' || pg_get_function_result(p.oid), ''), d.description, prokind = 'p'"
    " FROM pg_proc p JOIN pg_namespace n ON n.oid = pronamespace"
    COMMENT_ON("pg_proc", "p.oid", "0") " WHERE p.oid >= " FIRST_USER_OID " AND" USER_SCHEMA
    " AND prorettype <> 'trigger'::regtype AND has_function_privilege(p.oid, 'EXECUTE') AND"
    NOT_OF_EXTENSION("pg_proc", "p.oid") " ORDER BY n.nspname, proname, p.oid";
/* clang-format on */

static void take_routine(sb_builder *builder, const sb_value *row) {
    enum { SCHEMA, NAME, SIGNATURE, COMMENT, PROCEDURE };
    *sb_builder_add_routine(builder) = (sb_routine){
        .schema = sb_builder_text(builder, row[SCHEMA]),
        .name = sb_builder_text(builder, row[NAME]),
        .signature = sb_builder_text(builder, row[SIGNATURE]),
        .comment = sb_builder_text(builder, row[COMMENT]),
        .procedure = sb_value_is_true(row[PROCEDURE]),
    };
}

/* Compiling these queries would cost more than running them, and each parallel worker would fill
 * its own cache of the catalogue. */
static const char planner_sql[] =
    SB_OWN_SQL "SELECT set_config('jit', 'off', true), "
               "set_config('max_parallel_workers_per_gather', '0', true)";

bool sb_pg_read_schema(sb_builder *builder, sb_error *error) {
    static const struct {
        const char *sql;
        sb_builder_row *take;
    } steps[] = {
        {SB_OWN_SQL "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"},
        {planner_sql},
        {names_sql, take_names},
        {tables_sql, take_table},
        {sizes_sql, take_size},
        {enums_sql, take_enum_label},
        {columns_sql, take_column},
        {indexes_sql, take_index_column},
        {keys_sql, sb_builder_take_key_column},
        {routines_sql, take_routine},
    };
    sb_map enum_types = {};
    builder->context = &enum_types;
    bool ok = true;
    for (size_t i = 0; ok && i < SB_COUNT(steps); i++)
        ok = sb_builder_read(builder, steps[i].sql, steps[i].take, error);
    sb_map_fini(&enum_types);
    return ok;
}
