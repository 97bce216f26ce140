#include "sqlbridge/sql/lexer.h"

static const char *const NAMES[][5] = {
    [SB_DIALECT_POSTGRES] = {"postgres", "postgresql", "pg", "pgsql"},
    [SB_DIALECT_MYSQL] = {"mysql", "mariadb"},
    [SB_DIALECT_SQLITE] = {"sqlite", "sqlite3", "libsql"},
    [SB_DIALECT_DUCKDB] = {"duckdb"},
    [SB_DIALECT_MSSQL] = {"mssql", "sqlserver", "sql_server", "tsql"},
};

sb_dialect sb_dialect_named(sb_str name) {
    for (sb_dialect dialect = 0; dialect < SB_DIALECT_UNKNOWN; dialect++)
        for (const char *const *alias = NAMES[dialect]; *alias; alias++)
            if (sb_str_is_nocase(sb_str_trim(name), *alias))
                return dialect;
    return SB_DIALECT_UNKNOWN;
}
