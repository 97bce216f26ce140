/* Remembers the reads that gave no FLOAT, so that the next page, or the same read for another key,
 * need not be prepared to find that out. A wrong guess costs only time. */
#include "link.h"

#include "sqlbridge/base/map.h"
#include "sqlbridge/sql/lexer.h"

uint64_t sb_mysql_shape(sb_str sql) {
    sb_lexer lexer = sb_lexer_start(sql, SB_DIALECT_MYSQL);
    uint64_t shape = 0;
    for (sb_token token; (token = sb_lexer_next(&lexer)).kind != SB_TOKEN_END;) {
        bool literal = token.kind == SB_TOKEN_NUMBER || token.kind == SB_TOKEN_STRING;
        shape = shape * 31 + (literal ? token.kind : sb_hash(token.text));
    }
    return shape;
}

bool sb_mysql_shape_is_exact(const sb_mysql_link *link, uint64_t shape) {
    return link->exact_shapes[shape % SB_MYSQL_SHAPES] == shape;
}

void sb_mysql_note_shape(sb_mysql_link *link, uint64_t shape, bool exact) {
    link->exact_shapes[shape % SB_MYSQL_SHAPES] = exact ? shape : 0;
}
