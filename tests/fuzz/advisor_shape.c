/* Any text, as a statement of either engine's workload, can be parsed and advised on. */
#include "fuzz.h"

#include "advisor/advise/search.h"

static void read_spread(sb_tuning *, const sb_relation *table, const sb_attribute *column,
                        sb_spread *spread) {
    static sb_common_value common[] = {{"t", 0.9}, {"it's", 0.05}};
    static const char *bounds[] = {"1", "5", "9"};
    *spread = column == table->columns
                  ? (sb_spread){.distinct = 5000, .bounds = bounds, .bound_count = 3}
                  : (sb_spread){.distinct = 3, .common = common, .common_count = 2};
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    bool postgres = size % 2;
    sb_tuning_engine engine = postgres ? sb_tuning_postgres : sb_tuning_mysql;
    engine.read_spread = read_spread;
    engine.suppose = nullptr;
    sb_error error;
    sb_job job = {};
    sb_job_limit(&job, 60000);
    sb_tuning tuning = {nullptr, postgres ? SB_DIALECT_POSTGRES : SB_DIALECT_MYSQL, &engine, &job,
                        &error};
    sb_attribute columns[] = {{"id", SB_KIND_PLAIN}, {"a", SB_KIND_TEXT}, {"name", SB_KIND_TEXT}};
    sb_relation tables[] = {
        {"s", "t", "t", .rows = 50000, .columns = columns, .column_count = SB_COUNT(columns)},
        {"s", "users", "users", .definition = "SELECT * FROM t, users"}};
    for (size_t i = 0; i < SB_COUNT(tables); i++)
        sb_map_put(&tuning.catalog.by_name, sb_str_from(tables[i].name), &tables[i]);
    sb_tracked statement = {"1", sb_arena_dup(&tuning.arena, (sb_str){(const char *)data, size}),
                            .calls = 10, .total_ms = 1000, .rows = 50};
    tuning.workload = (sb_workload){.items = &statement, .count = 1, .total_ms = 1000};
    REQUIRE(sb_workload_parse(&tuning));

    sb_search search = {&tuning};
    sb_search_gather(&search);
    sb_search_propose(&search);
    size_t count;
    const sb_choice *choices = sb_search_choose(&search, &count);
    for (size_t i = 0; i < count; i++)
        REQUIRE(choices[i].saved_ms > 0 && choices[i].saved_ms <= statement.total_ms);
    if (postgres && search.demand_count)
        REQUIRE(sb_stand_in_for(&tuning, &statement).sql);
    sb_tuning_fini(&tuning);
    return 0;
}
