/* The insides of a toolbox and of a call, and the steps that a call goes through. */
#pragma once

#include "catalogue.h"
#include "directory.h"
#include "sqlbridge/base/os.h"
#include "sqlbridge/base/utf8.h"
#include "sqlbridge/sql/filter.h"

constexpr int SB_HTTP_OK = 200;

struct sb_toolbox {
    sb_tool_policy policy;
    sb_directory directory;
    sb_uuid execution_base; /* random; a query's id ends in its number */
    uint64_t executions;
};

typedef struct {
    sb_str text;    /* as the backend spells it; empty if unset */
    int64_t number; /* of an integer; 1 for true */
    int64_t asked;  /* the integer before its maximum was applied */
} sb_arg_value;

typedef enum {
    SB_READY, /* to decide on its next request */
    SB_AWAITS_CONNECTIONS,
    SB_AWAITS_CALLER,
    SB_AWAITS_REPLY,
    SB_ANSWERED,
} sb_call_stage;

struct sb_call {
    sb_toolbox *toolbox;
    const sb_tool *tool;
    sb_call_stage stage;
    sb_arena arena;

    sb_arg_value values[SB_TOOL_MAX_ARGUMENTS];
    sb_str connection_typed; /* the argument's value becomes the id */
    sb_sql_verdict verdict;
    bool writes; /* may change a database */
    bool asked_connections, asked_caller;
    sb_rights rights;

    sb_request request;
    sb_buf target, body, cancel_target;

    sb_json reply; /* these two while it is being fed */
    sb_json_landmarks landmarks;
    bool keeps_payload;
    sb_json payload;
    sb_answer answer;
    sb_buf text, structured;
};

/* toolbox.c */
bool sb_toolbox_has(const sb_toolbox *toolbox, const char *name);

/* arguments.c. A function that gives false has failed the call. */
[[nodiscard]] bool sb_arguments_read(sb_call *call, sb_json arguments);
/* NULL if the tool has no such argument. */
sb_arg_value *sb_arg_named(sb_call *call, sb_str name);
sb_arg_value *sb_arg_of_kind(sb_call *call, sb_arg_kind kind);
sb_str sb_arg_text(sb_call *call, const char *name);
int64_t sb_arg_number(sb_call *call, const char *name);
static inline const char *sb_row_limit_name(const sb_tool *tool) {
    return sb_tool_is_studio(tool) ? "max_rows" : "limit";
}

/* guard.c. Judges the SQL and holds the call to the policy. With SB_DIALECT_UNKNOWN it may leave
 * the verdict SB_SQL_DEPENDS, which sb_guard_settle then decides or refuses. */
bool sb_guard_check(sb_call *call, sb_dialect dialect);
[[nodiscard]] bool sb_guard_settle(sb_call *call, sb_dialect dialect);
/* Whether, under this policy, some call of the tool can change a database. */
bool sb_guard_opens(const sb_tool_policy *policy, const sb_tool *tool);

/* connection.c */
bool sb_connection_needs_list(sb_call *call);
/* The connection that the call names, if a recent list has it. */
const sb_connection *sb_connection_known(sb_call *call);
[[nodiscard]] bool sb_connection_resolve(sb_call *call);

/* request.c. Makes the tool's own request the next to be carried. */
void sb_request_build(sb_call *call);
/* Extensions for entries. Each adds what our server knows and DeepSQL passes over. */
void sb_request_rows(sb_call *call);
void sb_request_tables(sb_call *call);

/* answer.c */
void sb_answer_reply(sb_call *call, sb_json body);
/* The most that the call's result may take, and what it takes now, as compact JSON. */
size_t sb_answer_budget(const sb_call *call);
size_t sb_answer_size(const sb_answer *answer);
/* "1 row", "2 rows". */
void sb_write_count(sb_buf *out, int64_t count, const char *noun);
/* Answers with the page, under the notice and its notes. */
void sb_answer_page(sb_call *call, sb_page *page, const sb_extent *extent);
/* The same for a page that has seen the whole: a list's items, or the parts of something else. */
void sb_answer_parts(sb_call *call, sb_page *page, bool list);
/* Answers with the JSON in call->structured, which is the text too. */
void sb_answer_structured(sb_call *call);

/* The words that suit whoever reads the call's error. */
static inline const char *sb_words(const sb_call *call, const char *for_model,
                                   const char *for_person) {
    return call->toolbox->policy.for_person ? for_person : for_model;
}
#define SB_WRITE_FLAGS "A write needs --allow-writes and --confirm."
#define SB_LIST_COMMAND "'sqlbridge connections'"

/* failure.c */
SB_PRINTF(3, 4) void sb_call_fail(sb_call *call, sb_code code, const char *format, ...);
#define SB_CALL_FAIL(...) (sb_call_fail(__VA_ARGS__), false)
/* Gives the body of a reply that succeeded; 204 gives an empty object. */
[[nodiscard]] bool sb_reply_read(sb_call *call, const sb_reply *reply, sb_json *body);
/* Fails the call for a reply that reports a failure, adding `advice` if there is any. */
void sb_call_fail_reply(sb_call *call, int status, sb_json body, const char *advice);
/* The same for a failure that the data reports in its own way, giving the backend's reason. */
void sb_call_fail_because(sb_call *call, sb_code code, const char *what, sb_json reason,
                          const char *advice);
void sb_call_fail_shape(sb_call *call);
/* A sentence that says how this caller can see the tables. */
const char *sb_advice_on_tables(const sb_call *call);

/* A caller's text, short enough to quote in a message with "%.*s". */
constexpr int SB_QUOTE_BYTES = 80;
#define SB_QUOTED(text) SB_STR_ARG(sb_utf8_prefix(text, SB_QUOTE_BYTES))
