/* Finds the end of a value in text that was checked. */
#include "scan.h"

static const char *skip_container(const char *at, const char *end) {
    for (int depth = 0;;) {
        char c = *at;
        if (c == '"') {
            at = skip_string(at, end);
            continue;
        }
        at++;
        if (c == '{' || c == '[')
            depth++;
        else if ((c == '}' || c == ']') && --depth == 0)
            return at;
    }
}

const char *sb_json_skip(const char *at, const char *end) {
    if (*at == '"')
        return skip_string(at, end);
    if (*at == '{' || *at == '[')
        return skip_container(at, end);
    while (at != end && *at > ' ' && *at != ',' && *at != ']' && *at != '}')
        at++;
    return at;
}
