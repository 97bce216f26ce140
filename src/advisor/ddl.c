#include "ddl.h"

#include "sqlbridge/base/utf8.h"
#include "sqlbridge/sql/quote.h"
#include "tuning.h"

/* PostgreSQL's limit; MySQL's is one more. */
constexpr int MAX_NAME_BYTES = 63;
constexpr int SUFFIX_BYTES = 9;

const char *sb_ddl_name(sb_tuning *tuning, const char *schema, const char *name) {
    sb_buf out = {};
    if (schema) {
        sb_sql_write_name(&out, sb_str_from(schema), tuning->dialect);
        sb_buf_putc(&out, '.');
    }
    sb_sql_write_name(&out, sb_str_from(name), tuning->dialect);
    return sb_tuning_keep(tuning, &out);
}

static void write_key(sb_buf *out, sb_index_key key, const char *column) {
    if (key.function)
        sb_buf_printf(out, "%s(%s)", key.function, column);
    else
        sb_buf_puts(out, column);
    if (key.descending)
        sb_buf_puts(out, " DESC");
    if (key.nulls_moved)
        sb_buf_puts(out, key.descending ? " NULLS LAST" : " NULLS FIRST");
}

const char *sb_design_columns(sb_tuning *tuning, const sb_design *design) {
    sb_buf out = {};
    for (size_t i = 0; i < design->key_count; i++) {
        sb_buf_puts(&out, i ? "," : "");
        write_key(&out, (sb_index_key){.function = design->keys[i].function},
                  design->keys[i].column->name);
    }
    return sb_tuning_keep(tuning, &out);
}

const char *sb_index_columns(sb_tuning *tuning, const sb_live_index *index) {
    sb_buf out = {};
    for (size_t i = 0; i < index->key_count; i++)
        sb_buf_printf(&out, "%s%s", i ? "," : "", index->keys[i].text);
    return sb_tuning_keep(tuning, &out);
}

static void add_word(sb_buf *name, const char *word) {
    sb_buf_putc(name, '_');
    for (; *word; word++) {
        bool kept = sb_is_alpha(*word) || sb_is_digit(*word) || (unsigned char)*word >= 0x80;
        sb_buf_putc(name, (char)(kept ? sb_lower(*word) : '_'));
    }
}

/* What a failed build left on the design's own table does not count: applying clears it away. */
static bool is_taken(const sb_catalog *catalog, const sb_relation *own, const char *name) {
    for (size_t i = 0; i < catalog->table_count; i++) {
        const sb_relation *table = &catalog->tables[i];
        const sb_live_index *index = sb_relation_index(table, name);
        if (index && !(index->broken && table == own) && strcmp(table->schema, own->schema) == 0)
            return true;
    }
    return sb_catalog_table(catalog, own->schema, name) != nullptr;
}

const char *sb_design_name(sb_tuning *tuning, const sb_design *design) {
    sb_buf words = {};
    sb_buf_puts(&words, "idx");
    add_word(&words, design->table->name);
    for (size_t i = 0; i < design->key_count; i++) {
        if (design->keys[i].function)
            add_word(&words, design->keys[i].function);
        add_word(&words, design->keys[i].column->name);
    }
    if (design->subset.kind != SB_ROWS_ALL)
        add_word(&words, "partial");
    const char *name = sb_tuning_keep(tuning, &words);
    sb_str start = sb_utf8_prefix(sb_str_from(name), MAX_NAME_BYTES - SUFFIX_BYTES);
    uint32_t suffix = (uint32_t)sb_hash(sb_str_from(sb_design_subject(tuning, design)));
    while (strlen(name) > MAX_NAME_BYTES || is_taken(&tuning->catalog, design->table, name))
        name = sb_arena_format(&tuning->arena, "%.*s_%08x", SB_STR_ARG(start), suffix++);
    return name;
}

static void write_subset(sb_tuning *tuning, sb_buf *out, sb_subset subset) {
    static const char *const tests[SB_ROWS_KINDS] = {[SB_ROWS_NULL] = " IS NULL",
                                                     [SB_ROWS_NOT_NULL] = " IS NOT NULL",
                                                     [SB_ROWS_TRUE] = "",
                                                     [SB_ROWS_FALSE] = "",
                                                     [SB_ROWS_UNCOMMON] = " <> "};
    sb_buf_printf(out, " WHERE %s%s%s", subset.kind == SB_ROWS_FALSE ? "NOT " : "",
                  sb_ddl_name(tuning, nullptr, subset.column->name), tests[subset.kind]);
    if (subset.kind == SB_ROWS_UNCOMMON)
        sb_sql_quote_text(out, sb_str_from(subset.value), tuning->dialect);
}

const char *sb_ddl_create(sb_tuning *tuning, const sb_design *design, const char *name,
                          bool concurrent) {
    const sb_tuning_engine *engine = tuning->engine;
    concurrent &= !design->table->partitioned; /* only its partitions can be built so */
    sb_buf out = {};
    sb_buf_printf(&out, "CREATE INDEX %s%s ON %s (", concurrent ? engine->concurrent_prefix : "",
                  sb_ddl_name(tuning, nullptr, name),
                  sb_ddl_name(tuning, design->table->schema, design->table->name));
    for (size_t i = 0; i < design->key_count; i++) {
        sb_buf_puts(&out, i ? ", " : "");
        write_key(&out, design->keys[i],
                  sb_ddl_name(tuning, nullptr, design->keys[i].column->name));
    }
    sb_buf_putc(&out, ')');
    if (design->subset.kind != SB_ROWS_ALL)
        write_subset(tuning, &out, design->subset);
    sb_buf_printf(&out, "%s;", concurrent ? engine->concurrent_suffix : "");
    return sb_tuning_keep(tuning, &out);
}
