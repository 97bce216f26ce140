/* The columns and cells of MySQL's text protocol as ours. */
#include "link.h"

#include "sqlbridge/json/read.h"

#include <inttypes.h>
#include <stdio.h>

constexpr int BINARY_CHARSET = 63;
/* The most that each size of BLOB holds; a TEXT's length is given in 4-byte characters. */
constexpr unsigned long TINY_BYTES = 0xFF;
constexpr unsigned long PLAIN_BYTES = 0xFFFF;
constexpr unsigned long MEDIUM_BYTES = 0xFFFFFF;
constexpr int CHARACTER_BYTES = 4;

typedef struct {
    enum enum_field_types type;
    sb_value_kind kind;
    const char *name;
    const char *variant; /* if an integer is unsigned, or text is binary */
} type_entry;

static const type_entry types[] = {
    {MYSQL_TYPE_LONG, SB_VALUE_INTEGER, "int", "int unsigned"},
    {MYSQL_TYPE_LONGLONG, SB_VALUE_INTEGER, "bigint", "bigint unsigned"},
    {MYSQL_TYPE_TINY, SB_VALUE_INTEGER, "tinyint", "tinyint unsigned"},
    {MYSQL_TYPE_SHORT, SB_VALUE_INTEGER, "smallint", "smallint unsigned"},
    {MYSQL_TYPE_INT24, SB_VALUE_INTEGER, "mediumint", "mediumint unsigned"},
    {MYSQL_TYPE_YEAR, SB_VALUE_INTEGER, "year"},
    {MYSQL_TYPE_BIT, SB_VALUE_INTEGER, "bit"},
    {MYSQL_TYPE_NEWDECIMAL, SB_VALUE_DECIMAL, "decimal"},
    {MYSQL_TYPE_FLOAT, SB_VALUE_FLOAT, "float"},
    {MYSQL_TYPE_DOUBLE, SB_VALUE_FLOAT, "double"},
    {MYSQL_TYPE_DATE, SB_VALUE_TEXT, "date"},
    {MYSQL_TYPE_TIME, SB_VALUE_TEXT, "time"},
    {MYSQL_TYPE_DATETIME, SB_VALUE_TEXT, "datetime"},
    {MYSQL_TYPE_TIMESTAMP, SB_VALUE_TEXT, "timestamp"},
    {MYSQL_TYPE_VAR_STRING, SB_VALUE_TEXT, "varchar", "varbinary"},
    {MYSQL_TYPE_STRING, SB_VALUE_TEXT, "char", "binary"},
    {MYSQL_TYPE_TINY_BLOB, SB_VALUE_TEXT, "tinytext", "tinyblob"},
    {MYSQL_TYPE_BLOB, SB_VALUE_TEXT, "text", "blob"},
    {MYSQL_TYPE_MEDIUM_BLOB, SB_VALUE_TEXT, "mediumtext", "mediumblob"},
    {MYSQL_TYPE_LONG_BLOB, SB_VALUE_TEXT, "longtext", "longblob"},
    {MYSQL_TYPE_ENUM, SB_VALUE_TEXT, "enum"},
    {MYSQL_TYPE_SET, SB_VALUE_TEXT, "set"},
    {MYSQL_TYPE_JSON, SB_VALUE_JSON, "json"},
    {MYSQL_TYPE_GEOMETRY, SB_VALUE_BYTES, "geometry"},
};

static sb_str attribute(const MYSQL_FIELD *field, enum mariadb_field_attr_t which) {
    MARIADB_CONST_STRING text = {};
    mariadb_field_attr(&text, field, which);
    return (sb_str){text.str, text.length};
}

/* The protocol sends several types under one number. */
static enum enum_field_types declared_type(const MYSQL_FIELD *field) {
    if (sb_str_is(attribute(field, MARIADB_FIELD_ATTR_FORMAT_NAME), "json"))
        return MYSQL_TYPE_JSON;
    if (field->type == MYSQL_TYPE_STRING && field->flags & (ENUM_FLAG | SET_FLAG))
        return field->flags & ENUM_FLAG ? MYSQL_TYPE_ENUM : MYSQL_TYPE_SET;
    if (field->type != MYSQL_TYPE_BLOB)
        return field->type;
    unsigned long bytes =
        field->length / (field->charsetnr == BINARY_CHARSET ? 1 : CHARACTER_BYTES);
    return bytes <= TINY_BYTES     ? MYSQL_TYPE_TINY_BLOB
           : bytes <= PLAIN_BYTES  ? MYSQL_TYPE_BLOB
           : bytes <= MEDIUM_BYTES ? MYSQL_TYPE_MEDIUM_BLOB
                                   : MYSQL_TYPE_LONG_BLOB;
}

sb_result_column sb_mysql_column(const MYSQL_FIELD *field, sb_value_kind *kind) {
    bool binary = field->charsetnr == BINARY_CHARSET;
    type_entry entry = {.kind = binary ? SB_VALUE_BYTES : SB_VALUE_TEXT};
    enum enum_field_types type = declared_type(field);
    for (size_t i = 0; i < SB_COUNT(types); i++)
        if (types[i].type == type)
            entry = types[i];
    bool textual = entry.kind == SB_VALUE_TEXT;
    bool varies = entry.variant && (textual ? binary : field->flags & UNSIGNED_FLAG);
    *kind = textual && varies ? SB_VALUE_BYTES : entry.kind;

    sb_str added_type = attribute(field, MARIADB_FIELD_ATTR_DATA_TYPE_NAME); /* uuid, inet6 */
    return (sb_result_column){
        .name = {field->name, field->name_length},
        .type = added_type.len ? added_type : sb_str_from(varies ? entry.variant : entry.name),
    };
}

/* A BIT that was computed, as by MAX(flags), may come as digits already. */
static bool holds_bits(const MYSQL_FIELD *field, sb_str cell) {
    return !(field->flags & BINARY_FLAG) && cell.len == (field->length + 7) / 8;
}

static sb_str bits_as_number(sb_str bytes, sb_mysql_digits *digits) {
    uint64_t number = 0;
    for (size_t i = 0; i < bytes.len; i++)
        number = number << 8 | (unsigned char)bytes.ptr[i];
    snprintf(digits->text, sizeof digits->text, "%" PRIu64, number);
    return sb_str_from(digits->text);
}

static sb_str without_zero_fill(sb_str number) {
    while (number.len > 1 && number.ptr[0] == '0' && sb_is_digit(number.ptr[1]))
        number = sb_str_skip(number, 1);
    return number;
}

/* MariaDB's JSON is text with a check, which can be switched off. */
static bool is_json(sb_str text) {
    sb_json root;
    sb_error ignored;
    return sb_json_parse(text, &root, &ignored);
}

sb_value sb_mysql_value(const MYSQL_FIELD *field, sb_value_kind kind, sb_str cell,
                        sb_mysql_digits *digits) {
    if (!cell.ptr)
        return (sb_value){SB_VALUE_NULL, SB_STR("")};
    if (field->type == MYSQL_TYPE_BIT && holds_bits(field, cell))
        cell = bits_as_number(cell, digits);
    else if (field->flags & ZEROFILL_FLAG)
        cell = without_zero_fill(cell);
    else if (kind == SB_VALUE_JSON && !is_json(cell))
        kind = SB_VALUE_TEXT;
    return (sb_value){kind, cell};
}
