/* No text crashes the filter, and none that it allows is a write to PostgreSQL's parser. */
#include "../unit/postgres_oracle.h"
#include "fuzz.h"
#include "sqlbridge/base/utf8.h"
#include "sqlbridge/sql/filter.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    sb_str sql = {(const char *)data, size};
    sb_sql_class blind = sb_sql_judge(sql, SB_DIALECT_UNKNOWN).class;
    for (sb_dialect dialect = 0; dialect < SB_DIALECT_UNKNOWN; dialect++) {
        sb_sql_verdict verdict = sb_sql_judge(sql, dialect);
        REQUIRE(blind == verdict.class || blind == SB_SQL_DEPENDS);
        REQUIRE(sb_utf8_valid(sb_str_from(verdict.reason)));
        REQUIRE((verdict.class == SB_SQL_READ) == !*verdict.reason);
        sb_str statement = sb_sql_statement(sql, dialect);
        if (verdict.class == SB_SQL_READ && dialect == SB_DIALECT_POSTGRES)
            REQUIRE(ask_postgres(sql) != PARSER_WRITES && ask_postgres(statement) != PARSER_WRITES);
    }
    return 0;
}
