-- What people and models have written down about a table or a column.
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
CREATE INDEX notes_by_source ON notes (source_key);
CREATE INDEX notes_by_table ON notes (source_key, table_name, column_name);
