/* A client's config file: whatever is accepted takes our entry, and a second time changes nothing.
 */
#include "fuzz.h"

#include "cli/document.h"
#include "cli/setup/toml.h"

static void change_as_json(sb_str text, sb_arena *arena) {
    sb_document document;
    sb_error error;
    if (!sb_document_parse(&document, text, arena, &error) ||
        !sb_document_set(&document, SB_PATH("a", "b"), cJSON_CreateString("x"), &error))
        return;
    REQUIRE(sb_json_is(sb_document_get(&document, SB_PATH("a", "b")), "x"));
    sb_document_remove(&document, SB_PATH("a"));
    REQUIRE(!sb_document_get(&document, SB_PATH("a")).at);
}

static void change_as_toml(sb_str text) {
    sb_entry_line line = {(const char *[]){"/bin/a", "--demo"}, 2};
    sb_buf once = {}, twice = {};
    if (sb_toml_set_server(text, "a", &line, &once)) {
        REQUIRE(sb_toml_set_server(sb_str_from(sb_buf_cstr(&once)), "a", &line, &twice));
        REQUIRE(sb_str_eq(sb_buf_str(&once), sb_buf_str(&twice)));
    }
    sb_buf_fini(&once);
    sb_buf_fini(&twice);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    sb_arena arena = {};
    sb_str text = sb_str_from(sb_arena_dup(&arena, (sb_str){(const char *)data, size}));
    change_as_json(text, &arena);
    change_as_toml(text);
    sb_arena_fini(&arena);
    return 0;
}
