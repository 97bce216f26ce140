/* Reads a backend's URL with libcurl's own parser, so both see the same host. */
#include "sqlbridge/client/endpoint.h"

#include <curl/curl.h>
#include <uv.h>

/* Empty if the URL lacks it. */
static const char *part_of(CURLU *url, CURLUPart part, unsigned flags, sb_arena *arena) {
    char *text = nullptr;
    curl_url_get(url, part, &text, flags);
    const char *copy = sb_arena_dup(arena, sb_str_from(text));
    curl_free(text);
    return copy;
}

static bool is_loopback(const char *host) {
    unsigned char address[4];
    return sb_str_is_nocase(sb_str_from(host), "localhost") || strcmp(host, "[::1]") == 0 ||
           (uv_inet_pton(AF_INET, host, address) == 0 && address[0] == 127);
}

static bool read_parts(CURLU *url, bool has_scheme, sb_arena *arena, sb_endpoint *endpoint,
                       sb_error *error) {
    if (*part_of(url, CURLUPART_USER, 0, arena) || *part_of(url, CURLUPART_PASSWORD, 0, arena))
        return SB_FAIL(error, SB_ERR_INVALID,
                       "the backend's URL (--url) cannot hold a user or password. Give a token in "
                       "DEEPSQL_AUTH_TOKEN or --token-file.");
    if (*part_of(url, CURLUPART_QUERY, 0, arena) || *part_of(url, CURLUPART_FRAGMENT, 0, arena))
        return SB_FAIL(error, SB_ERR_INVALID,
                       "the backend's URL (--url) cannot have a part after ? or #.");
    endpoint->host = part_of(url, CURLUPART_HOST, 0, arena);
    endpoint->loopback = is_loopback(endpoint->host);
    if (!has_scheme && endpoint->loopback)
        curl_url_set(url, CURLUPART_SCHEME, "http", 0);
    endpoint->secure = strcmp(part_of(url, CURLUPART_SCHEME, 0, arena), "https") == 0;
    endpoint->port = part_of(url, CURLUPART_PORT, CURLU_DEFAULT_PORT, arena);

    sb_str path = sb_str_from(part_of(url, CURLUPART_PATH, 0, arena));
    while (sb_str_ends(path, "/"))
        path.len--;
    endpoint->relay = sb_str_ends(path, "/mcp");
    bool whole = endpoint->relay || sb_str_ends(path, "/api") || sb_str_find(path, SB_STR("/api/"));
    curl_url_set(url, CURLUPART_PATH,
                 sb_arena_format(arena, "%.*s%s", SB_STR_ARG(path), whole ? "" : "/api"), 0);
    endpoint->base = part_of(url, CURLUPART_URL, 0, arena);
    return true;
}

bool sb_endpoint_parse(const char *url, sb_arena *arena, sb_endpoint *endpoint, sb_error *error) {
    sb_str typed = sb_str_trim(sb_str_skip_bom(sb_str_from(url)));
    bool has_scheme = sb_str_find(typed, SB_STR("://"));
    if (has_scheme && !sb_str_starts_nocase(typed, "http://") &&
        !sb_str_starts_nocase(typed, "https://"))
        return SB_FAIL(error, SB_ERR_INVALID,
                       "the backend's URL (--url) must begin with https:// or http://. For a "
                       "database's URL, use --db.");
    const char *whole =
        sb_arena_format(arena, "%s%.*s", has_scheme ? "" : "https://", SB_STR_ARG(typed));
    CURLU *parsed = curl_url();
    CURLUcode code = curl_url_set(parsed, CURLUPART_URL, whole, 0);
    bool ok = code == CURLUE_OK
                  ? read_parts(parsed, has_scheme, arena, endpoint, error)
                  : SB_FAIL(error, SB_ERR_INVALID, "the backend's URL (--url) is not valid: %s.",
                            curl_url_strerror(code));
    curl_url_cleanup(parsed);
    return ok;
}
