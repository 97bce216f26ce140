/* Writes the catalogue's entries as MCP tool definitions, in the JSON Schema that all clients take.
 */
#include "state.h"

#include "sqlbridge/json/write.h"

#include <cJSON.h>
#include <stdlib.h>

static const char *const type_names[] = {
    [SB_ARG_TEXT] = "string",   [SB_ARG_CONNECTION] = "string", [SB_ARG_ANY_CONNECTION] = "string",
    [SB_ARG_SQL] = "string",    [SB_ARG_INTEGER] = "integer",   [SB_ARG_NUMBER] = "number",
    [SB_ARG_BOOL] = "boolean",  [SB_ARG_CONFIRM] = "boolean",   [SB_ARG_CHOICE] = "string",
    [SB_ARG_OBJECT] = "object",
};

static void append_name(cJSON *array, sb_str name) {
    char *text = sb_str_dup(name);
    cJSON_AddItemToArray(array, cJSON_CreateString(text));
    free(text);
}

static bool has_range(const sb_arg *arg) {
    return arg->max && arg->max < SB_MAX_OFFSET;
}

/* Codex deletes the keywords for ranges and defaults, so the description repeats them. */
static void describe(cJSON *property, const sb_arg *arg) {
    sb_buf text = {};
    sb_buf_puts(&text, arg->about);
    if (has_range(arg))
        sb_buf_printf(&text, " %lld-%lld%s", (long long)arg->min, (long long)arg->max,
                      arg->fallback ? "," : ".");
    if (arg->fallback)
        sb_buf_printf(&text, " %s %s.", has_range(arg) ? "default" : "Default", arg->fallback);
    const char *whole = sb_buf_cstr(&text);
    if (*whole)
        cJSON_AddStringToObject(property, "description", whole + (*whole == ' '));
    sb_buf_fini(&text);
}

static void define_argument(cJSON *properties, const sb_arg *arg) {
    cJSON *property = cJSON_AddObjectToObject(properties, arg->name);
    cJSON_AddStringToObject(property, "type", type_names[arg->kind]);
    describe(property, arg);
    if (arg->kind == SB_ARG_INTEGER || arg->kind == SB_ARG_NUMBER)
        cJSON_AddNumberToObject(property, "minimum", (double)arg->min);
    if (has_range(arg))
        cJSON_AddNumberToObject(property, "maximum", (double)arg->max);
    if (arg->kind == SB_ARG_CHOICE) {
        cJSON *names = cJSON_AddArrayToObject(property, "enum");
        for (sb_str list = sb_str_from(arg->choices), name, wire;
             sb_next_pair(&list, &name, &wire);)
            append_name(names, name);
    }
    if (arg->fallback && arg->kind == SB_ARG_CHOICE)
        cJSON_AddStringToObject(property, "default", arg->fallback);
    else if (arg->fallback)
        cJSON_AddRawToObject(property, "default", arg->fallback);
}

static void require(cJSON *schema, const char *name) {
    cJSON *names = cJSON_GetObjectItemCaseSensitive(schema, "required");
    append_name(names ? names : cJSON_AddArrayToObject(schema, "required"), sb_str_from(name));
}

static void define_input(cJSON *schema, const sb_tool *tool) {
    cJSON_AddStringToObject(schema, "type", "object");
    cJSON *properties = cJSON_AddObjectToObject(schema, "properties");
    for (const sb_arg *arg = tool->args; arg->name; arg++) {
        define_argument(properties, arg);
        if (arg->required)
            require(schema, arg->name);
    }
}

static void define_shape(cJSON *schema, const sb_shape *shape) {
    if (shape->list) {
        cJSON_AddStringToObject(schema, "type", "array");
        schema = cJSON_AddObjectToObject(schema, "items");
    }
    const char *types[] = {shape->type, "null"};
    cJSON_AddItemToObject(schema, "type",
                          shape->nullable ? cJSON_CreateStringArray(types, SB_COUNT(types))
                                          : cJSON_CreateString(shape->type));
    if (!shape->members)
        return;
    cJSON *properties = cJSON_AddObjectToObject(schema, "properties");
    for (const sb_shape *member = shape->members; member->name; member++) {
        define_shape(cJSON_AddObjectToObject(properties, member->name), member);
        if (!member->optional)
            require(schema, member->name);
    }
    cJSON_AddFalseToObject(schema, "additionalProperties");
}

static void annotate(cJSON *hints, const sb_tool *tool, bool opened) {
    bool records = tool->effect == SB_SETS_RECORD || tool->effect == SB_ADDS_RECORD;
    cJSON_AddBoolToObject(hints, "readOnlyHint", !opened && !records);
    if (opened || records) {
        cJSON_AddBoolToObject(hints, "destructiveHint", opened);
        cJSON_AddBoolToObject(hints, "idempotentHint", tool->effect == SB_SETS_RECORD);
    }
    cJSON_AddFalseToObject(hints, "openWorldHint");
}

static cJSON *define_tool(const sb_tool *tool, bool opened, sb_definition_level level) {
    cJSON *definition = cJSON_CreateObject();
    cJSON_AddStringToObject(definition, "name", tool->name);
    if (level >= SB_DEFINE_FULL)
        cJSON_AddStringToObject(definition, "title", tool->title);
    cJSON_AddStringToObject(definition, "description", opened ? tool->about_opened : tool->about);
    define_input(cJSON_AddObjectToObject(definition, "inputSchema"), tool);
    if (level >= SB_DEFINE_FULL && tool->output)
        define_shape(cJSON_AddObjectToObject(definition, "outputSchema"),
                     &(sb_shape){.type = "object", .members = tool->output});
    if (level >= SB_DEFINE_ANNOTATED)
        annotate(cJSON_AddObjectToObject(definition, "annotations"), tool, opened);
    return definition;
}

void sb_toolbox_define(const sb_toolbox *toolbox, sb_definition_level level, sb_buf *out) {
    const sb_tool *tools[SB_MAX_TOOLS];
    size_t count = sb_catalogue_list(&toolbox->policy, tools);
    sb_buf_putc(out, '[');
    for (size_t i = 0; i < count; i++) {
        cJSON *definition =
            define_tool(tools[i], sb_guard_opens(&toolbox->policy, tools[i]), level);
        char *text = cJSON_PrintUnformatted(definition);
        sb_json_put_raw(out, nullptr, sb_str_from(text));
        cJSON_free(text);
        cJSON_Delete(definition);
    }
    sb_buf_putc(out, ']');
}
