#include "unit.h"

#include "brain/english.h"
#include "brain/words.h"
#include "sqlbridge/brain/flaws.h"
#include "sqlbridge/brain/ranking.h"

static void names_split_at_case_digits_and_punctuation(void **) {
    static const char *const cases[][2] = {
        {"order_items", "order item"}, {"OrderItems", "order item"}, {"HTTPStatuses", "http statu"},
        {"status", "statu"},           {"customerIDs", "custom id"}, {"line2Total", "line 2 total"},
        {"Catégories", "categori"},    {"订单id", "订 单 id"},       {"\"__\" * (", ""},
    };
    sb_stemmer *stemmer = sb_stemmer_new(&(sb_error){});
    sb_arena arena = {};
    for (size_t i = 0; i < SB_COUNT(cases); i++) {
        sb_words words = sb_words_read(stemmer, sb_str_from(cases[i][0]), &arena);
        const char *stems = "";
        for (size_t at = 0; at < words.count; at++)
            stems =
                sb_arena_format(&arena, "%s%s%s", stems, at ? " " : "", words.items[at].stem.ptr);
        assert_string_equal(stems, cases[i][1]);
    }
    sb_arena_fini(&arena);
    sb_stemmer_free(stemmer);
}

static void abbreviations_keep_the_start_and_some_consonants(void **) {
    assert_true(sb_word_abbreviates(SB_STR("cust"), SB_STR("customer")));
    assert_true(sb_word_abbreviates(SB_STR("shpmnt"), SB_STR("shipment")));
    assert_false(sb_word_abbreviates(SB_STR("cost"), SB_STR("customer")));
    assert_false(sb_word_abbreviates(SB_STR("cu"), SB_STR("customer")));
}

static const char *random_name(uint64_t *seed, sb_arena *arena) {
    static const char *const parts[] = {"order", "Item", "s",    "_",  "id",   "ID",     "2",
                                        "user",  "by",   "name", "é",  "单",   "parent", "tbl",
                                        "key",   "type", " ",    "\"", "\xff", "value"};
    const char *name = "";
    for (size_t left = random_below(seed, 5); left; left--)
        name = sb_arena_format(arena, "%s%s", name, parts[random_below(seed, SB_COUNT(parts))]);
    return name;
}

static void fill_at_random(sb_schema *schema, uint64_t *seed) {
    sb_arena *arena = &schema->arena;
    for (size_t left = random_below(seed, 12); left; left--) {
        sb_table *table = SB_ARENA_PUSH(arena, schema->tables, schema->table_count);
        table->label = table->name = random_name(seed, arena);
        table->comment = random_name(seed, arena);
        for (size_t columns = random_below(seed, 6); columns; columns--)
            *SB_ARENA_PUSH(arena, table->columns, table->column_count) = (sb_column){
                random_name(seed, arena), "int", .primary_key = random_below(seed, 4) == 0};
    }
}

static void check_ranking(const sb_ranking *ranking) {
    assert_true(ranking->core_count <= ranking->likely_count);
    assert_true(ranking->likely_count <= ranking->table_count);
    for (size_t i = 1; i < ranking->table_count; i++) {
        assert_true(ranking->tables[i].score <= ranking->tables[i - 1].score);
        for (size_t before = 0; before < i; before++)
            assert_ptr_not_equal(ranking->tables[before].table, ranking->tables[i].table);
    }
}

static void any_schema_and_question_give_each_table_once_and_in_order(void **) {
    uint64_t seed = 6;
    size_t ranked = 0;
    for (int round = 0; round < 1000; round++) {
        sb_schema schema = {.references = 1};
        sb_arena *arena = &schema.arena;
        fill_at_random(&schema, &seed);
        const char *rule = random_name(&seed, arena);
        const sb_brain *brain = sb_brain_new(
            &(sb_brain_input){&schema, .rules = &rule, .rule_count = 1}, &(sb_error){});
        const char *question =
            sb_arena_format(arena, "%s %s", random_name(&seed, arena), random_name(&seed, arena));
        sb_ranking ranking = sb_brain_ask(brain, sb_str_from(question), arena);
        check_ranking(&ranking);
        ranked += ranking.table_count;
        sb_buf text = {};
        assert_int_equal(sb_ranking_describe(&ranking, 100, &text).table_count,
                         ranking.table_count);
        sb_buf_fini(&text);
        for (size_t i = 0; i < schema.table_count; i++)
            sb_table_flaws(brain, &(sb_flaw_subject){&schema.tables[i], .seeks = true}, arena);
        sb_brain_unref(brain);
        sb_arena_fini(arena);
    }
    assert_true(ranked > 1000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_split_at_case_digits_and_punctuation),
        cmocka_unit_test(abbreviations_keep_the_start_and_some_consonants),
        cmocka_unit_test(any_schema_and_question_give_each_table_once_and_in_order),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
