/* Names and prose as words. */
#include "words.h"

#include "sqlbridge/base/utf8.h"

#include <sqlite3.h>
#include <stdlib.h>
#include <uv.h>

struct sb_stemmer {
    sqlite3 *db;
    fts5_tokenizer porter;
    Fts5Tokenizer *instance;
    uv_mutex_t *lock; /* the instance has buffers of its own */
};

static fts5_api *find_fts5(sqlite3 *db) {
    fts5_api *api = nullptr;
    sqlite3_stmt *statement = nullptr;
    if (sqlite3_prepare_v2(db, "SELECT fts5(?)", -1, &statement, nullptr) == SQLITE_OK) {
        sqlite3_bind_pointer(statement, 1, (void *)&api, "fts5_api_ptr", nullptr);
        sqlite3_step(statement);
    }
    sqlite3_finalize(statement);
    return api;
}

sb_stemmer *sb_stemmer_new(sb_error *error) {
    sb_stemmer *stemmer = SB_NEW(sb_stemmer);
    stemmer->lock = SB_NEW(uv_mutex_t);
    uv_mutex_init(stemmer->lock);
    const char *options[] = {"unicode61", "remove_diacritics", "2"};
    fts5_api *api = sqlite3_open(":memory:", &stemmer->db) ? nullptr : find_fts5(stemmer->db);
    void *context;
    if (api && api->xFindTokenizer(api, "porter", &context, &stemmer->porter) == SQLITE_OK &&
        stemmer->porter.xCreate(context, options, SB_COUNT(options), &stemmer->instance) ==
            SQLITE_OK)
        return stemmer;
    sb_stemmer_free(stemmer);
    sb_error_set(error, SB_ERR_UNSUPPORTED, "Schema search needs an SQLite library with FTS5.");
    return nullptr;
}

void sb_stemmer_free(sb_stemmer *stemmer) {
    if (stemmer->instance)
        stemmer->porter.xDelete(stemmer->instance);
    sqlite3_close(stemmer->db);
    uv_mutex_destroy(stemmer->lock);
    free(stemmer->lock);
    free(stemmer);
}

static bool is_upper(char c) {
    return sb_lower(c) != c;
}

static bool is_lower(char c) {
    return sb_upper(c) != c;
}

/* orderId, HTTPStatus and line2 are two words each, but IDs is one. */
static bool starts_word(sb_str text, size_t at) {
    char before = text.ptr[at - 1], here = text.ptr[at];
    sb_str after = sb_str_skip(text, at + 1);
    if (sb_is_digit(before) != sb_is_digit(here))
        return true;
    return is_upper(here) &&
           (is_lower(before) || (after.len > 1 && is_lower(after.ptr[0]) &&
                                 (after.ptr[0] != 's' || is_lower(after.ptr[1]))));
}

/* Chinese and Japanese have no spaces, so each of their characters is taken for a word. */
static bool is_ideograph(sb_str text) {
    uint32_t code_point;
    return sb_utf8_decode(text, &code_point) == 3 && code_point >= 0x3040 && code_point < 0xA000;
}

static void space_out(sb_str text, sb_buf *out) {
    size_t ideograph_end = 0;
    for (size_t at = 0; at < text.len; at++) {
        bool ideograph = text.ptr[at] & 0x80 && is_ideograph(sb_str_skip(text, at));
        if (at && (ideograph || at == ideograph_end || starts_word(text, at)))
            sb_buf_putc(out, ' ');
        if (ideograph)
            ideograph_end = at + 3;
        sb_buf_putc(out, text.ptr[at]);
    }
}

typedef struct {
    char *text;
    sb_arena *arena;
    sb_words words;
} reading;

static int add_word(void *context, int, const char *token, int length, int start, int end) {
    reading *job = context;
    sb_str stem = {token, (size_t)length};
    if (sb_str_ends(stem, "us")) /* Porter makes `statu` of status, but `status` of statuses */
        stem.len--;
    sb_word *word = SB_ARENA_PUSH(job->arena, job->words.items, job->words.count);
    word->stem = (sb_str){sb_arena_dup(job->arena, stem), stem.len};
    word->spelling = (sb_str){job->text + start, (size_t)(end - start)};
    word->capitalised = is_upper(job->text[start]);
    for (int at = start; at < end; at++)
        job->text[at] = sb_lower(job->text[at]);
    return SQLITE_OK;
}

sb_words sb_words_read(const sb_stemmer *stemmer, sb_str text, sb_arena *arena) {
    sb_buf spaced = {};
    space_out(sb_utf8_prefix(text, SB_WORDS_MAX_BYTES), &spaced);
    reading job = {.text = sb_arena_dup(arena, sb_buf_str(&spaced)), .arena = arena};
    uv_mutex_lock(stemmer->lock);
    stemmer->porter.xTokenize(stemmer->instance, &job, FTS5_TOKENIZE_DOCUMENT, job.text,
                              (int)spaced.len, add_word);
    uv_mutex_unlock(stemmer->lock);
    sb_buf_fini(&spaced);
    return job.words;
}

static uint32_t letters_of(sb_str text) {
    uint32_t letters = 0;
    for (size_t at = 0; at < text.len; at++)
        letters |= 1U << (text.ptr[at] & 31);
    return letters;
}

uint32_t sb_word_letters(sb_word word) {
    return letters_of(word.stem) & letters_of(word.spelling);
}
