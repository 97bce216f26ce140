/* Derives a modern request's headers from its body. */
#include "sqlbridge/mcp/headers.h"

#include "sqlbridge/base/encoding.h"

#define WRAP_OPEN "=?base64?"
#define WRAP_CLOSE "?="
#define MARK "x-mcp-header"
constexpr int MAX_MARKS = 64;

static bool looks_wrapped(sb_str value) {
    return value.len >= strlen(WRAP_OPEN WRAP_CLOSE) && sb_str_starts(value, WRAP_OPEN) &&
           sb_str_ends(value, WRAP_CLOSE);
}

static bool needs_wrapping(sb_str value) {
    for (size_t i = 0; i < value.len; i++) {
        if ((unsigned char)value.ptr[i] < ' ' || (unsigned char)value.ptr[i] > '~')
            return true;
    }
    return !value.len || sb_str_trim(value).len != value.len || looks_wrapped(value);
}

void sb_mcp_put_header(sb_buf *lines, const char *name, sb_str value) {
    sb_buf_puts(lines, name);
    sb_buf_puts(lines, ": ");
    if (needs_wrapping(value)) {
        sb_buf_puts(lines, WRAP_OPEN);
        sb_base64_encode(lines, value, SB_BASE64_PADDED);
        sb_buf_puts(lines, WRAP_CLOSE);
    } else {
        sb_buf_add(lines, value);
    }
    sb_buf_putc(lines, '\n');
}

bool sb_mcp_unwrap_header(sb_buf *out, sb_str value) {
    if (!looks_wrapped(value)) {
        sb_buf_add(out, value);
        return true;
    }
    value = sb_str_skip(value, strlen(WRAP_OPEN));
    value.len -= strlen(WRAP_CLOSE);
    return sb_base64_decode(out, value);
}

typedef struct {
    sb_str names[MAX_MARKS];
    size_t count;
} marks;

static bool add_mark(marks *seen, sb_json mark, sb_json type) {
    if (sb_json_type_of(mark) != SB_JSON_STRING || seen->count == MAX_MARKS)
        return false;
    sb_str name = sb_str_skip(sb_json_span(mark), 1);
    name.len--;
    for (size_t i = 0; i < name.len; i++) {
        char c = name.ptr[i];
        if (!sb_is_alpha(c) && !sb_is_digit(c) && !strchr("!#$%&'*+-.^_`|~", c))
            return false;
    }
    for (size_t i = 0; i < seen->count; i++) {
        if (sb_str_eq_nocase(seen->names[i], name))
            return false;
    }
    seen->names[seen->count++] = name;
    return name.len && (sb_json_is(type, "string") || sb_json_is(type, "integer") ||
                        sb_json_is(type, "boolean"));
}

/* A mark may stand only in a schema that is reached through `properties` alone: a `direct` one. */
static bool marks_valid(sb_json schema, bool direct, marks *seen) {
    for (sb_json_iter member = sb_json_iterate(schema); sb_json_next(&member);) {
        if (sb_json_is(member.key, MARK)) {
            if (!direct || !add_mark(seen, member.value, sb_json_get(schema, "type")))
                return false;
        } else if (sb_json_is(member.key, "properties")) {
            for (sb_json_iter property = sb_json_iterate(member.value); sb_json_next(&property);) {
                if (!marks_valid(property.value, direct, seen))
                    return false;
            }
        } else if (!marks_valid(member.value, false, seen)) {
            return false;
        }
    }
    return true;
}

bool sb_mcp_tool_usable(sb_json tool) {
    marks seen = {};
    return sb_json_type_of(tool) == SB_JSON_OBJECT &&
           marks_valid(sb_json_get(tool, "inputSchema"), true, &seen);
}

static void put_marked(sb_buf *lines, sb_json schema, sb_json value, sb_arena *arena) {
    const char *mark = sb_json_dup(sb_json_get(schema, MARK), arena);
    if (mark && sb_json_is_set(value)) {
        sb_buf scratch = {};
        sb_mcp_put_header(lines, sb_arena_format(arena, "Mcp-Param-%s", mark),
                          sb_json_view(value, &scratch));
        sb_buf_fini(&scratch);
    }
    sb_json_iter property = sb_json_iterate(sb_json_get(schema, "properties"));
    while (sb_json_type_of(value) == SB_JSON_OBJECT && sb_json_next(&property) && property.key.at)
        put_marked(lines, property.value, sb_json_get(value, sb_json_dup(property.key, arena)),
                   arena);
}

void sb_mcp_put_param_headers(sb_buf *lines, sb_json tool, sb_json arguments) {
    sb_arena arena = {};
    put_marked(lines, sb_json_get(tool, "inputSchema"), arguments, &arena);
    sb_arena_fini(&arena);
}
