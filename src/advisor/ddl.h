/* Statements that build and drop indexes, made only of catalogue names. Text lives in the tuning's
 * arena. */
#pragma once

#include "design.h"

/* schema.name, each quoted if it needs to be. */
const char *sb_ddl_name(sb_tuning *tuning, const char *schema, const char *name);

/* Joined by commas, for people. */
const char *sb_design_columns(sb_tuning *tuning, const sb_design *design);
const char *sb_index_columns(sb_tuning *tuning, const sb_live_index *index);

/* A name that fits the engine and that no working index of the schema has. */
const char *sb_design_name(sb_tuning *tuning, const sb_design *design);

/* `concurrent` asks the engine not to block writes. */
const char *sb_ddl_create(sb_tuning *tuning, const sb_design *design, const char *name,
                          bool concurrent);
