/* A backend's or a tool's failure, in words for a person at a terminal. */
#pragma once

#include "cli.h"

/* Both set the run's error, and are false. */
bool sb_fail_as_tool(sb_cli *cli, const sb_answer *answer);
bool sb_fail_as_reply(sb_cli *cli, int status, sb_json body);
