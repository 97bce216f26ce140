/* libcurl's multi interface on a libuv loop. It never keeps the loop running by itself. */
#pragma once

#include <curl/curl.h>
#include <uv.h>

typedef struct sb_multi sb_multi;

/* The transfer has already been removed. */
typedef void (*sb_multi_fn)(CURL *easy, CURLcode result);

sb_multi *sb_multi_new(uv_loop_t *loop, sb_multi_fn done);
/* Once no transfer is left, and not from `done`. */
void sb_multi_close(sb_multi *multi);

/* A handle whose sockets this multi watches. */
CURL *sb_multi_new_easy(sb_multi *multi);
void sb_multi_add(sb_multi *multi, CURL *easy);
void sb_multi_remove(sb_multi *multi, CURL *easy);
