/* Forwards tools/list and tools/call to a remote MCP endpoint, whatever era either side is in. */
#pragma once

#include "sqlbridge/client/client.h"
#include "sqlbridge/mcp/message.h"

typedef struct sb_relay sb_relay;

/* Sends nothing until there is something to forward. */
sb_relay *sb_relay_new(sb_client *client, const sb_tool_policy *policy);
/* Ends the session with the server. Call it after cancelling every forward, before the client is
 * closed; free the relay once the loop has run out. */
void sb_relay_leave(sb_relay *relay);
void sb_relay_free(sb_relay *relay);

typedef struct sb_forward sb_forward;

/* Runs once, perhaps before the function that starts or cancels has returned. By then `response`
 * has gained the whole response unless the forward was cancelled. */
typedef void (*sb_forward_fn)(void *context);

/* Copies what it needs of the message. */
sb_forward *sb_forward_new(sb_relay *relay, const sb_mcp_message *message, sb_revision revision);
void sb_forward_free(sb_forward *forward);

void sb_forward_start(sb_forward *forward, sb_buf *response, sb_forward_fn done, void *context);
void sb_forward_cancel(sb_forward *forward);
