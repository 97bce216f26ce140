/* A user's JSON file, which may have comments and trailing commas. A change rewrites only the
 * member that it names, so every other byte stays as it was. */
#pragma once

#include "sqlbridge/json/read.h"

#include <cjson/cJSON.h>

typedef struct {
    sb_arena *arena; /* holds all of it */
    sb_str text;
    sb_str bare;  /* the text with spaces for its comments */
    sb_json root; /* an object, in a copy with spaces for trailing commas too */
} sb_document;

/* A path is a list of members' names that ends in NULL. */
#define SB_PATH(...) ((const char *const[]){__VA_ARGS__, nullptr})

/* `text` ends at its first NUL, and outlives the document. Blank text is an empty object. */
[[nodiscard]] bool sb_document_parse(sb_document *document, sb_str text, sb_arena *arena,
                                     sb_error *error);
/* So is a file that does not exist. Errors name the file. */
[[nodiscard]] bool sb_document_read(sb_document *document, const char *file, sb_arena *arena,
                                    sb_error *error);

/* Of members with one name the last counts, as in the programs that own these files. */
sb_json sb_document_get(const sb_document *document, const char *const *path);

/* Takes over `value`, and adds the objects on the way that are missing or null. Fails if one is
 * something else. A member that already has the value keeps its spelling. */
[[nodiscard]] bool sb_document_set(sb_document *document, const char *const *path, cJSON *value,
                                   sb_error *error);
void sb_document_remove(sb_document *document, const char *const *path);
