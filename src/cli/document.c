/* JSON files to cJSON trees and back. */
#include "document.h"

#include "sqlbridge/base/os.h"
#include "sqlbridge/json/write.h"

#include <assert.h>
#include <stdlib.h>

bool sb_document_read(sb_cli *cli, const char *path, size_t max_bytes, sb_json *root) {
    *root = (sb_json){0};
    sb_buf file = {.limit = max_bytes};
    bool found = sb_file_read(path, &file, &cli->error);
    sb_str text = {sb_arena_dup(&cli->arena, sb_buf_str(&file)), file.len};
    sb_buf_fini(&file);
    if (!found)
        return cli->error.code == SB_ERR_NOT_FOUND;
    if (sb_str_trim(text).len == 0)
        return true;
    if (!sb_json_parse(text, root, &cli->error))
        return SB_FAIL(&cli->error, SB_ERR_INVALID, "%s is not plain JSON: %s", path,
                       cli->error.message);
    if (sb_json_type_of(*root) != SB_JSON_OBJECT)
        return SB_FAIL(&cli->error, SB_ERR_INVALID, "%s does not hold a JSON object.", path);
    return true;
}

static cJSON *raw_node(sb_json value) {
    char *text = sb_str_dup(sb_json_span(value));
    cJSON *node = cJSON_CreateRaw(text);
    free(text);
    return node;
}

static bool has_nul_in_a_key(sb_json object, sb_buf *scratch) {
    for (sb_json_iter it = sb_json_iterate(object); sb_json_next(&it);) {
        sb_str key = sb_json_view(it.key, scratch);
        if (memchr(key.ptr, '\0', key.len))
            return true;
    }
    return false;
}

cJSON *sb_document_tree(sb_json value) {
    sb_json_type type = sb_json_type_of(value);
    if (type == SB_JSON_NULL)
        return cJSON_CreateNull();
    if (type != SB_JSON_OBJECT && type != SB_JSON_MISSING)
        return raw_node(value);

    sb_buf key = {0};
    bool keep_whole = has_nul_in_a_key(value, &key);
    cJSON *object = keep_whole ? raw_node(value) : cJSON_CreateObject();
    for (sb_json_iter it = sb_json_iterate(value); !keep_whole && sb_json_next(&it);) {
        sb_buf_truncate(&key, 0);
        sb_json_text(it.key, &key);
        cJSON_AddItemToObject(object, sb_buf_cstr(&key), sb_document_tree(it.value));
    }
    sb_buf_fini(&key);
    return object;
}

void sb_document_set(cJSON *object, const char *name, cJSON *value) {
    if (cJSON_GetObjectItemCaseSensitive(object, name))
        cJSON_ReplaceItemInObjectCaseSensitive(object, name, value);
    else
        cJSON_AddItemToObject(object, name, value);
}

cJSON *sb_document_section(cJSON *object, const char *name) {
    if (!cJSON_IsObject(object))
        return NULL;
    cJSON *section = cJSON_GetObjectItemCaseSensitive(object, name);
    if (!section || cJSON_IsNull(section))
        sb_document_set(object, name, section = cJSON_CreateObject());
    return cJSON_IsObject(section) ? section : NULL;
}

const char *sb_document_text(sb_cli *cli, const cJSON *tree) {
    char *compact = cJSON_PrintUnformatted(tree);
    sb_json root;
    sb_error unused;
    bool parsed = sb_json_parse(sb_str_from(compact), &root, &unused);
    assert(parsed);
    (void)parsed;

    sb_buf pretty = {0};
    sb_json_pretty(&pretty, root);
    const char *text =
        sb_arena_format(&cli->arena, "%.*s\n", SB_STR_ARG(sb_str_trim(sb_buf_str(&pretty))));
    sb_buf_fini(&pretty);
    cJSON_free(compact);
    return text;
}

bool sb_document_write(sb_cli *cli, const char *path, const char *text, int mode) {
    const char *slash = strrchr(path, '/');
    assert(slash);
    const char *folder = sb_arena_dup(&cli->arena, (sb_str){path, (size_t)(slash - path)});
    return sb_dir_make(folder, &cli->error) &&
           sb_file_replace(path, sb_str_from(text), mode, &cli->error);
}
