/* Picks out members of a reply's objects. */
#include "views.h"

static bool spells(sb_json value, sb_str text) {
    sb_buf scratch = {};
    bool same = sb_str_eq(sb_json_view(value, &scratch), text);
    sb_buf_fini(&scratch);
    return same;
}

/* An outline asks this of every member of a long list, so the list is searched and not split. */
bool sb_list_names(const char *list, sb_json key, sb_json value) {
    sb_str quoted = sb_json_span(key), name = {quoted.ptr + 1, quoted.len - 2};
    if (!list || name.len == 0 || memchr(name.ptr, ' ', name.len))
        return false;
    for (const char *at = list; (at = strchr(at, *name.ptr)); at++) {
        if ((at > list && at[-1] != ' ') || strncmp(at, name.ptr, name.len) != 0)
            continue;
        const char *after = at + name.len;
        if (*after == ' ' || *after == '\0' ||
            (*after == '=' && spells(value, (sb_str){after + 1, strcspn(after + 1, " ")})))
            return true;
    }
    return false;
}

sb_json sb_member_before(sb_json object, const char *name, sb_json large) {
    for (sb_json_iter member = sb_json_iterate(object);
         sb_json_next(&member) && member.value.at != large.at;)
        if (sb_json_is(member.key, name))
            return member.value;
    return (sb_json){};
}
