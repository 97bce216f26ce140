/* Finds secrets in free text by what stands before them. */
#include "redact.h"

#include "sqlbridge/tools/rest.h"

/* A key may have any beginning, as in client_secret or PGPASSWORD. */
static const char *const secret_keys[] = {"password", "passwd", "secret",     "token",
                                          "api_key",  "apikey", "secret_key", "private_key"};

static size_t count_while(sb_str text, size_t at, const char *set, bool in_set) {
    size_t end = at;
    while (end < text.len && (text.ptr[end] && strchr(set, text.ptr[end])) == in_set)
        end++;
    return end - at;
}

/* A secret's place in the text that starts with what announces it. */
typedef struct {
    size_t start, len;
} place;

static place value_at(sb_str text, size_t at) {
    if (at < text.len && (text.ptr[at] == '"' || text.ptr[at] == '\''))
        return (place){at + 1, count_while(text, at + 1, text.ptr[at] == '"' ? "\"" : "'", false)};
    return (place){at, count_while(text, at, " \t\r\n\"';&,", false)};
}

static place user_information(sb_str text) {
    size_t start = strlen("://");
    size_t end = start;
    /* To the last @, since a pasted password may hold one; a later URL is searched by itself. */
    for (size_t at = start; at < text.len && !sb_is_space(text.ptr[at]) &&
                            !sb_str_starts(sb_str_skip(text, at), "://");
         at++)
        if (text.ptr[at] == '@')
            end = at;
    bool placeholder = sb_str_is((sb_str){text.ptr + start, end - start}, "USER:PASSWORD");
    return (place){start, placeholder ? 0 : end - start};
}

static place secret_after(sb_str text) {
    if (sb_str_starts(text, "://"))
        return user_information(text);
    if (sb_str_starts(text, SB_TOKEN_PREFIX))
        return value_at(text, 0);
    if (sb_str_starts_nocase(text, "bearer "))
        return value_at(text, strlen("bearer") + count_while(text, strlen("bearer"), " ", true));
    for (size_t i = 0; i < SB_COUNT(secret_keys); i++) {
        if (!sb_str_starts_nocase(text, secret_keys[i]))
            continue;
        size_t at = strlen(secret_keys[i]);
        at += count_while(text, at, "\"' ", true);
        if (at < text.len && (text.ptr[at] == '=' || text.ptr[at] == ':'))
            return value_at(text, at + 1 + count_while(text, at + 1, " ", true));
    }
    return (place){0};
}

void sb_redact(sb_buf *out, sb_str text) {
    while (text.len) {
        place secret = secret_after(text);
        sb_buf_add(out, (sb_str){text.ptr, secret.len ? secret.start : 1});
        if (secret.len)
            sb_buf_puts(out, "[REDACTED]");
        text = sb_str_skip(text, secret.len ? secret.start + secret.len : 1);
    }
}
