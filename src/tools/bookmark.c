/* Turns an offset into a place among tables, and back. */
#include "bookmark.h"

constexpr int64_t FIRST_LONG_OFFSET = 2 * (int64_t)SB_MAX_OFFSET;

sb_bookmark sb_bookmark_asked(sb_call *call) {
    int64_t offset = sb_arg_number(call, "offset");
    if (offset < FIRST_LONG_OFFSET)
        return (sb_bookmark){offset};
    offset -= FIRST_LONG_OFFSET;
    return (sb_bookmark){offset / SB_BOOKMARK_MAX_ITEMS, (size_t)(offset % SB_BOOKMARK_MAX_ITEMS)};
}

int64_t sb_bookmark_offset(sb_call *call, sb_bookmark place) {
    if (place.item == 0 && sb_arg_number(call, "offset") < FIRST_LONG_OFFSET)
        return place.table;
    return FIRST_LONG_OFFSET + place.table * SB_BOOKMARK_MAX_ITEMS + (int64_t)place.item;
}
