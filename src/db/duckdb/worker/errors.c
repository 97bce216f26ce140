/* DuckDB's errors as ours. It gives most of them as JSON, sometimes after a few words. */
#include "worker.h"

#include "sqlbridge/base/utf8.h"
#include "sqlbridge/json/read.h"

/* The parser counts characters from 0, and all that follows it counts bytes. */
static size_t position_in(sb_str sql, sb_json fields) {
    sb_buf scratch = {};
    int64_t offset;
    bool known = sb_str_to_int(sb_json_view(sb_json_get(fields, "position"), &scratch), &offset) &&
                 offset >= 0 && (size_t)offset <= sql.len;
    sb_buf_fini(&scratch);
    if (!known)
        return 0;
    bool in_characters = sb_json_is(sb_json_get(fields, "exception_type"), "Parser");
    return 1 + (in_characters ? (size_t)offset : sb_utf8_count((sb_str){sql.ptr, (size_t)offset}));
}

/* The first line is the fault, and any others are advice. */
static void read_text(sb_str text, sb_outcome *outcome) {
    sb_str fault = text;
    sb_str_split(&text, '\n', &fault);
    if (sb_str_starts(fault, "Out of Memory")) {
        sb_error_set(&outcome->error, SB_ERR_TOO_LARGE, SB_DUCKDB_OUT_OF_MEMORY,
                     SB_DUCKDB_MEMORY_MIB);
        return;
    }
    sb_error_set(&outcome->error, SB_ERR_SQL, "%.*s", SB_STR_ARG(fault));
    sb_error_set_hint(&outcome->error, "%.*s", SB_STR_ARG(sb_str_trim(text)));
    /* After these DuckDB refuses all else. */
    outcome->retiring = sb_str_starts(fault, "INTERNAL") || sb_str_starts(fault, "FATAL");
}

void sb_duck_read_error(const char *message, sb_str sql, sb_outcome *outcome) {
    const char *json = message ? strstr(message, "{\"exception_type\"") : nullptr;
    sb_json fields;
    sb_error ignored;
    if (!json || !sb_json_parse(sb_str_from(json), &fields, &ignored)) {
        read_text(sb_str_from(message), outcome);
        return;
    }
    sb_buf text = {};
    sb_json_text(sb_json_get(fields, "exception_type"), &text);
    sb_buf_puts(&text, " Error: ");
    sb_json_text(sb_json_get(fields, "exception_message"), &text);
    read_text(sb_buf_str(&text), outcome);
    outcome->error.position = position_in(sql, fields);
    sb_buf_fini(&text);
}
