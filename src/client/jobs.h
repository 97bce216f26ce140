/* The requests of a stdio session that take time: waiting their turn, or in flight. */
#pragma once

#include "list.h"
#include "relay.h"
#include "sqlbridge/mcp/serve.h"

typedef struct {
    sb_client *client;
    sb_toolbox *toolbox; /* or else */
    sb_relay *relay;
    /* Runs once for each job, with an empty response if it was cancelled. */
    void (*finished)(void *context, void *group, sb_str response);
    /* The size of the responses that one for `group` would wait with. */
    size_t (*unsent)(void *context, void *group);
    void *context;

    /* The rest is private. */
    sb_link waiting, running;
    size_t running_count;
    size_t held_bytes;
    sb_buf response;
} sb_jobs;

/* Set the fields above first. */
void sb_jobs_init(sb_jobs *jobs);
/* Once all have finished. */
void sb_jobs_fini(sb_jobs *jobs);

/* Queues what sb_mcp_serve left to do. `size` is that of the message; `group` is handed back. */
void sb_jobs_add(sb_jobs *jobs, const sb_mcp_message *message, const sb_mcp_step *step, size_t size,
                 void *group);
/* Starts as many as may be in flight. */
void sb_jobs_start(sb_jobs *jobs);

/* An empty id stands for all. */
void sb_jobs_cancel(sb_jobs *jobs, sb_str id);

/* Gives `send` a progress notification for each job that asked for them and is due one. */
void sb_jobs_report(sb_jobs *jobs, void (*send)(void *context, sb_str message));

bool sb_jobs_idle(const sb_jobs *jobs);
/* Whether so much is held that no more should be read. */
bool sb_jobs_full(const sb_jobs *jobs);
