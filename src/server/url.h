/* The parts of an http or https URL, and the matching of paths. Results are views of the input. */
#pragma once

#include "sqlbridge/base/str.h"

typedef struct {
    bool https;
    sb_str host; /* an IPv6 address keeps its brackets */
    int port;    /* -1 if there is none */
    sb_str path;
} sb_url;

/* False for another scheme, or a user name, query or fragment. */
[[nodiscard]] bool sb_url_parse(sb_str text, sb_url *url);
/* Reads HOST or HOST:PORT. */
[[nodiscard]] bool sb_url_parse_authority(sb_str text, sb_url *url);

/* Whether it has only slashes and what needs no escaping. */
bool sb_path_is_plain(sb_str path);
/* Whether `path` fits a pattern such as /connections/{connection}/schema. */
bool sb_path_matches(const char *pattern, sb_str path);
/* What stands for {name} in a path that fits, still encoded. */
[[nodiscard]] bool sb_path_param(const char *pattern, sb_str path, const char *name, sb_str *value);
/* The first value of `name` in a query, still encoded. */
[[nodiscard]] bool sb_query_param(sb_str query, const char *name, sb_str *value);
