/* Works out the caller's rights from its role, its access to a connection and our own flags. */
#include "rights.h"

#include "sqlbridge/json/write.h"

enum { MAX_FORBIDDEN = 7 };

/* For a tool that names none: the first that the caller may manage, else the first. */
static const sb_connection *representative(const sb_directory *directory) {
    for (size_t i = 0; i < directory->count; i++)
        if (directory->connections[i].manages_content)
            return &directory->connections[i];
    return directory->count ? directory->connections : nullptr;
}

static const char *copy(sb_call *call, const char *text) {
    return text ? sb_arena_dup(&call->arena, sb_str_from(text)) : nullptr;
}

bool sb_rights_check(sb_call *call) {
    const sb_directory *directory = &call->toolbox->directory;
    const sb_tool_policy *policy = &call->toolbox->policy;
    const sb_connection *connection = sb_arg_of_kind(call, SB_ARG_CONNECTION)
                                          ? sb_connection_known(call)
                                          : representative(directory);
    sb_rights *rights = &call->rights;
    *rights = (sb_rights){copy(call, directory->username), copy(call, directory->role)};
    rights->sql_writes = policy->allow_writes && sb_str_is(sb_str_from(rights->role), "ADMIN");
    if (connection) {
        rights->connection_id = copy(call, connection->id);
        rights->access_level = copy(call, connection->access_level);
        rights->content = connection->manages_content;
        rights->config = connection->manages_config;
        rights->indexes = rights->content && policy->allow_index_changes;
    }
    if (call->tool->rights != SB_RIGHTS_NEEDED || rights->content)
        return true;
    return SB_CALL_FAIL(call, SB_ERR_DENIED,
                        "this caller may not change the connection's shared content "
                        "(" SB_CONTENT_DENIED "), so nothing was saved. Do not offer %s "
                        "again; an admin can do it or grant the right.",
                        call->tool->name);
}

/* With a toolbox, only what its tools could do. */
static size_t list_forbidden(const sb_rights *rights, const sb_toolbox *toolbox,
                             const char *names[MAX_FORBIDDEN]) {
    const struct {
        bool allowed;
        const char *name, *tool;
    } actions[MAX_FORBIDDEN] = {
        {rights->content, "save_brain_note", "save_brain_note"},
        {rights->content, "accept list_brain_recommendations", "list_brain_recommendations"},
        {rights->indexes, "apply_index_recommendation APPLY", "apply_index_recommendation"},
        {rights->content, "reinit_connection_brain", "reinit_connection_brain"},
        {rights->config, "set_growth_config", "set_growth_config"},
        {rights->sql_writes, "SQL DML", "execute_sql"},
        {rights->sql_writes, "SQL DDL", "execute_sql"},
    };
    size_t count = 0;
    for (size_t i = 0; i < MAX_FORBIDDEN; i++)
        if (!actions[i].allowed && (!toolbox || sb_toolbox_has(toolbox, actions[i].tool)))
            names[count++] = actions[i].name;
    return count;
}

void sb_rights_write_json(const sb_rights *rights, sb_buf *out) {
    sb_json_open_object(out, "callerCapabilities");
    sb_json_put_text(out, "username", rights->username);
    sb_json_put_text(out, "role", rights->role);
    sb_json_put_text(out, "connectionId", rights->connection_id);
    sb_json_put_text(out, "accessLevel", rights->access_level);
    sb_json_put_bool(out, "canManageContent", rights->content);
    sb_json_put_bool(out, "canManageConfig", rights->config);
    sb_json_put_bool(out, "canWriteSharedBrainNotes", rights->content);
    /* Never true: a backend may refuse writes from an admin's token, and only trying tells. */
    sb_json_put_raw(out, "canMutateSql", rights->sql_writes ? SB_STR("null") : SB_STR("false"));
    const char *names[MAX_FORBIDDEN];
    size_t count = list_forbidden(rights, nullptr, names);
    sb_json_open_array(out, "doNotOffer");
    for (size_t i = 0; i < count; i++)
        sb_json_put_text(out, nullptr, names[i]);
    sb_json_close_array(out);
    sb_json_close_object(out);
}

void sb_rights_tell(const sb_call *call, sb_page *page) {
    const sb_rights *rights = &call->rights;
    if (page->json) {
        sb_rights_write_json(rights, &page->body);
        return;
    }
    const char *names[MAX_FORBIDDEN];
    size_t count = list_forbidden(rights, call->toolbox, names);
    sb_buf list = {};
    for (size_t i = 0; i < count; i++)
        sb_buf_printf(&list, "%s%s", i ? ", " : "", names[i]);
    if (count)
        sb_page_note(page, "This caller may not do these, so do not offer them: %s.",
                     sb_buf_cstr(&list));
    if (rights->sql_writes)
        sb_page_note(page, "SQL writes need confirmation, and the backend may still refuse them.");
    sb_buf_fini(&list);
}
