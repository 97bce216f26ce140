/* Reads a schema reply's tables no further than the page needs. */
#include "listing.h"

#include "sqlbridge/tools/match.h"

static const char *text_of(sb_listing *listing, sb_json object, const char *name) {
    const char *text = sb_json_dup(sb_json_get(object, name), &listing->arena);
    return text ? text : "";
}

static void read_links(sb_listing *listing, sb_json_iter *member) {
    sb_json_iter row = sb_json_iterate(member->value);
    while (sb_json_next(&row)) {
        sb_str label = sb_str_from(text_of(listing, row.value, "fromTable"));
        sb_link *link = SB_ARENA_NEW(&listing->arena, sb_link, 1);
        sb_link *first = sb_map_get(&listing->links, label);
        link->json = row.value;
        if (first)
            first->last->next = link;
        else
            sb_map_put(&listing->links, label, first = link);
        first->last = link;
    }
    sb_json_resume(member, &row);
}

sb_json sb_listing_table(sb_listing *listing, size_t index) {
    while (listing->found <= index && sb_json_next(&listing->walk))
        *SB_ARENA_PUSH(&listing->arena, listing->tables, listing->found) = listing->walk.value;
    return listing->tables[index];
}

/* Gives whether there was a list, and sets the total only if the backend did the paging. */
static bool read_members(sb_listing *listing, const sb_json_landmarks *landmarks) {
    bool listed = false;
    for (sb_json_iter member = sb_json_iterate(listing->head); sb_json_next(&member);) {
        if (sb_json_is(member.key, "tables") || sb_json_is(member.key, "objects")) {
            listed = sb_json_type_of(member.value) == SB_JSON_ARRAY;
            listing->walk = sb_json_iterate(member.value);
            listing->count = sb_json_pass(&member, landmarks);
        } else if (sb_json_is(member.key, "relationships")) {
            read_links(listing, &member);
        } else if (sb_json_is(member.key, "matched")) {
            listing->total = sb_json_int_or(member.value, -1);
        } else if (sb_json_is(member.key, "databaseName")) {
            listing->database = member.value;
        } else if (sb_json_is(member.key, "dbType")) {
            listing->engine = member.value;
        } else if (sb_json_is(member.key, "schemaNames")) {
            listing->schema_names = member.value;
        } else if (sb_json_is(member.key, "schemaName")) {
            listing->schema = sb_json_dup(member.value, &listing->arena);
        } else if (sb_json_is(member.key, "defaultSchema")) {
            listing->default_schema = sb_json_dup(member.value, &listing->arena);
        }
    }
    return listed;
}

static sb_match grade(sb_listing *listing, const sb_table_filter *filter, sb_json table,
                      bool whole) {
    sb_str name = sb_str_from(text_of(listing, table, "name"));
    sb_match match = sb_table_match(filter, sb_str_from(text_of(listing, table, "schema")), name);
    bool named = filter->table.len == 0 || sb_str_eq_nocase(filter->table, name);
    return whole && !named ? SB_MATCH_NONE : match;
}

static void keep_matches(sb_listing *listing, const sb_table_filter *filter, bool whole_names) {
    if (filter->schema.len == 0 && filter->table.len == 0)
        return;
    size_t kept = 0;
    sb_match best = SB_MATCH_PART;
    for (size_t i = 0; i < listing->count; i++) {
        sb_match match = grade(listing, filter, sb_listing_table(listing, i), whole_names);
        if (match > best) {
            best = match;
            kept = 0;
        }
        if (match == best)
            listing->tables[kept++] = sb_listing_table(listing, i);
    }
    listing->count = kept;
}

static void order_by_kind(sb_listing *listing) {
    sb_json *ordered = SB_ARENA_NEW(&listing->arena, sb_json, listing->count);
    size_t count = 0;
    for (int views = 0; views < 2; views++)
        for (size_t i = 0; i < listing->count; i++)
            if (sb_json_is(sb_json_get(sb_listing_table(listing, i), "type"), "table") != views)
                ordered[count++] = sb_listing_table(listing, i);
    listing->tables = ordered;
}

/* Studio lists one schema: the named one, else the default, else the first. */
static void choose_schema(sb_listing *listing, sb_str named, bool paged) {
    sb_str wanted = named.len ? named : sb_str_from(listing->default_schema);
    for (size_t i = 0; i < listing->count && !listing->schema; i++) {
        const char *schema = text_of(listing, sb_listing_table(listing, i), "schema");
        if (sb_str_is_nocase(wanted, schema))
            listing->schema = schema;
    }
    if (!listing->schema && !named.len && listing->count)
        listing->schema = text_of(listing, sb_listing_table(listing, 0), "schema");
    if (!listing->schema && (paged || !named.len))
        listing->schema = sb_arena_dup(&listing->arena, wanted);
}

bool sb_listing_open(sb_call *call, sb_json data, sb_listing *listing) {
    bool objects = sb_json_type_of(data) == SB_JSON_ARRAY, studio = sb_tool_is_studio(call->tool);
    *listing = (sb_listing){
        .head = objects ? call->reply : data, .start = sb_bookmark_asked(call), .total = -1};
    if (!read_members(listing, &call->landmarks)) {
        sb_listing_fini(listing);
        sb_call_fail_shape(call);
        return false;
    }
    listing->dialect = sb_dialect_named(sb_str_from(sb_json_dup(listing->engine, &listing->arena)));
    const sb_connection *connection = sb_connection_known(call);
    if (!listing->engine.at && connection)
        listing->dialect = connection->dialect;
    bool paged = listing->total >= 0;
    if (!listing->default_schema && listing->dialect != SB_DIALECT_MYSQL)
        listing->default_schema = paged ? nullptr : "public";
    sb_table_filter filter = {sb_arg_text(call, "schema"), sb_arg_text(call, "table")};
    if (studio) {
        choose_schema(listing, filter.schema, paged);
        filter.schema = sb_str_from(listing->schema);
    }
    if (paged)
        return true;
    keep_matches(listing, &filter, studio);
    if (studio)
        order_by_kind(listing);
    listing->total = (int64_t)listing->count;
    listing->first = (size_t)listing->start.table;
    return true;
}

void sb_listing_fini(sb_listing *listing) {
    sb_map_fini(&listing->links);
    sb_arena_fini(&listing->arena);
}

const char *sb_listing_qualifier(sb_listing *listing, sb_json table) {
    sb_json schema = sb_json_get(table, "schema");
    if (!listing->default_schema || sb_json_is(schema, listing->default_schema))
        return nullptr;
    return sb_json_dup(schema, &listing->arena);
}

const sb_link *sb_listing_links(sb_listing *listing, sb_json table) {
    if (listing->links.count == 0)
        return nullptr;
    const char *schema = sb_listing_qualifier(listing, table);
    const char *label = text_of(listing, table, "name");
    if (schema)
        label = sb_arena_format(&listing->arena, "%s.%s", schema, label);
    return sb_map_get(&listing->links, sb_str_from(label));
}

bool sb_listed_takes(sb_listed *listed, const sb_page *page, size_t item) {
    if (item < listed->first_item)
        return false;
    if (item - listed->first_item < sb_page_item_max(page) || item >= SB_BOOKMARK_MAX_ITEMS)
        return true;
    listed->end_item = listed->first_item + sb_page_item_max(page);
    return false;
}

typedef struct {
    sb_listed listed;
    sb_entry_writer write;
} attempt;

static void write_attempt(sb_page *page, void *entry) {
    attempt *next = entry;
    next->listed.end_item = 0;
    next->write(page, &next->listed);
}

/* Gives the place of the rest. */
static sb_bookmark add_entries(sb_call *call, sb_listing *listing, sb_page *page, int64_t limit,
                               sb_entry_writer write) {
    sb_bookmark place = listing->start;
    for (size_t i = listing->first; i < listing->count && page->shown < limit;) {
        attempt next = {{call, listing, sb_listing_table(listing, i), place.item}, write};
        sb_page_add(page, write_attempt, &next);
        if (page->full)
            break;
        *SB_ARENA_PUSH(&listing->arena, listing->entries, listing->entry_count) = next.listed;
        place.item = next.listed.end_item;
        if (place.item == 0) {
            place.table++;
            i++;
        }
    }
    return place;
}

sb_extent sb_listing_add(sb_call *call, sb_listing *listing, sb_page *page, int64_t limit,
                         sb_entry_writer write) {
    page->skip = 0;
    sb_bookmark rest = add_entries(call, listing, page, limit, write);
    if (page->shown) /* the pieces of a table count as one */
        page->shown = rest.table - listing->start.table + (rest.item > 0);
    return (sb_extent){.noun = listing->head.at == call->reply.at ? "object" : "table",
                       .offset = listing->start.table,
                       .total = listing->total,
                       .more = rest.table < listing->total,
                       .next = sb_bookmark_offset(call, rest),
                       .resumed = listing->start.item > 0,
                       .counted = true};
}
