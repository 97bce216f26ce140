/* Reads a stream in pieces of a given size and writes down what came out, for tests that the size
 * makes no difference. */
#pragma once

#include "sqlbridge/mcp/frame.h"
#include "sqlbridge/mcp/sse.h"

/* Each frame is its kind's letter, its text and a bar. */
static inline void transcribe_frames(sb_str stream, size_t step, sb_buf *out) {
    sb_framer framer = {};
    while (!framer.ended) {
        sb_str piece = {stream.ptr, SB_MIN(step, stream.len)}, text;
        stream = sb_str_skip(stream, piece.len);
        framer.ended = !piece.len;
        sb_framer_feed(&framer, piece);
        for (sb_frame_kind kind; (kind = sb_framer_next(&framer, &text)) != SB_FRAME_NONE;) {
            sb_buf_putc(out, "-MLN"[kind]);
            sb_buf_add(out, text);
            sb_buf_putc(out, '|');
        }
    }
    sb_framer_fini(&framer);
}

/* Each event is its data and a bar; the last id and the retry time follow. */
static inline void transcribe_events(sb_str stream, size_t step, sb_buf *out) {
    sb_sse sse = {};
    for (size_t come = 0; come < stream.len;) {
        come += SB_MIN(step, stream.len - come);
        while (sb_sse_next(&sse, (sb_str){stream.ptr, come})) {
            sb_buf_add(out, sb_buf_str(&sse.data));
            sb_buf_putc(out, '|');
        }
    }
    sb_buf_add(out, sb_buf_str(&sse.last_id));
    sb_buf_putc(out, '@');
    sb_buf_int(out, sse.retry_ms);
    sb_sse_fini(&sse);
}

typedef void (*transcriber)(sb_str stream, size_t step, sb_buf *out);

static inline bool reads_alike(transcriber transcribe, sb_str stream, size_t step) {
    sb_buf whole = {}, pieces = {};
    transcribe(stream, SIZE_MAX, &whole);
    transcribe(stream, step, &pieces);
    bool alike = sb_str_eq(sb_buf_str(&whole), sb_buf_str(&pieces));
    sb_buf_fini(&whole);
    sb_buf_fini(&pieces);
    return alike;
}
