/* The values in DuckDB's vectors as exact text, and nested ones as JSON. */
#include "number.h"
#include "worker.h"

#include "sqlbridge/base/encoding.h"
#include "sqlbridge/json/write.h"

#include <math.h>

#define AT(type) (((const type *)reader->data)[row])
constexpr int MAX_DIGITS = 39; /* of 128 bits */
constexpr int BIGNUM_HEAD_BYTES = 3;

typedef struct {
    __uint128_t magnitude;
    bool negative;
} integer;

static integer signed_integer(__int128_t value) {
    return (integer){value < 0 ? -(__uint128_t)value : (__uint128_t)value, value < 0};
}

static __uint128_t join(duck_huge halves) {
    return (__uint128_t)halves.upper << 64 | halves.lower;
}

static integer read_integer(const sb_duck_reader *reader, uint64_t row) {
    switch (reader->storage) {
    case DUCK_TINYINT:
        return signed_integer(AT(int8_t));
    case DUCK_SMALLINT:
        return signed_integer(AT(int16_t));
    case DUCK_INTEGER:
        return signed_integer(AT(int32_t));
    case DUCK_BIGINT:
        return signed_integer(AT(int64_t));
    case DUCK_HUGEINT:
        return signed_integer((__int128_t)join(AT(duck_huge)));
    case DUCK_UTINYINT:
        return (integer){AT(uint8_t)};
    case DUCK_USMALLINT:
        return (integer){AT(uint16_t)};
    case DUCK_UINTEGER:
        return (integer){AT(uint32_t)};
    case DUCK_UBIGINT:
        return (integer){AT(uint64_t)};
    default:
        return (integer){join(AT(duck_huge))};
    }
}

/* With the last `scale` digits after a point. */
static void write_number(integer number, size_t scale, sb_buf *out) {
    char text[MAX_DIGITS + sizeof "-0."];
    char *start = text + sizeof text;
    for (size_t place = 0; number.magnitude || place <= scale; place++) {
        if (place == scale && scale)
            *--start = '.';
        *--start = (char)('0' + number.magnitude % 10);
        number.magnitude /= 10;
    }
    if (number.negative)
        *--start = '-';
    sb_buf_add(out, (sb_str){start, (size_t)(text + sizeof text - start)});
}

static sb_str read_string(const sb_duck_reader *reader, uint64_t row) {
    const duck_string *string = &AT(duck_string);
    uint32_t length = string->inlined.length;
    return (sb_str){length <= DUCK_INLINE_BYTES ? string->inlined.text : string->pointer.text,
                    length};
}

/* After its head comes the magnitude, with every bit inverted if the number is negative. */
static duck_value make_bignum(sb_str stored) {
    bool negative = !(stored.ptr[0] & 0x80);
    sb_buf magnitude = {};
    for (size_t i = BIGNUM_HEAD_BYTES; i < stored.len; i++)
        sb_buf_putc(&magnitude, (char)(negative ? ~stored.ptr[i] : stored.ptr[i]));
    duck_value value = duck.create_bignum((duck_bignum){magnitude.data, magnitude.len, negative});
    sb_buf_fini(&magnitude);
    return value;
}

/* For the types that DuckDB is left to print. */
static duck_value make_value(const sb_duck_reader *reader, uint64_t row) {
    switch (reader->id) {
    case DUCK_FLOAT:
        return duck.create_float(AT(float));
    case DUCK_DATE:
        return duck.create_date(AT(duck_date));
    case DUCK_TIME:
        return duck.create_time(AT(duck_time));
    case DUCK_TIME_NS:
        return duck.create_time_ns(AT(duck_time));
    case DUCK_TIME_TZ:
        return duck.create_time_tz_value(AT(duck_time));
    case DUCK_TIMESTAMP:
        return duck.create_timestamp(AT(duck_time));
    case DUCK_TIMESTAMP_S:
        return duck.create_timestamp_s(AT(duck_time));
    case DUCK_TIMESTAMP_MS:
        return duck.create_timestamp_ms(AT(duck_time));
    case DUCK_TIMESTAMP_NS:
        return duck.create_timestamp_ns(AT(duck_time));
    case DUCK_TIMESTAMP_TZ:
        return duck.create_timestamp_tz(AT(duck_time));
    case DUCK_INTERVAL:
        return duck.create_interval(AT(duck_interval));
    case DUCK_UUID: /* stored with its first bit flipped, so that it sorts as a signed number */
        return duck.create_uuid((duck_huge){AT(duck_huge).lower, AT(duck_huge).upper ^ 1ull << 63});
    case DUCK_BIT:
        return duck.create_bit(
            (duck_bits){read_string(reader, row).ptr, read_string(reader, row).len});
    default:
        return make_bignum(read_string(reader, row));
    }
}

static void write_printed(const sb_duck_reader *reader, uint64_t row, sb_buf *out) {
    duck_value value = make_value(reader, row);
    char *printed = duck.get_varchar(value);
    sb_buf_add(out, sb_str_from(printed));
    duck.free(printed);
    duck.destroy_value(&value);
}

static void write_double(double value, sb_buf *out) {
    sb_number_text room;
    sb_buf_add(out, sb_number_from_double(&room, value));
}

static void put_json(const sb_duck_reader *reader, uint64_t row, sb_buf *out) {
    sb_buf scratch = {};
    sb_value_kind kind = sb_duck_write_value(reader, row, &scratch);
    sb_str text = sb_buf_str(&scratch);
    bool finite = kind != SB_VALUE_FLOAT || (text.len && sb_is_digit(text.ptr[text.len - 1]));
    if (kind == SB_VALUE_NULL) {
        sb_buf_puts(out, "null");
    } else if (kind == SB_VALUE_BYTES) {
        sb_buf_putc(out, '"');
        sb_base64_encode(out, text, SB_BASE64_PADDED);
        sb_buf_putc(out, '"');
    } else if (kind == SB_VALUE_TEXT || !finite) {
        sb_buf_putc(out, '"');
        sb_json_escape(out, text);
        sb_buf_putc(out, '"');
    } else {
        sb_buf_add(out, text);
    }
    out->overflowed |= scratch.overflowed;
    sb_buf_fini(&scratch);
}

static void write_items(const sb_duck_reader *items, duck_list list, sb_buf *out) {
    sb_buf_putc(out, '[');
    for (uint64_t i = 0; i < list.length && !out->overflowed; i++) {
        sb_buf_puts(out, i ? "," : "");
        put_json(items, list.offset + i, out);
    }
    sb_buf_putc(out, ']');
}

/* One without names, such as (1, 2), becomes an array. */
static void write_struct(const sb_duck_reader *reader, uint64_t row, sb_buf *out) {
    bool named = reader->child_count && reader->children[0].name[0];
    sb_buf_putc(out, named ? '{' : '[');
    for (size_t i = 0; i < reader->child_count; i++) {
        sb_buf_puts(out, i ? "," : "");
        if (named) {
            sb_buf_putc(out, '"');
            sb_json_escape(out, sb_str_from(reader->children[i].name));
            sb_buf_puts(out, "\":");
        }
        put_json(&reader->children[i], row, out);
    }
    sb_buf_putc(out, named ? '}' : ']');
}

/* DuckDB's JSON type also admits NaN and trailing commas, which makes such a value mere text. */
static sb_value_kind write_text(const sb_duck_reader *reader, uint64_t row, sb_buf *out) {
    sb_str text = read_string(reader, row);
    sb_buf_add(out, text);
    sb_json root;
    sb_error ignored;
    bool is_json = reader->alias && strcmp(reader->alias, "JSON") == 0;
    return is_json && sb_json_parse(text, &root, &ignored) ? SB_VALUE_JSON : SB_VALUE_TEXT;
}

static void write_label(const sb_duck_reader *reader, uint64_t row, sb_buf *out) {
    char *label =
        duck.enum_dictionary_value(reader->type, (uint64_t)read_integer(reader, row).magnitude);
    sb_buf_add(out, sb_str_from(label));
    duck.free(label);
}

sb_value_kind sb_duck_write_value(const sb_duck_reader *reader, uint64_t row, sb_buf *out) {
    if (reader->id == DUCK_NULL ||
        (reader->validity && !(reader->validity[row / 64] >> row % 64 & 1)))
        return SB_VALUE_NULL;
    switch (reader->id) {
    case DUCK_BOOLEAN:
        sb_buf_puts(out, AT(uint8_t) ? "true" : "false");
        return SB_VALUE_BOOL;
    case DUCK_TINYINT:
    case DUCK_SMALLINT:
    case DUCK_INTEGER:
    case DUCK_BIGINT:
    case DUCK_HUGEINT:
    case DUCK_UTINYINT:
    case DUCK_USMALLINT:
    case DUCK_UINTEGER:
    case DUCK_UBIGINT:
    case DUCK_UHUGEINT:
        write_number(read_integer(reader, row), 0, out);
        return SB_VALUE_INTEGER;
    case DUCK_DECIMAL:
        write_number(read_integer(reader, row), reader->size, out);
        return SB_VALUE_DECIMAL;
    case DUCK_BIGNUM:
        write_printed(reader, row, out);
        return SB_VALUE_INTEGER;
    case DUCK_DOUBLE:
        write_double(AT(double), out);
        return SB_VALUE_FLOAT;
    case DUCK_FLOAT: /* as a double, 0.1 would gain digits that were never stored */
        if (isfinite(AT(float)))
            write_printed(reader, row, out);
        else
            write_double(AT(float), out);
        return SB_VALUE_FLOAT;
    case DUCK_VARCHAR:
        return write_text(reader, row, out);
    case DUCK_BLOB:
        sb_buf_add(out, read_string(reader, row));
        return SB_VALUE_BYTES;
    case DUCK_ENUM:
        write_label(reader, row, out);
        return SB_VALUE_TEXT;
    case DUCK_LIST:
    case DUCK_MAP:
        write_items(reader->children, AT(duck_list), out);
        return SB_VALUE_JSON;
    case DUCK_ARRAY:
        write_items(reader->children, (duck_list){row * reader->size, reader->size}, out);
        return SB_VALUE_JSON;
    case DUCK_STRUCT:
        write_struct(reader, row, out);
        return SB_VALUE_JSON;
    case DUCK_UNION:
        return sb_duck_write_value(
            &reader->children[1 + read_integer(reader->children, row).magnitude], row, out);
    default:
        write_printed(reader, row, out);
        return SB_VALUE_TEXT;
    }
}
