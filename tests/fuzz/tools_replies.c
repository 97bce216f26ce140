/* Whatever a backend sends, each tool gives a well-formed answer within its budget. */
#include "tools_exchange.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    int status = size % 5 ? SB_HTTP_OK : 400;
    call_tools(FUZZ_STRIDE, size, parsed(SB_STR(FITTING_ARGUMENTS)),
               (sb_reply){status, {(const char *)data, size}});
    return 0;
}
