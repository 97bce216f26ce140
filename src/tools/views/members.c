/* Picks out members of a reply's objects. */
#include "views.h"

static bool spells(sb_json value, sb_str text) {
    sb_buf scratch = {0};
    bool same = sb_str_eq(sb_json_view(value, &scratch), text);
    sb_buf_fini(&scratch);
    return same;
}

bool sb_list_names(const char *list, sb_json key, sb_json value) {
    for (sb_str rest = sb_str_from(list), name, wanted; sb_next_pair(&rest, &name, &wanted);)
        if (key.at[1] == *name.ptr && spells(key, name) &&
            (wanted.ptr == name.ptr || spells(value, wanted)))
            return true;
    return false;
}

sb_json sb_member_before(sb_json object, const char *name, sb_json large) {
    for (sb_json_iter member = sb_json_iterate(object);
         sb_json_next(&member) && member.value.at != large.at;)
        if (sb_json_is(member.key, name))
            return member.value;
    return (sb_json){0};
}
