/* Finds tools in the catalogue, and reads which of them are on offer. */
#include "state.h"

#include <assert.h>

static const sb_tool *const groups[] = {sb_query_tools, sb_brain_tools, sb_workload_tools,
                                        sb_index_tools, sb_admin_tools, sb_studio_tools};

/* Walks the catalogue: for (cursor at = {0}; next_tool(&at);) use(at.tool, at.bit); */
typedef struct {
    const sb_tool *tool;
    size_t group;
    uint64_t bit;
} cursor;

static bool next_tool(cursor *at) {
    at->bit = at->tool ? at->bit << 1 : 1;
    at->tool = at->tool ? at->tool + 1 : groups[0];
    if (!at->tool->name && ++at->group < SB_COUNT(groups))
        at->tool = groups[at->group];
    assert(at->bit && "a toolset has a bit for each tool");
    return at->tool->name != nullptr;
}

const char *sb_tool_name(const sb_tool *tool) {
    return tool->name;
}

bool sb_next_pair(sb_str *list, sb_str *word, sb_str *other) {
    if (list->len == 0 || !sb_str_split(list, ' ', other))
        return false;
    const char *equals = memchr(other->ptr, '=', other->len);
    *word = (sb_str){other->ptr, equals ? (size_t)(equals - other->ptr) : other->len};
    if (equals)
        *other = sb_str_skip(*other, word->len + 1);
    return true;
}

static uint64_t members_of(unsigned sets) {
    uint64_t members = 0;
    for (cursor at = {}; next_tool(&at);)
        if (at.tool->sets & sets)
            members |= at.bit;
    return members;
}

/* Of two tools with one name, the first: DeepSQL's. */
static uint64_t member_named(sb_str name) {
    for (cursor at = {}; next_tool(&at);)
        if (sb_str_is_nocase(name, at.tool->name))
            return at.bit;
    return 0;
}

static void fail_unknown(sb_str name, uint64_t among, const char *advice, sb_error *error) {
    const char *nearest = nullptr;
    size_t least = SIZE_MAX;
    for (cursor at = {}; next_tool(&at);) {
        size_t distance = sb_str_typo_distance(name, sb_str_from(at.tool->name));
        if ((among & at.bit) && distance < least) {
            least = distance;
            nearest = at.tool->name;
        }
    }
    if (nearest)
        sb_error_set(error, SB_ERR_NOT_FOUND, "Unknown tool \"%.*s\". Did you mean %s?",
                     SB_QUOTED(name), nearest);
    else
        sb_error_set(error, SB_ERR_NOT_FOUND, "Unknown tool \"%.*s\". %s", SB_QUOTED(name), advice);
}

static uint64_t members_meant(sb_str word) {
    if (sb_str_is_nocase(word, "core"))
        return members_of(SB_IN_CORE);
    if (sb_str_is_nocase(word, "all"))
        return members_of(SB_IN_CORE | SB_IN_ALL);
    return sb_str_is_nocase(word, "studio") ? members_of(SB_IN_STUDIO) : member_named(word);
}

bool sb_toolset_parse(sb_str text, sb_toolset *set, sb_error *error) {
    static const char advice[] = "Give core, all, studio, or tool names with commas between them.";
    uint64_t members = 0;
    for (sb_str word; sb_str_split(&text, ',', &word);) {
        word = sb_str_trim(word);
        uint64_t meant = members_meant(word);
        if (word.len && !meant) {
            fail_unknown(word, UINT64_MAX, advice, error);
            return false;
        }
        members |= meant;
    }
    if (!members)
        return SB_FAIL(error, SB_ERR_INVALID, "No tool is named. %s", advice);
    /* Only Studio's own set has Studio's list_connections. */
    uint64_t studio_only = members_of(SB_IN_STUDIO) & ~members_of(SB_IN_ALL);
    if ((members & studio_only) && members != members_of(SB_IN_STUDIO))
        members = (members & ~studio_only) | member_named(SB_STR("list_connections"));
    set->members = members;
    return true;
}

static bool takes_sql(const sb_tool *tool) {
    for (const sb_arg *arg = tool->args; arg->name; arg++)
        if (arg->kind == SB_ARG_SQL)
            return true;
    return false;
}

/* The read-only pair is in no set. It comes with any tool that takes SQL, so that hiding all of
 * those leaves no way to run any, and is listed beside one that can write. */
static bool brings_read_only_pair(const sb_tool_policy *policy, bool listed) {
    for (cursor at = {}; next_tool(&at);)
        if ((policy->tools.members & at.bit) &&
            (listed ? at.tool->effect == SB_RUNS_SQL && policy->allow_writes : takes_sql(at.tool)))
            return true;
    return false;
}

static bool offers(const sb_tool_policy *policy, const cursor *at, bool listed) {
    return (policy->tools.members & at->bit) ||
           (at->tool->sets == 0 && brings_read_only_pair(policy, listed));
}

size_t sb_catalogue_list(const sb_tool_policy *policy, const sb_tool *tools[SB_MAX_TOOLS]) {
    size_t count = 0;
    for (cursor at = {}; next_tool(&at);)
        if (offers(policy, &at, true))
            tools[count++] = at.tool;
    return count;
}

const sb_tool *sb_toolbox_find(const sb_toolbox *toolbox, sb_str name, sb_error *error) {
    const sb_tool *hidden = nullptr;
    for (cursor at = {}; next_tool(&at);) {
        if (!sb_str_is(name, at.tool->name))
            continue;
        if (offers(&toolbox->policy, &at, false))
            return at.tool;
        hidden = at.tool;
    }
    if (hidden)
        sb_error_set(error, SB_ERR_NOT_FOUND,
                     "The tool %s is not enabled. A person can enable it with --tools all, or by "
                     "naming it in --tools.",
                     hidden->name);
    else
        fail_unknown(name, toolbox->policy.tools.members, "tools/list gives the names.", error);
    return nullptr;
}
