/* The HTTP headers in which the modern era repeats parts of a request. */
#pragma once

#include "sqlbridge/mcp/message.h"

/* Appends "Name: value\n", with the value wrapped in base64 unless a header carries it as it is. */
void sb_mcp_put_header(sb_buf *lines, const char *name, sb_str value);

/* Appends what the value of Mcp-Name stands for. False if its wrapping is broken. */
[[nodiscard]] bool sb_mcp_unwrap_header(sb_buf *out, sb_str value);

/* Whether a tool's definition is an object that uses `x-mcp-header` as the protocol allows. */
bool sb_mcp_tool_usable(sb_json tool);

/* Appends an Mcp-Param line for each argument that a usable tool's definition marks. */
void sb_mcp_put_param_headers(sb_buf *lines, sb_json tool, sb_json arguments);
