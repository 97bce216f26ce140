/* The tables that a call asks for, out of a schema or a list of objects.
 *
 * Our server filters and skips them itself, and says so by echoing `offset`. For DeepSQL, which
 * sends them all, it is done here. */
#pragma once

#include "../bookmark.h"
#include "sqlbridge/base/map.h"
#include "views.h"

/* One column of a foreign key. */
typedef struct sb_link {
    sb_json json;
    struct sb_link *next; /* of the same table */
    struct sb_link *last;
} sb_link;

typedef struct sb_listed sb_listed;

typedef struct {
    sb_json head; /* the object that holds the list */
    size_t count;
    sb_json *tables; /* those found so far, by `walk` */
    size_t found;
    sb_json_iter walk;
    size_t first; /* of the page */
    sb_bookmark start;
    int64_t total;
    sb_listed *entries; /* that the page took */
    size_t entry_count;
    sb_json database, engine, schema_names;
    sb_dialect dialect;
    const char *default_schema; /* NULL if names need none */
    const char *schema;         /* for Studio: the one that is listed; NULL if it is unknown */
    sb_map links;               /* by table label */
    sb_arena arena;
} sb_listing;

/* False if the data is neither, which fails the call and leaves nothing to release. */
[[nodiscard]] bool sb_listing_open(sb_call *call, sb_json data, sb_listing *listing);
void sb_listing_fini(sb_listing *listing);

/* `index` is below listing->count. */
sb_json sb_listing_table(sb_listing *listing, size_t index);

/* The table's schema if its name needs one, otherwise NULL. */
const char *sb_listing_qualifier(sb_listing *listing, sb_json table);
const sb_link *sb_listing_links(sb_listing *listing, sb_json table);

/* What an entry's writer is given: a table, or a piece of one that no page could hold. */
struct sb_listed {
    sb_call *call;
    sb_listing *listing;
    sb_json table;
    size_t first_item;
    size_t end_item; /* set by sb_listed_takes if the table goes on; otherwise 0 */
};

/* Whether this item, of any of the table's lists, belongs to the entry being written. */
bool sb_listed_takes(sb_listed *listed, const sb_page *page, size_t item);

/* Adds at most `limit` tables, and gives where they lie in the whole. */
sb_extent sb_listing_add(sb_call *call, sb_listing *listing, sb_page *page, int64_t limit,
                         sb_entry_writer write);
