#include "walk.h"

#include "sqlbridge/base/utf8.h"

#include <stdio.h>

constexpr int QUOTED_MAX_BYTES = 64;

sb_walk sb_walk_start(sb_str sql, sb_dialect dialect, sb_sql_versions *versions) {
    sb_walk walk = {.sql = sb_str_skip_bom(sql), .lexer = sb_lexer_start(sql, dialect)};
    walk.lexer.versions = versions;
    walk.next = sb_lexer_next(&walk.lexer);
    sb_walk_advance(&walk);
    return walk;
}

void sb_walk_advance(sb_walk *walk) {
    walk->before = walk->previous;
    walk->previous = walk->token;
    walk->token = walk->next;
    walk->next = sb_lexer_next(&walk->lexer);
    walk->was_label = walk->is_label;
    walk->is_label = sb_token_is_symbol(walk->previous, '.') || sb_walk_follows(walk, "as");
    if (walk->token.kind == SB_TOKEN_BROKEN)
        sb_walk_invalid(walk, walk->lexer.problem);
}

bool sb_walk_accept(sb_walk *walk, const char *word) {
    bool found = sb_token_is(walk->token, word);
    if (found)
        sb_walk_advance(walk);
    return found;
}

sb_token sb_walk_after_next(const sb_walk *walk) {
    sb_lexer ahead = walk->lexer;
    return sb_lexer_next(&ahead);
}

static void record(sb_walk *walk, sb_sql_class class, const char *what) {
    if (walk->verdict.class >= class)
        return;
    walk->verdict.class = class;
    sb_buf reason = {};
    const char *mark = strstr(what, "%s");
    if (mark) {
        sb_buf_add(&reason, (sb_str){what, (size_t)(mark - what)});
        sb_utf8_printable(&reason, sb_utf8_prefix(walk->token.text, QUOTED_MAX_BYTES));
    }
    sb_buf_puts(&reason, mark ? mark + 2 : what);
    sb_place place = sb_utf8_place(walk->sql, (size_t)(walk->token.text.ptr - walk->sql.ptr));
    sb_str fitting = sb_utf8_prefix(sb_buf_str(&reason), sizeof walk->verdict.reason - 40);
    snprintf(walk->verdict.reason, sizeof walk->verdict.reason, "%.*s at line %zu, column %zu",
             SB_STR_ARG(fitting), place.line, place.column);
    sb_buf_fini(&reason);
}

void sb_walk_write(sb_walk *walk, const char *what) {
    walk->effects++;
    record(walk, SB_SQL_WRITE, what);
}

void sb_walk_invalid(sb_walk *walk, const char *what) {
    record(walk, SB_SQL_INVALID, what);
    walk->lexer.at = walk->lexer.end;
    walk->lexer.code_comment_end = nullptr;
    walk->token = walk->next = (sb_token){SB_TOKEN_END, {walk->lexer.end, 0}};
}
