/* libpg_query recurses without a limit, prints a shared subtree once for each use, and takes a
 * thread-local key, of which a process has few, for each thread that ever calls it. So it gets
 * bounded input, on one thread with a stack to match. */
#include "tree.h"

#include "plan/tokens.h"
#include "sqlbridge/base/utf8.h"

#include <pg_query.h>
#include <stdlib.h>
#include <uv.h>

/* The deepest tree has a level for each byte, and a level takes under 200 bytes. */
constexpr size_t STACK_BYTES = SB_TREE_MAX_SQL_BYTES * SB_KIB;
constexpr size_t MAX_PRINTED_SQL_BYTES = 8 * SB_TREE_MAX_SQL_BYTES;

static struct {
    uv_once_t once;
    uv_mutex_t turn;
    uv_sem_t asked;
    uv_sem_t answered;
    const char *sql;
    char *tree;
} parser = {.once = UV_ONCE_INIT};

static void serve(void *) {
    for (;;) {
        uv_sem_wait(&parser.asked);
        PgQueryParseResult result = pg_query_parse(parser.sql);
        parser.tree = result.error ? nullptr : sb_strdup(result.parse_tree);
        pg_query_free_parse_result(result);
        uv_sem_post(&parser.answered);
    }
}

static void start(void) {
    uv_thread_t thread;
    uv_thread_options_t options = {UV_THREAD_HAS_STACK_SIZE, STACK_BYTES};
    if (uv_mutex_init(&parser.turn) || uv_sem_init(&parser.asked, 0) ||
        uv_sem_init(&parser.answered, 0) || uv_thread_create_ex(&thread, &options, serve, nullptr))
        abort();
}

/* In SET (a, b) = source, the source is printed for each column, and it can hold another such. */
static bool prints_within_bounds(const sb_tokens *tokens, sb_arena *arena) {
    size_t *items = SB_ARENA_NEW(arena, size_t, tokens->count + 1); /* of each open parenthesis */
    size_t depth = 0, printed = tokens->sql.len;
    bool assigns = false;
    for (size_t at = 0; at < tokens->count && printed <= MAX_PRINTED_SQL_BYTES; at++) {
        sb_token token = tokens->items[at];
        assigns |= sb_token_is(token, "set");
        if (token.kind == SB_TOKEN_BROKEN || sb_token_is_symbol(token, ';'))
            return false;
        if (sb_token_is_symbol(token, '('))
            items[++depth] = 1;
        else if (sb_token_is_symbol(token, ','))
            items[depth]++;
        else if (sb_token_is_symbol(token, ')') && depth > 0) {
            if (assigns && sb_token_is_symbol(sb_tokens_at(tokens, at + 1), '='))
                printed *= items[depth];
            depth--;
        }
    }
    return printed <= MAX_PRINTED_SQL_BYTES;
}

static bool is_safe(sb_str sql) {
    if (sql.len > SB_TREE_MAX_SQL_BYTES || !sb_utf8_valid(sql) || memchr(sql.ptr, '\0', sql.len))
        return false;
    sb_arena arena = {};
    sb_tokens tokens = sb_tokens_read(sql, SB_DIALECT_POSTGRES, &arena);
    sb_token verb = sb_tokens_at(&tokens, 0);
    bool safe = (sb_token_is_symbol(verb, '(') ||
                 sb_token_among(verb, "select with insert update delete copy")) &&
                prints_within_bounds(&tokens, &arena);
    sb_arena_fini(&arena);
    return safe;
}

char *sb_tree_parse(sb_str sql) {
    if (!is_safe(sql))
        return nullptr;
    char *text = sb_str_dup(sql);
    uv_once(&parser.once, start);
    uv_mutex_lock(&parser.turn);
    parser.sql = text;
    uv_sem_post(&parser.asked);
    uv_sem_wait(&parser.answered);
    char *tree = parser.tree;
    uv_mutex_unlock(&parser.turn);
    free(text);
    return tree;
}
