/* The anti-patterns of one statement. */
#pragma once

#include "parse/shape.h"
#include "sqlbridge/base/severity.h"

typedef struct {
    const char *type;
    const char *title;
    const char *description; /* goes on with what it is about */
    const char *recommendation;
    sb_severity severity;
} sb_flaw_text;

extern const sb_flaw_text sb_flaw_texts[SB_FLAW_KINDS];

/* What the flaw is about in this statement; NULL if it does not have it. */
const char *sb_flaw_subject(sb_tuning *tuning, const sb_tracked *statement, sb_flaw flaw);
