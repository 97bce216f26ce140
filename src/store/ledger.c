/* Index recommendations: recurrence, promotion, ageing and dismissal. */
#include "sqlbridge/store/ledger.h"

#include "query.h"
#include "sqlbridge/base/clock.h"
#include "sqlbridge/base/os.h"

typedef struct {
    sb_arena *arena;
    sb_advice_list list;
} reading;

/* In the order of the table's columns. */
static void read_advice(void *context, sqlite3_stmt *row) {
    reading *read = context;
    sb_advice *advice = SB_ARENA_PUSH(read->arena, read->list.items, read->list.count);
    int column = 0;
    advice->source_key = sb_store_text(row, column++, read->arena);
    advice->subject = sb_store_text(row, column++, read->arena);
    advice->kind = sqlite3_column_int(row, column++);
    advice->table = sb_store_text(row, column++, read->arena);
    advice->columns = sb_store_text(row, column++, read->arena);
    advice->index_name = sb_store_text(row, column++, read->arena);
    advice->statement = sb_store_text(row, column++, read->arena);
    advice->reason = sb_store_text(row, column++, read->arena);
    advice->evidence = sb_store_text(row, column++, read->arena);
    advice->priority = sqlite3_column_int(row, column++);
    advice->demoted = sqlite3_column_int(row, column++);
    advice->impact = sqlite3_column_int64(row, column++);
    advice->affected_statements = sqlite3_column_int64(row, column++);
    advice->benefit_ms = sqlite3_column_int64(row, column++);
    advice->write_cost_ms = sqlite3_column_int64(row, column++);
    advice->cost_before = sqlite3_column_double(row, column++);
    advice->cost_after = sqlite3_column_double(row, column++);
    advice->id = sb_store_text(row, column++, read->arena);
    advice->status = sqlite3_column_int(row, column++);
    advice->occurrences = sqlite3_column_int64(row, column++);
    advice->first_seen_ms = sqlite3_column_int64(row, column++);
    advice->last_seen_ms = sqlite3_column_int64(row, column++);
    advice->updated_ms = sqlite3_column_int64(row, column++);
    advice->applied_ms = sqlite3_column_int64(row, column);
}

bool sb_ledger_list(sb_store *store, const char *source_key, sb_arena *arena, sb_advice_list *list,
                    sb_error *error) {
    reading read = {arena};
    sb_store_query query = {"SELECT * FROM ledger WHERE source_key = ? ORDER BY status,"
                            " priority DESC, max(benefit_ms - write_cost_ms, 0) DESC,"
                            " occurrences DESC, last_seen_ms DESC, impact DESC, subject",
                            SB_BINDS(SB_BIND_TEXT(source_key)), .row = read_advice,
                            .context = &read};
    bool ok = sb_store_run(store, &query, error);
    *list = read.list;
    return ok;
}

bool sb_ledger_find(sb_store *store, const char *id, sb_arena *arena, sb_advice *advice,
                    sb_error *error) {
    reading read = {arena};
    sb_store_query query = {"SELECT * FROM ledger WHERE id = ?", SB_BINDS(SB_BIND_TEXT(id)),
                            .row = read_advice, .context = &read};
    if (!sb_store_run(store, &query, error))
        return false;
    if (!read.list.count)
        return SB_FAIL(error, SB_ERR_NOT_FOUND,
                       "No recommendation has that id. List them again for the current ids.");
    *advice = read.list.items[0];
    return true;
}

bool sb_ledger_update(sb_store *store, const sb_advice *advice, sb_error *error) {
    sb_store_query query = {
        "UPDATE ledger SET status = ?1, index_name = ?2, cost_before = ?3, cost_after = ?4,"
        " updated_ms = ?5, applied_ms = iif(?6 AND status <> ?1, ?5, applied_ms) WHERE id = ?7",
        SB_BINDS(SB_BIND_INT(advice->status), SB_BIND_TEXT(advice->index_name),
                 SB_BIND_REAL(advice->cost_before), SB_BIND_REAL(advice->cost_after),
                 SB_BIND_INT(sb_clock_unix_ms()), SB_BIND_INT(advice->status == SB_ADVICE_APPLIED),
                 SB_BIND_TEXT(advice->id))};
    return sb_store_run(store, &query, error);
}

static void read_times(void *times, sqlite3_stmt *row) {
    *(sb_ledger_times *)times =
        (sb_ledger_times){sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1)};
}

bool sb_ledger_read_times(sb_store *store, const char *source_key, sb_ledger_times *times,
                          sb_error *error) {
    *times = (sb_ledger_times){};
    sb_store_query query = {
        "SELECT refreshed_ms, cycle_ms FROM ledger_refreshes WHERE source_key = ?",
        SB_BINDS(SB_BIND_TEXT(source_key)), .row = read_times, .context = times};
    return sb_store_run(store, &query, error);
}

/* `advice` as it is to be stored, given the row that has its subject, if there is one. */
static sb_advice merged(sb_advice advice, const sb_advice *earlier, int64_t now_ms, bool cycle) {
    advice.occurrences = 1;
    advice.first_seen_ms = now_ms;
    if (earlier && earlier->status != SB_ADVICE_APPLIED) {
        advice.status = earlier->status;
        advice.occurrences = earlier->occurrences + cycle;
        advice.first_seen_ms = earlier->first_seen_ms;
    }
    if (advice.occurrences >= SB_LEDGER_PROMOTION_CYCLES)
        advice.priority = SB_PRIORITY_HIGH;
    if (advice.demoted)
        advice.priority = SB_PRIORITY_LOW;
    return advice;
}

static bool observe(sb_store *store, const sb_ledger_refresh *refresh, const sb_advice *found,
                    bool cycle, sb_arena *arena, sb_error *error) {
    reading earlier = {arena};
    sb_store_query find = {
        "SELECT * FROM ledger WHERE source_key = ? AND subject = ?",
        SB_BINDS(SB_BIND_TEXT(refresh->source_key), SB_BIND_TEXT(found->subject)),
        .row = read_advice, .context = &earlier};
    if (!sb_store_run(store, &find, error))
        return false;
    sb_advice row = merged(*found, earlier.list.items, refresh->now_ms, cycle);
    sb_uuid fresh = sb_uuid_random();
    sb_store_query save = {
        "REPLACE INTO ledger VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?,"
        " ?, ?, 0)",
        SB_BINDS(
            SB_BIND_TEXT(refresh->source_key), SB_BIND_TEXT(row.subject), SB_BIND_INT(row.kind),
            SB_BIND_TEXT(row.table), SB_BIND_TEXT(row.columns), SB_BIND_TEXT(row.index_name),
            SB_BIND_TEXT(row.statement), SB_BIND_TEXT(row.reason), SB_BIND_TEXT(row.evidence),
            SB_BIND_INT(row.priority), SB_BIND_INT(row.demoted), SB_BIND_INT(row.impact),
            SB_BIND_INT(row.affected_statements), SB_BIND_INT(row.benefit_ms),
            SB_BIND_INT(row.write_cost_ms), SB_BIND_REAL(row.cost_before),
            SB_BIND_REAL(row.cost_after),
            SB_BIND_TEXT(earlier.list.count ? earlier.list.items->id : fresh.text),
            SB_BIND_INT(row.status), SB_BIND_INT(row.occurrences), SB_BIND_INT(row.first_seen_ms),
            SB_BIND_INT(refresh->now_ms), SB_BIND_INT(refresh->now_ms))};
    return sb_store_run(store, &save, error);
}

static bool withdraw(sb_store *store, const char *id, sb_error *error) {
    sb_store_query query = {"DELETE FROM ledger WHERE id = ? AND status = ?",
                            SB_BINDS(SB_BIND_TEXT(id), SB_BIND_INT(SB_ADVICE_PENDING))};
    return sb_store_run(store, &query, error);
}

static bool record(sb_store *store, void *context, sb_error *error) {
    const sb_ledger_refresh *refresh = context;
    sb_ledger_times last;
    bool ok = sb_ledger_read_times(store, refresh->source_key, &last, error);
    bool cycle = refresh->now_ms - last.cycle_ms >= refresh->cycle_after_ms;
    for (size_t i = 0; ok && i < refresh->withdrawn_count; i++)
        ok = withdraw(store, refresh->withdrawn[i], error);
    sb_arena arena = {};
    for (size_t i = 0; ok && i < refresh->found.count; i++)
        ok = observe(store, refresh, &refresh->found.items[i], cycle, &arena, error);
    sb_arena_fini(&arena);

    sb_store_query age = {
        "DELETE FROM ledger WHERE source_key = ? AND status = ? AND last_seen_ms < ?",
        SB_BINDS(SB_BIND_TEXT(refresh->source_key), SB_BIND_INT(SB_ADVICE_PENDING),
                 SB_BIND_INT(refresh->now_ms - SB_LEDGER_AGE_MS))};
    sb_store_query stamp = {"REPLACE INTO ledger_refreshes VALUES (?, ?, ?)",
                            SB_BINDS(SB_BIND_TEXT(refresh->source_key),
                                     SB_BIND_INT(refresh->now_ms),
                                     SB_BIND_INT(cycle ? refresh->now_ms : last.cycle_ms))};
    return ok && sb_store_run(store, &age, error) && sb_store_run(store, &stamp, error);
}

bool sb_ledger_record(sb_store *store, const sb_ledger_refresh *refresh, sb_error *error) {
    sb_ledger_refresh context = *refresh;
    return sb_store_transact(store, record, &context, error);
}
