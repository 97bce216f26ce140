-- Times are milliseconds since 1970. A token itself is never stored.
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
CREATE INDEX tokens_user ON tokens (user);
CREATE INDEX tokens_parent ON tokens (parent_id);

-- What every token that is not revoked is bound to. Empty until the server's first run.
CREATE TABLE token_binding (
    only_row INTEGER PRIMARY KEY CHECK (only_row = 1),
    binding TEXT NOT NULL
);
