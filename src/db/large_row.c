#include "large_row.h"

#include <uv.h>

constexpr size_t PROCESS_MAX_BYTES = 768 * SB_MIB;

bool sb_large_row_fits(void) {
    size_t size = 0;
    return uv_resident_set_memory(&size) != 0 || size <= PROCESS_MAX_BYTES;
}

bool sb_large_row_refuse(sb_error *error) {
    return SB_FAIL(error, SB_ERR_TOO_LARGE,
                   "A row is too large for the memory that the server has left. Select part of its "
                   "long values, "
                   "as with left(column, 1000).");
}
