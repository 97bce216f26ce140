/* The part of DuckDB's C API that we use, as of version 1.5. It is declared here because the
 * library is loaded at run time, and most of its packages come without the header. */
#pragma once

#include "sqlbridge/base/error.h"

typedef struct duck_config *duck_config;
typedef struct duck_database *duck_database;
typedef struct duck_connection *duck_connection;
typedef struct duck_context *duck_context;
typedef struct duck_extracted *duck_extracted;
typedef struct duck_prepared *duck_prepared;
typedef struct duck_chunk *duck_chunk;
typedef struct duck_vector *duck_vector;
typedef struct duck_type *duck_type;
typedef struct duck_value *duck_value;

typedef enum { DUCK_SUCCESS, DUCK_FAILURE } duck_state;

typedef enum {
    DUCK_SELECT = 1,
    DUCK_EXPLAIN = 4,
    DUCK_CREATE = 7,
    DUCK_CALL = 19,
} duck_statement_type;

typedef enum {
    DUCK_BOOLEAN = 1,
    DUCK_TINYINT,
    DUCK_SMALLINT,
    DUCK_INTEGER,
    DUCK_BIGINT,
    DUCK_UTINYINT,
    DUCK_USMALLINT,
    DUCK_UINTEGER,
    DUCK_UBIGINT,
    DUCK_FLOAT,
    DUCK_DOUBLE,
    DUCK_TIMESTAMP,
    DUCK_DATE,
    DUCK_TIME,
    DUCK_INTERVAL,
    DUCK_HUGEINT,
    DUCK_VARCHAR,
    DUCK_BLOB,
    DUCK_DECIMAL,
    DUCK_TIMESTAMP_S,
    DUCK_TIMESTAMP_MS,
    DUCK_TIMESTAMP_NS,
    DUCK_ENUM,
    DUCK_LIST,
    DUCK_STRUCT,
    DUCK_MAP,
    DUCK_UUID,
    DUCK_UNION,
    DUCK_BIT,
    DUCK_TIME_TZ,
    DUCK_TIMESTAMP_TZ,
    DUCK_UHUGEINT,
    DUCK_ARRAY,
    DUCK_BIGNUM = 35,
    DUCK_NULL,
    DUCK_TIME_NS = 39,
    DUCK_TYPE_COUNT,
} duck_type_id;

typedef struct {
    uint64_t deprecated_counts[3];
    void *deprecated_pointers[2];
    void *internal;
} duck_result;

typedef struct {
    int32_t days;
} duck_date;

/* Every kind of time and timestamp. */
typedef struct {
    int64_t ticks;
} duck_time;

typedef struct {
    int32_t months;
    int32_t days;
    int64_t micros;
} duck_interval;

typedef struct {
    uint64_t lower;
    uint64_t upper;
} duck_huge;

typedef struct {
    const char *data;
    uint64_t size;
} duck_bits;

typedef struct {
    const char *data;
    uint64_t size;
    bool negative;
} duck_bignum;

constexpr int DUCK_INLINE_BYTES = 12;

typedef union {
    struct {
        uint32_t length;
        char text[DUCK_INLINE_BYTES];
    } inlined;
    struct {
        uint32_t length;
        char prefix[4];
        const char *text;
    } pointer;
} duck_string;

typedef struct {
    uint64_t offset;
    uint64_t length;
} duck_list;

/* The result, the name after "duckdb_", and the parameters. */
#define DUCK_FUNCTIONS(F)                                                                          \
    F(void, free, void *)                                                                          \
    F(duck_state, create_config, duck_config *)                                                    \
    F(duck_state, set_config, duck_config, const char *, const char *)                             \
    F(void, destroy_config, duck_config *)                                                         \
    F(duck_state, open_ext, const char *, duck_database *, duck_config, char **)                   \
    F(void, close, duck_database *)                                                                \
    F(duck_state, connect, duck_database, duck_connection *)                                       \
    F(void, disconnect, duck_connection *)                                                         \
    F(void, connection_get_client_context, duck_connection, duck_context *)                        \
    F(duck_value, client_context_get_config_option, duck_context, const char *, int *)             \
    F(void, destroy_client_context, duck_context *)                                                \
    F(uint64_t, extract_statements, duck_connection, const char *, duck_extracted *)               \
    F(const char *, extract_statements_error, duck_extracted)                                      \
    F(void, destroy_extracted, duck_extracted *)                                                   \
    F(duck_state, prepare_extracted_statement, duck_connection, duck_extracted, uint64_t,          \
      duck_prepared *)                                                                             \
    F(const char *, prepare_error, duck_prepared)                                                  \
    F(duck_statement_type, prepared_statement_type, duck_prepared)                                 \
    F(duck_state, bind_varchar, duck_prepared, uint64_t, const char *)                             \
    F(duck_state, bind_null, duck_prepared, uint64_t)                                              \
    F(duck_state, execute_prepared_streaming, duck_prepared, duck_result *)                        \
    F(void, destroy_prepare, duck_prepared *)                                                      \
    F(const char *, result_error, duck_result *)                                                   \
    F(uint64_t, column_count, duck_result *)                                                       \
    F(const char *, column_name, duck_result *, uint64_t)                                          \
    F(duck_type, column_logical_type, duck_result *, uint64_t)                                     \
    F(duck_chunk, fetch_chunk, duck_result)                                                        \
    F(void, destroy_result, duck_result *)                                                         \
    F(uint64_t, data_chunk_get_size, duck_chunk)                                                   \
    F(duck_vector, data_chunk_get_vector, duck_chunk, uint64_t)                                    \
    F(void, destroy_data_chunk, duck_chunk *)                                                      \
    F(void *, vector_get_data, duck_vector)                                                        \
    F(uint64_t *, vector_get_validity, duck_vector)                                                \
    F(duck_vector, list_vector_get_child, duck_vector)                                             \
    F(duck_vector, array_vector_get_child, duck_vector)                                            \
    F(duck_vector, struct_vector_get_child, duck_vector, uint64_t)                                 \
    F(duck_type_id, get_type_id, duck_type)                                                        \
    F(char *, logical_type_get_alias, duck_type)                                                   \
    F(uint8_t, decimal_width, duck_type)                                                           \
    F(uint8_t, decimal_scale, duck_type)                                                           \
    F(duck_type_id, decimal_internal_type, duck_type)                                              \
    F(duck_type_id, enum_internal_type, duck_type)                                                 \
    F(char *, enum_dictionary_value, duck_type, uint64_t)                                          \
    F(duck_type, list_type_child_type, duck_type)                                                  \
    F(duck_type, array_type_child_type, duck_type)                                                 \
    F(uint64_t, array_type_array_size, duck_type)                                                  \
    F(uint64_t, struct_type_child_count, duck_type)                                                \
    F(char *, struct_type_child_name, duck_type, uint64_t)                                         \
    F(duck_type, struct_type_child_type, duck_type, uint64_t)                                      \
    F(void, destroy_logical_type, duck_type *)                                                     \
    F(duck_value, create_float, float)                                                             \
    F(duck_value, create_date, duck_date)                                                          \
    F(duck_value, create_time, duck_time)                                                          \
    F(duck_value, create_time_ns, duck_time)                                                       \
    F(duck_value, create_time_tz_value, duck_time)                                                 \
    F(duck_value, create_timestamp, duck_time)                                                     \
    F(duck_value, create_timestamp_s, duck_time)                                                   \
    F(duck_value, create_timestamp_ms, duck_time)                                                  \
    F(duck_value, create_timestamp_ns, duck_time)                                                  \
    F(duck_value, create_timestamp_tz, duck_time)                                                  \
    F(duck_value, create_interval, duck_interval)                                                  \
    F(duck_value, create_uuid, duck_huge)                                                          \
    F(duck_value, create_bit, duck_bits)                                                           \
    F(duck_value, create_bignum, duck_bignum)                                                      \
    F(char *, get_varchar, duck_value)                                                             \
    F(void, destroy_value, duck_value *)

#define DUCK_MEMBER(result, name, ...) result (*name)(__VA_ARGS__); /* NOLINT: a declarator */
extern struct duck_api {
    DUCK_FUNCTIONS(DUCK_MEMBER)
} duck;

/* Fills in `duck`. The error says how to get the library. */
[[nodiscard]] bool sb_duck_load(sb_error *error);
