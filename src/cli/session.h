/* A command's requests, one at a time. While one is in flight the elapsed time shows, and an
 * interrupt stops the work at the backend and fails with SB_ERR_CANCELLED.
 *
 * The first request resolves the backend, unless the command did so in order to change it. What
 * these functions give lasts until the session closes. */
#pragma once

#include "cli.h"

/* Runs a tool for its answer, which may be an error. `arguments` is a JSON object. */
const sb_answer *sb_session_answer(sb_cli *cli, const char *tool, sb_json arguments);

/* Runs a tool for the backend's whole reply, which a failure may have too. `members` are the
 * arguments, written with json/write.h and no enclosing object; it is released here. */
SB_MUST_CHECK bool sb_session_tool(sb_cli *cli, const char *tool, sb_buf *members,
                                   sb_json *payload);
/* The same, adding the connection that was chosen. `members` may be NULL in both. */
SB_MUST_CHECK bool sb_session_tool_on_connection(sb_cli *cli, const char *tool, sb_buf *members,
                                                 sb_json *payload);

typedef struct {
    int status;   /* 0 if no reply came */
    sb_json body; /* missing if it was not JSON */
} sb_response;

/* For routes that no tool has. False unless the reply is a success in JSON. */
SB_MUST_CHECK bool sb_session_send(sb_cli *cli, sb_method method, const char *target,
                                   const char *body, sb_response *response);

void sb_session_close(sb_cli *cli);
