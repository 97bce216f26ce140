/* A command's requests, one at a time. While one is in flight the elapsed time shows, and an
 * interrupt stops the work at the backend and fails with SB_ERR_CANCELLED.
 *
 * The first request resolves the backend, unless the command has. A tool's answer and payload last
 * until the session closes. */
#pragma once

#include "cli.h"

#define SB_TOKENS_TARGET "/auth/mcp-tokens"
enum { SB_STATUS_OK = 200, SB_STATUS_UNAUTHORIZED = 401, SB_STATUS_SERVER_ERROR = 500 };

/* Runs a tool for its answer, which may be an error. `arguments` is a JSON object. */
const sb_answer *sb_session_answer(sb_cli *cli, const char *tool, sb_json arguments);

/* Where the next request's arguments or body are written, as members with no object around them. */
sb_buf *sb_session_arguments(sb_cli *cli);

/* Runs a tool for the backend's whole reply, which a failure may have too. */
[[nodiscard]] bool sb_session_tool(sb_cli *cli, const char *tool, sb_json *payload);
/* The same, adding the connection that was chosen. */
[[nodiscard]] bool sb_session_tool_on_connection(sb_cli *cli, const char *tool, sb_json *payload);

/* The same, for a list: the reply itself, or its member at `path`. Any other shape is a failure,
 * so that it cannot pass for an empty list. */
[[nodiscard]] bool sb_session_list(sb_cli *cli, const char *tool, const char *path,
                                   sb_json *payload);

/* Lets our server send a long result's first rows ahead of its reply. `take` gets each part, an
 * object with `columns` and `rows`, and writes it to stdout; the work is cancelled if that fails.
 */
[[nodiscard]] bool sb_session_take_parts(sb_cli *cli, void (*take)(void *context, sb_json part),
                                         void *context);

typedef struct {
    int status;   /* 0 if no reply came */
    sb_json body; /* missing if it was not JSON; lasts for the run */
} sb_response;

/* For routes that no tool has. False unless the reply is a success in JSON. */
[[nodiscard]] bool sb_session_send(sb_cli *cli, sb_method method, const char *target,
                                   sb_response *response);

/* Proves the token, and gives the caller. An MCP endpoint with no REST beside it gives no body. */
[[nodiscard]] bool sb_session_identify(sb_cli *cli, sb_response *caller);

void sb_session_close(sb_cli *cli);
