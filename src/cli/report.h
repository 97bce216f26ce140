/* A backend's objects for people, from a list of the fields that matter. */
#pragma once

#include "cli.h"

typedef enum {
    SB_AS_TEXT, /* a list of texts too */
    SB_AS_ID,
    SB_AS_GRADE, /* a priority or status, which has a colour */
    SB_AS_NUMBER,
    SB_AS_BYTES,
    SB_AS_MS,
    SB_AS_PERCENT,
    SB_AS_TIME,
    SB_AS_MARK, /* "yes" if true */
} sb_form;

/* A list of these ends with a zeroed one. */
typedef struct {
    const char *title;
    const char *paths; /* "a.b|c": the first that is set, since engines' replies differ */
    sb_form form;
} sb_view_field;

/* The field as text that lasts for the run; "" if it is not set. */
const char *sb_report_text(sb_cli *cli, sb_json object, const char *paths, sb_form form);
const char *sb_report_number(sb_cli *cli, double number, sb_form form);
sb_style sb_grade_style(const char *grade);

/* A row for each object, without the columns that none of them has. `none` stands for no rows. */
void sb_report_table(sb_cli *cli, sb_json objects, const sb_view_field *fields, const char *none);
/* The same after an empty line, or nothing if there are no rows. */
void sb_report_further_table(sb_cli *cli, sb_json objects, const sb_view_field *fields);
/* A line for each field that is set. */
void sb_report_details(sb_cli *cli, sb_json object, const sb_view_field *fields, size_t indent);

/* Runs a tool on the chosen connection, and shows its list that way or as JSON. */
[[nodiscard]] bool sb_report_tool(sb_cli *cli, const char *tool, const sb_view_field *fields,
                                  const char *none);

/* An array, for the run, of the values that were written to `items`, which is released. */
sb_json sb_report_array(sb_cli *cli, sb_buf *items);

/* Prints the payload, and is true, if --json was given. */
bool sb_report_json(sb_cli *cli, sb_json payload);
