/* A YAML or JSON file as a tree, with errors that give the line and never a value. */
#pragma once

#include "sqlbridge/base/arena.h"
#include "sqlbridge/base/error.h"

#include <yaml.h>

typedef struct {
    const char *path;
    yaml_document_t yaml;
    sb_arena *arena; /* for the text that is read */
    sb_error *error;
} sb_document;

/* A value, with the key that it stands under. `node` is NULL if it is absent or null. */
typedef struct {
    const char *key;
    yaml_node_t *node;
    size_t line;
} sb_field;

/* The caller sets the path, arena and error. Call sb_document_fini only after a success. */
[[nodiscard]] bool sb_document_load(sb_document *document, sb_str text, sb_field *root);
void sb_document_fini(sb_document *document);

/* Sets the error, for the field's line, and gives false. */
SB_PRINTF(3, 4) bool sb_field_fail(sb_document *document, sb_field field, const char *format, ...);

/* Fills `fields` from a mapping, in the order of `keys`, which match in any case. Any other key is
 * an error. An absent mapping has only absent fields. */
[[nodiscard]] bool sb_field_members(sb_document *document, sb_field mapping,
                                    const char *const *keys, size_t count, sb_field *fields);

/* A list's items. A single value counts as a list of one. */
size_t sb_field_count(sb_field list);
sb_field sb_field_item(sb_document *document, sb_field list, size_t index);

bool sb_field_is_scalar(sb_field field);

/* These leave `value` alone if the field is absent. Quotes make no difference. */
[[nodiscard]] bool sb_field_exact(sb_document *document, sb_field field, const char **value);
[[nodiscard]] bool sb_field_text(sb_document *document, sb_field field,
                                 const char **value); /* trimmed */
[[nodiscard]] bool sb_field_bool(sb_document *document, sb_field field, bool *value);
/* Gives the place among `choices`, in any case. */
[[nodiscard]] bool sb_field_choice(sb_document *document, sb_field field,
                                   const char *const *choices, size_t count, size_t *value);
