/* Adds what the schema knows to a database's error. */
#include "hints.h"

#include "sqlbridge/db/names.h"
#include "sqlbridge/sql/quote.h"

/* Leaves room in a hint for its closing words. */
constexpr int LIST_MAX_BYTES = 400;
constexpr int MAX_SUGGESTIONS = 3;
constexpr int MAX_NAMED_TABLES = 4;

typedef struct {
    const sb_schema *schema;
    sb_dialect dialect;
    sb_str sql, message;
    sb_buf hint;
} mistake;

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

/* As SQL takes them, until the hint has about `most` bytes. */
static void list_columns(mistake *m, const sb_table *table, size_t most) {
    size_t listed = 0;
    for (; listed < table->column_count && m->hint.len + strlen(table->columns[listed].name) < most;
         listed++) {
        sb_buf_puts(&m->hint, listed ? ", " : "");
        sb_sql_write_name(&m->hint, sb_str_from(table->columns[listed].name), m->dialect);
    }
    if (listed < table->column_count)
        sb_buf_printf(&m->hint, "%s%zu more in the schema", listed ? " and " : "",
                      table->column_count - listed);
    sb_buf_puts(&m->hint, ". ");
}

static void list_readable_columns(mistake *m) {
    for (size_t i = 0; i < m->schema->table_count && m->hint.len < LIST_MAX_BYTES; i++) {
        const sb_table *table = &m->schema->tables[i];
        if (ends_with_name(m->message, table->name)) {
            sb_buf_printf(&m->hint, "The columns of %s that this login may read are ",
                          table->label);
            list_columns(m, table, LIST_MAX_BYTES);
        }
    }
    if (m->hint.len)
        sb_buf_puts(&m->hint, "Name only those, not * or the whole row.");
}

/* The name that the message is about, less any qualifier: the last word before "does not exist" or
 * a closing quote, or else the last of all. */
static sb_str missing_name(sb_str message) {
    const char *end = sb_str_find(message, SB_STR(" does not exist")), *start;
    if (!end)
        end = sb_str_find(message, SB_STR("' "));
    if (!end)
        end = message.ptr + message.len;
    while (end > message.ptr && end[-1] == '"')
        end--;
    for (start = end; start > message.ptr && is_name_character(start[-1]);)
        start--;
    return (sb_str){start, (size_t)(end - start)};
}

/* A name that is no typo at all is in another schema, or needs quotes for its letter case. */
static void suggest_tables(mistake *m) {
    const sb_table *nearest[MAX_SUGGESTIONS];
    sb_str typed = missing_name(m->message);
    size_t count = 0, best = SIZE_MAX;
    for (size_t i = 0; i < m->schema->table_count; i++) {
        const sb_table *table = &m->schema->tables[i];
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
        sb_buf_puts(&m->hint, i ? " or " : "Perhaps you meant the table ");
        sb_table_write_name(nearest[i], m->dialect, &m->hint);
    }
    sb_buf_puts(&m->hint, count ? "." : "");
}

/* NULL unless the next token is a name. */
static const char *read_name(sb_lexer *lexer, sb_buf *room) {
    sb_token token = sb_lexer_next(lexer);
    if (token.kind != SB_TOKEN_WORD && token.kind != SB_TOKEN_NAME)
        return nullptr;
    sb_token_name(token, room);
    bool folded = token.kind == SB_TOKEN_WORD && lexer->dialect == SB_DIALECT_POSTGRES;
    for (size_t i = 0; folded && i < room->len; i++)
        room->data[i] = sb_lower(room->data[i]);
    return sb_buf_cstr(room);
}

/* The table whose name comes next, or NULL. */
static const sb_table *read_table(const sb_schema *schema, sb_lexer lexer) {
    sb_buf first = {}, second = {};
    const char *qualifier = nullptr, *name = read_name(&lexer, &first);
    if (name && sb_token_is_symbol(sb_lexer_next(&lexer), '.')) {
        qualifier = name;
        name = read_name(&lexer, &second);
    }
    const sb_table *table = name ? sb_schema_table(schema, qualifier, name) : nullptr;
    sb_buf_fini(&first);
    sb_buf_fini(&second);
    return table;
}

/* The first few tables that follow FROM, JOIN, UPDATE or INTO. Gives how many. */
static size_t named_tables(const mistake *m, const sb_table *tables[MAX_NAMED_TABLES]) {
    size_t count = 0;
    sb_lexer lexer = sb_lexer_start(m->sql, m->dialect);
    for (sb_token token; count < MAX_NAMED_TABLES &&
                         (token = sb_lexer_next(&lexer)).kind != SB_TOKEN_END &&
                         token.kind != SB_TOKEN_BROKEN;) {
        bool leads = sb_token_is(token, "from") || sb_token_is(token, "join") ||
                     sb_token_is(token, "update") || sb_token_is(token, "into");
        const sb_table *table = leads ? read_table(m->schema, lexer) : nullptr;
        size_t known = 0;
        while (known < count && tables[known] != table)
            known++;
        if (table && known == count)
            tables[count++] = table;
    }
    return count;
}

static void suggest_column(mistake *m, const sb_table **tables, size_t count) {
    sb_str typed = missing_name(m->message);
    const char *nearest = nullptr;
    size_t best = SIZE_MAX;
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < tables[i]->column_count; k++) {
            const char *name = tables[i]->columns[k].name;
            size_t distance = sb_str_typo_distance(typed, sb_str_from(name));
            if (distance < best) {
                best = distance;
                nearest = name;
            }
        }
    }
    if (!nearest || sb_str_is(typed, nearest))
        return;
    sb_buf_puts(&m->hint, "Perhaps you meant ");
    sb_sql_write_name(&m->hint, sb_str_from(nearest), m->dialect);
    sb_buf_puts(&m->hint, ". ");
}

/* The nearest name comes first, since a wide table's list is cut. */
static void list_named_columns(mistake *m) {
    const sb_table *tables[MAX_NAMED_TABLES];
    size_t count = named_tables(m, tables);
    suggest_column(m, tables, count);
    for (size_t i = 0; i < count && m->hint.len < LIST_MAX_BYTES; i++) {
        size_t most = m->hint.len + (LIST_MAX_BYTES - m->hint.len) / (count - i);
        sb_table_write_name(tables[i], m->dialect, &m->hint);
        sb_buf_puts(&m->hint, " has ");
        list_columns(m, tables[i], most);
    }
}

static void list_labels_of(mistake *m, const sb_column *column) {
    for (size_t i = 0; i < column->enum_label_count; i++) {
        if (m->hint.len + strlen(column->enum_labels[i]) >= LIST_MAX_BYTES) {
            sb_buf_puts(&m->hint, i ? ", and more in the schema" : "");
            return;
        }
        sb_buf_printf(&m->hint, "%s'%s'", i ? ", " : "Its labels are ", column->enum_labels[i]);
    }
}

/* PostgreSQL says: invalid input value for enum TYPE: "VALUE". */
static void list_labels(mistake *m) {
    const sb_table *tables[MAX_NAMED_TABLES];
    sb_str rest = m->message, head;
    sb_str_split(&rest, ':', &head);
    for (size_t i = 0, count = named_tables(m, tables); i < count; i++) {
        for (size_t k = 0; k < tables[i]->column_count; k++) {
            const sb_column *column = &tables[i]->columns[k];
            if (column->enum_label_count && ends_with_name(head, column->type)) {
                list_labels_of(m, column);
                return;
            }
        }
    }
}

typedef void adviser(mistake *m);

static adviser *adviser_for(const sb_error *error) {
    static const struct {
        const char *sqlstate;
        adviser *advise;
    } advisers[] = {{"42P01", suggest_tables},
                    {"42S02", suggest_tables},
                    {"42703", list_named_columns},
                    {"42S22", list_named_columns},
                    {"22P02", list_labels}};
    if (error->code == SB_ERR_DENIED && *error->sqlstate)
        return list_readable_columns;
    for (size_t i = 0; i < SB_COUNT(advisers); i++)
        if (strcmp(error->sqlstate, advisers[i].sqlstate) == 0)
            return advisers[i].advise;
    return nullptr;
}

void sb_hint_from_schema(sb_source *source, sb_str sql, const sb_job *job, sb_error *error) {
    if (strcmp(error->sqlstate, "08P01") == 0 && strstr(error->message, "0 parameters"))
        sb_error_set_hint(error, "Write values in place of $1. Only a plan can do without them.");
    adviser *advise = adviser_for(error);
    /* PostgreSQL's guess at a column is often far off, and its quotes are not SQL's. */
    bool guessed = advise == list_named_columns && strstr(error->hint, "Perhaps");
    sb_error ignored;
    const sb_schema *schema =
        advise && (guessed || !*error->hint) ? sb_source_schema(source, 0, job, &ignored) : nullptr;
    if (!schema)
        return;
    mistake m = {schema, sb_source_dialect(source), sql, sb_str_from(error->message)};
    advise(&m);
    if (m.hint.len)
        sb_error_set_hint(error, "%.*s", SB_STR_ARG(sb_str_trim(sb_buf_str(&m.hint))));
    sb_buf_fini(&m.hint);
    sb_schema_unref(schema);
}
