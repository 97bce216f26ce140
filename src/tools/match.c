/* Grades a table's name against a filter. */
#include "sqlbridge/tools/match.h"

/* Taking each piece between stars where it first stands never loses a match. */
static bool fits(sb_str pattern, sb_str name) {
    if (!memchr(pattern.ptr, '*', pattern.len))
        return sb_str_eq_nocase(pattern, name);
    const char *pattern_end = pattern.ptr + pattern.len;
    sb_str piece;
    for (bool first = true; sb_str_split(&pattern, '*', &piece); first = false) {
        if (piece.len > name.len)
            return false;
        if (piece.ptr + piece.len == pattern_end)
            return sb_str_eq_nocase(piece, sb_str_skip(name, name.len - piece.len));
        const char *found = piece.len ? sb_str_find_nocase(name, piece) : name.ptr;
        if (!found || (first && found != name.ptr))
            return false;
        name = sb_str_skip(name, (size_t)(found - name.ptr) + piece.len);
    }
    return true;
}

/* Takes off the quotes that an answer puts around an unusual name. */
static sb_str unquoted(sb_str name) {
    bool quoted = name.len > 2 && (name.ptr[0] == '"' || name.ptr[0] == '`') &&
                  name.ptr[name.len - 1] == name.ptr[0];
    return quoted ? (sb_str){name.ptr + 1, name.len - 2} : name;
}

static sb_match grade_name(sb_str pattern, sb_str name) {
    pattern = unquoted(pattern);
    if (pattern.len == 0)
        return SB_MATCH_NONE;
    if (fits(pattern, name))
        return SB_MATCH_WHOLE;
    return sb_str_find_nocase(name, pattern) ? SB_MATCH_PART : SB_MATCH_NONE;
}

static sb_match grade(sb_str pattern, sb_str schema, sb_str name) {
    sb_match bare = grade_name(pattern, name);
    const char *dot = memchr(pattern.ptr, '.', pattern.len);
    if (!dot || bare == SB_MATCH_WHOLE)
        return bare;
    sb_str qualifier = {pattern.ptr, (size_t)(dot - pattern.ptr)};
    if (!fits(unquoted(qualifier), schema))
        return bare;
    sb_match qualified = grade_name(sb_str_skip(pattern, qualifier.len + 1), name);
    return SB_MAX(bare, qualified);
}

sb_match sb_table_match(const sb_table_filter *filter, sb_str schema, sb_str name) {
    if (filter->schema.len && !sb_str_eq_nocase(filter->schema, schema))
        return SB_MATCH_NONE;
    if (filter->table.len == 0 || sb_str_eq_nocase(filter->table, name))
        return SB_MATCH_WHOLE;
    sb_match best = SB_MATCH_NONE;
    sb_str pattern;
    for (sb_str rest = filter->table; sb_str_split(&rest, ',', &pattern);) {
        sb_match match = grade(sb_str_trim(pattern), schema, name);
        best = SB_MAX(best, match);
    }
    return best;
}
