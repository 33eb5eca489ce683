#include "harness/user/profile/recorder.h"

#include "common/clock.h"
#include "common/memory.h"
#include "harness/user/profile/call.h"

#include <string.h>

struct recorder recorder;
static _Thread_local bool is_main_thread;

/* The best of a few tries, since the thread may lose its processor between two readings. */
struct moment moment_now(void)
{
    struct moment best = {0};
    uint64_t shortest = UINT64_MAX;
    for (int try = 0; try < 3; try++) {
        const uint64_t before = ticks_now();
        const double seconds = clock_seconds();
        const uint64_t ticks = ticks_now() - before;
        if (ticks < shortest)
            best = (struct moment){before + ticks / 2, seconds};
        shortest = ticks < shortest ? ticks : shortest;
    }
    return best;
}

void recorder_watch(void)
{
    int thread_level = MPI_THREAD_SINGLE;
    REAL(Query_thread)(&thread_level);
    REAL(Comm_rank)(MPI_COMM_WORLD, &recorder.rank);
    REAL(Comm_size)(MPI_COMM_WORLD, &recorder.ranks);
    pthread_mutex_init(&recorder.lock, NULL);
    calls_prepare();
    recorder.peers = allocate(recorder.ranks, sizeof *recorder.peers);
    recorder.needs_lock = thread_level == MPI_THREAD_MULTIPLE;
    recorder.is_watching = is_main_thread = true;
}

void recorder_open(void)
{
    for (int function = 0; function < FUNCTION_COUNT; function++) {
        if (recorder.used_classes[function] != 0)
            memset(recorder.tallies[function], 0, sizeof *recorder.tallies);
        recorder.used_classes[function] = 0;
    }
    memset(recorder.peers, 0, (size_t)recorder.ranks * sizeof *recorder.peers);
    recorder.opened = moment_now();
    timeline_reset(&recorder.main_thread, recorder.opened.ticks);
    timeline_reset(&recorder.other_threads, recorder.opened.ticks);
    timeline_reset(&recorder.counted, recorder.opened.ticks);
    recorder.threads_overlapped = false;
    recorder.is_open = true;
    recorder_resume();
}

/* Two processors' counters may differ a little, so no time is taken to run backwards. */
static uint64_t later(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

void recorder_resume(void)
{
    recorder.counted_since = recorder.last_end = later(ticks_now(), recorder.opened.ticks);
    recorder.is_counting = true;
}

void recorder_pause(void)
{
    if (recorder.is_counting)
        timeline_add(&recorder.counted, recorder.counted_since,
                     later(ticks_now(), recorder.counted_since));
    recorder.is_counting = false;
}

void recorder_add_flows(const struct sending *sending)
{
    const struct flow *const flows = sending->flows != NULL ? sending->flows : &sending->flow;
    for (const struct flow *flow = flows; flow < flows + sending->flow_count; flow++) {
        if (flow->peer < 0)
            continue;
        struct peer_traffic *const peer = &recorder.peers[flow->peer];
        peer->messages++;
        *(flow->is_fetched ? &peer->fetched_bytes : &peer->sent_bytes) += flow->bytes;
    }
}

static int size_class(int64_t bytes)
{
    const int class = bytes <= 1 ? (int)bytes : 65 - __builtin_clzll((uint64_t)bytes - 1);
    return class < SIZE_CLASSES ? class : SIZE_CLASSES - 1;
}

void recorder_add_call(enum function_number function, uint64_t start, uint64_t end,
                       const struct sending *sending)
{
    start = later(start, recorder.counted_since);
    end = later(end, start);
    const int class = size_class(sending->size);
    struct tally *const tally = &recorder.tallies[function][class];
    recorder.last_tally = (uint16_t)((int)function * SIZE_CLASSES + class);
    recorder.used_classes[function] |= UINT64_C(1) << class;
    if (tally->calls++ == 0 || end - start < tally->fastest_ticks)
        tally->fastest_ticks = end - start;
    tally->ticks += end - start;
    tally->bytes += sending->bytes;
    tally->messages += sending->messages;
    tally->message_bytes += sending->message_bytes;

    recorder.threads_overlapped |= recorder.needs_lock && start < recorder.last_end;
    if (start >= recorder.last_end) /* our own time is not the program's computing */
        start = later(start - recorder.unseen_ticks, recorder.last_end);
    if (is_main_thread)
        timeline_add(&recorder.main_thread, start, end);
    else if (end > recorder.last_end)
        timeline_add(&recorder.other_threads, later(start, recorder.last_end), end);
    recorder.last_end = later(recorder.last_end, end);
}
