/* Turns the connection that a call names into an id, asking for the list only when it must. */
#include "state.h"

enum { NAMES_SHOWN = 20, UUID_BYTES = 36 };

static sb_arg_value *argument(sb_call *call) {
    sb_arg_value *value = sb_arg_of_kind(call, SB_ARG_CONNECTION);
    if (value)
        return value;
    return call->connection_typed.len ? sb_arg_of_kind(call, SB_ARG_ANY_CONNECTION) : nullptr;
}

static bool is_uuid(sb_str text) {
    for (size_t i = 0; i < text.len; i++) {
        bool dash = i == 8 || i == 13 || i == 18 || i == 23;
        if (dash ? text.ptr[i] != '-' : sb_hex_value(text.ptr[i]) < 0)
            return false;
    }
    return text.len == UUID_BYTES;
}

static bool backend_understands(const sb_call *call) {
    sb_str typed = call->connection_typed;
    return call->toolbox->policy.own_server ? typed.len > 0 : is_uuid(typed);
}

const sb_connection *sb_connection_known(sb_call *call) {
    const sb_directory *directory = &call->toolbox->directory;
    const sb_connection *found;
    bool known = sb_directory_knows_connections(directory) && argument(call) &&
                 sb_directory_find(directory, call->connection_typed, &found) == 1;
    return known ? found : nullptr;
}

bool sb_connection_needs_list(sb_call *call) {
    bool needed = (argument(call) && !backend_understands(call)) ||
                  call->verdict.class == SB_SQL_DEPENDS || call->tool->rights != SB_RIGHTS_UNUSED;
    return needed && !call->asked_connections && !sb_connection_known(call);
}

/* With `same_name`, only those that have it. */
static void list_connections(const sb_call *call, sb_buf *out, sb_str same_name) {
    const sb_directory *directory = &call->toolbox->directory;
    size_t listed = 0;
    for (size_t i = 0; i < directory->count; i++) {
        const sb_connection *connection = &directory->connections[i];
        if (same_name.len && !sb_str_is_nocase(same_name, connection->name))
            continue;
        if (listed++ == NAMES_SHOWN) {
            sb_buf_printf(out, ", and more that %s gives",
                          sb_words(call, "list_connections", SB_LIST_COMMAND));
            return;
        }
        sb_buf_printf(out, "%s%.*s", listed > 1 ? ", " : "",
                      SB_QUOTED(sb_str_from(connection->name)));
        if (strcmp(connection->name, connection->id) != 0)
            sb_buf_printf(out, " (id %.*s)", SB_QUOTED(sb_str_from(connection->id)));
    }
}

static void fail_unresolved(sb_call *call, const char *parameter) {
    const sb_directory *directory = &call->toolbox->directory;
    sb_str typed = call->connection_typed;
    const sb_connection *any;
    bool several = sb_directory_find(directory, typed, &any) > 1;
    sb_buf names = {};
    list_connections(call, &names, several ? typed : SB_STR(""));
    const char *list = sb_buf_cstr(&names);
    if (directory->count == 0)
        sb_call_fail(call, SB_ERR_NOT_FOUND,
                     "no connection is available to this caller. An operator can add one.");
    else if (typed.len == 0)
        sb_call_fail(call, SB_ERR_INVALID, "%s is required, as there are several connections: %s.",
                     sb_words(call, parameter, "--connection"), list);
    else if (several)
        sb_call_fail(call, SB_ERR_INVALID, "several connections are named \"%.*s\". Use an id: %s.",
                     SB_QUOTED(typed), list);
    else
        sb_call_fail(call, SB_ERR_NOT_FOUND, "connection \"%.*s\" was not found. Use one of: %s.",
                     SB_QUOTED(typed), list);
    sb_buf_fini(&names);
}

bool sb_connection_resolve(sb_call *call) {
    sb_arg_value *value = argument(call);
    const sb_connection *known = sb_connection_known(call);
    if (known)
        value->text = sb_str_from(sb_arena_dup(&call->arena, sb_str_from(known->id)));
    /* Without a list, what was typed may still be an id. */
    if (!value || known || backend_understands(call) ||
        (value->text.len && !sb_directory_knows_connections(&call->toolbox->directory)))
        return true;
    fail_unresolved(call, call->tool->args[value - call->values].name);
    return false;
}
