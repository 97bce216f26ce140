/* Finds a request's route, and takes it through the gate to its handler. */
#pragma once

#include "gate.h"

/* Answers any HTTP request. `server` is the sb_server. */
void sb_router_serve(void *server, const sb_http_request *request, sb_http_response *response);

/* Carries a tool call's request without leaving the process. The visit has passed the token and
 * rate steps and begun its audit; role, connection and decision are checked here as for REST.
 * Replaces the text in `reply`, and gives the status. The work stops when the client leaves or
 * visit->cancelled is set. */
int sb_router_carry(sb_visit *visit, const sb_request *request, sb_buf *reply);

/* Every route in turn, then NULL. */
const sb_route *sb_router_route(size_t index);
