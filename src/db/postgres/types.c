/* PostgreSQL's built-in types, and their text as our values. */
#include "types.h"

#include "sqlbridge/json/write.h"

#include <libpq-fe.h>

/* A longer byte string is cut, and a longer array stays as the server wrote it. */
constexpr size_t DECODED_MAX_BYTES = 64 * SB_MIB;

#define TYPE(oid, array_oid, name, kind) {oid, array_oid, name, name "[]", SB_VALUE_##kind}

/* The numbers are fixed in every version. The commonest come first. */
static const struct {
    unsigned oid, array_oid;
    const char *name, *array_name;
    sb_value_kind kind;
} types[] = {
    TYPE(23, 1007, "integer", INTEGER),
    TYPE(25, 1009, "text", TEXT),
    TYPE(20, 1016, "bigint", INTEGER),
    TYPE(1043, 1015, "character varying", TEXT),
    TYPE(1700, 1231, "numeric", DECIMAL),
    TYPE(1184, 1185, "timestamp with time zone", TEXT),
    TYPE(1114, 1115, "timestamp without time zone", TEXT),
    TYPE(16, 1000, "boolean", BOOL),
    TYPE(1082, 1182, "date", TEXT),
    TYPE(2950, 2951, "uuid", TEXT),
    TYPE(3802, 3807, "jsonb", JSON),
    TYPE(114, 199, "json", JSON),
    TYPE(701, 1022, "double precision", FLOAT),
    TYPE(700, 1021, "real", FLOAT),
    TYPE(21, 1005, "smallint", INTEGER),
    TYPE(17, 1001, "bytea", BYTES),
    TYPE(1042, 1014, "character", TEXT),
    TYPE(1083, 1183, "time without time zone", TEXT),
    TYPE(1266, 1270, "time with time zone", TEXT),
    TYPE(1186, 1187, "interval", TEXT),
    TYPE(18, 1002, "\"char\"", TEXT),
    TYPE(19, 1003, "name", TEXT),
    TYPE(26, 1028, "oid", INTEGER),
    TYPE(27, 1010, "tid", TEXT),
    TYPE(28, 1011, "xid", TEXT),
    TYPE(142, 143, "xml", TEXT),
    TYPE(600, 1017, "point", TEXT),
    TYPE(601, 1018, "lseg", TEXT),
    TYPE(602, 1019, "path", TEXT),
    TYPE(604, 1027, "polygon", TEXT),
    TYPE(628, 629, "line", TEXT),
    TYPE(718, 719, "circle", TEXT),
    TYPE(650, 651, "cidr", TEXT),
    TYPE(869, 1041, "inet", TEXT),
    TYPE(829, 1040, "macaddr", TEXT),
    TYPE(790, 791, "money", TEXT),
    TYPE(1560, 1561, "bit", TEXT),
    TYPE(1562, 1563, "bit varying", TEXT),
    TYPE(2205, 2210, "regclass", TEXT),
    TYPE(2206, 2211, "regtype", TEXT),
    TYPE(2249, 2287, "record", TEXT),
    TYPE(3220, 3221, "pg_lsn", TEXT),
    TYPE(3614, 3643, "tsvector", TEXT),
    TYPE(3615, 3645, "tsquery", TEXT),
    TYPE(3904, 3905, "int4range", TEXT),
    TYPE(3926, 3927, "int8range", TEXT),
    TYPE(3906, 3907, "numrange", TEXT),
    TYPE(3908, 3909, "tsrange", TEXT),
    TYPE(3910, 3911, "tstzrange", TEXT),
    TYPE(3912, 3913, "daterange", TEXT),
};

sb_pg_type sb_pg_type_of(unsigned oid) {
    for (size_t i = 0; i < SB_COUNT(types); i++) {
        bool array = oid == types[i].array_oid;
        if (array || oid == types[i].oid)
            return (sb_pg_type){array ? types[i].array_name : types[i].name, types[i].kind, array};
    }
    return (sb_pg_type){.kind = SB_VALUE_TEXT};
}

/* libpq reads both of bytea_output's forms. */
static sb_value decode_bytes(sb_str text, sb_buf *room) {
    size_t len = 0;
    unsigned char *bytes = PQunescapeBytea((const unsigned char *)text.ptr, &len);
    sb_buf_truncate(room, 0);
    sb_buf_add(room, (sb_str){(const char *)bytes, SB_MIN(len, DECODED_MAX_BYTES)});
    PQfreemem(bytes);
    return (sb_value){SB_VALUE_BYTES, sb_buf_str(room), len > room->len ? len : 0};
}

/* Takes one element off an array's text, without its quotes and backslashes. */
static const char *read_element(const char *at, sb_buf *element) {
    sb_buf_truncate(element, 0);
    if (*at != '"') {
        sb_buf_add(element, (sb_str){at, strcspn(at, ",}")});
        return at + element->len;
    }
    for (at++; *at && *at != '"'; at++)
        sb_buf_putc(element, *at == '\\' && at[1] ? *++at : *at);
    return at + (*at == '"');
}

static sb_value decode_array(sb_value_kind kind, sb_str text, sb_buf *room) {
    sb_buf element = {}, inner = {};
    sb_buf_truncate(room, 0);
    for (const char *at = text.ptr; *at;) {
        if (strchr("{},", *at)) {
            if (*at == '{')
                sb_json_open_array(room, nullptr);
            else if (*at == '}')
                sb_json_close_array(room);
            at++;
            continue;
        }
        bool quoted = *at == '"';
        at = read_element(at, &element);
        sb_str content = sb_str_from(sb_buf_cstr(&element));
        if (!quoted && sb_str_is(content, "NULL"))
            sb_json_put_null(room, nullptr);
        else
            sb_value_put_json(room, sb_pg_decode((sb_pg_type){.kind = kind}, content, &inner));
    }
    sb_buf_fini(&element);
    sb_buf_fini(&inner);
    return room->overflowed ? (sb_value){SB_VALUE_TEXT, text}
                            : (sb_value){SB_VALUE_JSON, sb_buf_str(room)};
}

sb_value sb_pg_decode(sb_pg_type type, sb_str text, sb_buf *room) {
    /* JSON has no place for the bounds of an array that does not start at 1: [0:1]={a,b}. */
    if (type.array)
        return text.ptr[0] == '{' && text.len <= DECODED_MAX_BYTES
                   ? decode_array(type.kind, text, room)
                   : (sb_value){SB_VALUE_TEXT, text};
    if (type.kind == SB_VALUE_BYTES)
        return decode_bytes(text, room);
    if (type.kind == SB_VALUE_BOOL)
        text = text.ptr[0] == 't' ? SB_STR("true") : SB_STR("false");
    return (sb_value){type.kind, text};
}
