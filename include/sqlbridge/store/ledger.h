/* The index recommendations of each database, kept across refreshes. Times are milliseconds since
 * 1970, and 0 for never. */
#pragma once

#include "sqlbridge/base/arena.h"
#include "sqlbridge/store/store.h"

constexpr int64_t SB_DAY_MS = (int64_t)24 * 60 * 60 * 1000;
/* A pending row that is not seen again for this long is removed. */
constexpr int64_t SB_LEDGER_AGE_MS = 14 * SB_DAY_MS;
/* A row seen in this many cycles becomes HIGH, unless it is demoted. */
constexpr int SB_LEDGER_PROMOTION_CYCLES = 3;

typedef enum { SB_ADVICE_CREATE, SB_ADVICE_DROP } sb_advice_kind;
typedef enum { SB_PRIORITY_LOW, SB_PRIORITY_MEDIUM, SB_PRIORITY_HIGH } sb_priority;
typedef enum { SB_ADVICE_PENDING, SB_ADVICE_APPLIED, SB_ADVICE_DISMISSED } sb_advice_status;

typedef struct {
    /* What a refresh finds. */
    const char *subject; /* JSON that says which index; the same for the same advice */
    sb_advice_kind kind;
    const char *table;
    const char *columns;
    const char *index_name;
    const char *statement; /* for people: it is never run as stored */
    const char *reason;
    const char *evidence; /* a JSON array */
    sb_priority priority;
    bool demoted;
    int64_t impact;
    int64_t affected_statements;
    int64_t benefit_ms;
    int64_t write_cost_ms;
    double cost_before; /* by the planner; both 0 if it was not asked */
    double cost_after;

    /* What the ledger adds. */
    const char *id;
    const char *source_key;
    sb_advice_status status;
    int64_t occurrences;
    int64_t first_seen_ms;
    int64_t last_seen_ms;
    int64_t updated_ms;
    int64_t applied_ms;
} sb_advice;

typedef struct {
    sb_advice *items;
    size_t count;
} sb_advice_list;

typedef struct {
    int64_t refreshed_ms;
    int64_t cycle_ms; /* the last refresh that counted as an occurrence */
} sb_ledger_times;

typedef struct {
    const char *source_key;
    int64_t now_ms;
    int64_t cycle_after_ms; /* it counts as a cycle if the last was at least this long ago */
    sb_advice_list found;
    const char *const *withdrawn; /* ids of pending rows that no longer hold */
    size_t withdrawn_count;
} sb_ledger_refresh;

/* Records a refresh, whole or not at all. A dismissed row stays dismissed; an applied one that is
 * found again starts over. */
[[nodiscard]] bool sb_ledger_record(sb_store *store, const sb_ledger_refresh *refresh,
                                    sb_error *error);
[[nodiscard]] bool sb_ledger_read_times(sb_store *store, const char *source_key,
                                        sb_ledger_times *times, sb_error *error);

/* Pending rows first; then by priority, net benefit, occurrences and when last seen. */
[[nodiscard]] bool sb_ledger_list(sb_store *store, const char *source_key, sb_arena *arena,
                                  sb_advice_list *list, sb_error *error);
/* SB_ERR_NOT_FOUND if there is no such row. */
[[nodiscard]] bool sb_ledger_find(sb_store *store, const char *id, sb_arena *arena,
                                  sb_advice *advice, sb_error *error);
/* Stores the row's status, index name and costs as they are in `advice`. */
[[nodiscard]] bool sb_ledger_update(sb_store *store, const sb_advice *advice, sb_error *error);
