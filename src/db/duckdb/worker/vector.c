/* The shape of a DuckDB column: its type, the types inside it, and their vectors. */
#include "worker.h"

#include <inttypes.h>

/* A type that is missing here cannot be read. */
static const char *const type_names[DUCK_TYPE_COUNT] = {
    [DUCK_BOOLEAN] = "BOOLEAN",
    [DUCK_TINYINT] = "TINYINT",
    [DUCK_SMALLINT] = "SMALLINT",
    [DUCK_INTEGER] = "INTEGER",
    [DUCK_BIGINT] = "BIGINT",
    [DUCK_HUGEINT] = "HUGEINT",
    [DUCK_UTINYINT] = "UTINYINT",
    [DUCK_USMALLINT] = "USMALLINT",
    [DUCK_UINTEGER] = "UINTEGER",
    [DUCK_UBIGINT] = "UBIGINT",
    [DUCK_UHUGEINT] = "UHUGEINT",
    [DUCK_BIGNUM] = "BIGNUM",
    [DUCK_DECIMAL] = "DECIMAL",
    [DUCK_FLOAT] = "FLOAT",
    [DUCK_DOUBLE] = "DOUBLE",
    [DUCK_DATE] = "DATE",
    [DUCK_TIME] = "TIME",
    [DUCK_TIME_NS] = "TIME_NS",
    [DUCK_TIME_TZ] = "TIME WITH TIME ZONE",
    [DUCK_TIMESTAMP] = "TIMESTAMP",
    [DUCK_TIMESTAMP_S] = "TIMESTAMP_S",
    [DUCK_TIMESTAMP_MS] = "TIMESTAMP_MS",
    [DUCK_TIMESTAMP_NS] = "TIMESTAMP_NS",
    [DUCK_TIMESTAMP_TZ] = "TIMESTAMP WITH TIME ZONE",
    [DUCK_INTERVAL] = "INTERVAL",
    [DUCK_VARCHAR] = "VARCHAR",
    [DUCK_BLOB] = "BLOB",
    [DUCK_BIT] = "BIT",
    [DUCK_UUID] = "UUID",
    [DUCK_ENUM] = "ENUM",
    [DUCK_LIST] = "LIST",
    [DUCK_ARRAY] = "ARRAY",
    [DUCK_STRUCT] = "STRUCT",
    [DUCK_MAP] = "MAP",
    [DUCK_UNION] = "UNION",
    [DUCK_NULL] = "NULL",
};

/* Takes over text that DuckDB allocated. */
static const char *keep(char *text, sb_arena *arena) {
    const char *copy = text ? sb_arena_dup(arena, sb_str_from(text)) : nullptr;
    duck.free(text);
    return copy;
}

/* A map lies in memory as a list of structs, and a union as a struct whose first field is a tag. */
static bool is_list(const sb_duck_reader *reader) {
    return reader->id == DUCK_LIST || reader->id == DUCK_MAP;
}

static bool is_struct(const sb_duck_reader *reader) {
    return reader->id == DUCK_STRUCT || reader->id == DUCK_UNION;
}

bool sb_duck_reader_init(sb_duck_reader *reader, duck_type type, sb_arena *arena) {
    duck_type_id id = duck.get_type_id(type);
    *reader = (sb_duck_reader){type, id, id, keep(duck.logical_type_get_alias(type), arena)};
    if (id == DUCK_DECIMAL) {
        reader->storage = duck.decimal_internal_type(type);
        reader->size = duck.decimal_scale(type);
    } else if (id == DUCK_ENUM) {
        reader->storage = duck.enum_internal_type(type);
    } else if (id == DUCK_ARRAY) {
        reader->size = duck.array_type_array_size(type);
    }
    reader->child_count = is_struct(reader) ? duck.struct_type_child_count(type)
                                            : is_list(reader) || id == DUCK_ARRAY;
    reader->children = SB_ARENA_NEW(arena, sb_duck_reader, reader->child_count);

    bool readable = id < DUCK_TYPE_COUNT && type_names[id];
    for (size_t i = 0; readable && i < reader->child_count; i++) {
        duck_type child = is_struct(reader) ? duck.struct_type_child_type(type, i)
                          : is_list(reader) ? duck.list_type_child_type(type)
                                            : duck.array_type_child_type(type);
        readable = sb_duck_reader_init(&reader->children[i], child, arena);
        if (is_struct(reader))
            reader->children[i].name = keep(duck.struct_type_child_name(type, i), arena);
    }
    return readable;
}

void sb_duck_reader_fini(sb_duck_reader *reader) {
    for (size_t i = 0; i < reader->child_count; i++)
        sb_duck_reader_fini(&reader->children[i]);
    duck.destroy_logical_type(&reader->type);
}

void sb_duck_reader_bind(sb_duck_reader *reader, duck_vector vector) {
    reader->data = duck.vector_get_data(vector);
    reader->validity = duck.vector_get_validity(vector);
    for (size_t i = 0; i < reader->child_count; i++)
        sb_duck_reader_bind(&reader->children[i],
                            is_struct(reader) ? duck.struct_vector_get_child(vector, i)
                            : is_list(reader) ? duck.list_vector_get_child(vector)
                                              : duck.array_vector_get_child(vector));
}

/* The fields of a struct and the labels of an enum are left out: the values show them. */
void sb_duck_write_type(const sb_duck_reader *reader, sb_buf *out) {
    if (reader->alias) {
        sb_buf_puts(out, reader->alias);
    } else if (reader->id == DUCK_DECIMAL) {
        sb_buf_printf(out, "DECIMAL(%d,%" PRIu64 ")", duck.decimal_width(reader->type),
                      reader->size);
    } else if (reader->id == DUCK_LIST) {
        sb_duck_write_type(reader->children, out);
        sb_buf_puts(out, "[]");
    } else if (reader->id == DUCK_ARRAY) {
        sb_duck_write_type(reader->children, out);
        sb_buf_printf(out, "[%" PRIu64 "]", reader->size);
    } else {
        sb_buf_puts(out, type_names[reader->id]);
    }
}
