/* The connection file. docs/server.md describes it. */
#pragma once

#include "registry.h"

constexpr size_t SB_CONNECTION_FILE_MAX_BYTES = 4 * SB_MIB;
constexpr int SB_CONNECTION_FILE_MAX_ENTRIES = 5000;

/* Adds the entries of `text` that are opted in to `roster`. Any fault fails the whole file. */
[[nodiscard]] bool sb_connection_file_read(sb_str text, const sb_registry_options *options,
                                           const sb_roster *previous, sb_roster *roster,
                                           sb_error *error);
