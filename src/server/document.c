/* Reads libyaml's tree. */
#include "document.h"

#include "sqlbridge/base/map.h"
#include "sqlbridge/json/write.h"

#include <assert.h>

/* libyaml's time grows with the square of the nesting, and with that of the anchors. */
constexpr int MAX_DEPTH = 32;
constexpr int MAX_ANCHORS = 1000;
/* What an alias stands for is read, and kept, once for each use. */
constexpr size_t MAX_EXPANDED_BYTES = 64 * SB_MIB;
constexpr int NODE_BYTES = 16;
/* How far `<<` may lead to a mapping that has its own. */
constexpr int MAX_MERGE_DEPTH = 4;

bool sb_field_fail(sb_document *document, sb_field field, const char *format, ...) {
    sb_buf why = {};
    va_list args;
    va_start(args, format);
    sb_buf_vprintf(&why, format, args);
    va_end(args);
    sb_error_set(document->error, SB_ERR_INVALID, "%s, line %zu: %s", document->path, field.line,
                 sb_buf_cstr(&why));
    sb_buf_fini(&why);
    return false;
}

static bool fail_syntax(sb_document *document, const yaml_parser_t *parser, sb_str text) {
    sb_field where = {.line = parser->problem_mark.line + 1};
    if (parser->error == YAML_READER_ERROR) {
        for (size_t i = 0; i < parser->problem_offset && i < text.len; i++)
            where.line += text.ptr[i] == '\n';
        return sb_field_fail(document, where, "%s. Save the file as UTF-8.", parser->problem);
    }
    bool at_tab = parser->buffer.pointer && *parser->buffer.pointer == '\t';
    return sb_field_fail(document, where, "%s%s. %s", parser->problem,
                         parser->context
                             ? sb_arena_format(document->arena, " %s from line %zu",
                                               parser->context, parser->context_mark.line + 1)
                             : "",
                         at_tab ? "Indent with spaces, not tabs."
                                : "Check the indentation, and quote a value that has punctuation.");
}

static void open_parser(yaml_parser_t *parser, sb_str text) {
    yaml_parser_initialize(parser);
    yaml_parser_set_input_string(parser, (const unsigned char *)text.ptr, text.len);
}

/* A size is that of the text with every alias written out. */
typedef struct {
    size_t start, size;
} extent;

typedef struct {
    int depth, roots;
    size_t size;
    extent *open[MAX_DEPTH]; /* of each list or mapping that has an anchor */
    sb_map anchors;          /* their extents */
    sb_arena arena;
} outline;

static extent *begin_node(outline *so_far, const yaml_char_t *anchor, size_t size) {
    so_far->size += size;
    if (!anchor)
        return nullptr;
    extent *node = SB_ARENA_NEW(&so_far->arena, extent, 1);
    *node = (extent){so_far->size - size, size};
    const char *name = sb_arena_dup(&so_far->arena, sb_str_from((const char *)anchor));
    sb_map_put(&so_far->anchors, sb_str_from(name), node);
    return node;
}

static bool follow(sb_document *document, outline *so_far, const yaml_event_t *event) {
    sb_field where = {.line = event->start_mark.line + 1};
    bool mapping = event->type == YAML_MAPPING_START_EVENT;
    if (mapping || event->type == YAML_SEQUENCE_START_EVENT) {
        if (so_far->depth == MAX_DEPTH)
            return sb_field_fail(document, where, "this is nested more than %d deep.", MAX_DEPTH);
        if (so_far->depth == 0 && so_far->roots++)
            return sb_field_fail(document, where, "a second document begins. Remove the `---`.");
        so_far->open[so_far->depth++] = begin_node(
            so_far, mapping ? event->data.mapping_start.anchor : event->data.sequence_start.anchor,
            NODE_BYTES);
    } else if (event->type == YAML_MAPPING_END_EVENT || event->type == YAML_SEQUENCE_END_EVENT) {
        assert(so_far->depth > 0);
        extent *node = so_far->open[--so_far->depth];
        if (node)
            node->size = so_far->size - node->start;
    } else if (event->type == YAML_SCALAR_EVENT) {
        begin_node(so_far, event->data.scalar.anchor, NODE_BYTES + event->data.scalar.length);
    } else if (event->type == YAML_ALIAS_EVENT) {
        const extent *node =
            sb_map_get(&so_far->anchors, sb_str_from((const char *)event->data.alias.anchor));
        so_far->size += node ? node->size : 0;
    }
    if (so_far->anchors.count > MAX_ANCHORS)
        return sb_field_fail(document, where, "there are more than %d anchors.", MAX_ANCHORS);
    return so_far->size <= MAX_EXPANDED_BYTES ||
           sb_field_fail(document, where, "with its aliases written out, the file passes %zu MiB.",
                         MAX_EXPANDED_BYTES / SB_MIB);
}

/* Finds what would be slow to load or read, or would be passed over in silence. */
static bool check_outline(sb_document *document, sb_str text) {
    yaml_parser_t parser;
    open_parser(&parser, text);
    outline so_far = {};
    bool ok = true;
    for (yaml_event_type_t type = YAML_NO_EVENT; ok && type != YAML_STREAM_END_EVENT;) {
        yaml_event_t event;
        ok = (yaml_parser_parse(&parser, &event) || fail_syntax(document, &parser, text)) &&
             follow(document, &so_far, &event);
        type = event.type;
        yaml_event_delete(&event);
    }
    sb_map_fini(&so_far.anchors);
    sb_arena_fini(&so_far.arena);
    yaml_parser_delete(&parser);
    return ok;
}

static sb_str scalar_of(const yaml_node_t *node) {
    if (node->type != YAML_SCALAR_NODE)
        return SB_STR("");
    return (sb_str){(const char *)node->data.scalar.value, node->data.scalar.length};
}

/* An unquoted value that begins with ! is read as a tag, and so lost. */
static bool is_tagged(const yaml_node_t *node) {
    return node->tag[0] == '!';
}

static sb_field field_of(const char *key, yaml_node_t *node, size_t line) {
    bool null = node && node->type == YAML_SCALAR_NODE && !is_tagged(node) &&
                node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
                (scalar_of(node).len == 0 || sb_str_is(scalar_of(node), "~") ||
                 sb_str_is_nocase(scalar_of(node), "null"));
    return (sb_field){key, null ? nullptr : node, line + 1};
}

static bool load_yaml(sb_document *document, sb_str text, sb_field *root) {
    if (!check_outline(document, text))
        return false;
    yaml_parser_t parser;
    open_parser(&parser, text);
    bool ok = yaml_parser_load(&parser, &document->yaml) || fail_syntax(document, &parser, text);
    yaml_parser_delete(&parser);
    if (ok)
        *root = field_of(nullptr, yaml_document_get_root_node(&document->yaml), 0);
    return ok;
}

/* JSON is YAML, except where it spells a character as two surrogates, \ud83d\ude00. */
static void json_to_yaml(sb_str json, sb_buf *yaml) {
    sb_buf scratch = {};
    for (const char *quote; (quote = sb_str_find(json, SB_STR("\"")));) {
        sb_json string = {quote, json.ptr + json.len};
        sb_str span = sb_json_span(string);
        sb_buf_add(yaml, (sb_str){json.ptr, (size_t)(quote - json.ptr)});
        if (sb_str_find_nocase(span, SB_STR("\\ud"))) {
            sb_buf_putc(yaml, '"');
            sb_json_escape(yaml, sb_json_view(string, &scratch));
            sb_buf_putc(yaml, '"');
        } else {
            sb_buf_add(yaml, span);
        }
        json = sb_str_skip(json, (size_t)(quote - json.ptr) + span.len);
    }
    sb_buf_add(yaml, json);
    sb_buf_fini(&scratch);
}

bool sb_document_load(sb_document *document, sb_str text, sb_field *root) {
    sb_json json;
    if (!sb_json_parse(text, &json, document->error))
        return load_yaml(document, text, root);
    sb_buf yaml = {};
    json_to_yaml(text, &yaml);
    bool ok = load_yaml(document, sb_buf_str(&yaml), root);
    sb_buf_fini(&yaml);
    return ok;
}

void sb_document_fini(sb_document *document) {
    yaml_document_delete(&document->yaml);
}

static size_t place_among(sb_str word, const char *const *words, size_t count) {
    size_t place = 0;
    while (place < count && !sb_str_is_nocase(word, words[place]))
        place++;
    return place;
}

typedef struct {
    const char *const *keys;
    size_t count;
    sb_field *fields;
} members;

static bool fail_unknown(sb_document *document, sb_str key, sb_field field, members wanted) {
    /* `{password: a,b}` makes a key with no value out of a password's tail. */
    if (!field.node)
        return sb_field_fail(document, field,
                             "unknown key with no value. Quote a value that has a comma.");
    const char *nearest = nullptr;
    size_t least = SIZE_MAX;
    for (size_t i = 0; i < wanted.count; i++) {
        size_t distance = sb_str_typo_distance(key, sb_str_from(wanted.keys[i]));
        nearest = distance < least ? wanted.keys[i] : nearest;
        least = SB_MIN(distance, least);
    }
    return sb_field_fail(document, field, "unknown key `%.*s`.%s", SB_STR_ARG(key),
                         nearest ? sb_arena_format(document->arena, " Did you mean `%s`?", nearest)
                                 : "");
}

/* A field's key stays NULL until it is met. What a merge brings never replaces what is there. */
static bool read_members(sb_document *document, sb_field mapping, members wanted, int merges) {
    if (mapping.node->type != YAML_MAPPING_NODE || merges > MAX_MERGE_DEPTH)
        return sb_field_fail(document, mapping, "expected `key: value` lines, such as `%s:`.",
                             wanted.keys[0]);
    sb_field merge = {};
    const yaml_node_pair_t *end = mapping.node->data.mapping.pairs.top;
    for (const yaml_node_pair_t *pair = mapping.node->data.mapping.pairs.start; pair < end;
         pair++) {
        const yaml_node_t *key = yaml_document_get_node(&document->yaml, pair->key);
        sb_str name = sb_str_trim(scalar_of(key));
        size_t place = place_among(name, wanted.keys, wanted.count);
        sb_field field =
            field_of(place < wanted.count ? wanted.keys[place] : nullptr,
                     yaml_document_get_node(&document->yaml, pair->value), key->start_mark.line);
        if (sb_str_is(name, "<<"))
            merge = field;
        else if (!field.key)
            return fail_unknown(document, name, field, wanted);
        else if (!wanted.fields[place].key)
            wanted.fields[place] = field;
        else if (merges == 0)
            return sb_field_fail(document, field, "`%s` is given twice.", field.key);
    }
    return !merge.node || read_members(document, merge, wanted, merges + 1);
}

bool sb_field_members(sb_document *document, sb_field mapping, const char *const *keys,
                      size_t count, sb_field *fields) {
    for (size_t i = 0; i < count; i++)
        fields[i] = (sb_field){.line = mapping.line};
    return !mapping.node || read_members(document, mapping, (members){keys, count, fields}, 0);
}

size_t sb_field_count(sb_field list) {
    if (!list.node || list.node->type != YAML_SEQUENCE_NODE)
        return list.node != nullptr;
    return (size_t)(list.node->data.sequence.items.top - list.node->data.sequence.items.start);
}

sb_field sb_field_item(sb_document *document, sb_field list, size_t index) {
    if (list.node->type != YAML_SEQUENCE_NODE)
        return list;
    yaml_node_t *node =
        yaml_document_get_node(&document->yaml, list.node->data.sequence.items.start[index]);
    return field_of(list.key, node, node->start_mark.line);
}

bool sb_field_is_scalar(sb_field field) {
    return field.node && field.node->type == YAML_SCALAR_NODE;
}

bool sb_field_exact(sb_document *document, sb_field field, const char **value) {
    if (!field.node)
        return true;
    sb_str text = scalar_of(field.node);
    if (!sb_field_is_scalar(field) || is_tagged(field.node) || memchr(text.ptr, 0, text.len))
        return sb_field_fail(document, field, "`%s` must be text. Put it in quotes.", field.key);
    *value = sb_arena_dup(document->arena, text);
    return true;
}

bool sb_field_text(sb_document *document, sb_field field, const char **value) {
    if (!sb_field_exact(document, field, value))
        return false;
    if (field.node)
        *value = sb_arena_dup(document->arena, sb_str_trim(sb_str_from(*value)));
    return true;
}

bool sb_field_bool(sb_document *document, sb_field field, bool *value) {
    return !field.node || sb_str_to_bool(sb_str_trim(scalar_of(field.node)), value) ||
           sb_field_fail(document, field, "`%s` must be true or false.", field.key);
}

bool sb_field_choice(sb_document *document, sb_field field, const char *const *choices,
                     size_t count, size_t *value) {
    if (!field.node)
        return true;
    size_t place = place_among(sb_str_trim(scalar_of(field.node)), choices, count);
    if (place < count) {
        *value = place;
        return true;
    }
    sb_buf list = {};
    for (size_t i = 0; i < count; i++)
        sb_buf_printf(&list, "%s\"%s\"", i ? ", " : "", choices[i]);
    sb_field_fail(document, field, "`%s` takes %s.", field.key, sb_buf_cstr(&list));
    sb_buf_fini(&list);
    return false;
}
