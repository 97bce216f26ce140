-- Times are milliseconds since 1970. kind, priority and status are the enums of ledger.h.
CREATE TABLE ledger (
    source_key TEXT NOT NULL,
    subject TEXT NOT NULL,
    kind INTEGER NOT NULL,
    table_name TEXT NOT NULL,
    column_names TEXT NOT NULL,
    index_name TEXT NOT NULL,
    statement TEXT NOT NULL,
    reason TEXT NOT NULL,
    evidence TEXT NOT NULL,
    priority INTEGER NOT NULL,
    demoted INTEGER NOT NULL,
    impact INTEGER NOT NULL,
    affected_statements INTEGER NOT NULL,
    benefit_ms INTEGER NOT NULL,
    write_cost_ms INTEGER NOT NULL,
    cost_before REAL NOT NULL,
    cost_after REAL NOT NULL,
    id TEXT PRIMARY KEY,
    status INTEGER NOT NULL,
    occurrences INTEGER NOT NULL,
    first_seen_ms INTEGER NOT NULL,
    last_seen_ms INTEGER NOT NULL,
    updated_ms INTEGER NOT NULL,
    applied_ms INTEGER NOT NULL,
    UNIQUE (source_key, subject)
);

CREATE TABLE ledger_refreshes (
    source_key TEXT PRIMARY KEY,
    refreshed_ms INTEGER NOT NULL,
    cycle_ms INTEGER NOT NULL
);
