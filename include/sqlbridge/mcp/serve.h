/* The server's side of MCP, for stdio and HTTP alike. It answers what needs no work, and tells
 * whoever holds the transport what to do about the rest:
 *
 *     sb_mcp_step step = sb_mcp_serve(&session, &message, out);
 *     if (step.action == SB_MCP_CALL_TOOL)
 *         sb_mcp_put_answer(out, message.id, step.revision, run(step.tool, message.arguments));
 */
#pragma once

#include "sqlbridge/mcp/message.h"
#include "sqlbridge/tools/call.h"

/* A stateless server makes one for each request. */
typedef struct {
    const sb_toolbox *toolbox; /* NULL if the tools are another server's */
    sb_revision oldest;        /* the oldest that `initialize` agrees to */
    sb_revision agreed;        /* for legacy requests; `initialize` changes it */
    bool stdio;                /* also serves shutdown, exit and the lists that are always empty */
    bool shut_down;            /* `shutdown` has come */
} sb_mcp_session;

typedef enum {
    SB_MCP_DONE,       /* the response is in `out`, if the message takes one */
    SB_MCP_CALL_TOOL,  /* run it, and answer with sb_mcp_put_answer */
    SB_MCP_LIST_TOOLS, /* only without a toolbox */
    SB_MCP_CANCEL,     /* stop that request, and send nothing more for it */
    SB_MCP_EXIT,
} sb_mcp_action;

typedef struct {
    sb_mcp_action action;
    int http_status;      /* 200, 202, 400 or 404 */
    sb_revision revision; /* that the response must suit */
    const sb_tool *tool;  /* to call; NULL without a toolbox */
    sb_str cancelled_id;
} sb_mcp_step;

sb_mcp_step sb_mcp_serve(sb_mcp_session *session, const sb_mcp_message *message, sb_buf *out);

/* The whole response to a tool call. */
void sb_mcp_put_answer(sb_buf *out, sb_str id, sb_revision revision, const sb_answer *answer);

/* The whole response to tools/call or tools/list, from another server's result in any revision.
 * A list keeps only the tools that `only` has, unless that is NULL. */
void sb_mcp_put_relayed(sb_buf *out, sb_str id, sb_revision revision, sb_json result,
                        const sb_toolbox *only);
