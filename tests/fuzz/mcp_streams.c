/* Frames and events do not depend on how the bytes were split. The first byte picks the split. */
#include "../unit/mcp_pieces.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!size)
        return 0;
    sb_str stream = {(const char *)data + 1, size - 1};
    REQUIRE(reads_alike(transcribe_events, stream, 1u + data[0]));
    /* A frame that says it is too long is refused with as much of its id as has come. */
    sb_buf whole = {};
    transcribe_frames(stream, SIZE_MAX, &whole);
    sb_str frames = sb_buf_str(&whole);
    bool too_long = sb_str_starts(frames, "L") || sb_str_find(frames, SB_STR("|L"));
    REQUIRE(reads_alike(transcribe_frames, stream, 1u + data[0]) || too_long);
    sb_buf_fini(&whole);
    return 0;
}
