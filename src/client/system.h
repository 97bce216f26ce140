/* What the client needs of the system and libuv lacks. */
#pragma once

#include "sqlbridge/base/core.h"

#include <curl/curl.h>

/* NULL where sqlbridge-server runs; otherwise why there is no local mode. */
extern const char *const sb_system_no_local_mode;

/* Makes a broken connection an error, not a signal, and allows enough of them. */
void sb_system_prepare_network(void);
void sb_system_hide_socket(curl_socket_t socket); /* from child processes */
int sb_system_close_socket(curl_socket_t socket);

/* Notes how the streams were found, and who the parent is. */
void sb_system_claim_stdio(void);
/* Leaves the streams as they were found, for the programs that share them. */
void sb_system_release_stdio(void);

/* Whether nobody reads the pipe on stdout any more. Not while a write is under way. */
bool sb_system_reader_gone(void);
/* Whether the parent has ended since sb_system_claim_stdio. */
bool sb_system_parent_gone(void);
