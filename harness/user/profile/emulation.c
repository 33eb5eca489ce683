#include "harness/user/profile/emulation.h"

#include "common/clock.h"

#include <fcntl.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

/* MPI may need a few rounds of polling for steps that wait for no socket. */
#define POLLS_BEFORE_SLEEP 8
#define MAX_SLEEP_MILLISECONDS 8
/* A program that polls again within this time does nothing but wait. */
#define SPIN_NANOSECONDS 1500
#define MEETING_NAP_SECONDS 2e-4
#define UNUSED_TAG 32767

static struct {
    bool is_started, shares_cores;
    atomic_int threads; /* that have called MPI */
    int64_t meetings;
    /* Since the span opened. The first two are nanoseconds of processor time. */
    _Atomic int64_t working, idle, turns;
    int64_t processor_at_start;
    double start;
} rank;

static _Thread_local struct {
    bool is_known, has_sockets;
    bool is_waiting, is_poll; /* of the present call; the second stays until the next */
    bool has_received;        /* since it last sent */
    int empty_polls, sleep_milliseconds;
    int64_t entered, left, idle_since, idle;
} thread;

static int64_t nanoseconds_of(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

bool emulation_is_on(void)
{
    return getenv(PROFILE_MEETING_VARIABLE) != NULL;
}

void emulation_start(int ranks_per_core)
{
    rank.is_started = true;
    rank.shares_cores = ranks_per_core > 1;
}

static void count_turn(const struct function *function, bool is_immediate)
{
    const enum pattern pattern = function->pattern;
    const bool sends = pattern >= SENDS_TO_PEER && pattern <= STARTS_REQUESTS;
    const bool is_exchange = function == &FUNCTIONS[FUNCTION_Sendrecv] ||
                             function == &FUNCTIONS[FUNCTION_Sendrecv_replace];
    if (function->kind == CALL_COLLECTIVE) {
        thread.has_received = true;
    } else if (sends) {
        rank.turns += thread.has_received;
        thread.has_received = is_exchange;
    } else {
        thread.has_received |= !is_immediate;
    }
}

bool emulation_enter(const struct function *function, bool is_poll)
{
    if (!rank.is_started)
        return false;
    rank.threads += !thread.is_known;
    thread.is_known = true;
    const bool is_immediate = function->kind == CALL_TRANSFER && function->name[4] == 'I';
    count_turn(function, is_immediate);
    thread.entered = nanoseconds_of(CLOCK_THREAD_CPUTIME_ID);
    if (is_poll && thread.is_poll && thread.entered - thread.left < SPIN_NANOSECONDS) {
        thread.entered = thread.left;
        if (rank.shares_cores)
            sched_yield();
    }
    thread.is_poll = is_poll;
    thread.is_waiting = !is_poll && !is_immediate;
    thread.empty_polls = 0;
    thread.idle = 0;
    return thread.has_sockets || !thread.is_waiting || !rank.shares_cores;
}

static void end_idling(int64_t now)
{
    thread.idle += thread.idle_since != 0 ? now - thread.idle_since : 0;
    thread.idle_since = 0;
}

/* Where MPI's sockets cannot be seen, nor can the end of its waiting. */
void emulation_leave(void)
{
    if (!rank.is_started)
        return;
    thread.left = nanoseconds_of(CLOCK_THREAD_CPUTIME_ID);
    end_idling(thread.left);
    const int64_t spent = thread.left - thread.entered;
    const int64_t idle =
        thread.is_poll || (thread.is_waiting && !thread.has_sockets) ? spent : thread.idle;
    rank.idle += idle;
    rank.working += spent - idle;
    thread.is_waiting = false;
}

/* A thread that slept with MPI's lock would hold up the others. */
static int sleep_milliseconds(void)
{
    if (!rank.shares_cores || thread.empty_polls < POLLS_BEFORE_SLEEP)
        return thread.sleep_milliseconds = 0;
    if (rank.threads > 1) {
        sched_yield();
        return 0;
    }
    if (thread.sleep_milliseconds < MAX_SLEEP_MILLISECONDS)
        thread.sleep_milliseconds++;
    return thread.sleep_milliseconds;
}

/* MPI polls its sockets through this function, with no timeout. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
__attribute__((visibility("default"))) int epoll_wait(int set, struct epoll_event *events, int room,
                                                      int timeout)
{
    static __typeof__(&epoll_wait) real;
    if (real == NULL)
        real = (__typeof__(real))real_function("epoll_wait");
    if (!thread.is_waiting || timeout != 0)
        return real(set, events, room, timeout);
    thread.has_sockets = true;
    const int ready = real(set, events, room, sleep_milliseconds());
    if (ready > 0) {
        if (thread.idle_since != 0)
            end_idling(nanoseconds_of(CLOCK_THREAD_CPUTIME_ID));
        thread.empty_polls = 0;
    } else if (thread.empty_polls < POLLS_BEFORE_SLEEP && ++thread.empty_polls == 2) {
        thread.idle_since = nanoseconds_of(CLOCK_THREAD_CPUTIME_ID);
    }
    return ready;
}

/* In MPI_Finalize, MPICH 4.0 has each connection confirm that it is closed. A rank that is
 * done with its own then stops answering, and over TCP the others wait for ever. On a testbed the
 * ranks have met before, so nothing is under way, and UCX drops the connections as it ends. */
__attribute__((visibility("default"))) void *ucp_disconnect_nb(void *connection);
void *ucp_disconnect_nb(void *connection)
{
    if (emulation_is_on())
        return NULL;
    return ((__typeof__(&ucp_disconnect_nb))real_function("ucp_disconnect_nb"))(connection);
}

static _Atomic int64_t *map_arrivals(void)
{
    const char *const path = getenv(PROFILE_MEETING_VARIABLE);
    const int file = path != NULL ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600) : -1;
    void *const shared =
        file >= 0 && ftruncate(file, sizeof(int64_t)) == 0
            ? mmap(NULL, sizeof(int64_t), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
            : MAP_FAILED;
    if (shared == MAP_FAILED) {
        perror("headroom: the testbed's ranks cannot share a file in the run's folder");
        abort();
    }
    close(file);
    return shared;
}

void emulation_meet(void)
{
    static _Atomic int64_t *arrivals;
    if (arrivals == NULL)
        arrivals = map_arrivals();
    int ranks = 0;
    REAL(Comm_size)(MPI_COMM_WORLD, &ranks);
    rank.meetings++;
    for (++*arrivals; *arrivals < rank.meetings * ranks;) {
        REAL(Iprobe)(MPI_ANY_SOURCE, UNUSED_TAG, MPI_COMM_WORLD, &(int){0}, MPI_STATUS_IGNORE);
        sleep_seconds(MEETING_NAP_SECONDS * (1 + ranks / 16.0));
    }
}

void emulation_open_span(void)
{
    rank.working = rank.idle = rank.turns = 0;
    rank.processor_at_start = nanoseconds_of(CLOCK_PROCESS_CPUTIME_ID);
    rank.start = clock_seconds();
}

struct rank_span emulation_close_span(void)
{
    const int64_t all = nanoseconds_of(CLOCK_PROCESS_CPUTIME_ID) - rank.processor_at_start;
    return (struct rank_span){.seconds = clock_seconds() - rank.start,
                              .compute_seconds = 1e-9 * (double)(all - rank.working - rank.idle),
                              .mpi_seconds = 1e-9 * (double)rank.working,
                              .turns = (double)rank.turns};
}
