/* Cuts a stream of bytes into messages: one a line, or each behind a Content-Length header. The
 * first message decides which. Time and memory are bounded whatever the bytes are. */
#pragma once

#include "sqlbridge/mcp/message.h"

constexpr int SB_FRAME_MAX_ID_BYTES = 256;

/* Finds the id of a message that cannot be parsed, so that its refusal reaches the right caller. */
typedef struct {
    size_t depth;
    bool in_string;
    bool escaped;
    char member[SB_FRAME_MAX_ID_BYTES]; /* the start of the outermost member being read */
    size_t member_len;
    sb_str id; /* within `member`, once found */
} sb_id_finder;

/* Takes the next bytes of the message. A zeroed finder is at its start. */
void sb_id_finder_feed(sb_id_finder *finder, sb_str bytes);

typedef enum { SB_FRAMING_UNDECIDED, SB_FRAMING_LINES, SB_FRAMING_HEADERS } sb_framing;

/* A zeroed framer is at the start of a stream. */
typedef struct {
    sb_framing framing;
    bool ended; /* set by the owner once no more bytes will come */

    /* The rest is private. */
    enum {
        SB_FRAMER_LINE,      /* reading a message or a header, up to its line's end */
        SB_FRAMER_BODY,      /* waiting for `length` bytes */
        SB_FRAMER_LONG_LINE, /* dropping bytes up to the line's end */
        SB_FRAMER_LONG_BODY, /* dropping `length` bytes */
    } state;
    sb_buf bytes;
    size_t start;    /* of what is not yet taken */
    size_t searched; /* bytes after `start` that hold no line end */
    bool in_headers;
    int64_t length; /* negative until a valid Content-Length */
    bool refused;   /* the long line, or the last frame, has been reported */
    sb_id_finder finder;
} sb_framer;

typedef enum {
    SB_FRAME_NONE,      /* more bytes are needed */
    SB_FRAME_MESSAGE,   /* the text is the message */
    SB_FRAME_TOO_LARGE, /* the text is its id, or empty */
    SB_FRAME_NO_LENGTH, /* no valid Content-Length; the text is as for the last */
} sb_frame_kind;

void sb_framer_fini(sb_framer *framer);
void sb_framer_feed(sb_framer *framer, sb_str bytes);
/* The text lasts until the framer is next used. */
sb_frame_kind sb_framer_next(sb_framer *framer, sb_str *text);

/* Appends a message in the framing that the stream uses. */
void sb_framer_write(const sb_framer *framer, sb_str message, sb_buf *out);
