/* A circular list whose head is a link too. A member has its link first, so the two convert. */
#pragma once

typedef struct sb_link {
    struct sb_link *prev, *next;
} sb_link;

static inline void sb_list_init(sb_link *list) {
    list->prev = list->next = list;
}

static inline bool sb_list_empty(const sb_link *list) {
    return list->next == list;
}

static inline void sb_list_append(sb_link *list, sb_link *link) {
    *link = (sb_link){list->prev, list};
    list->prev->next = link;
    list->prev = link;
}

static inline void sb_list_remove(sb_link *link) {
    link->prev->next = link->next;
    link->next->prev = link->prev;
    sb_list_init(link);
}

/* The body may remove `member`, and no other. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `member` is being declared */
#define SB_LIST_EACH(member, list)                                                                 \
    for (sb_link *member = (list)->next, *following = (member)->next; (member) != (list);          \
         (member) = following, following = (member)->next)
/* NOLINTEND(bugprone-macro-parentheses) */
