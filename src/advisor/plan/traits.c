/* What an engine's planner knows and does. */
#include "sqlbridge/advisor/traits.h"

#include "engine.h"

bool sb_engine_seeks(sb_dialect dialect) {
    const sb_plan_engine *engine = sb_plan_engine_for(dialect);
    return engine && engine->seeks;
}

static void place_shares(const sb_rows *rows, const sb_schema *schema, double **shares,
                         sb_arena *arena) {
    for (size_t row = 0; row < rows->row_count; row++) {
        const sb_table *table =
            sb_schema_table(schema, sb_rows_text(rows, row, 0), sb_rows_text(rows, row, 1));
        const sb_column *column =
            table ? sb_table_column(table, sb_rows_text(rows, row, 2)) : nullptr;
        if (!column)
            continue;
        double **own = &shares[table - schema->tables];
        if (!*own)
            *own = SB_ARENA_NEW(arena, double, table->column_count);
        (*own)[column - table->columns] = sb_rows_double(rows, row, 3);
    }
}

const double *const *sb_null_shares_read(sb_source *source, const sb_schema *schema,
                                         sb_arena *arena, const sb_job *job, sb_error *error) {
    const sb_plan_engine *engine = sb_plan_engine_for(sb_source_dialect(source));
    sb_rows rows = {};
    if (engine && engine->null_shares_sql) {
        sb_session *session = sb_source_acquire(source, SB_READ_LOGIN, job, error);
        if (!session)
            return nullptr;
        sb_statement statement = {sb_str_from(engine->null_shares_sql), SB_RUN_OWN};
        bool read = sb_session_fetch(session, &statement, arena, &rows, job, error);
        sb_session_release(session);
        if (!read)
            return nullptr;
    }
    double **shares = SB_ARENA_NEW(arena, double *, schema->table_count);
    place_shares(&rows, schema, shares, arena);
    return (const double *const *)shares;
}
