#include "harness/user/profile/totals.h"

#include "common/clock.h"
#include "common/memory.h"
#include "harness/user/profile/emulation.h"
#include "harness/user/profile/recorder.h"

#include <float.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Shorter slices would show how far the clocks of two hosts are apart, and not who waits. */
#define MIN_SLICE_SECONDS 50e-6
#define TESTBED_SLICES 2048 /* they are gathered through its slow links */
#define BUSY_TESTS 1000

struct rank_clock {
    uint64_t host;
    double opened, met; /* on the host's clock; the second is when a barrier ended */
};

struct gathering {
    struct rank_clock *clocks; /* of all ranks */
    double tick_seconds;
    struct moment now;
    uint64_t classes[FUNCTION_COUNT]; /* that any rank used */
    struct profile_totals *totals;
};

static double max_of(double a, double b)
{
    return a > b ? a : b;
}

/* A rank that is early may share its processor with one that still works. */
static void await(MPI_Request *request)
{
    int is_done = 0;
    for (int64_t tests = 0;
         REAL(Test)(request, &is_done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !is_done; tests++) {
        if (tests > BUSY_TESTS)
            sleep_seconds(1e-4);
    }
}

/* In place, with the result on the first rank. */
static void reduce(void *values, int64_t count, MPI_Datatype type, MPI_Op operation)
{
    MPI_Request request;
    void *const in_place = MPI_IN_PLACE; /* NOLINT(performance-no-int-to-ptr) */
    const bool is_first = recorder.rank == 0;
    REAL(Ireduce)
    (is_first ? in_place : values, is_first ? values : NULL, (int)count, type, operation, 0,
     MPI_COMM_WORLD, &request);
    await(&request);
}

static uint64_t hash_of_host(void)
{
    char name[HOST_NAME_MAX + 1] = "";
    gethostname(name, HOST_NAME_MAX);
    uint64_t hash = 0;
    for (const char *letter = name; *letter != '\0'; letter++)
        hash = (hash ^ (unsigned char)*letter) * UINT64_C(0x100000001b3) + 1;
    return hash;
}

/* The first step is also a barrier. */
static void meet(struct gathering *it)
{
    MPI_Request request;
    REAL(Iallreduce)
    (recorder.used_classes, it->classes, FUNCTION_COUNT, MPI_UINT64_T, MPI_BOR, MPI_COMM_WORLD,
     &request);
    await(&request);
    it->now = moment_now();
    it->tick_seconds = (it->now.seconds - recorder.opened.seconds) /
                       (double)(it->now.ticks - recorder.opened.ticks);
    const struct rank_clock own = {hash_of_host(), recorder.opened.seconds, it->now.seconds};
    it->clocks = allocate(recorder.ranks, sizeof own);
    REAL(Iallgather)
    (&own, sizeof own, MPI_BYTE, it->clocks, sizeof own, MPI_BYTE, MPI_COMM_WORLD, &request);
    await(&request);
}

static bool is_near(const struct gathering *it, int rank)
{
    return it->clocks[rank].host == it->clocks[recorder.rank].host;
}

static struct profile_totals *blank_totals(const struct gathering *it)
{
    struct profile_totals header = {.ranks = recorder.ranks};
    header.ranks_per_group = (header.ranks + MAX_TRAFFIC_GROUPS - 1) / MAX_TRAFFIC_GROUPS;
    header.groups = (header.ranks + header.ranks_per_group - 1) / header.ranks_per_group;
    for (int function = 0; function < FUNCTION_COUNT; function++)
        header.row_count += __builtin_popcountll(it->classes[function]);
    struct profile_totals *const totals = allocate(1, profile_totals_bytes(&header));
    *totals = header;
    return totals;
}

/* Returns this rank's calls. */
static double sum_rows(const struct gathering *it)
{
    enum { CALLS, BYTES, SECONDS, MESSAGES, MESSAGE_BYTES, SUMS };
    enum { OF_CALL, OF_RANK, MINIMA };
    struct total_row *const rows = it->totals->rows;
    double(*const sums)[SUMS] = allocate(it->totals->row_count + 1, sizeof *sums);
    double(*const least)[MINIMA] = allocate(it->totals->row_count + 1, sizeof *least);
    int64_t count = 0;
    double own_calls = 0;
    for (int function = 0; function < FUNCTION_COUNT; function++) {
        for (uint64_t left = it->classes[function]; left != 0; left &= left - 1, count++) {
            const int class = __builtin_ctzll(left);
            const struct tally *const own = &recorder.tallies[function][class];
            snprintf(rows[count].name, sizeof rows->name, "%s", FUNCTIONS[function].name);
            rows[count].kind = FUNCTIONS[function].kind;
            rows[count].max_bytes = (INT64_C(1) << class) / 2;
            own_calls += sums[count][CALLS] = (double)own->calls;
            sums[count][BYTES] = (double)own->bytes;
            sums[count][SECONDS] = (double)own->ticks * it->tick_seconds;
            sums[count][MESSAGES] = (double)own->messages;
            sums[count][MESSAGE_BYTES] = (double)own->message_bytes;
            least[count][OF_CALL] =
                own->calls > 0 ? (double)own->fastest_ticks * it->tick_seconds : DBL_MAX;
            least[count][OF_RANK] = own->calls > 0 ? sums[count][SECONDS] : DBL_MAX;
        }
    }
    reduce(sums, count * SUMS, MPI_DOUBLE, MPI_SUM);
    reduce(least, count * MINIMA, MPI_DOUBLE, MPI_MIN);
    for (int64_t i = 0; i < count; i++) {
        rows[i].calls = sums[i][CALLS];
        rows[i].bytes = sums[i][BYTES];
        rows[i].seconds = sums[i][SECONDS];
        rows[i].messages = sums[i][MESSAGES];
        rows[i].message_bytes = sums[i][MESSAGE_BYTES];
        rows[i].fastest_seconds = least[i][OF_CALL];
        rows[i].least_seconds = least[i][OF_RANK];
    }
    free(sums);
    free(least);
    return own_calls;
}

/* Where threads took turns, the rank was in MPI whenever one of them was. Where they called at
 * once, one may have waited for messages all the time while the others worked, so the main thread
 * stands for the rank if it called at all. */
static bool other_threads_count(void)
{
    return !recorder.threads_overlapped || recorder.main_thread.total == 0;
}

/* Each rank's time outside MPI, and the traffic map. */
static void sum_ranks(const struct gathering *it)
{
    struct profile_totals *const totals = it->totals;
    double *const of_ranks = (double *)(totals->rows + totals->row_count);
    double *const map = of_ranks + totals->ranks;
    const uint64_t in_mpi =
        recorder.main_thread.total + (other_threads_count() ? recorder.other_threads.total : 0);
    of_ranks[recorder.rank] =
        max_of(0, (double)recorder.counted.total - (double)in_mpi) * it->tick_seconds;
    const int64_t own = recorder.rank / totals->ranks_per_group;
    double sums[] = {0, 0, 1}; /* messages, those to other hosts, and hosts */
    for (int rank = 0; rank < recorder.ranks; rank++) {
        const struct peer_traffic *const peer = &recorder.peers[rank];
        const int64_t other = rank / totals->ranks_per_group;
        map[own * totals->groups + other] += (double)peer->sent_bytes;
        map[other * totals->groups + own] += (double)peer->fetched_bytes;
        sums[0] += (double)peer->messages;
        sums[1] += is_near(it, rank) ? 0 : (double)peer->messages;
        if (rank < recorder.rank && is_near(it, rank))
            sums[2] = 0;
    }
    reduce(of_ranks, totals->ranks + totals->groups * totals->groups, MPI_DOUBLE, MPI_SUM);
    reduce(sums, 3, MPI_DOUBLE, MPI_SUM);
    totals->off_node_share = sums[0] > 0 ? sums[1] / sums[0] : 0;
    totals->nodes = (int64_t)sums[2];
}

/* The ranks of a host share its clock, as do a testbed's nodes. The clocks of two hosts are lined
 * up by the moments at which their first ranks left the barrier. */
static void find_busiest(const struct gathering *it)
{
    double span = MIN_SLICE_SECONDS;
    double met = it->now.seconds;
    const bool is_testbed = emulation_is_on();
    for (int rank = 0; rank < recorder.ranks; rank++) {
        span = max_of(span, it->clocks[rank].met - it->clocks[rank].opened);
        met = (is_testbed || is_near(it, rank)) && it->clocks[rank].met < met ? it->clocks[rank].met
                                                                              : met;
    }
    const double wanted = span / MIN_SLICE_SECONDS;
    const int most = is_testbed ? TESTBED_SLICES : TIMELINE_SLICES;
    const int count = wanted < most ? (int)wanted : most;
    const struct grid grid = {.cells = allocate(count, sizeof(float)),
                              .count = count,
                              .reference = it->now.ticks,
                              .start = (met - span - it->now.seconds) / it->tick_seconds,
                              .width = span / count / it->tick_seconds};
    timeline_spread(&recorder.counted, &grid, it->tick_seconds);
    timeline_spread(&recorder.main_thread, &grid, -it->tick_seconds);
    if (other_threads_count())
        timeline_spread(&recorder.other_threads, &grid, -it->tick_seconds);
    reduce(grid.cells, count, MPI_FLOAT, MPI_MAX);
    for (int cell = 0; cell < count; cell++)
        it->totals->busiest_seconds += grid.cells[cell];
    it->totals->slice_seconds = span / count;
    free(grid.cells);
}

struct profile_totals *totals_gather(void)
{
    struct gathering it = {0};
    recorder.is_open = false;
    meet(&it);
    struct profile_totals *const totals = it.totals = blank_totals(&it);
    const double own_calls = sum_rows(&it);
    sum_ranks(&it);
    find_busiest(&it);
    const double seconds = (double)recorder.counted.total * it.tick_seconds;
    const double added_ticks = own_calls * (double)recorder.call_ticks;
    double longest[] = {seconds, added_ticks * it.tick_seconds, recorder.is_marked,
                        recorder.has_lost_calls, (double)recorder.marking_ticks * it.tick_seconds};
    reduce(longest, 5, MPI_DOUBLE, MPI_MAX);
    totals->seconds = longest[0];
    totals->call_overhead_seconds = longest[1];
    totals->is_marked = longest[2] > 0;
    totals->has_lost_calls = longest[3] > 0;
    totals->marking_seconds = longest[4];
    totals->gather_seconds = clock_seconds() - it.now.seconds;
    free(it.clocks);
    if (recorder.rank == 0)
        return totals;
    free(totals);
    return NULL;
}
