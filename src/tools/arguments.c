/* Checks a call's arguments against its tool's entry, and understands those sent in another type.
 */
#include "state.h"

#include <math.h>

enum { TEXT_MAX_BYTES = 64 * 1024, SLIP_MIN_BYTES = 4 };

sb_arg_value *sb_arg_named(sb_call *call, sb_str name) {
    for (const sb_arg *arg = call->tool->args; arg->name; arg++)
        if (name.len && *name.ptr == *arg->name && sb_str_is(name, arg->name))
            return &call->values[arg - call->tool->args];
    return nullptr;
}

sb_arg_value *sb_arg_of_kind(sb_call *call, sb_arg_kind kind) {
    for (const sb_arg *arg = call->tool->args; arg->name; arg++)
        if (arg->kind == kind)
            return &call->values[arg - call->tool->args];
    return nullptr;
}

sb_str sb_arg_text(sb_call *call, const char *name) {
    const sb_arg_value *value = sb_arg_named(call, sb_str_from(name));
    return value ? value->text : SB_STR("");
}

int64_t sb_arg_number(sb_call *call, const char *name) {
    const sb_arg_value *value = sb_arg_named(call, sb_str_from(name));
    return value ? value->number : 0;
}

/* One argument being read. */
typedef struct {
    sb_call *call;
    const sb_arg *arg;
    sb_json_type type;
    sb_str text; /* trimmed, and not empty */
    sb_arg_value *value;
} reading;

static bool refuse(const reading *in, const char *expected) {
    return SB_CALL_FAIL(in->call, SB_ERR_INVALID, "%s must be %s, not %s%.*s%s.", in->arg->name,
                        expected, in->type == SB_JSON_STRING ? "\"" : "", SB_QUOTED(in->text),
                        in->type == SB_JSON_STRING ? "\"" : "");
}

static void keep_text(const reading *in, sb_str text) {
    in->value->text = (sb_str){sb_arena_dup(&in->call->arena, text), text.len};
}

static bool read_text(const reading *in) {
    bool sql = in->arg->kind == SB_ARG_SQL;
    size_t most = sql ? SB_SQL_MAX_BYTES : TEXT_MAX_BYTES;
    if (in->type != SB_JSON_STRING && (sql || in->type != SB_JSON_NUMBER))
        return refuse(in, "a string");
    if (in->text.len > most)
        return SB_CALL_FAIL(in->call, SB_ERR_TOO_LARGE,
                            "%s is too long: %zu bytes, and the limit is %zu (%zu %s). Shorten it.",
                            in->arg->name, in->text.len, most, most / (sql ? SB_MIB : SB_KIB),
                            sql ? "MiB" : "KiB");
    keep_text(in, in->text);
    return true;
}

/* DeepSQL's tools bring a number into its range, and Studio's refuse it. */
static bool read_number(const reading *in) {
    const sb_arg *arg = in->arg;
    bool whole = arg->kind == SB_ARG_INTEGER;
    int64_t exact;
    double number;
    bool plain = sb_str_to_int(in->text, &exact);
    if (plain)
        number = (double)exact;
    else if (!sb_str_to_double(in->text, &number) || (whole && number != floor(number)))
        return refuse(in, whole ? "a whole number" : "a number");
    double bounded = SB_MAX(number, (double)arg->min);
    if (arg->max)
        bounded = SB_MIN(bounded, (double)arg->max);
    bool past_any_end = arg->max == SB_MAX_OFFSET && number > bounded;
    if (bounded != number && sb_tool_is_studio(in->call->tool) && !past_any_end)
        return refuse(in, sb_arena_format(&in->call->arena, "from %lld to %lld",
                                          (long long)arg->min, (long long)arg->max));
    in->value->number = whole ? (int64_t)bounded : 0;
    in->value->asked = (int64_t)SB_MIN(SB_MAX(number, bounded), INT32_MAX - 1);
    if (plain && bounded == number && in->type == SB_JSON_NUMBER)
        keep_text(in, in->text);
    else
        in->value->text = sb_str_from(sb_arena_format(&in->call->arena, "%.15g", bounded));
    return true;
}

static bool read_bool(const reading *in) {
    bool on = in->type == SB_JSON_BOOL && sb_str_is(in->text, "true");
    if (in->arg->kind == SB_ARG_BOOL && !sb_str_to_bool(in->text, &on))
        return refuse(in, "true or false");
    /* Without a default, false is the same as unset. */
    if (on || in->arg->fallback || in->arg->kind == SB_ARG_CONFIRM)
        *in->value = (sb_arg_value){on ? SB_STR("true") : SB_STR("false"), on};
    return true;
}

static char fold(char c) {
    return c == '-' ? '_' : sb_lower(c);
}

static bool spells(sb_str typed, sb_str choice) {
    for (size_t i = 0; i < typed.len && i < choice.len; i++)
        if (fold(typed.ptr[i]) != fold(choice.ptr[i]))
            return false;
    return typed.len == choice.len;
}

static bool read_choice(const reading *in) {
    const char *names = "one of";
    sb_str name, wire;
    for (sb_str list = sb_str_from(in->arg->choices); sb_next_pair(&list, &name, &wire);) {
        if (spells(in->text, name) || spells(in->text, wire)) {
            in->value->text = wire;
            return true;
        }
        names = sb_arena_format(&in->call->arena, "%s %.*s%s", names, SB_STR_ARG(name),
                                list.len ? "," : "");
    }
    return refuse(in, names);
}

static bool read_object(const reading *in) {
    sb_json object;
    sb_error unused;
    if (!sb_json_parse(in->text, &object, &unused) || sb_json_type_of(object) != SB_JSON_OBJECT)
        return refuse(in, "an object");
    keep_text(in, in->text);
    return true;
}

static bool read_given(const reading *in) {
    switch (in->arg->kind) {
    case SB_ARG_INTEGER:
    case SB_ARG_NUMBER:
        return read_number(in);
    case SB_ARG_BOOL:
    case SB_ARG_CONFIRM:
        return read_bool(in);
    case SB_ARG_CHOICE:
        return read_choice(in);
    case SB_ARG_OBJECT:
        return read_object(in);
    default:
        return read_text(in);
    }
}

/* Null and blank text count as left out: models send them for arguments they do not need. */
static bool read_argument(sb_call *call, size_t index, sb_json given, sb_buf *scratch) {
    const sb_arg *arg = &call->tool->args[index];
    sb_str text = sb_str_trim(sb_str_skip_bom(sb_json_view(given, scratch)));
    reading in = {call, arg, sb_json_type_of(given), text, &call->values[index]};
    in.value->text = SB_STR("");
    if (text.len)
        return read_given(&in);
    if (arg->required && (arg->kind != SB_ARG_CONNECTION || sb_json_is_set(given)))
        return SB_CALL_FAIL(call, SB_ERR_INVALID, "%s is required, and cannot be blank.",
                            arg->name);
    if (!arg->fallback && arg->kind != SB_ARG_CONFIRM)
        return true;
    in.type = SB_JSON_NUMBER;
    in.text = sb_str_from(arg->fallback ? arg->fallback : "false");
    return read_given(&in);
}

static bool starts_word(sb_str name, size_t at) {
    return name.ptr[at] == '_' || name.ptr[at - 1] == '_' || name.ptr[at] != sb_lower(name.ptr[at]);
}

/* Whether `part` is the first or last words of `name`, as table is of tableName. */
static bool is_part_of(sb_str part, sb_str name) {
    if (part.len < SLIP_MIN_BYTES || part.len >= name.len)
        return false;
    size_t last = name.len - part.len;
    return (sb_str_eq_nocase(part, (sb_str){name.ptr, part.len}) && starts_word(name, part.len)) ||
           (sb_str_eq_nocase(part, sb_str_skip(name, last)) && starts_word(name, last));
}

static bool is_slip_for(sb_str typed, const sb_arg *arg) {
    sb_str name = sb_str_from(arg->name);
    if (sb_str_typo_distance(typed, name) != SIZE_MAX)
        return true;
    if (arg->kind == SB_ARG_SQL && sb_str_is_nocase(typed, "sql"))
        return true;
    return is_part_of(typed, name) || is_part_of(name, typed);
}

/* Clients add arguments of their own, so an unknown one is passed over, unless it is a slip for
 * one that was left out: the call would then quietly do something else. */
static bool check_unknown(sb_call *call, sb_str name, const sb_json *given) {
    for (const sb_arg *arg = call->tool->args; arg->name; arg++)
        if (!given[arg - call->tool->args].at && is_slip_for(name, arg))
            return SB_CALL_FAIL(call, SB_ERR_INVALID,
                                "%s has no argument \"%.*s\". Did you mean %s?", call->tool->name,
                                SB_QUOTED(name), arg->name);
    return true;
}

static bool read_all(sb_call *call, sb_json arguments, sb_buf *scratch) {
    if (sb_json_is_set(arguments) && sb_json_type_of(arguments) != SB_JSON_OBJECT)
        return SB_CALL_FAIL(call, SB_ERR_INVALID, "the arguments must be a JSON object.");
    sb_json given[SB_TOOL_MAX_ARGUMENTS] = {};
    bool unknown = false;
    for (sb_json_iter member = sb_json_iterate(arguments); sb_json_next(&member);) {
        const sb_arg_value *value = sb_arg_named(call, sb_json_view(member.key, scratch));
        if (!value)
            unknown = true;
        else if (!given[value - call->values].at)
            given[value - call->values] = member.value;
    }
    for (sb_json_iter member = sb_json_iterate(arguments); unknown && sb_json_next(&member);) {
        sb_str name = sb_json_view(member.key, scratch);
        if (!sb_tool_is_studio(call->tool) && sb_json_is_set(member.value) &&
            !sb_arg_named(call, name) && !check_unknown(call, name, given))
            return false;
    }
    for (size_t i = 0; call->tool->args[i].name; i++) {
        sb_arg_kind kind = call->tool->args[i].kind;
        if (!read_argument(call, i, given[i], scratch))
            return false;
        if (kind == SB_ARG_CONNECTION || kind == SB_ARG_ANY_CONNECTION)
            call->connection_typed = call->values[i].text;
    }
    return true;
}

bool sb_arguments_read(sb_call *call, sb_json arguments) {
    sb_buf scratch = {};
    bool valid = read_all(call, arguments, &scratch);
    sb_buf_fini(&scratch);
    call->answer.bad_argument = !valid;
    return valid;
}
