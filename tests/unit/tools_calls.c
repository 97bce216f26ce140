/* The catalogue is consistent, and any tool survives any sample, whole or with values swapped. */
#include "unit.h"

#include "../fuzz/tools_exchange.h"
#include "sqlbridge/json/write.h"

#define SAMPLES "data/deepsql-samples/"

static void every_entry_is_complete(void **) {
    const sb_tool *tools[SB_MAX_TOOLS];
    size_t count = sb_catalogue_list(&(sb_tool_policy){.tools = {UINT64_MAX}}, tools);
    assert_int_equal(count, 44 + 2 + 3);
    for (size_t i = 0; i < count; i++) {
        size_t arguments = 0;
        while (tools[i]->args[arguments].name)
            arguments++;
        assert_in_range(arguments, 1, SB_TOOL_MAX_ARGUMENTS);
        bool opens = sb_guard_opens(&(sb_tool_policy){{0}, true, true}, tools[i]);
        assert_int_equal(opens, tools[i]->about_opened != nullptr);
    }
}

/* Copies the value, with about one part in 12 replaced by something of another kind. */
static void write_mutated(sb_buf *out, sb_json value, uint64_t *seed) {
    static const char *const others[] = {"null",    "[]", "{}", "-1", "1e99", "\"\\n[\\u0000\"",
                                         "[[{}],7]"};
    sb_json_type type = sb_json_type_of(value);
    if (random_below(seed, 12) == 0) {
        sb_json_put_raw(out, nullptr, sb_str_from(others[random_below(seed, SB_COUNT(others))]));
    } else if (type == SB_JSON_ARRAY || type == SB_JSON_OBJECT) {
        sb_json_put_raw(out, nullptr, (sb_str){value.at, 1});
        for (sb_json_iter item = sb_json_iterate(value); sb_json_next(&item);) {
            if (item.in_object) {
                sb_json_put_value(out, nullptr, item.key);
                sb_buf_putc(out, ':');
            }
            write_mutated(out, item.value, seed);
        }
        sb_buf_putc(out, type == SB_JSON_ARRAY ? ']' : '}');
    } else {
        sb_json_put_value(out, nullptr, value);
    }
}

static sb_json read_sample(sb_json name, sb_buf *text) {
    sb_buf path = {};
    sb_error error;
    sb_buf_puts(&path, SAMPLES);
    sb_json_text(name, &path);
    sb_buf_truncate(text, 0);
    assert_true(sb_file_read(sb_buf_cstr(&path), text, &error));
    sb_buf_fini(&path);
    return parsed(sb_buf_str(text));
}

static void any_reply_gives_a_sound_answer(void **) {
    uint64_t seed = 1;
    sb_buf index = {}, text = {}, mutated = {};
    sb_json arguments = parsed(SB_STR(FITTING_ARGUMENTS));
    for (sb_json_iter entry =
             sb_json_iterate(read_sample(parsed(SB_STR("\"index.json\"")), &index));
         sb_json_next(&entry);) {
        sb_json file = sb_json_get(entry.value, "file");
        if (!sb_json_is_set(file))
            continue;
        sb_json sample = read_sample(file, &text);
        int status = (int)sb_json_int_or(sb_json_get(entry.value, "status"), 0);
        call_tools(1, random_below(&seed, 8), arguments, (sb_reply){status, sb_buf_str(&text)});
        sb_buf_truncate(&mutated, 0);
        write_mutated(&mutated, sample, &seed);
        call_tools(1, random_below(&seed, 8), arguments, (sb_reply){status, sb_buf_str(&mutated)});
    }
    sb_buf_fini(&index);
    sb_buf_fini(&text);
    sb_buf_fini(&mutated);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_entry_is_complete),
        cmocka_unit_test(any_reply_gives_a_sound_answer),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
