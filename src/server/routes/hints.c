/* Adds what the schema knows to a database's error. */
#include "hints.h"

#include "sqlbridge/db/names.h"

/* Leaves room in a hint for its closing words. */
#define LIST_MAX_BYTES 400
#define MAX_SUGGESTIONS 3

static bool is_name_character(char c) {
    return sb_is_alpha(c) || sb_is_digit(c) || c == '_' || (c & 0x80);
}

/* Every engine ends such a message with the table's name, perhaps in quotes. */
static bool ends_with_name(sb_str message, const char *name) {
    while (message.len && strchr("'\"`", message.ptr[message.len - 1]))
        message.len--;
    size_t len = strlen(name);
    return message.len > len && sb_str_ends(message, name) &&
           !is_name_character(message.ptr[message.len - len - 1]);
}

static void list_columns(sb_buf *out, const sb_table *table) {
    sb_buf_printf(out, "The columns of %s that this login may read are ", table->label);
    size_t listed = 0;
    while (listed < table->column_count &&
           out->len + strlen(table->columns[listed].name) < LIST_MAX_BYTES) {
        sb_buf_printf(out, "%s%s", listed ? ", " : "", table->columns[listed].name);
        listed++;
    }
    if (listed < table->column_count)
        sb_buf_printf(out, " and %zu more in the schema", table->column_count - listed);
    sb_buf_puts(out, ". ");
}

static void list_readable_columns(sb_buf *hint, const sb_schema *schema, sb_str message) {
    for (size_t i = 0; i < schema->table_count && hint->len < LIST_MAX_BYTES; i++)
        if (ends_with_name(message, schema->tables[i].name))
            list_columns(hint, &schema->tables[i]);
    if (hint->len)
        sb_buf_puts(hint, "Name only those, not * or the whole row.");
}

/* The name that the message is about: its last quoted one, or else its last word, less any schema.
 */
static sb_str missing_name(sb_str message) {
    const char *end = message.ptr + message.len, *start;
    while (end > message.ptr && end[-1] != '"' && !sb_str_starts((sb_str){end - 1, 2}, "' "))
        end--;
    end = end > message.ptr ? end - 1 : message.ptr + message.len;
    for (start = end; start > message.ptr && is_name_character(start[-1]);)
        start--;
    return (sb_str){start, (size_t)(end - start)};
}

/* A name that is no typo at all is in another schema, or needs quotes for its letter case. */
static void suggest_tables(sb_buf *hint, const sb_schema *schema, sb_dialect dialect,
                           sb_str typed) {
    const sb_table *nearest[MAX_SUGGESTIONS];
    size_t count = 0, best = SIZE_MAX;
    for (const sb_table *table = schema->tables; table < schema->tables + schema->table_count;
         table++) {
        /* The table is there, so the fault lies in how the statement refers to it. */
        if (sb_str_is(typed, table->label))
            return;
        size_t distance = sb_str_typo_distance(typed, sb_str_from(table->name));
        if (distance < best) {
            best = distance;
            count = 0;
        }
        if (distance == best && best != SIZE_MAX && count < MAX_SUGGESTIONS)
            nearest[count++] = table;
    }
    for (size_t i = 0; i < count; i++) {
        sb_buf_puts(hint, i ? " or " : "Perhaps you meant the table ");
        sb_table_write_name(nearest[i], dialect, hint);
    }
    sb_buf_puts(hint, count ? "." : "");
}

void sb_hint_from_schema(sb_source *source, const sb_job *job, sb_error *error) {
    bool refused = error->code == SB_ERR_DENIED && *error->sqlstate;
    bool no_table = strcmp(error->sqlstate, "42P01") == 0 || strcmp(error->sqlstate, "42S02") == 0;
    sb_error ignored;
    const sb_schema *schema =
        (refused || no_table) && !*error->hint ? sb_source_schema(source, 0, job, &ignored) : NULL;
    if (!schema)
        return;
    sb_buf hint = {0};
    sb_str message = sb_str_from(error->message);
    if (refused)
        list_readable_columns(&hint, schema, message);
    else
        suggest_tables(&hint, schema, sb_source_dialect(source), missing_name(message));
    sb_error_set_hint(error, "%s", sb_buf_cstr(&hint));
    sb_buf_fini(&hint);
    sb_schema_unref(schema);
}
