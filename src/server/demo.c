/* Builds the demo shop's file from demo.sql, and gives it its rules. */
#include "demo.h"

#include "sqlbridge/base/map.h"
#include "sqlbridge/base/os.h"

#include <sqlite3.h>
#include <unistd.h>

static const char demo_sql[] = {
#embed "demo.sql"
    , 0};

static const char *const rules[] = {
    "Revenue is the sum of orders.total_cents for orders that are not cancelled, less refunds.",
    "Money is kept in cents: divide by 100.0 before showing it.",
    "Leave out customers with is_test = 1, and their orders, from every report.",
    "An active customer is one with an order in the 90 days before the latest order.",
};

static bool build(const char *path, sb_error *error) {
    sqlite3 *db = nullptr;
    sqlite3_int64 size = 0;
    unsigned char *image = nullptr;
    if (sqlite3_open(":memory:", &db) == SQLITE_OK &&
        sqlite3_exec(db, demo_sql, nullptr, nullptr, nullptr) == SQLITE_OK)
        image = sqlite3_serialize(db, "main", &size, 0);
    bool ok =
        image ? sb_file_replace(path, (sb_str){(char *)image, (size_t)size}, 0600, error)
              : SB_FAIL(error, SB_ERR_INTERNAL, "Cannot build the demo: %s.", sqlite3_errmsg(db));
    sqlite3_free(image);
    sqlite3_close(db);
    return ok;
}

const char *sb_demo_make(const char *folder, sb_arena *arena, sb_error *error) {
    /* Named after its SQL, so that a new release never serves an old release's shop. */
    unsigned edition = (uint16_t)sb_hash(sb_str_from(demo_sql));
    const char *path = sb_arena_format(arena, "%s/demo-%04x.db", folder, edition);
    bool ok = access(path, R_OK) == 0 || (sb_dir_make(folder, error) && build(path, error));
    return ok ? path : nullptr;
}

void sb_demo_add(sb_roster *roster, const char *path, bool writable, const sb_roster *previous) {
    sb_entry entry = {.connection = {.id = sb_roster_unused_id(roster, SB_STR("demo")),
                                     .name = "Demo shop",
                                     .environment = "local",
                                     .rules = rules,
                                     .rule_count = SB_COUNT(rules)},
                      .for_admin = true,
                      .for_user = true};
    sb_db_config config = {.engine = "sqlite", .database = path, .writable = writable};
    sb_roster_add(roster, entry, &config, previous);
}
