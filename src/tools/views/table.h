/* The one way that a database's text is written for a model.
 *
 * A table is CSV as PostgreSQL writes it, with one change that keeps a row to one line: a quoted
 * field is a JSON string. An empty field is NULL. Text is quoted if it is empty, reads NULL, or
 * could pass for anything but one field. A shortened value is followed, outside its quotes, by its
 * full length. */
#pragma once

#include "../page.h"

/* One line, from an array's elements. */
void sb_table_row(sb_page *page, sb_json_iter *cells);
void sb_table_cell(sb_page *page, sb_json value);
void sb_table_text(sb_page *page, sb_str text);

/* Always in quotes. */
void sb_table_quoted(sb_page *page, sb_str text);
/* For the inside of a line: in quotes only if it has to be escaped or shortened. */
void sb_table_phrase(sb_page *page, sb_str text);
bool sb_table_is_plain(const sb_page *page, sb_str text);
