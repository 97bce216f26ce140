/* Helpers for plans that come as lines of text. */
#include "outline.h"

sb_plan_node *sb_plan_outline_add(sb_planning *planning, sb_outline *outline, size_t depth) {
    outline->path[0] = &planning->plan->root;
    outline->depth = SB_MAX(1, SB_MIN(SB_MIN(depth, outline->depth + 1), SB_PLAN_MAX_DEPTH));
    sb_plan_node *parent = outline->path[outline->depth - 1];
    return outline->path[outline->depth] = sb_plan_add_child(planning, parent, "Step");
}

sb_str sb_outline_cut(sb_str *text, const char *mark) {
    const char *at = sb_str_find(*text, sb_str_from(mark));
    if (!at)
        return (sb_str){};
    sb_str after = sb_str_skip(*text, (size_t)(at - text->ptr) + strlen(mark));
    text->len = (size_t)(at - text->ptr);
    return after;
}

const char *sb_outline_text(sb_planning *planning, sb_str text) {
    text = sb_str_trim(text);
    return text.len ? sb_arena_dup(planning->arena, text) : nullptr;
}
