/* A thread that wakes usually takes its core at once, often from the client or database that woke
 * it and was about to sleep. In a crowd, letting those finish serves a twentieth more calls. Alone,
 * it would wait out a busy neighbour's time slice for nothing. */
#include "crowd.h"

#include <sched.h>
#include <unistd.h>

constexpr int REQUESTS_PER_CORE = 2;

void sb_crowd_adapt(int requests) {
#ifdef SCHED_BATCH
    static thread_local long most;
    static thread_local bool patient;
    if (!most)
        most = REQUESTS_PER_CORE * sysconf(_SC_NPROCESSORS_ONLN);
    if (patient == (requests > most))
        return;
    patient = !patient;
    /* A policy that the operator chose stays. */
    if (sched_getscheduler(0) == (patient ? SCHED_OTHER : SCHED_BATCH))
        (void)sched_setscheduler(0, patient ? SCHED_BATCH : SCHED_OTHER, &(struct sched_param){});
#else
    (void)requests;
#endif
}
