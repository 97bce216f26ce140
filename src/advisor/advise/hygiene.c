#include "hygiene.h"

static bool same_text(const char *a, const char *b) {
    return sb_str_is(sb_str_from(a), b);
}

/* Only a B-tree serves what a prefix of its keys would. */
static bool does_all_of(const sb_live_index *longer, const sb_live_index *shorter) {
    bool takes_prefix = sb_str_is_nocase(sb_str_from(longer->method), "btree");
    if (longer == shorter || !longer->usable || !same_text(longer->method, shorter->method) ||
        !same_text(longer->predicate, shorter->predicate) ||
        (shorter->included && !same_text(longer->included, shorter->included)) ||
        longer->key_count < shorter->key_count ||
        (longer->key_count > shorter->key_count && !takes_prefix))
        return false;
    for (size_t i = 0; i < shorter->key_count; i++)
        if (!same_text(longer->keys[i].text, shorter->keys[i].text) ||
            !same_text(longer->keys[i].traits, shorter->keys[i].traits))
            return false;
    return true;
}

/* Of two that are alike, the needed one stays, then the more used, then the first. */
static bool outranks(const sb_live_index *a, const sb_live_index *b) {
    if (!does_all_of(b, a) || a->needed)
        return true;
    return a->scans != b->scans ? a->scans > b->scans : a < b;
}

bool sb_reference_led_by(const sb_reference *reference, const sb_attribute *first_key) {
    for (size_t i = 0; i < reference->column_count; i++)
        if (reference->columns[i] == first_key)
            return true;
    return reference->hidden && !first_key;
}

static bool serves_a_foreign_key(const sb_live_index *index) {
    for (size_t i = 0; i < index->table->reference_count; i++)
        if (sb_reference_led_by(&index->table->references[i], index->keys[0].key.column))
            return true;
    return false;
}

bool sb_index_is_unused(const sb_live_index *index) {
    return index->usable && index->scans == 0 && !index->needed && !serves_a_foreign_key(index);
}

/* A used index is not given up for an unused one, which is itself to go. */
const sb_live_index *sb_index_superior(const sb_live_index *index) {
    const sb_relation *table = index->table;
    const sb_live_index *best = nullptr;
    for (size_t i = 0; index->usable && !index->needed && i < table->index_count; i++) {
        const sb_live_index *other = &table->indexes[i];
        if (does_all_of(other, index) && outranks(other, index) &&
            (!sb_index_is_unused(other) || index->scans == 0) &&
            (!best || (does_all_of(other, best) && !best->needed && outranks(other, best))))
            best = other;
    }
    return best;
}

bool sb_index_is_droppable(const sb_live_index *index) {
    return (index->broken && !index->needed) || sb_index_is_unused(index) ||
           sb_index_superior(index);
}

sb_design sb_reference_lacks(sb_relation *table, const sb_reference *reference) {
    sb_design design = {table};
    SB_EACH (const sb_live_index, index, table->indexes, table->index_count) {
        sb_index_key first = index->keys[0].key;
        /* A predicate on the key itself is nearly always IS NOT NULL, which omits no child. */
        if (index->usable && !first.function && sb_reference_led_by(reference, first.column) &&
            (!index->predicate || sb_index_filters_on(index, first.column)))
            return design;
    }
    for (size_t i = 0; i < reference->column_count && !reference->hidden; i++)
        sb_design_add(&design, (sb_index_key){reference->columns[i]});
    return design;
}
