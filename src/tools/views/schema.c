/* Shows tables much as SQL would declare them, or in DeepSQL's shape.
 *
 *     table orders, ~1200 rows "One row a checkout"
 *       id bigint PK, customer_id bigint NOT NULL, total numeric(10,2) "in euros"
 *       foreign keys: (customer_id) -> customers(id)
 *       indexes: orders_code_key UNIQUE (code) */
#include "listing.h"
#include "table.h"

#include "sqlbridge/json/write.h"
#include "sqlbridge/sql/quote.h"

static void write_phrase(sb_page *page, const char *before, sb_json value) {
    if (!sb_json_is_set(value))
        return;
    sb_buf_puts(&page->body, before);
    sb_table_phrase(page, sb_json_view(value, &page->scratch));
}

static void write_comment(sb_page *page, sb_json comment) {
    if (!sb_json_is_set(comment))
        return;
    sb_buf_putc(&page->body, ' ');
    sb_table_quoted(page, sb_json_view(comment, &page->scratch));
}

/* As it must be written in SQL. */
static void write_name(sb_page *page, const sb_listing *listing, sb_str name) {
    if (!sb_table_is_plain(page, name))
        sb_table_quoted(page, name);
    else if (listing->dialect == SB_DIALECT_UNKNOWN)
        sb_buf_add(&page->body, name);
    else
        sb_sql_write_name(&page->body, name, listing->dialect);
}

static void write_named(sb_page *page, const sb_listing *listing, sb_json name) {
    write_name(page, listing, sb_json_view(name, &page->scratch));
}

typedef void (*item_writer)(sb_page *page, const sb_listing *listing, sb_json item);

/* Writes nothing for an empty list, and gives whether it wrote. */
static bool write_list(sb_page *page, const sb_listing *listing, const char *before, sb_json list,
                       item_writer write) {
    size_t count = 0;
    for (sb_json_iter item = sb_json_iterate(list); sb_json_next(&item); count++) {
        sb_buf_puts(&page->body, count ? ", " : before);
        if (count == sb_page_item_max(page)) {
            sb_page_mark_shortened(page, sb_json_count(list), "items");
            break;
        }
        write(page, listing, item.value);
    }
    return count > 0;
}

/* The same for one of a table's own lists, which goes on in the table's next piece. */
static bool write_items(sb_page *page, sb_listed *listed, const char *before, sb_json list,
                        item_writer write) {
    size_t index = 0;
    for (sb_json_iter item = sb_json_iterate(list); sb_json_next(&item); index++) {
        if (sb_listed_takes(listed, page, index)) {
            sb_buf_puts(&page->body, index > listed->first_item ? ", " : before);
            write(page, listed->listing, item.value);
        }
    }
    return index > listed->first_item;
}

static void write_label(sb_page *page, const sb_listing *, sb_json label) {
    sb_table_text(page, sb_json_view(label, &page->scratch));
}

static void write_expression(sb_page *page, const sb_listing *, sb_json expression) {
    write_phrase(page, "", expression);
}

static void write_column(sb_page *page, const sb_listing *listing, sb_json column) {
    enum { NAME, TYPE, LENGTH, NULLABLE, KEY, DEFAULT, COMMENT, LABELS, FIELDS };
    static const char *const names[FIELDS] = {"name",     "dataType",   "maxLength",
                                              "nullable", "primaryKey", "defaultValue",
                                              "comment",  "enumLabels"};
    sb_json field[FIELDS];
    sb_json_pick(column, names, FIELDS, field);
    sb_buf *out = &page->body;
    write_named(page, listing, field[NAME]);
    if (!sb_json_is(field[TYPE], ""))
        write_phrase(page, " ", field[TYPE]);
    sb_str type = sb_json_span(field[TYPE]);
    int64_t length = sb_json_int_or(field[LENGTH], 0);
    if (length > 0 && sb_str_find_nocase(type, SB_STR("char")) && !memchr(type.ptr, '(', type.len))
        sb_buf_printf(out, "(%lld)", (long long)length);
    if (!sb_str_starts_nocase(type, "\"enum(") &&
        write_list(page, listing, " enum(", field[LABELS], write_label))
        sb_buf_putc(out, ')');
    if (sb_json_is_true(field[KEY]))
        sb_buf_puts(out, " PK");
    else if (sb_json_is_set(field[NULLABLE]) && !sb_json_is_true(field[NULLABLE]))
        sb_buf_puts(out, " NOT NULL");
    if (sb_str_starts(sb_json_span(field[DEFAULT]), "\"nextval("))
        sb_buf_puts(out, " serial");
    else
        write_phrase(page, " DEFAULT ", field[DEFAULT]);
    write_comment(page, field[COMMENT]);
}

static void write_column_name(sb_page *page, const sb_listing *listing, sb_json column) {
    write_named(page, listing, sb_json_get(column, "name"));
}

static void write_index(sb_page *page, const sb_listing *listing, sb_json index) {
    sb_json method = sb_json_get(index, "indexType");
    write_phrase(page, "", sb_json_get(index, "name"));
    if (sb_json_is_true(sb_json_get(index, "unique")))
        sb_buf_puts(&page->body, " UNIQUE");
    if (!sb_json_is(method, "btree") && !sb_json_is(method, "BTREE"))
        write_phrase(page, " ", method);
    if (write_list(page, listing, " (", sb_json_get(index, "columns"), write_expression))
        sb_buf_putc(&page->body, ')');
    write_phrase(page, " WHERE ", sb_json_get(index, "predicate"));
}

static bool same_key(const sb_link *link, const sb_link *other) {
    sb_json name = sb_json_get(link->json, "constraintName");
    return other && sb_json_is_set(name) &&
           sb_str_eq(sb_json_span(name), sb_json_span(sb_json_get(other->json, "constraintName")));
}

static const sb_link *next_key(const sb_link *link) {
    const sb_link *at = link->next;
    while (same_key(link, at))
        at = at->next;
    return at;
}

/* One side of the key that starts at `link`. */
static void write_key_side(sb_page *page, const sb_listing *listing, const sb_link *link,
                           const char *side) {
    for (const sb_link *at = link, *end = next_key(link); at != end; at = at->next) {
        sb_buf_puts(&page->body, at == link ? "(" : ", ");
        write_named(page, listing, sb_json_get(at->json, side));
    }
    sb_buf_putc(&page->body, ')');
}

/* Outside the default schema, the reply has SCHEMA.NAME without quotes. */
static void write_target(sb_page *page, const sb_listing *listing, sb_json label) {
    sb_str name = sb_json_view(label, &page->scratch), schema;
    sb_buf_puts(&page->body, " -> ");
    if (listing->default_schema && memchr(name.ptr, '.', name.len) &&
        sb_str_split(&name, '.', &schema)) {
        write_name(page, listing, schema);
        sb_buf_putc(&page->body, '.');
    }
    write_name(page, listing, name);
}

static bool write_foreign_keys(sb_page *page, sb_listed *listed) {
    sb_listing *listing = listed->listing;
    const sb_link *link = sb_listing_links(listing, listed->table);
    size_t index = 0;
    for (; link; link = next_key(link), index++) {
        if (!sb_listed_takes(listed, page, index))
            continue;
        sb_buf_puts(&page->body, index > listed->first_item ? ", " : "  foreign keys: ");
        write_key_side(page, listing, link, "fromColumn");
        write_target(page, listing, sb_json_get(link->json, "toTable"));
        write_key_side(page, listing, link, "toColumn");
    }
    return index > listed->first_item;
}

static void write_amount(sb_buf *out, const char *before, sb_json amount, const char *noun) {
    int64_t count = sb_json_int_or(amount, 0);
    if (count > 0) {
        sb_buf_puts(out, before);
        sb_write_count(out, count, noun);
    }
}

enum { NAME, TYPE, ROWS, PARTITIONS, COMMENT, COLUMNS, INDEXES, SIGNATURE, DEFINITION, FIELDS };

static void read_fields(sb_json table, sb_json field[FIELDS]) {
    static const char *const names[FIELDS] = {"name",       "type",      "rowCount",
                                              "partitions", "comment",   "columns",
                                              "indexes",    "signature", "definition"};
    sb_json_pick(table, names, FIELDS, field);
}

static void write_heading(sb_page *page, const sb_listed *listed, const sb_json field[FIELDS]) {
    sb_buf *out = &page->body;
    sb_table_text(page, sb_json_is_set(field[TYPE]) ? sb_json_view(field[TYPE], &page->scratch)
                                                    : SB_STR("table"));
    sb_buf_putc(out, ' ');
    const char *schema = sb_listing_qualifier(listed->listing, listed->table);
    if (schema) {
        write_name(page, listed->listing, sb_str_from(schema));
        sb_buf_putc(out, '.');
    }
    write_named(page, listed->listing, field[NAME]);
    if (listed->first_item) {
        sb_buf_puts(out, ", continued");
        return;
    }
    write_phrase(page, " ", field[SIGNATURE]);
    /* An estimate of 0 means as often that the table was never analysed. */
    write_amount(out, ", ~", field[ROWS], "row");
    write_amount(out, ", ", field[PARTITIONS], "partition");
    write_comment(page, field[COMMENT]);
}

/* A piece that follows another on its page needs no heading. */
static void write_table(sb_page *page, void *entry) {
    sb_listed *listed = entry;
    sb_json field[FIELDS];
    read_fields(listed->table, field);
    if (listed->first_item == 0 || page->shown == 0) {
        write_heading(page, listed, field);
        sb_buf_putc(&page->body, '\n');
    }
    if (write_items(page, listed, "  ", field[COLUMNS], write_column))
        sb_buf_putc(&page->body, '\n');
    if (write_foreign_keys(page, listed))
        sb_buf_putc(&page->body, '\n');
    if (write_items(page, listed, "  indexes: ", field[INDEXES], write_index))
        sb_buf_putc(&page->body, '\n');
}

static void write_object(sb_page *page, void *entry) {
    sb_listed *listed = entry;
    sb_json field[FIELDS];
    read_fields(listed->table, field);
    write_heading(page, listed, field);
    write_items(page, listed, ": ", field[COLUMNS], write_column_name);
    if (listed->first_item == 0)
        write_phrase(page, "\n  definition: ", field[DEFINITION]);
    sb_buf_putc(&page->body, '\n');
}

static bool is_filtered(sb_call *call) {
    return sb_arg_text(call, "table").len || sb_arg_text(call, "schema").len;
}

static void finish(sb_call *call, sb_listing *listing, sb_page *page, sb_extent *extent) {
    if (listing->total > 1)
        extent->advice = "Or narrow it with table: names, parts of names, or patterns with *.";
    if (listing->entry_count && listing->entries[listing->entry_count - 1].end_item)
        sb_page_note(page, "The last %s goes on in the next page.", extent->noun);
    bool none = listing->total == 0 && is_filtered(call);
    if (none)
        sb_page_note(page, "Nothing matches. Try part of a name.");
    bool too_many = listing->total > 1 && extent->more && sb_arg_number(call, "offset") == 0;
    if ((none || too_many) && sb_toolbox_has(call->toolbox, "get_brain_context"))
        sb_page_note(page, "get_brain_context finds tables by what they mean.");
    sb_answer_page(call, page, extent);
    sb_listing_fini(listing);
}

/* The first page of a large database may never leave its first schema. */
static bool needs_schema_names(sb_call *call, const sb_listing *listing, const sb_page *page) {
    if (listing->total == 0)
        return true;
    return !is_filtered(call) && sb_arg_number(call, "offset") == 0 &&
           sb_json_at(listing->schema_names, 1).at &&
           sb_json_span(listing->schema_names).len <= page->room / SB_SHORTENED_SHARE;
}

static void show_listing(sb_call *call, sb_json data, sb_page *page, sb_entry_writer write) {
    sb_listing listing;
    if (!sb_listing_open(call, data, &listing))
        return;
    if (sb_json_is_set(listing.database)) {
        write_phrase(page, "database ", listing.database);
        write_phrase(page, " on ", listing.engine);
        if (needs_schema_names(call, &listing, page))
            write_list(page, &listing, ", with schemas: ", listing.schema_names, write_named);
        sb_buf_putc(&page->body, '\n');
    }
    sb_extent extent = sb_listing_add(call, &listing, page, INT64_MAX, write);
    finish(call, &listing, page, &extent);
}

void sb_show_schema(sb_call *call, sb_json schema, sb_page *page) {
    show_listing(call, schema, page, write_table);
}

void sb_show_objects(sb_call *call, sb_json objects, sb_page *page) {
    show_listing(call, objects, page, write_object);
}

static void write_items_json(sb_page *page, sb_listed *listed, sb_json list) {
    size_t index = 0;
    sb_json_open_array(&page->body, nullptr);
    for (sb_json_iter item = sb_json_iterate(list); sb_json_next(&item); index++)
        if (sb_listed_takes(listed, page, index))
            sb_page_json(page, item.value);
    sb_json_close_array(&page->body);
}

/* Each piece has the table's own members, and its share of the lists. */
static void write_table_json(sb_page *page, void *entry) {
    sb_listed *listed = entry;
    if (sb_json_type_of(listed->table) != SB_JSON_OBJECT ||
        !(listed->first_item || sb_page_is_shortening(page))) {
        sb_page_json(page, listed->table);
        return;
    }
    sb_json_open_object(&page->body, nullptr);
    for (sb_json_iter member = sb_json_iterate(listed->table); sb_json_next(&member);) {
        sb_page_json_key(page, member.key);
        if (sb_json_type_of(member.value) == SB_JSON_ARRAY)
            write_items_json(page, listed, member.value);
        else
            sb_page_json(page, member.value);
    }
    if (listed->first_item)
        sb_json_put_bool(&page->body, "continued", true);
    sb_json_close_object(&page->body);
}

static void write_relationships(sb_page *page, sb_listing *listing) {
    sb_json_open_array(&page->body, "relationships");
    for (size_t i = 0; i < listing->entry_count; i++) {
        const sb_listed *listed = &listing->entries[i];
        const sb_link *link = sb_listing_links(listing, listed->table);
        for (size_t index = 0; link; link = link->next, index++)
            if (index >= listed->first_item && (index < listed->end_item || !listed->end_item))
                sb_json_put_value(&page->body, nullptr, link->json);
    }
    sb_json_close_array(&page->body);
}

void sb_show_tables_json(sb_call *call, sb_json data, sb_page *page) {
    sb_listing listing;
    if (!sb_listing_open(call, data, &listing))
        return;
    bool schema = sb_json_type_of(data) == SB_JSON_OBJECT;
    sb_json_put_bool(&page->body, "success", true);
    if (schema)
        sb_json_open_object(&page->body, "schema");
    sb_page_json_scalars(page, listing.head, "success");
    sb_json_open_array(&page->body, schema ? "tables" : "objects");
    sb_extent extent = sb_listing_add(call, &listing, page, INT64_MAX, write_table_json);
    sb_json_close_array(&page->body);
    if (schema) {
        write_relationships(page, &listing);
        sb_json_close_object(&page->body);
    }
    finish(call, &listing, page, &extent);
}
