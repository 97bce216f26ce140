/* JSON-RPC messages as MCP uses them. An id is kept as its JSON text, so it goes back exactly. */
#pragma once

#include "sqlbridge/json/write.h"

constexpr size_t SB_MCP_MAX_MESSAGE_BYTES = 4 * SB_MIB;
/* The start of MCP's own keys in `_meta`. */
#define SB_MCP_META "io.modelcontextprotocol/"
/* Our `serverInfo` and `clientInfo`. */
#define SB_MCP_IDENTITY "{\"name\":\"sqlbridge\",\"version\":\"" SB_VERSION "\"}"

/* Oldest first, so that they compare. */
typedef enum {
    SB_MCP_2024_11_05,
    SB_MCP_2025_03_26,
    SB_MCP_2025_06_18,
    SB_MCP_2025_11_25,
    SB_MCP_2026_07_28,
    SB_MCP_LAST_LEGACY = SB_MCP_2025_11_25, /* the last that opens with `initialize` */
    SB_MCP_MODERN = SB_MCP_2026_07_28,      /* each request names its revision in `_meta` */
} sb_revision;

const char *sb_revision_name(sb_revision revision);
[[nodiscard]] bool sb_revision_parse(sb_str name, sb_revision *revision);

enum {
    SB_RPC_PARSE_ERROR = -32700,
    SB_RPC_INVALID_REQUEST = -32600,
    SB_RPC_UNKNOWN_METHOD = -32601,
    SB_RPC_INVALID_PARAMS = -32602,
    SB_RPC_INTERNAL_ERROR = -32603,
    SB_RPC_HTTP_REFUSAL = -32000,
    SB_RPC_HEADER_MISMATCH = -32020,
    SB_RPC_MISSING_CAPABILITY = -32021,
    SB_RPC_UNSUPPORTED_VERSION = -32022,
};

typedef enum { SB_MCP_REQUEST, SB_MCP_NOTIFICATION, SB_MCP_RESPONSE } sb_mcp_kind;

/* Views of the text that was read. What the message lacks is missing or empty. */
typedef struct {
    sb_mcp_kind kind;
    sb_str id;
    sb_json method;
    sb_json params;
    sb_json name;      /* of params: the tool */
    sb_json arguments; /* of params */
    sb_json version;   /* of params._meta: present in the modern era only */
    sb_json client_capabilities;
    sb_json progress_token;
    sb_json result; /* of a response */
    sb_json error;  /* of a response */
} sb_mcp_message;

/* Reads UTF-8 JSON, less any byte order mark. A failure is SB_RPC_PARSE_ERROR. */
[[nodiscard]] bool sb_mcp_parse(sb_str text, sb_json *root, sb_error *error);

/* Reads one message, not a batch. A failure is SB_RPC_INVALID_REQUEST, and leaves the kind and any
 * usable id in `message`. */
[[nodiscard]] bool sb_mcp_read(sb_json value, sb_mcp_message *message, sb_error *error);

/* Whether it is a string or an integer, as ids and progress tokens are. */
bool sb_mcp_is_id(sb_json value);
/* Whether two ids that were read are the same, however their strings are escaped. */
bool sb_mcp_same_id(sb_str a, sb_str b);

/* Opens a message, leaving out an empty id. Close it with sb_json_close_object. */
void sb_mcp_open(sb_buf *out, sb_str id);

/* A whole error response. Over HTTP an unknown id is SB_STR("null"); on stdio it is empty. */
SB_PRINTF(4, 5) void sb_mcp_put_error(sb_buf *out, sb_str id, int code, const char *format, ...);

/* A whole progress notification. `token` is JSON text. */
void sb_mcp_put_progress(sb_buf *out, sb_revision revision, sb_str token, int64_t seconds);
