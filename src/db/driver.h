/* The driver table: all that db/ needs of an engine.
 *
 * A driver is a folder whose CMakeLists.txt calls sb_driver(NAME ...) and whose code defines
 * `const sb_driver sb_NAME_driver`. It serves every engine name and URL scheme that
 * sb_dialect_named maps to its dialect. Pools, retries, cutting long cells and keeping the schema
 * are done for it. */
#pragma once

#include "sqlbridge/db/check.h"

constexpr int SB_CONNECT_TIMEOUT_MS = 10000;
/* How long a statement may take to stop, or a reset to finish, before its link is given up. */
constexpr int SB_STOP_TIMEOUT_MS = 2000;
/* How much of a file `recognises` is shown. */
constexpr int SB_FILE_HEAD_BYTES = 32;

typedef enum {
    SB_LINK_READY,
    SB_LINK_BROKEN, /* not to be used again */
    SB_LINK_STALE,  /* found dead before the statement began, so a read is tried on a new link */
} sb_link_state;

/* An open connection: the first member of the driver's own struct. One thread uses it at a time. */
typedef struct {
    sb_link_state state;
} sb_link;

/* What to open. `config` and `shared` outlive the link; the login lasts only for the call. */
typedef struct {
    const sb_db_config *config; /* with the default port filled in */
    sb_access access;
    const char *user;     /* or NULL */
    const char *password; /* or NULL; read from the password file if there is one */
    void *shared;
} sb_target;

/* A privilege or extension that some tool needs. */
typedef struct {
    const char *name;
    const char *scope;
    const char *reason;
    const char *sql; /* gives one row: whether it is there, and what to run if it is not */
} sb_requirement;

typedef struct sb_builder sb_builder;

typedef struct {
    const char *name; /* the `dbType` */
    sb_dialect dialect;
    unsigned capabilities; /* of sb_capability */
    int default_port;
    size_t pool_size; /* the most links for the read login */
    int64_t idle_ms;  /* an unused link is closed after this long */

    /* File engines: whether a file that starts this way is theirs. */
    bool (*recognises)(sb_str head);

    /* Optional: state for all of a source's links, from any thread. Making it opens nothing. */
    void *(*shared_new)(void);
    void (*shared_free)(void *shared);

    /* Refuses a read login that could get around read-only. NULL on failure. */
    sb_link *(*open)(const sb_target *target, const sb_job *job, sb_error *error);
    void (*close)(sb_link *link);
    /* Optional: whether an idle link is still good, without a round trip. */
    bool (*usable)(sb_link *link);

    /* As sb_session_run, but `sink` is never NULL. The link's state says what became of it. */
    bool (*run)(sb_link *link, const sb_statement *statement, sb_row_sink *sink, const sb_job *job,
                sb_error *error);
    /* Optional: undoes all that SB_RUN_OWN did. Without it, or on false, the link is closed. */
    bool (*reset)(sb_link *link);

    /* A read whose result changes whenever read_schema's would, statistics aside. */
    const char *schema_version_sql;
    /* For an engine where no one statement will do: a number in its place. */
    bool (*schema_version)(sb_link *link, uint64_t *version, const sb_job *job, sb_error *error);
    /* Optional, and cheaper still: a result that changes at least as often. */
    const char *activity_sql;
    bool (*read_schema)(sb_builder *builder, sb_error *error);

    const char *server_version_sql;
    const sb_requirement *requirements;
    size_t requirement_count;
} sb_driver;

/* Those of this build; NULL ends the list. */
extern const sb_driver *const sb_drivers[];

/* By any of the engine's names; NULL if this build lacks it. */
const sb_driver *sb_driver_named(sb_str engine);
