/* The few highest of many scores. */
#include "best.h"

size_t sb_pick_best(const float *scores, size_t count, float floor, size_t *best, size_t room) {
    size_t picked = 0;
    for (size_t i = 0; i < count; i++) {
        if (scores[i] <= (picked == room ? scores[best[room - 1]] : floor))
            continue;
        size_t at = picked < room ? picked++ : room - 1;
        for (; at && scores[best[at - 1]] < scores[i]; at--)
            best[at] = best[at - 1];
        best[at] = i;
    }
    return picked;
}
