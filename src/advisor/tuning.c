#include "tuning.h"

static const sb_tuning_engine *const engines[SB_DIALECT_UNKNOWN + 1] = {
    [SB_DIALECT_POSTGRES] = &sb_tuning_postgres,
    [SB_DIALECT_MYSQL] = &sb_tuning_mysql,
};

const sb_tuning_engine *sb_tuning_engine_of(const sb_source *source) {
    return engines[sb_source_dialect(source)];
}

bool sb_tuning_init(sb_tuning *tuning, sb_source *source, const sb_job *job, sb_error *error) {
    *tuning =
        (sb_tuning){source, sb_source_dialect(source), sb_tuning_engine_of(source), job, error};
    return tuning->engine ||
           SB_FAIL(error, SB_ERR_UNSUPPORTED,
                   "Slow queries and index advice need PostgreSQL, MySQL or MariaDB: %s keeps no "
                   "statistics on statements or indexes. Use analyze_query_plan on one statement.",
                   sb_source_engine(source));
}

void sb_tuning_fini(sb_tuning *tuning) {
    sb_tuning_close(tuning);
    sb_map_fini(&tuning->catalog.by_name);
    sb_arena_fini(&tuning->arena);
}

bool sb_tuning_open(sb_tuning *tuning) {
    if (tuning->session)
        return true;
    tuning->session = sb_source_acquire(tuning->source, SB_READ_LOGIN, tuning->job, tuning->error);
    return tuning->session && (!tuning->engine->begin || tuning->engine->begin(tuning));
}

void sb_tuning_close(sb_tuning *tuning) {
    if (tuning->session && tuning->engine->end)
        tuning->engine->end(tuning);
    sb_session_release(tuning->session);
    tuning->session = nullptr;
}

bool sb_tuning_fetch(sb_tuning *tuning, const char *sql, const char *const *params, sb_rows *rows) {
    sb_statement statement = {
        .sql = sb_str_from(sb_arena_format(&tuning->arena, SB_OWN_SQL "%s", sql)),
        .mode = SB_RUN_OWN,
        .params = params};
    while (params && params[statement.param_count])
        statement.param_count++;
    if (sb_session_fetch(tuning->session, &statement, &tuning->arena, rows, tuning->job,
                         tuning->error))
        return true;
    tuning->error->position = 0; /* in a text that the caller has not seen */
    return false;
}

bool sb_tuning_recover(sb_tuning *tuning) {
    sb_error refusal = *tuning->error;
    if (refusal.code == SB_ERR_UNAVAILABLE || !sb_job_alive(tuning->job, tuning->error) ||
        (tuning->engine->recover && !tuning->engine->recover(tuning)))
        return false;
    *tuning->error = refusal;
    return true;
}

const char *sb_tuning_keep(sb_tuning *tuning, sb_buf *text) {
    const char *kept = sb_arena_dup(&tuning->arena, sb_buf_str(text));
    sb_buf_fini(text);
    return kept;
}

bool sb_tuning_write(sb_tuning *tuning, const sb_index_change *change,
                     bool (*work)(sb_tuning *, const sb_index_change *)) {
    tuning->session = sb_source_acquire(tuning->source, SB_WRITE_LOGIN, tuning->job, tuning->error);
    bool done = tuning->session && work(tuning, change);
    sb_session_release(tuning->session);
    tuning->session = nullptr;
    return done;
}

sb_json sb_json_or_missing(const char *text) {
    sb_json json;
    sb_error ignored;
    return text && sb_json_parse(sb_str_from(text), &json, &ignored) ? json : (sb_json){};
}
