/* A tool call from arguments to answer. It does no I/O: whoever holds it carries its requests.
 *
 *     sb_call *call = sb_call_new(toolbox, tool, arguments);
 *     for (const sb_request *request; (request = sb_call_request(call));)
 *         sb_call_feed(call, carry(request));
 *     show(sb_call_answer(call));
 *
 * A toolbox and its calls belong to one thread. Making a toolbox is cheap. */
#pragma once

#include "sqlbridge/json/read.h"
#include "sqlbridge/tools/rest.h"

constexpr int SB_ANSWER_DEFAULT_BYTES = 32768;
constexpr int SB_ANSWER_MIN_BYTES = 1024;

typedef struct sb_tool sb_tool;

/* The tools on offer. */
typedef struct {
    uint64_t members; /* a bit for each catalogue entry */
} sb_toolset;

/* Reads core, all, studio, or a comma list of those and of tool names. */
[[nodiscard]] bool sb_toolset_parse(sb_str text, sb_toolset *set, sb_error *error);

typedef struct {
    sb_toolset tools;
    bool allow_index_changes;
    bool allow_writes;  /* includes index changes */
    bool json;          /* --format json */
    bool own_server;    /* the backend is known to be ours, which takes a connection by any name */
    bool in_process;    /* and is called directly, so a query needs no name to be stopped by */
    bool for_person;    /* errors advise of commands and flags, not of tools and arguments */
    size_t max_bytes;   /* of a whole MCP result; 0 for the default */
    int64_t timeout_ms; /* for any request; 0 for each one's default */
} sb_tool_policy;

/* The policy, with what has been learnt of the backend's connections and of the caller. */
typedef struct sb_toolbox sb_toolbox;

sb_toolbox *sb_toolbox_new(const sb_tool_policy *policy);
void sb_toolbox_free(sb_toolbox *toolbox);

/* Which fields of a definition the client's revision knows. */
typedef enum { SB_DEFINE_BASIC, SB_DEFINE_ANNOTATED, SB_DEFINE_FULL } sb_definition_level;

/* Appends the JSON array of tools/list. */
void sb_toolbox_define(const sb_toolbox *toolbox, sb_definition_level level, sb_buf *out);
/* MCP's `instructions` for these tools. */
const char *sb_toolbox_instructions(const sb_toolbox *toolbox);

/* NULL with an error that names the nearest tool, or the --tools that has it. */
const sb_tool *sb_toolbox_find(const sb_toolbox *toolbox, sb_str name, sb_error *error);
const char *sb_tool_name(const sb_tool *tool);

typedef struct {
    sb_code code;      /* anything but SB_OK is a tool error */
    int status;        /* of the backend's reply that it reports, or 0 */
    bool bad_argument; /* refused for its arguments, before any request */
    bool filtered;     /* refused by the SQL filter */
    sb_str notice;     /* a text block that goes before `text`, or empty */
    sb_str text;       /* valid UTF-8 */
    sb_str structured; /* a compact JSON object, or empty */
} sb_answer;

typedef struct sb_call sb_call;

/* Copies what it needs of `arguments`, an object or missing. The toolbox outlives the call. */
sb_call *sb_call_new(sb_toolbox *toolbox, const sb_tool *tool, sb_json arguments);
/* At any point; giving up on a request in flight is the carrier's job. */
void sb_call_free(sb_call *call);

/* The request to carry next, good until it is fed; NULL once the answer is ready. */
const sb_request *sb_call_request(sb_call *call);
void sb_call_feed(sb_call *call, const sb_reply *reply);
const sb_answer *sb_call_answer(const sb_call *call);

/* For the CLI, before the first request: keep the last reply's body, which sb_call_payload then
 * gives exactly as it came (missing if there was none, or it was not JSON). The backend is then
 * asked for all of it, not only for what one answer can hold, and a success has no text. */
void sb_call_keep_payload(sb_call *call);
sb_json sb_call_payload(const sb_call *call);
