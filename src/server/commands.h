/* What sqlbridge-server can be asked to do. */
#pragma once

#include "options.h"

SB_MUST_CHECK bool sb_command_serve(sb_settings *settings, sb_error *error);
SB_MUST_CHECK bool sb_command_token_create(sb_settings *settings, sb_error *error);
SB_MUST_CHECK bool sb_command_token_list(sb_settings *settings, sb_error *error);
SB_MUST_CHECK bool sb_command_token_revoke(sb_settings *settings, sb_error *error);

/* The shim's child. It answers on stdout whether or not it starts, and gives the exit status. */
int sb_command_local(void);
