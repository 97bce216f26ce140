/* Builds the workload from the rows of an engine's query, whose columns engine.h lists. */
#include "parse/shape.h"
#include "plan/tokens.h"
#include "sqlbridge/base/clock.h"
#include "tuning.h"

#include <math.h>

constexpr int PAGE_BYTES = 8192;
constexpr double MOST_OF_A_TABLE = 0.8;

enum { FINGERPRINT, TEXT, CUT, CALLS, TOTAL, MIN, MAX, DEVIATION, ROWS, EXAMINED, CACHED, READ };
enum { FIRST_SEEN = READ + 1, LAST_SEEN };

static double figure(const sb_rows *rows, size_t row, size_t cell) {
    return sb_rows_text(rows, row, cell) ? sb_rows_double(rows, row, cell) : NAN;
}

/* PostgreSQL keeps the constants of other statements, and so the password of an ALTER ROLE. */
static const char *without_strings(sb_tuning *tuning, const char *sql) {
    sb_lexer lexer = sb_lexer_start(sb_str_from(sql), tuning->dialect);
    sb_buf out = {};
    const char *copied = sql;
    for (sb_token token; (token = sb_lexer_next(&lexer)).kind != SB_TOKEN_END;) {
        if (token.kind != SB_TOKEN_STRING && token.kind != SB_TOKEN_BROKEN)
            continue;
        sb_buf_add(&out, (sb_str){copied, (size_t)(token.text.ptr - copied)});
        sb_buf_puts(&out, "'...'");
        copied = token.kind == SB_TOKEN_STRING ? token.text.ptr + token.text.len : lexer.end;
    }
    sb_buf_puts(&out, copied);
    return sb_tuning_keep(tuning, &out);
}

/* What PREPARE made is listed with its "PREPARE name (types) AS". */
static const char *plain_text(sb_tuning *tuning, const char *sql) {
    sb_lexer lexer = sb_lexer_start(sb_str_from(sql), tuning->dialect);
    sb_token first = sb_lexer_next(&lexer);
    if (sb_token_is(first, "prepare")) {
        while (first.kind != SB_TOKEN_END && !sb_token_is(first, "as"))
            first = sb_lexer_next(&lexer);
        first = sb_lexer_next(&lexer);
        sql = first.kind == SB_TOKEN_END ? sql : first.text.ptr;
    }
    bool normalised = sb_token_is_symbol(first, '(') ||
                      sb_token_among(first, "select insert update delete with merge");
    return normalised ? sql : without_strings(tuning, sql);
}

bool sb_workload_read(sb_tuning *tuning) {
    sb_workload *workload = &tuning->workload;
    sb_rows rows;
    if (!tuning->engine->read_workload(tuning, &rows))
        return false;
    workload->count = rows.row_count;
    workload->items = SB_ARENA_NEW(&tuning->arena, sb_tracked, rows.row_count);
    for (size_t row = 0; row < rows.row_count; row++) {
        workload->items[row] =
            (sb_tracked){.fingerprint = sb_rows_text(&rows, row, FINGERPRINT),
                         .sql = plain_text(tuning, sb_rows_text(&rows, row, TEXT)),
                         .cut = sb_rows_bool(&rows, row, CUT),
                         .calls = figure(&rows, row, CALLS),
                         .total_ms = figure(&rows, row, TOTAL),
                         .min_ms = figure(&rows, row, MIN),
                         .max_ms = figure(&rows, row, MAX),
                         .deviation_ms = figure(&rows, row, DEVIATION),
                         .rows = figure(&rows, row, ROWS),
                         .rows_examined = figure(&rows, row, EXAMINED),
                         .pages_cached = figure(&rows, row, CACHED),
                         .pages_read = figure(&rows, row, READ),
                         .first_seen_ms = sb_rows_int(&rows, row, FIRST_SEEN),
                         .last_seen_ms = sb_rows_int(&rows, row, LAST_SEEN)};
        workload->total_ms += workload->items[row].total_ms;
    }
    return true;
}

/* A statement that ran once was a load or a migration, which an index will not meet again. */
static void count_writes(const sb_tracked *statement) {
    const sb_shape *shape = statement->shape;
    if (!shape || !shape->target || statement->calls < 2)
        return;
    double *totals[] = {[SB_INSERTS] = &shape->target->workload_inserts,
                        [SB_UPDATES] = &shape->target->workload_updates,
                        [SB_DELETES] = &shape->target->workload_deletes};
    *totals[shape->change] += statement->rows;
    for (size_t i = 0; i < shape->assigned_count; i++)
        shape->assigned[i]->rewrites += statement->rows;
}

/* How far the pages that a call reads are from the table's, if each call could have scanned it. */
static double misfit(const sb_tracked *statement, const sb_relation *table) {
    double tables_read = sb_tracked_pages(statement) * PAGE_BYTES / (double)table->bytes;
    bool fits = (double)table->full_scans >= statement->calls && tables_read >= MOST_OF_A_TABLE;
    return fits ? fmax(tables_read, 1 / tables_read) : INFINITY;
}

/* The application's search path is not recorded, and may not be ours. So where several schemas
 * have a table, the counters must tell which was scanned. NULL for our own path. */
static const char *home_schema(const sb_tuning *tuning, const sb_tracked *statement) {
    const sb_shape *shape = statement->shape;
    const sb_relation *best = nullptr;
    for (size_t i = 0; shape && i < shape->namesake_count; i++) {
        const sb_relation *ours =
            sb_catalog_table(&tuning->catalog, nullptr, shape->namesakes[i]->name);
        if (ours && isfinite(misfit(statement, ours)))
            return nullptr;
        for (const sb_relation *table = shape->namesakes[i]; table; table = table->namesake)
            if (misfit(statement, table) < (best ? misfit(statement, best) : INFINITY))
                best = table;
    }
    return best ? best->schema : nullptr;
}

void sb_tracked_parse(sb_tuning *tuning, sb_tracked *statement) {
    statement->shape = sb_shape_read(tuning, statement->sql, nullptr);
    const char *home = home_schema(tuning, statement);
    if (home)
        statement->shape = sb_shape_read(tuning, statement->sql, home);
}

bool sb_workload_parse(sb_tuning *tuning) {
    for (size_t i = 0; i < tuning->workload.count; i++) {
        sb_tracked *statement = &tuning->workload.items[i];
        if (!sb_job_alive(tuning->job, tuning->error))
            return false;
        sb_tracked_parse(tuning, statement);
        count_writes(statement);
    }
    return true;
}

const char *sb_workload_period(sb_tuning *tuning) {
    const char *origin = tuning->engine->workload_origin;
    int64_t since_ms = tuning->workload.since_ms;
    if (!since_ms)
        return sb_arena_format(&tuning->arena, "Figures are totals since %s was last reset.",
                               origin);
    double hours = (double)SB_MAX(sb_clock_unix_ms() - since_ms, 0) / 3600e3;
    const char *span = hours < 0.05 ? sb_arena_format(&tuning->arena, "%.1f seconds", hours * 3600)
                       : hours < 2  ? sb_arena_format(&tuning->arena, "%.0f minutes", hours * 60)
                       : hours < 48 ? sb_arena_format(&tuning->arena, "%.1f hours", hours)
                                    : sb_arena_format(&tuning->arena, "%.1f days", hours / 24);
    return sb_arena_format(&tuning->arena, "Figures are totals from %s over the %s since %s.",
                           origin, span, sb_timestamp_utc(since_ms).text);
}
