#include "harness/user/profile/intercept.h"

#include "common/memory.h"
#include "harness/user/profile/emulation.h"
#include "harness/user/profile/groups.h"
#include "harness/user/profile/handle_map.h"
#include "harness/user/profile/own_time.h"
#include "harness/user/profile/session.h"
#include "harness/user/profile/totals.h"
#include "harness/user/profile/trace.h"
#include "harness/user/profile/traced_comms.h"
#include "harness/user/profile/tracing.h"
#include "harness/user/profile/yielding.h"

#include <stdlib.h>
#include <string.h>

#define USUAL_REQUESTS 64
#define COST_CALLS 64
#define COST_ROUNDS 4

/* The thread is inside a call that is profiled. Any further call is MPI's own, or another tool's.
 */
static _Thread_local bool is_inside;
/* What each start of a persistent request sends. */
static struct handle_map requests;

typedef int widest_function(union argument, union argument, union argument, union argument,
                            union argument, union argument, union argument, union argument,
                            union argument, union argument, union argument, union argument,
                            union argument);

/* A function ignores the arguments that it does not have. */
static inline int call_real(const struct entry_point *point, const union argument *a)
{
    return ((widest_function *)point->real)(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8],
                                            a[9], a[10], a[11], a[12]);
}

/* The time for which a rank gives its core away is part of the call's. */
static inline int call_yielding(const struct entry_point *point, const union argument *arguments)
{
    if (!recorder.yields)
        return call_real(point, arguments);
    yielding_enter(&FUNCTIONS[point->function]);
    const int status = call_real(point, arguments);
    yielding_leave();
    return status;
}

static void forget_request(MPI_Request request)
{
    struct sending *const sending = handle_map_take(&requests, HANDLE_NUMBER(request));
    if (sending != NULL)
        free(sending->flows);
    free(sending);
}

/* MPI frees handles in inner calls too, such as those of an attribute's callback. */
static void forget(enum pattern pattern, const void *handle)
{
    recorder_lock();
    if (pattern == FREES_REQUEST)
        forget_request(*(const MPI_Request *)handle);
    else if (pattern == FREES_COMM)
        group_forget_comm(*(const MPI_Comm *)handle);
    else
        group_forget_window(*(const MPI_Win *)handle);
    if (pattern == FREES_COMM)
        traced_comm_forget(*(const MPI_Comm *)handle);
    recorder_unlock();
}

static int count_call(const struct entry_point *point, const union argument *arguments)
{
    const uint64_t start = ticks_now();
    const int status = call_yielding(point, arguments);
    struct sending sending = {0};
    recorder_lock();
    if (status == MPI_SUCCESS && FUNCTIONS[point->function].pattern >= SENDS_TO_PEER) {
        sending_describe(point, arguments, &sending);
        const MPI_Request *const request = sending_request(point, arguments);
        if (request != NULL) { /* it sends only when it is started */
            forget_request(*request);
            handle_map_add(&requests, HANDLE_NUMBER(*request),
                           memcpy(allocate(1, sizeof sending), &sending, sizeof sending));
            sending = (struct sending){0};
        }
    }
    if (recorder.is_counting) {
        recorder_add_flows(&sending);
        recorder_add_call(point->function, start, ticks_now(), &sending);
    }
    recorder_unlock();
    if (sending.flows != NULL)
        free(sending.flows);
    return status;
}

/* Open MPI may replace a request as it starts it. */
static void add_started(MPI_Request before, MPI_Request after, struct sending *sum)
{
    struct sending *const sending = handle_map_find(&requests, HANDLE_NUMBER(before));
    if (sending == NULL)
        return;
    if (after != before) {
        handle_map_take(&requests, HANDLE_NUMBER(before));
        forget_request(after);
        handle_map_add(&requests, HANDLE_NUMBER(after), sending);
    }
    if (recorder.is_counting)
        recorder_add_flows(sending);
    sum->bytes += sending->bytes;
    sum->size = sending->size > sum->size ? sending->size : sum->size;
    sum->messages += sending->messages;
    sum->message_bytes += sending->message_bytes;
}

static int count_start(const struct entry_point *point, const union argument *arguments, int count,
                       const MPI_Request *started)
{
    MPI_Request usual[USUAL_REQUESTS];
    MPI_Request *const before =
        count <= USUAL_REQUESTS ? usual : allocate(count, sizeof(MPI_Request));
    for (int i = 0; started != NULL && i < count; i++)
        before[i] = started[i];
    const uint64_t start = ticks_now();
    const int status = call_yielding(point, arguments);
    struct sending sum = {0};
    recorder_lock();
    for (int i = 0; started != NULL && status == MPI_SUCCESS && i < count; i++)
        add_started(before[i], started[i], &sum);
    if (recorder.is_counting)
        recorder_add_call(point->function, start, ticks_now(), &sum);
    recorder_unlock();
    if (before != usual)
        free(before);
    return status;
}

static int send_nothing(void)
{
    return MPI_SUCCESS;
}

/* Measures what counting adds to a call, on sends that do nothing. */
static void watch(int ranks_per_core)
{
    struct entry_point point = {.function = FUNCTION_Send, .real = (any_function *)send_nothing};
    const union argument arguments[MAX_ARGUMENTS] = {
        [1].integer = 1, [2].type = MPI_DOUBLE, [5].comm = MPI_COMM_WORLD};
    const bool was_inside = is_inside;
    uint64_t fewest = UINT64_MAX;
    uint64_t unseen = 0;
    is_inside = false;
    recorder_watch();
    recorder_open();
    for (int round = 0; round < COST_ROUNDS; round++) {
        const uint64_t seen_before = recorder.main_thread.total;
        const uint64_t start = ticks_now();
        for (int i = 0; i < COST_CALLS; i++)
            intercept(&point, arguments);
        const uint64_t ticks = ticks_now() - start;
        if (ticks < fewest) {
            fewest = ticks;
            unseen = ticks - (recorder.main_thread.total - seen_before);
        }
    }
    recorder.is_counting = recorder.is_open = false;
    recorder.call_ticks = fewest / COST_CALLS;
    recorder.unseen_ticks = unseen <= fewest ? unseen / COST_CALLS : 0;
    recorder.yields = yielding_start(ranks_per_core);
    trace_watch();
    recorder.is_traced = trace.folder != NULL;
    if (recorder.is_traced)
        traced_comm(MPI_COMM_WORLD); /* it must be counted before any copy of it */
    is_inside = was_inside;
}

static void open_profile(void)
{
    recorder_open();
    trace_open();
}

static int make_outermost_call(const struct entry_point *point, const union argument *arguments)
{
    const enum pattern pattern = FUNCTIONS[point->function].pattern;
    if (pattern == STARTS_MPI) {
        trace.header.before_seconds = own_time_of_thread();
        session_announce();
        const int status = call_real(point, arguments);
        const int ranks_per_core = status == MPI_SUCCESS ? session_ask() : 0;
        if (ranks_per_core > 0) {
            watch(ranks_per_core);
            session_begin();
            open_profile();
        }
        return status;
    }
    if (!recorder.is_watching || pattern == ENDS_MPI)
        return call_yielding(point, arguments);
    if (pattern == MARKS) {
        session_mark(arguments[0].integer);
        return call_real(point, arguments);
    }
    if (pattern == STARTS_REQUEST)
        return count_start(point, arguments, 1, arguments[0].pointer);
    if (pattern == STARTS_REQUESTS)
        return count_start(point, arguments, arguments[0].integer, arguments[1].pointer);
    return count_call(point, arguments);
}

int intercept(struct entry_point *point, const union argument *arguments)
{
    if (point->real == NULL)
        point->real = real_function(point->symbol);
    const enum pattern pattern = FUNCTIONS[point->function].pattern;
    const bool was_inside = is_inside;
    is_inside = true;
    if (recorder.is_watching && pattern >= FREES_REQUEST) {
        if (pattern <= FREES_WINDOW && arguments[0].pointer != NULL)
            forget(pattern, arguments[0].pointer);
        if (pattern == ENDS_MPI) {
            recorder.has_lost_calls = was_inside;
            tracing_end(1);
            recorder.is_traced = false;
            session_end();
        }
    }
    const int status = was_inside           ? call_real(point, arguments)
                       : recorder.is_traced ? trace_call(point, arguments, make_outermost_call)
                                            : make_outermost_call(point, arguments);
    if (pattern == ENDS_MPI && !was_inside) {
        session_leave();
        trace_leave_mpi();
    }
    is_inside = was_inside;
    return status;
}

static struct profile_totals *finish_kernel(double operations)
{
    tracing_end(operations);
    recorder.is_traced = false;
    trace.folder = NULL; /* what follows is the worker's own */
    recorder_pause();
    return totals_gather();
}

__attribute__((visibility("default"))) const struct profile_controls headroom_profile_controls = {
    watch,          open_profile,        finish_kernel,       recorder_pause,
    emulation_meet, emulation_open_span, emulation_close_span};
