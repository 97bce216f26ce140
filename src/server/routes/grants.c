/* Explains a refusal by the database's grants. */
#include "grants.h"

/* Leaves room in a hint for its closing words. */
#define LIST_MAX_BYTES 400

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

void sb_hint_readable_columns(sb_source *source, const sb_job *job, sb_error *error) {
    sb_error ignored;
    const sb_schema *schema = sb_source_schema(source, 0, job, &ignored);
    sb_buf hint = {0};
    for (size_t i = 0; schema && i < schema->table_count && hint.len < LIST_MAX_BYTES; i++)
        if (ends_with_name(sb_str_from(error->message), schema->tables[i].name))
            list_columns(&hint, &schema->tables[i]);
    if (hint.len)
        sb_error_set_hint(error, "%sName only those, not * or the whole row.", sb_buf_cstr(&hint));
    sb_buf_fini(&hint);
    sb_schema_unref(schema);
}
