/* A reply that leaves while it is still being made. libmicrohttpd pulls a body on the connection's
 * thread and a driver pushes its rows, so the maker gets a thread of its own. */
#pragma once

#include "sqlbridge/base/buf.h"

#include <stdatomic.h>

typedef struct sb_parts sb_parts;

/* What waits to be read is counted in `backlog`. */
sb_parts *sb_parts_new(atomic_size_t *backlog);
/* False if no thread can be had. */
[[nodiscard]] bool sb_parts_start(sb_parts *parts, size_t stack_bytes, void (*make)(void *context),
                                  void *context);
/* Drops what is unread, and waits for the maker to end. */
void sb_parts_free(sb_parts *parts);

/* For the maker. Adding takes over the part's memory, and never waits. */
void sb_parts_add(sb_parts *parts, sb_buf *part);
size_t sb_parts_unread(const sb_parts *parts);
bool sb_parts_dropped(const sb_parts *parts);

/* For the reader. Both wait for a part, and give false or 0 if the maker has ended without one. */
bool sb_parts_await(sb_parts *parts);
size_t sb_parts_read(sb_parts *parts, char *room, size_t size);
