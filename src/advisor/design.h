/* An index that could be built. */
#pragma once

#include "catalog.h"
#include "sqlbridge/json/read.h"

constexpr int SB_DESIGN_MAX_KEYS = 3;

/* The rows that a partial index holds. Their numbers are stored in the ledger. */
typedef enum {
    SB_ROWS_ALL,
    SB_ROWS_NULL,
    SB_ROWS_NOT_NULL,
    SB_ROWS_TRUE,
    SB_ROWS_FALSE,
    SB_ROWS_UNCOMMON, /* all but one dominant value, so it serves whichever other is asked for */
    SB_ROWS_KINDS,
} sb_rows_kind;

typedef struct {
    sb_rows_kind kind;
    sb_attribute *column;
    const char *value; /* the dominant one */
} sb_subset;

typedef struct {
    sb_relation *table;
    sb_index_key keys[SB_DESIGN_MAX_KEYS];
    size_t key_count;
    sb_subset subset;
} sb_design;

/* Adds a key unless it is there, cannot be indexed, or would be one too many. */
bool sb_design_add(sb_design *design, sb_index_key key);
bool sb_design_has(const sb_design *design, sb_index_key key);
/* Whether `longer` does all that `shorter` would. */
bool sb_design_covers(const sb_design *longer, const sb_design *shorter);
/* The part of a real index that is like one of ours: no keys if none is. */
sb_design sb_design_of(const sb_live_index *index);
/* A real index that makes this one pointless, or NULL. */
const sb_live_index *sb_design_served_by(const sb_design *design);

/* The ledger's subjects. Reading one looks up each name in the catalogue. */
const char *sb_design_subject(sb_tuning *tuning, const sb_design *design);
const char *sb_drop_subject(sb_tuning *tuning, const sb_live_index *index);
[[nodiscard]] bool sb_subject_table(sb_tuning *tuning, sb_json subject, sb_relation **table);
[[nodiscard]] bool sb_subject_design(sb_tuning *tuning, sb_json subject, sb_design *design);
