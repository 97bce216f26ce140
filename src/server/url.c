/* Takes URLs, paths and queries apart. */
#include "url.h"

static bool made_of(sb_str text, const char *others) {
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];
        if (!sb_is_alpha(c) && !sb_is_digit(c) && !(c && strchr(others, c)))
            return false;
    }
    return true;
}

bool sb_url_parse_authority(sb_str text, sb_url *url) {
    bool bracketed = sb_str_starts(text, "[");
    const char *end = sb_str_find(text, bracketed ? SB_STR("]") : SB_STR(":"));
    if (bracketed && !end)
        return false;
    url->host = end ? (sb_str){text.ptr, (size_t)(end - text.ptr) + bracketed} : text;
    sb_str name = bracketed ? (sb_str){text.ptr + 1, url->host.len - 2} : url->host;
    if (name.len == 0 || !made_of(name, bracketed ? ":." : "-._"))
        return false;

    sb_str rest = sb_str_skip(text, url->host.len);
    int64_t port = -1;
    if (rest.len && (rest.len < 2 || rest.ptr[0] != ':' || !sb_is_digit(rest.ptr[1]) ||
                     !sb_str_to_int(sb_str_skip(rest, 1), &port) || port > UINT16_MAX))
        return false;
    url->port = (int)port;
    return true;
}

bool sb_url_parse(sb_str text, sb_url *url) {
    url->https = sb_str_starts_nocase(text, "https://");
    if (!url->https && !sb_str_starts_nocase(text, "http://"))
        return false;
    sb_str rest = sb_str_skip(text, strlen(url->https ? "https://" : "http://"));
    const char *slash = sb_str_find(rest, SB_STR("/"));
    sb_str authority = {rest.ptr, slash ? (size_t)(slash - rest.ptr) : rest.len};
    url->path = sb_str_skip(rest, authority.len);
    return sb_url_parse_authority(authority, url) && sb_path_is_plain(url->path);
}

bool sb_path_is_plain(sb_str path) {
    return made_of(path, "/-._~%");
}

bool sb_path_matches(const char *pattern, sb_str path) {
    size_t at = 0;
    for (; *pattern; pattern++) {
        if (at == path.len || (*pattern == '{' ? path.ptr[at] == '/' : path.ptr[at] != *pattern))
            return false;
        if (*pattern != '{') {
            at++;
            continue;
        }
        pattern += strcspn(pattern, "}");
        while (at < path.len && path.ptr[at] != '/')
            at++;
    }
    return at == path.len;
}

bool sb_path_param(const char *pattern, sb_str path, const char *name, sb_str *value) {
    sb_str parts = sb_str_from(pattern);
    for (sb_str part; sb_str_split(&parts, '/', &part) && sb_str_split(&path, '/', value);)
        if (sb_str_starts(part, "{") && sb_str_is((sb_str){part.ptr + 1, part.len - 2}, name))
            return true;
    return false;
}

bool sb_query_param(sb_str query, const char *name, sb_str *value) {
    for (sb_str pair; sb_str_split(&query, '&', &pair);) {
        const char *equals = sb_str_find(pair, SB_STR("="));
        sb_str key = {pair.ptr, equals ? (size_t)(equals - pair.ptr) : pair.len};
        if (sb_str_is(key, name)) {
            *value = sb_str_skip(pair, key.len + (equals != nullptr));
            return true;
        }
    }
    return false;
}
