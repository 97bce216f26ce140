/* What a tool is. One entry yields its definition, its checks, its request and its answer. */
#pragma once

#include "page.h"
#include "sqlbridge/tools/call.h"

constexpr int SB_MAX_TOOLS = 64; /* the bits of a toolset */
constexpr int SB_TOOL_MAX_ARGUMENTS = 12;
constexpr int SB_MAX_OFFSET = 1000000000; /* DeepSQL's limit is 32 bits, and has the offset added */
constexpr int64_t SB_MAX_BOOKMARK = 1000000000000; /* of a listing of tables: see bookmark.h */

typedef enum {
    SB_ARG_TEXT,
    SB_ARG_CONNECTION,     /* left out, it is the only one */
    SB_ARG_ANY_CONNECTION, /* left out, it is all of them */
    SB_ARG_SQL,
    SB_ARG_INTEGER,
    SB_ARG_NUMBER,
    SB_ARG_BOOL,
    SB_ARG_CONFIRM, /* a boolean that only a real `true` sets, and only for a permitted write */
    SB_ARG_CHOICE,
    SB_ARG_OBJECT,
} sb_arg_kind;

typedef struct {
    const char *name;
    sb_arg_kind kind;
    const char *about; /* the range and default are added to it */
    bool required;
    int64_t min, max;     /* 0 for no maximum */
    const char *fallback; /* the default, as text */
    const char *choices;  /* "A B C", or "A=a B=b" if the backend spells them otherwise */
} sb_arg;

#define SB_ARGS(...) ((const sb_arg[]){__VA_ARGS__, {0}})
#define SB_LIMIT_ARG(most, usual)                                                                  \
    {"limit", SB_ARG_INTEGER, "", .min = 1, .max = (most), .fallback = (usual)}
#define SB_CONNECTION_ARG {"connectionId", SB_ARG_CONNECTION, "Id or name; optional if only one."}
#define SB_OFFSET_ARG_TO(most)                                                                     \
    {"offset", SB_ARG_INTEGER, "To continue a cut answer.", .max = (most)}
#define SB_OFFSET_ARG SB_OFFSET_ARG_TO(SB_MAX_OFFSET)

typedef enum {
    SB_READS,           /* its SQL, if it takes any, must only read */
    SB_SETS_RECORD,     /* changes the backend's own records; twice is the same as once */
    SB_ADDS_RECORD,     /* changes them, and must not be repeated */
    SB_RUNS_SQL,        /* may write under --allow-writes */
    SB_PLANS_SQL,       /* the same, but only with useAnalyze */
    SB_CHANGES_INDEXES, /* under --allow-index-changes, outside a dry run */
} sb_effect;

typedef enum {
    SB_IN_CORE = 1,
    SB_IN_ALL = 2,
    SB_IN_STUDIO = 4,
} sb_set;

/* What the caller may do is looked up first, and told in the answer or required. */
typedef enum { SB_RIGHTS_UNUSED, SB_RIGHTS_TOLD, SB_RIGHTS_NEEDED } sb_rights_use;

/* {name} stands for an argument. A query parameter whose argument is unset is left out. */
typedef struct {
    sb_method method;
    const char *target;
    const char *body; /* "argument key=argument key=false"; "" for {}, and NULL for no body */
} sb_route_template;

/* A member of a result, for an output schema. A list of them ends in a zeroed one. */
typedef struct sb_shape {
    const char *name;
    const char *type;
    const struct sb_shape *members; /* of an object, or of an array's objects */
    bool list;                      /* an array of `type` */
    bool optional;
    bool nullable;
} sb_shape;

/* Fills the page and answers with it, or fails the call. */
typedef void (*sb_view)(sb_call *call, sb_json data, sb_page *page);

struct sb_tool {
    const char *name;
    const char *title;
    const char *about;
    const char *about_opened; /* once a flag lets it change a database */
    unsigned sets;
    sb_effect effect;
    sb_rights_use rights;
    bool slow;          /* builds or surveys indexes */
    const sb_arg *args; /* from SB_ARGS */

    sb_route_template route;
    const char *when; /* "argument" or "argument=VALUE": then `other_route` is taken */
    sb_route_template other_route;
    /* Adds query parameters or members of the body, or fails the call. */
    void (*extend)(sb_call *call);

    const char *root; /* the reply's member that holds the data, if one does */
    /* Fails the call if the data reports a failure in a way of its own. */
    void (*check)(sb_call *call, sb_json data);
    /* Writes the part of the data that the tool gives, or fails the call. */
    void (*select)(sb_call *call, sb_json data, sb_buf *out);
    sb_view show;      /* by default, an outline */
    sb_view show_json; /* under --format json, and for Studio; by default, the data as it is */
    const char *omit;  /* "field field=value": what tells a model nothing, at any depth */
    const char *note;  /* what a model must know to read the data rightly */
    const char *empty; /* said when there is no data */
    const char
        *too_large; /* what to do if not even one entry fits, if the caller can do anything */

    const sb_shape *output; /* Studio's tools alone have one, and follow Studio's conventions */
};

/* Each list ends in a zeroed entry. */
extern const sb_tool sb_query_tools[], sb_brain_tools[], sb_workload_tools[], sb_index_tools[],
    sb_admin_tools[], sb_studio_tools[];

/* Gives the tools that tools/list shows under this policy, and how many. */
size_t sb_catalogue_list(const sb_tool_policy *policy, const sb_tool *tools[SB_MAX_TOOLS]);

static inline bool sb_tool_is_studio(const sb_tool *tool) {
    return tool->output != nullptr;
}

/* Takes the next "word" or "word=other" off one of an entry's lists; alone, it is both. */
bool sb_next_pair(sb_str *list, sb_str *word, sb_str *other);
