/* Compares indexes, and writes them as the ledger's subjects. */
#include "design.h"

#include "ddl.h"
#include "sqlbridge/json/write.h"
#include "tuning.h"

bool sb_design_has(const sb_design *design, sb_index_key key) {
    for (size_t i = 0; i < design->key_count; i++)
        if (sb_key_same(design->keys[i], key))
            return true;
    return false;
}

bool sb_design_add(sb_design *design, sb_index_key key) {
    if (design->key_count == SB_DESIGN_MAX_KEYS || !key.column ||
        key.column->kind == SB_KIND_UNINDEXABLE || sb_design_has(design, key))
        return false;
    design->keys[design->key_count++] = key;
    return true;
}

/* An index can be read backwards, so only the directions' differences matter. */
static bool leads(const sb_design *longer, const sb_design *shorter) {
    if (longer->table != shorter->table || longer->key_count < shorter->key_count)
        return false;
    bool reversed = longer->keys[0].descending != shorter->keys[0].descending;
    for (size_t i = 0; i < shorter->key_count; i++) {
        sb_index_key a = longer->keys[i], b = shorter->keys[i];
        if (!sb_key_same(a, b) || (a.descending != b.descending) != reversed ||
            a.nulls_moved != b.nulls_moved)
            return false;
    }
    return true;
}

bool sb_design_covers(const sb_design *longer, const sb_design *shorter) {
    sb_subset a = longer->subset, b = shorter->subset;
    return leads(longer, shorter) &&
           (a.kind == SB_ROWS_ALL || (a.kind == b.kind && a.column == b.column));
}

sb_design sb_design_of(const sb_live_index *index) {
    sb_design design = {index->table};
    bool ordered = index->usable && sb_str_is_nocase(sb_str_from(index->method), "btree");
    for (size_t i = 0; ordered && i < index->key_count; i++)
        ordered = sb_design_add(&design, index->keys[i].key);
    return design;
}

const sb_live_index *sb_design_served_by(const sb_design *design) {
    sb_attribute *filtered = design->subset.column;
    for (size_t i = 0; i < design->table->index_count; i++) {
        const sb_live_index *index = &design->table->indexes[i];
        sb_design live = sb_design_of(index);
        /* Without the column, a whole index would have to read the rows that a partial one omits.
         */
        if (index->predicate ? !sb_index_filters_on(index, filtered)
                             : filtered && !sb_design_has(&live, (sb_index_key){filtered}))
            continue;
        bool finds_one_row = index->unique && live.key_count == index->key_count;
        if (leads(&live, design) || (finds_one_row && leads(design, &live)))
            return index;
    }
    return nullptr;
}

static void open_subject(sb_buf *out, const sb_relation *table) {
    sb_json_open_object(out, nullptr);
    sb_json_put_text(out, "schema", table->schema);
    sb_json_put_text(out, "table", table->name);
}

const char *sb_design_subject(sb_tuning *tuning, const sb_design *design) {
    sb_buf out = {};
    open_subject(&out, design->table);
    sb_json_open_array(&out, "keys");
    SB_EACH (const sb_index_key, key, design->keys, design->key_count) {
        sb_json_open_object(&out, nullptr);
        sb_json_put_text(&out, "column", key->column->name);
        sb_json_put_text(&out, "function", key->function);
        sb_json_put_bool(&out, "descending", key->descending);
        sb_json_put_bool(&out, "nullsMoved", key->nulls_moved);
        sb_json_close_object(&out);
    }
    sb_json_close_array(&out);
    if (design->subset.kind != SB_ROWS_ALL) {
        sb_json_put_int(&out, "rows", design->subset.kind);
        sb_json_put_text(&out, "column", design->subset.column->name);
        sb_json_put_text(&out, "value", design->subset.value);
    }
    sb_json_close_object(&out);
    return sb_tuning_keep(tuning, &out);
}

/* With the definition, so that another index of the same name is another subject. */
const char *sb_drop_subject(sb_tuning *tuning, const sb_live_index *index) {
    sb_buf out = {};
    open_subject(&out, index->table);
    sb_json_put_text(&out, "drop", index->name);
    sb_json_put_text(&out, "keys", sb_index_columns(tuning, index));
    sb_json_put_text(&out, "definition", index->definition);
    sb_json_close_object(&out);
    return sb_tuning_keep(tuning, &out);
}

static const char *member(sb_tuning *tuning, sb_json object, const char *name) {
    return sb_str_from(sb_json_dup(sb_json_get(object, name), &tuning->arena)).ptr;
}

bool sb_subject_table(sb_tuning *tuning, sb_json subject, sb_relation **table) {
    const char *name = member(tuning, subject, "table");
    *table = sb_catalog_table(&tuning->catalog, member(tuning, subject, "schema"), name);
    return (*table && !(*table)->definition) ||
           SB_FAIL(tuning->error, SB_ERR_NOT_FOUND,
                   "The table %s is gone, or the login may no longer read it.", name);
}

static bool fail_on_column(sb_tuning *tuning, sb_json holder) {
    return SB_FAIL(tuning->error, SB_ERR_NOT_FOUND,
                   "The column %s is gone or has changed. Refresh the recommendations.",
                   member(tuning, holder, "column"));
}

static bool read_key(sb_tuning *tuning, sb_json json, sb_design *design) {
    sb_str function = sb_str_from(member(tuning, json, "function"));
    sb_index_key key = {.column = sb_relation_column(design->table, member(tuning, json, "column")),
                        .descending = sb_json_is_true(sb_json_get(json, "descending")),
                        .nulls_moved = sb_json_is_true(sb_json_get(json, "nullsMoved"))};
    key.function = key.column ? sb_key_function(function, key.column) : nullptr;
    return ((key.function || !function.len) && sb_design_add(design, key)) ||
           fail_on_column(tuning, json);
}

bool sb_subject_design(sb_tuning *tuning, sb_json subject, sb_design *design) {
    *design = (sb_design){};
    if (!sb_subject_table(tuning, subject, &design->table))
        return false;
    for (sb_json_iter key = sb_json_iterate(sb_json_get(subject, "keys")); sb_json_next(&key);)
        if (!read_key(tuning, key.value, design))
            return false;
    int64_t kind = sb_json_int_or(sb_json_get(subject, "rows"), SB_ROWS_ALL);
    if (kind <= SB_ROWS_ALL || kind >= SB_ROWS_KINDS)
        return true;
    design->subset = (sb_subset){
        (sb_rows_kind)kind, sb_relation_column(design->table, member(tuning, subject, "column")),
        sb_json_dup(sb_json_get(subject, "value"), &tuning->arena)};
    return design->subset.column || fail_on_column(tuning, subject);
}
