/* The part of a schema that a request picks. */
#include "selection.h"

#include "sqlbridge/tools/match.h"

/* Leaves `count` alone if the parameter is missing or 0. */
static bool read_count(sb_exchange *exchange, const char *name, size_t *count, sb_error *error) {
    const char *text = sb_exchange_param(exchange, name);
    int64_t number = 0;
    if (text && (!sb_str_to_int(sb_str_from(text), &number) || number < 0))
        return SB_FAIL(error, SB_ERR_INVALID, "`%s` must be a whole number, 0 or more.", name);
    if (number > 0)
        *count = (size_t)number;
    return true;
}

/* A better grade puts out all that was kept so far. */
static void offer(sb_selection *selection, sb_match *best, sb_match grade, sb_object object) {
    if (grade > *best) {
        *best = grade;
        selection->count = 0;
    }
    if (grade == *best)
        selection->objects[selection->count++] = object;
}

static void select_matching(sb_selection *selection, const sb_schema *schema,
                            const sb_table_filter *filter, bool with_routines) {
    sb_match best = SB_MATCH_PART;
    for (const sb_table *table = schema->tables; table < schema->tables + schema->table_count;
         table++)
        offer(selection, &best,
              sb_table_match(filter, sb_str_from(table->schema), sb_str_from(table->name)),
              (sb_object){table});
    for (size_t i = 0; with_routines && i < schema->routine_count; i++) {
        const sb_routine *routine = &schema->routines[i];
        offer(selection, &best,
              sb_table_match(filter, sb_str_from(routine->schema), sb_str_from(routine->name)),
              (sb_object){nullptr, routine});
    }
}

/* The name in its own case wins over one that differs only in case. NULL if there is none. */
static const char *find_schema(const sb_schema *schema, sb_str wanted) {
    const char *alike = schema->default_schema && sb_str_is_nocase(wanted, schema->default_schema)
                            ? schema->default_schema
                            : nullptr;
    for (size_t i = 0; i < schema->table_count; i++) {
        const char *name = schema->tables[i].schema;
        if (name && sb_str_is(wanted, name))
            return name;
        if (name && !alike && sb_str_is_nocase(wanted, name))
            alike = name;
    }
    return alike;
}

/* Studio reads one schema, matches whole names, and orders by kind. */
static bool select_as_studio(sb_selection *selection, const sb_schema *schema,
                             const sb_table_filter *filter, sb_error *error) {
    const char *first = schema->table_count ? schema->tables[0].schema : nullptr;
    const char *usual = schema->default_schema ? schema->default_schema : first;
    selection->schema_name = filter->schema.len ? find_schema(schema, filter->schema) : usual;
    if (filter->schema.len && !selection->schema_name)
        return SB_FAIL(error, SB_ERR_NOT_FOUND,
                       "There is no schema \"%.*s\" with tables that this login may read.",
                       SB_STR_ARG(filter->schema));
    sb_str chosen = sb_str_from(selection->schema_name);
    for (sb_table_kind kind = SB_TABLE; kind <= SB_MATERIALIZED_VIEW; kind++) {
        for (size_t i = 0; i < schema->table_count; i++) {
            const sb_table *table = &schema->tables[i];
            if (table->kind == kind && (!table->schema || sb_str_is(chosen, table->schema)) &&
                (!filter->table.len || sb_str_is_nocase(filter->table, table->name)))
                selection->objects[selection->count++] = (sb_object){table};
        }
    }
    return true;
}

bool sb_select_objects(sb_exchange *exchange, const sb_schema *schema, bool with_routines,
                       sb_selection *selection, sb_error *error) {
    size_t most = schema->table_count + schema->routine_count, limit = most;
    *selection = (sb_selection){.objects = SB_ARENA_NEW(&exchange->arena, sb_object, most),
                                .max_bytes = SIZE_MAX};
    if (!read_count(exchange, "offset", &selection->offset, error) ||
        !read_count(exchange, "limit", &limit, error) ||
        !read_count(exchange, "maxBytes", &selection->max_bytes, error))
        return false;
    sb_table_filter filter = {sb_str_from(sb_exchange_param(exchange, "schema")),
                              sb_str_from(sb_exchange_param(exchange, "table"))};
    if (!sb_str_is(sb_str_from(sb_exchange_param(exchange, "studio")), "true"))
        select_matching(selection, schema, &filter, with_routines);
    else if (!select_as_studio(selection, schema, &filter, error))
        return false;
    selection->end = SB_MIN(selection->offset + limit, selection->count);
    return true;
}
