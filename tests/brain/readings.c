/* Gives fit.py what it learns from.
 *
 * `sqlbridge-readings FILE` takes lines of {"question", "tables"} about an SQLite file. It prints a
 * line of the traits' names. Then, for each reading of each question, come floats in binary: the
 * question's number, whether the reading has just the right tables, and its traits. */
#include "brain/traits.h"

#include "sqlbridge/json/read.h"

#include <stdio.h>
#include <stdlib.h>

constexpr int SCHEMA_TIMEOUT_MS = 60000;
#define TRAIT_NAME(name, weight) #name " "

static bool is_right(const sb_schema *schema, const sb_reading *reading, sb_json tables) {
    size_t wanted = 0, found = 0;
    for (sb_json_iter table = sb_json_iterate(tables); sb_json_next(&table); wanted++) {
        for (size_t i = 0; i < reading->count; i++)
            found += sb_json_is(table.value, schema->tables[reading->tables[i]].name);
    }
    return found == wanted && found == reading->count;
}

static void write_readings(const sb_brain *brain, sb_json asked, size_t number) {
    sb_arena arena = {};
    sb_buf text = {};
    const sb_question *question =
        sb_question_read(brain->index, sb_json_view(sb_json_get(asked, "question"), &text), &arena);
    sb_evidence evidence = sb_evidence_weigh(brain->index, question, &arena);
    sb_readings readings = sb_readings_find(brain->index, &evidence, &arena);
    const sb_traits *traits = sb_traits_measure(brain->index, &evidence, readings, &arena);
    for (size_t i = 0; i < readings.count; i++) {
        float head[] = {(float)number,
                        is_right(brain->schema, readings.items[i], sb_json_get(asked, "tables"))};
        fwrite(head, sizeof head, 1, stdout);
        fwrite(&traits[i], sizeof traits[i], 1, stdout);
    }
    sb_buf_fini(&text);
    sb_arena_fini(&arena);
}

static const sb_brain *open_brain(const char *file, sb_error *error) {
    sb_arena arena = {};
    sb_db_config config = {};
    sb_job job = {};
    sb_job_limit(&job, SCHEMA_TIMEOUT_MS);
    sb_source *source =
        sb_db_config_parse(&config, file, &arena, error) ? sb_source_new(&config) : nullptr;
    const sb_schema *schema = source ? sb_source_schema(source, 0, &job, error) : nullptr;
    const sb_brain *brain =
        schema ? sb_brain_new(&(sb_brain_input){schema, SB_DIALECT_SQLITE}, error) : nullptr;
    sb_schema_unref(schema);
    sb_source_unref(source);
    sb_arena_fini(&arena);
    return brain;
}

int main(int argc, char **argv) {
    sb_error error;
    const sb_brain *brain = open_brain(argc == 2 ? argv[1] : "", &error);
    bool ok = brain != nullptr;
    puts(SB_TRAITS(TRAIT_NAME));
    char *line = nullptr;
    size_t room = 0;
    for (size_t number = 0; ok && getline(&line, &room, stdin) > 0; number++) {
        sb_json asked;
        ok = sb_json_parse(sb_str_from(line), &asked, &error);
        if (ok)
            write_readings(brain, asked, number);
    }
    if (!ok)
        fprintf(stderr, "%s\n", error.message);
    free(line);
    sb_brain_unref(brain);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
