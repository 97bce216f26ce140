/* A ranking as text from which a model can write the SQL. Names are written as SQL needs them, and
 * no comment or note can start a line of its own. */
#include "question.h"
#include "sqlbridge/base/utf8.h"
#include "sqlbridge/brain/ranking.h"
#include "sqlbridge/db/names.h"
#include "sqlbridge/sql/quote.h"

/* With the joins and rules, this fits the shim's default budget for an answer. */
constexpr size_t TABLES_MAX_BYTES = 18 * SB_KIB;
/* Past its share of that, a table shows only its keys and what the question mentions. */
constexpr size_t TABLE_MIN_BYTES = 4 * SB_KIB;
constexpr int COMMENT_MAX_BYTES = 600;
constexpr int PREVIEW_MAX_BYTES = 260;
constexpr int MAX_LABELS = 60;
constexpr int MAX_JOINS = 60;
constexpr int MAX_OTHERS = 12;

typedef struct {
    const sb_ranking *ranking;
    sb_dialect dialect;
    sb_context context;
    sb_buf *out;
} writing;

static void write_prose(sb_buf *out, const char *lead, const char *text, size_t max_bytes) {
    sb_str whole = sb_str_trim(sb_str_from(text)), shown = sb_utf8_prefix(whole, max_bytes);
    if (!whole.len)
        return;
    sb_buf_puts(out, lead);
    sb_utf8_printable(out, shown);
    sb_buf_puts(out, shown.len < whole.len ? "…" : "");
}

/* Ends a line of SQL text, in which a quoted name may hold any character. */
static void flush_line(sb_buf *line, sb_buf *out) {
    sb_utf8_printable(out, sb_buf_str(line));
    sb_buf_fini(line);
}

static void write_column(const writing *job, const sb_column *column) {
    sb_buf line = {};
    sb_sql_write_name(&line, sb_str_from(column->name), job->dialect);
    if (column->type && *column->type)
        sb_buf_printf(&line, " %s", column->type);
    sb_buf_puts(&line, column->primary_key ? " primary key" : column->nullable ? "" : " not null");
    for (size_t i = 0; i < SB_MIN(column->enum_label_count, MAX_LABELS); i++) {
        sb_buf_puts(&line, i ? ", " : ", one of ");
        sb_sql_quote_text(&line, sb_str_from(column->enum_labels[i]), job->dialect);
    }
    if (column->enum_label_count > MAX_LABELS)
        sb_buf_printf(&line, " and %zu more", column->enum_label_count - MAX_LABELS);
    sb_buf_puts(job->out, "  ");
    flush_line(&line, job->out);
    write_prose(job->out, " -- ", column->comment, COMMENT_MAX_BYTES);
    sb_buf_putc(job->out, '\n');
}

static bool is_mentioned(const sb_question *question, sb_words name) {
    for (size_t w = 0; w < question->count; w++)
        for (size_t s = 0; s < question->words[w].sense_count; s++)
            for (size_t i = 0; i < name.count; i++)
                if (sb_str_eq(question->words[w].senses[s].term->word.stem, name.items[i].stem))
                    return true;
    return false;
}

static bool is_linking(const sb_node *node, const sb_table *table, const sb_column *column) {
    for (size_t e = 0; e < node->edge_count && node->edges[e].link->source == table; e++)
        for (size_t c = 0; c < node->edges[e].link->column_count; c++)
            if (strcmp(node->edges[e].link->columns[c], column->name) == 0)
                return true;
    return column->primary_key;
}

static void write_columns(const writing *job, const sb_node *node, const sb_table *table,
                          size_t share) {
    size_t start = job->out->len, left_out = 0;
    for (size_t c = 0; c < table->column_count; c++) {
        size_t used = job->out->len - start;
        if (used < share || is_linking(node, table, &table->columns[c]) ||
            (used < 2 * share && is_mentioned(job->ranking->question, node->columns[c])))
            write_column(job, &table->columns[c]);
        else
            left_out++;
    }
    if (left_out)
        sb_buf_printf(job->out, "  and %zu more columns: get_schema lists them\n", left_out);
}

/* Newest first, since a later note may correct an earlier one. */
static void write_notes(writing *job, const sb_node *node, size_t share) {
    size_t start = job->out->len, left = node->note_count;
    while (left && job->out->len - start < share) {
        const sb_note *note = node->notes[--left];
        sb_buf_puts(job->out, "  Note");
        write_prose(job->out, " on ", note->column, COMMENT_MAX_BYTES);
        write_prose(job->out, ": ", note->text, SB_NOTE_MAX_BYTES);
        sb_buf_putc(job->out, '\n');
        job->context.note_count++;
    }
    if (left)
        sb_buf_printf(job->out, "  and %zu older notes: list_brain_notes has them\n", left);
}

static void write_table(writing *job, const sb_table *table, size_t share) {
    const sb_brain *brain = job->ranking->brain;
    const sb_node *node = &brain->index->nodes[sb_table_number(brain, table)];
    sb_buf line = {};
    sb_buf_puts(&line, table->kind == SB_TABLE ? "Table " : "View ");
    sb_table_write_name(table, job->dialect, &line);
    if (table->row_estimate > 0)
        sb_buf_printf(&line, " (about %lld rows)", (long long)table->row_estimate);
    flush_line(&line, job->out);
    write_prose(job->out, " -- ", table->comment, COMMENT_MAX_BYTES);
    sb_buf_putc(job->out, '\n');
    write_columns(job, node, table, share);
    write_notes(job, node, share);
}

static void write_join(writing *job, const sb_table_link *link) {
    sb_buf line = {};
    sb_table_write_name(link->source, job->dialect, &line);
    sb_buf_puts(&line, " JOIN ");
    sb_table_write_name(link->target, job->dialect, &line);
    sb_buf_puts(&line, link->source == link->target ? " AS parent ON " : " ON ");
    sb_link_write_condition(link, job->dialect, &line);
    sb_buf_puts(&line, sb_link_is_one_to_one(link) ? " -- one to one" : " -- many to one");
    if (!link->declared)
        sb_buf_printf(&line, ", inferred with %d%% confidence", link->confidence);
    sb_buf_puts(job->out, job->context.join_count++ ? "  " : "Joins\n  ");
    flush_line(&line, job->out);
    sb_buf_putc(job->out, '\n');
}

/* Those of a table to itself and to the tables before it, so the best tables' joins come first. */
static void write_joins(writing *job, size_t rank) {
    const sb_brain *brain = job->ranking->brain;
    const sb_ranked_table *tables = job->ranking->tables;
    const sb_node *node = &brain->index->nodes[sb_table_number(brain, tables[rank].table)];
    for (size_t other = 0; other <= rank; other++) {
        size_t number = sb_table_number(brain, tables[other].table);
        for (size_t e = 0; e < node->edge_count && job->context.join_count < MAX_JOINS; e++)
            if (node->edges[e].table == number)
                write_join(job, node->edges[e].link);
    }
}

static void write_others(const sb_ranking *ranking, size_t from, sb_buf *out) {
    size_t end = SB_MIN(ranking->table_count, from + MAX_OTHERS);
    for (size_t i = from; i < end; i++)
        write_prose(out, i == from ? "Less likely: " : ", ", ranking->tables[i].table->label,
                    PREVIEW_MAX_BYTES);
    sb_buf_puts(out, from < end ? "\n" : "");
}

static void write_no_match(const sb_schema *schema, sb_buf *out) {
    sb_buf_printf(out,
                  "No name, comment or note of the %zu tables matches the question. Ask in other "
                  "words, or see them with get_schema",
                  schema->table_count);
    for (size_t i = 0; i < schema->table_count && schema->table_count <= 3 * MAX_OTHERS; i++)
        write_prose(out, i ? ", " : ": ", schema->tables[i].label, PREVIEW_MAX_BYTES);
    sb_buf_puts(out, ".\n");
}

sb_context sb_ranking_describe(const sb_ranking *ranking, size_t count, sb_buf *out) {
    writing job = {ranking, ranking->brain->dialect, .out = out};
    if (!ranking->table_count) {
        write_no_match(ranking->brain->schema, out);
        return job.context;
    }
    count = SB_MIN(SB_MAX(count, ranking->core_count), ranking->table_count);
    size_t start = out->len, shown = 0;
    size_t share = SB_MAX(TABLES_MAX_BYTES / 2 / ranking->core_count, TABLE_MIN_BYTES / 2);
    while (shown < ranking->core_count ||
           (shown < count && out->len - start < TABLES_MAX_BYTES - TABLE_MIN_BYTES)) {
        write_table(&job, ranking->tables[shown].table,
                    shown < ranking->core_count ? share : TABLE_MIN_BYTES / 2);
        shown++;
    }
    for (size_t rank = 0; rank < shown; rank++)
        write_joins(&job, rank);
    write_others(ranking, shown, out);
    job.context.table_count = shown;
    return job.context;
}

void sb_table_preview(const sb_table *table, sb_buf *out) {
    sb_buf line = {};
    sb_buf_printf(&line, "%s %s", table->kind == SB_TABLE ? "Table" : "View", table->label);
    if (table->comment)
        sb_buf_printf(&line, " (%s)", table->comment);
    for (size_t c = 0; c < table->column_count && line.len <= PREVIEW_MAX_BYTES; c++)
        sb_buf_printf(&line, "%s%s", c ? ", " : ": ", table->columns[c].name);
    write_prose(out, "", sb_buf_cstr(&line), PREVIEW_MAX_BYTES);
    sb_buf_fini(&line);
}
