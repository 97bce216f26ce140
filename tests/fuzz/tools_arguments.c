/* Whatever the arguments, each request is well-formed and writes only if a flag permits it. */
#include "tools_exchange.h"

#include "sqlbridge/json/write.h"

/* Gives the input as each argument in turn, as JSON if it is that and otherwise as a string. The
 * first member of a name wins, so the fitting arguments fill in the rest. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const names[] = {
        "query",  "sql",     "connectionId", "limit",  "offset",    "mode",           "tableName",
        "config", "confirm", "table",        "window", "minFactor", "confirmMutation"};
    if (size == 0)
        return 0;
    sb_str input = {(const char *)data + 1, size - 1};
    const char *name = names[data[0] % SB_COUNT(names)];
    sb_buf arguments = {};
    sb_json value;
    sb_error error;
    sb_json_open_object(&arguments, nullptr);
    if (sb_json_parse(input, &value, &error))
        sb_json_put_value(&arguments, name, value);
    else
        sb_json_put_str(&arguments, name, input);
    sb_json_put_raw(&arguments, nullptr, sb_str_skip(SB_STR(FITTING_ARGUMENTS), 1));
    if (sb_json_parse(sb_buf_str(&arguments), &value, &error))
        call_tools(FUZZ_STRIDE, data[0] / SB_COUNT(names) + size, value,
                   (sb_reply){SB_HTTP_OK, SB_STR("[]")});
    sb_buf_fini(&arguments);
    return 0;
}
