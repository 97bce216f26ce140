/* A user's JSON file, read and changed without losing anything in it. */
#pragma once

#include "cli.h"

#include <cjson/cJSON.h>

/* The file's object; missing if there is no file or it is blank. SB_ERR_INVALID if it is not
 * strict JSON, as one with comments is not. */
SB_MUST_CHECK bool sb_document_read(sb_cli *cli, const char *path, size_t max_bytes, sb_json *root);

/* A tree to change, an empty object if `value` is missing. Strings and numbers are raw nodes with
 * their own text, since cJSON would round a long number and end a string at \u0000. */
cJSON *sb_document_tree(sb_json value);

/* Puts `value`, which the object then owns, in the place of a member, or after the last. */
void sb_document_set(cJSON *object, const char *name, cJSON *value);
/* The member that is an object, added if it is missing or null; NULL if it is something else. */
cJSON *sb_document_section(cJSON *object, const char *name);

/* Indented, with a final newline. */
const char *sb_document_text(sb_cli *cli, const cJSON *tree);

/* Replaces a file whole or not at all, making its folder if need be. */
SB_MUST_CHECK bool sb_document_write(sb_cli *cli, const char *path, const char *text, int mode);
