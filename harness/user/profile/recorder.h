/* One rank's counts and times. */
#ifndef HARNESS_USER_PROFILE_RECORDER_H
#define HARNESS_USER_PROFILE_RECORDER_H

#include "harness/user/profile/protocol.h"
#include "harness/user/profile/sending.h"
#include "harness/user/profile/timeline.h"

#include <pthread.h>
#include <time.h>

struct tally {
    int64_t calls, bytes, messages, message_bytes;
    uint64_t ticks, fastest_ticks;
};

struct peer_traffic {
    int64_t messages, sent_bytes, fetched_bytes;
};

/* The same moment on both clocks. */
struct moment {
    uint64_t ticks;
    double seconds;
};

struct recorder {
    bool is_counting;
    bool yields;
    bool is_watching; /* MPI has started, and its handles are followed */
    bool is_open;     /* the profile has begun, so MPI_Pcontrol applies */
    bool is_marked;
    bool is_traced;
    uint16_t last_tally; /* as in struct step */
    bool needs_lock;     /* several threads may call MPI at once */
    bool threads_overlapped, has_lost_calls;
    pthread_mutex_t lock;
    int rank, ranks;
    struct moment opened;
    uint64_t counted_since, last_end;
    /* What counting adds to a call, and the part of that outside the call's two time stamps. */
    uint64_t call_ticks, unseen_ticks;
    uint64_t marking_ticks; /* spent on telling the wrapper of marks */
    struct peer_traffic *peers;
    uint64_t used_classes[FUNCTION_COUNT]; /* a bit for each tally in use */
    struct tally tallies[FUNCTION_COUNT][SIZE_CLASSES];
    /* In MPI on the thread that started it, in MPI on any other, and counted at all. */
    struct timeline main_thread, other_threads, counted;
};

/* MPI's functions have no argument that could carry it. */
extern struct recorder recorder __attribute__((visibility("hidden")));

static inline uint64_t ticks_now(void)
{
#ifdef __x86_64__
    return __builtin_ia32_rdtsc();
#else
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
#endif
}

struct moment moment_now(void);

static inline void recorder_lock(void)
{
    if (recorder.needs_lock)
        pthread_mutex_lock(&recorder.lock);
}

static inline void recorder_unlock(void)
{
    if (recorder.needs_lock)
        pthread_mutex_unlock(&recorder.lock);
}

/* Call it on the main thread, once MPI has started. */
void recorder_watch(void);
/* The caller of the others holds the lock. This one drops what was counted, and counts from now. */
void recorder_open(void);
void recorder_resume(void);
void recorder_pause(void);
void recorder_add_flows(const struct sending *sending);
void recorder_add_call(enum function_number function, uint64_t start, uint64_t end,
                       const struct sending *sending);

#endif
