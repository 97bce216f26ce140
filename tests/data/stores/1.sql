BEGIN TRANSACTION;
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
INSERT INTO "ledger" VALUES('postgres://reader@127.0.0.1:5432/shop','{"schema":"public","table":"orders","keys":[{"column":"total","function":null,"descending":false,"nullsMoved":false}]}',0,'orders','total','idx_orders_total','CREATE INDEX idx_orders_total ON public.orders (total);','Would have saved about 62% of all statement time, in 1 statement. Estimated from column statistics, not confirmed by the planner. 1 statements of other logins are hidden from this one. Run: GRANT pg_read_all_stats TO reader;','[{"fingerprint":"6c2ada1cc8511fd0","calls":20,"meanExecTimeMs":0.873,"totalExecTimeMs":17.5,"rowsExamined":null,"rowsSent":20,"role":"WHERE_EQ","exampleSql":"SELECT * FROM orders WHERE total = $1"}]',2,0,62,1,18,0,0.0,0.0,'bee96d2b-7f13-4e31-ab6a-26fed245b6c2',0,1,1799099105328,1799099105328,1799099105328,0);
INSERT INTO "ledger" VALUES('postgres://reader@127.0.0.1:5432/shop','{"schema":"public","table":"orders","keys":[{"column":"customer_id","function":null,"descending":false,"nullsMoved":false}]}',0,'orders','customer_id','idx_orders_customer_id','CREATE INDEX idx_orders_customer_id ON public.orders (customer_id);','Would have saved about 39% of all statement time, in 1 statement. Estimated from column statistics, not confirmed by the planner. 1 statements of other logins are hidden from this one. Run: GRANT pg_read_all_stats TO reader;','[{"fingerprint":"19acb141dace43ad","calls":20,"meanExecTimeMs":0.549,"totalExecTimeMs":11.0,"rowsExamined":null,"rowsSent":200,"role":"WHERE_EQ","exampleSql":"SELECT * FROM orders WHERE customer_id = $1"}]',2,0,39,1,11,0,0.0,0.0,'9beb4b95-857f-417d-8ef6-d1b0b656219b',2,1,1799099105328,1799099105328,1799099105333,0);
INSERT INTO "ledger" VALUES('postgres://reader@127.0.0.1:5432/shop','{"schema":"public","table":"orders","drop":"orders_id_again","keys":"id","definition":"CREATE INDEX orders_id_again ON public.orders USING btree (id)"}',1,'orders','id','orders_id_again','DROP INDEX public.orders_id_again;','Never scanned since counting began. Scans on a replica are not seen here: check each replica first. It takes 456.0 kB.','[]',1,0,10,0,0,0,0.0,0.0,'04ba91ef-cb92-46d0-892a-6468d44d6a6d',1,1,1799099105328,1799099105328,1799099105336,1799099105336);
CREATE TABLE ledger_refreshes (
    source_key TEXT PRIMARY KEY,
    refreshed_ms INTEGER NOT NULL,
    cycle_ms INTEGER NOT NULL
);
INSERT INTO "ledger_refreshes" VALUES('postgres://reader@127.0.0.1:5432/shop',1799099105328,1799099105328);
CREATE TABLE notes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    source_key TEXT NOT NULL,
    schema_name TEXT NOT NULL, -- empty on an engine without schemas
    table_name TEXT NOT NULL,
    column_name TEXT NOT NULL, -- empty for a note on the whole table
    text TEXT NOT NULL,
    created_by TEXT,
    created_at INTEGER NOT NULL
);
INSERT INTO "notes" VALUES(1,'postgres://reader@127.0.0.1:5432/shop','public','orders','','One row a checkout.
It''s never deleted.','admin-1',1799099105292);
INSERT INTO "notes" VALUES(2,'postgres://reader@127.0.0.1:5432/shop','public','orders','total','In €, with tax','admin-1',1799099105296);
CREATE TABLE token_binding (
    only_row INTEGER PRIMARY KEY CHECK (only_row = 1),
    binding TEXT NOT NULL
);
INSERT INTO "token_binding" VALUES(1,'79fb5f780eed7d32399b3e56595491ca60c1ddf3f9edd2f5dc181d5e2f10337b');
CREATE TABLE tokens (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    digest TEXT NOT NULL UNIQUE,
    prefix TEXT NOT NULL,
    user TEXT NOT NULL,
    admin INTEGER NOT NULL,
    name TEXT NOT NULL,
    parent_id INTEGER REFERENCES tokens (id), -- the token that minted it
    created_ms INTEGER NOT NULL,
    expires_ms INTEGER NOT NULL,
    last_used_ms INTEGER NOT NULL DEFAULT 0,
    revoked INTEGER NOT NULL DEFAULT 0
);
INSERT INTO "tokens" VALUES(1,'1c1dda6a648271d8c8599fdae138e6f1ba0769eccec6abcc5eda511bab0281c9','dsql_mcp_aq7ZhdUfiGi1HjAr','admin-1',1,'command line',NULL,1799099104982,1801691104982,1799099105346,0);
INSERT INTO "tokens" VALUES(2,'caa1bc37fc1d6c2504c5a79b3c45c50da2f723419a6aed90c3dfaee5781393a3','dsql_mcp_WhTLCRB3xxNHkcWZ','user-1',0,'command line',NULL,1799099105079,1801691105079,1799099105349,0);
INSERT INTO "tokens" VALUES(3,'9ca0b089f5e42360b4f12ee8f76c177aff4bc9883be00d11c00a43f2a1b985f6','dsql_mcp_zGS_z3VeC1Pzaorc','admin-1',1,'Zoë''s laptop',1,1799099105187,1801691104982,1799099105350,0);
INSERT INTO "tokens" VALUES(4,'22241e4d93baecec956f561e2f732997e964b9feb42b652b3dc71ebc5e24fba6','dsql_mcp_T8XCnKpPD6Yq7Kwp','admin-1',1,'lost',1,1799099105201,1801691104982,0,1);
CREATE INDEX notes_by_source ON notes (source_key);
CREATE INDEX notes_by_table ON notes (source_key, table_name, column_name);
CREATE INDEX tokens_user ON tokens (user);
CREATE INDEX tokens_parent ON tokens (parent_id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('tokens',4);
INSERT INTO "sqlite_sequence" VALUES('notes',2);
COMMIT;
PRAGMA user_version = 1;
