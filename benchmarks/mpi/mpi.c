/* MPI's own operations, against the latency and the bandwidth under them. Each thread of a rank
 * runs the operation on a communicator of its own. */
#include "benchmarks/benchmarks.h"
#include "benchmarks/bounds/mpi_bound.h"
#include "benchmarks/data_key.h"
#include "benchmarks/mpi/guidelines.h"
#include "benchmarks/mpi/keys.h"
#include "benchmarks/mpi/osu.h"
#include "benchmarks/wordings.h"
#include "common/clock.h"
#include "common/quantity.h"
#include "harness/analysis/statistics.h"
#include "kernels/operations/data.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>

/* The 99th percentile needs at least the first number of calls, and takes at most the second. */
enum { MIN_TAIL_CALLS = 100, MAX_TAIL_CALLS = 2000 };

struct thread_state {
    struct mpi_call call;
    struct pages out, in;
};

struct mpi_state {
    const struct context *context;
    struct thread_state *threads;
    struct mpi_call *call; /* the first thread's */
    struct mpi_bound bound;
    double counted_seconds;
    double call_seconds; /* of one call on this rank, in the last sample */
    int overlap_probe;
};

static double size(const json_t *params)
{
    return param_number(params, "bytes");
}

static bool shows_latency(const json_t *params)
{
    return !mpi_operation_of(params)->windowed;
}

static bool is_one_link(const json_t *params)
{
    return mpi_operation_of(params)->sources == FROM_PARTNER && param_integer(params, "ranks") == 2;
}

static bool times_one_message(const json_t *params)
{
    return mpi_operation_of(params)->alternates && param_integer(params, "ranks") == 2 &&
           param_integer(params, "threads") == 1;
}

static struct mpi_call call_of(const struct context *context)
{
    struct mpi_call call = mpi_call_of(context->params);
    call.group = context->team->group;
    call.pool.bytes = cold_pool_bytes(context) / context->threads;
    return call;
}

/* The input counts twice, for the window or for MPI's own temporary buffers. */
static double memory_bytes(const struct context *context)
{
    const struct mpi_call call = call_of(context);
    return (double)(context->threads *
                        (call_buffer_bytes(&call, false) + 2 * call_buffer_bytes(&call, true)) +
                    mpi_bound_memory_bytes(context, &call));
}

/* MPI libraries put the windows of one node into /dev/shm without reserving the space, so a window
 * that does not fit ends in SIGBUS. The library's own segments there are still growing too. */
static bool window_fits(const struct context *context, const struct mpi_call *call,
                        struct error *error)
{
    struct statvfs shm;
    if (call->operation->family != FAMILY_ONE_SIDED || context->members_on_node == 1 ||
        statvfs("/dev/shm", &shm) != 0 || shm.f_blocks == 0)
        return true;
    const int64_t window_bytes = call_buffer_bytes(call, true);
    const double needed = (double)(window_bytes + smaller(window_bytes, 8 * MEBI)) *
                          context->members_on_node * context->threads;
    const double available = (double)shm.f_bavail * (double)shm.f_frsize;
    return needed <= available ||
           FAIL(error,
                "its windows need %s in /dev/shm, which has %s free (in Docker, raise --shm-size)",
                format_bytes(needed).text, format_bytes(available).text);
}

static bool prepare(const struct context *context, void *state, struct error *error)
{
    struct mpi_state *const it = state;
    *it = (struct mpi_state){.context = context,
                             .threads = allocate(context->threads, sizeof *it->threads)};
    it->call = &it->threads->call;
    int level = 0;
    MPI_Query_thread(&level);
    if (context->threads > 1 && level < MPI_THREAD_MULTIPLE)
        return FAIL(error, "this MPI library lacks MPI_THREAD_MULTIPLE");
    for (struct thread_state *thread = it->threads; thread < it->threads + context->threads;
         thread++) {
        thread->call = call_of(context);
        if (!pages_map(&thread->out, call_buffer_bytes(&thread->call, false), error) ||
            !pages_map(&thread->in, call_buffer_bytes(&thread->call, true), error))
            return false;
    }
    return window_fits(context, it->call, error) &&
           mpi_bound_prepare(&it->bound, context, it->call, error);
}

static void reset(void *state)
{
    const struct mpi_state *const it = state;
#pragma omp parallel num_threads(it->context->threads)
    call_reset(&it->threads[omp_get_thread_num()].call);
}

/* Returns the slowest thread's seconds. The first thread's calls may be timed one by one. */
static double repeat_on_threads(const struct mpi_state *it, int64_t iterations,
                                double *seconds_of_each)
{
    double seconds = 0;
#pragma omp parallel num_threads(it->context->threads) reduction(max : seconds)
    {
        struct mpi_call *const call = &it->threads[omp_get_thread_num()].call;
        const struct call_runner runner = {.run = call_run,
                                           .state = call,
                                           .out = call->out,
                                           .seconds_of_each =
                                               call == it->call ? seconds_of_each : NULL};
        seconds = call_repeat(call, &runner, iterations);
    }
    return seconds;
}

static bool run(void *state, int64_t iterations, struct error *error)
{
    struct mpi_state *const it = state;
    (void)error;
    it->counted_seconds = repeat_on_threads(it, iterations, NULL);
    it->call_seconds = it->counted_seconds / (double)iterations;
    return true;
}

/* The counters cover the calls alone, without the barriers and the writing between them. */
static bool run_back_to_back(void *state, int64_t iterations, struct error *error)
{
    const struct mpi_state *const it = state;
    (void)error;
#pragma omp parallel num_threads(it->context->threads)
    for (int64_t i = 0; i < iterations; i++) {
        call_advance(&it->threads[omp_get_thread_num()].call, false);
        call_run(&it->threads[omp_get_thread_num()].call);
    }
    return true;
}

static double counted_seconds(const void *state)
{
    return ((const struct mpi_state *)state)->counted_seconds;
}

/* A call that is under way while the rank computes, with no MPI call, for as long as it takes
 * alone. */
struct overlapped_call {
    struct mpi_call *call;
    double compute_seconds;
    double computed_seconds; /* the sum so far */
};

static void run_overlapped_call(void *state)
{
    struct overlapped_call *const it = state;
    call_start(it->call);
    const double start = clock_seconds();
    double now = start;
    while (now < start + it->compute_seconds)
        now = clock_seconds();
    it->computed_seconds += now - start;
    call_finish(it->call);
}

/* What counts is the time that the computing did not hide. */
static bool run_overlapped(void *state, int64_t iterations, struct error *error)
{
    struct mpi_state *const it = state;
    struct overlapped_call overlapped = {.call = it->call, .compute_seconds = it->call_seconds};
    (void)error;
    const double seconds =
        call_repeat(it->call,
                    &(struct call_runner){
                        .run = run_overlapped_call, .state = &overlapped, .out = it->call->out},
                    iterations);
    it->counted_seconds = seconds - overlapped.computed_seconds;
    return true;
}

/* A ping-pong has no part that could run beside computing. */
static bool measures_overlap(const struct mpi_state *it)
{
    return it->call->mode == MODE_NONBLOCKING && !it->call->operation->alternates &&
           it->context->threads == 1;
}

/* MPI starts once in a launch, before any case, so every sample gives that one time. */
static bool recall_start(void *state, int64_t iterations, struct error *error)
{
    struct mpi_state *const it = state;
    (void)error;
    it->counted_seconds = (double)iterations * it->context->team->mpi_start_seconds;
    return true;
}

static bool is_start(const struct mpi_state *it)
{
    return it->call->operation->family == FAMILY_START;
}

static bool connect_ranks(void *state, struct operations *operations, struct error *error)
{
    struct mpi_state *const it = state;
    if (is_start(it)) {
        operations->subject = (struct operation){.name = "mpi",
                                                 .state = it,
                                                 .run = recall_start,
                                                 .runs_once = true,
                                                 .counted_seconds = counted_seconds,
                                                 .run_counted_part = recall_start};
        return true;
    }
#pragma omp parallel num_threads(it->context->threads)
    {
        struct thread_state *const thread = &it->threads[omp_get_thread_num()];
        thread->call.out =
            memset(thread->out.data, 0, (size_t)call_buffer_bytes(&thread->call, false));
        thread->call.in =
            memset(thread->in.data, 0, (size_t)call_buffer_bytes(&thread->call, true));
    }
    for (int thread = 0; thread < it->context->threads; thread++) {
        if (thread > 0)
            MPI_Comm_dup(it->call->group.comm, &it->threads[thread].call.group.comm);
        call_open(&it->threads[thread].call);
    }
    operations->subject =
        (struct operation){.name = "mpi",
                           .state = it,
                           .reset = reset,
                           .run = run,
                           .operations_per_iteration = call_operations(it->call),
                           .counted_seconds = call_runs_apart(it->call) ? counted_seconds : NULL,
                           .run_counted_part = run_back_to_back};
    if (measures_overlap(it))
        it->overlap_probe = operations_add_probe(
            operations, (struct operation){.name = "overlapped",
                                           .state = it,
                                           .run = run_overlapped,
                                           .counted_seconds = counted_seconds});
    return mpi_bound_connect(&it->bound, operations, error);
}

static bool verify(void *state, struct findings *findings, struct error *error)
{
    const struct mpi_state *const it = state;
    if (is_start(it)) /* the supervisor has checked the size of the world that started */
        return true;
    const bool has_data = it->call->operation->sources != FROM_NOBODY;
    double wrong = 0;
    for (int thread = 0; thread < it->context->threads; thread++)
        wrong += (double)call_wrong_bytes(&it->threads[thread].call);
    wrong = team_sum(it->context->team, wrong);
    entry_set_integer(findings->checks, has_data ? "wrong_bytes" : "ranks_that_left_early",
                      (int64_t)wrong);
    return wrong == 0 ||
           FAIL(error, has_data ? "%.0f bytes are wrong" : "%.0f ranks left the barrier early",
                wrong);
}

/* The operations that run at the same time. */
static double streams_of(const struct mpi_state *it)
{
    return it->context->threads *
           (it->call->operation->sources == FROM_PARTNER ? it->call->group.size / 2.0 : 1);
}

static struct work work(const void *state, const struct timings *timings)
{
    const struct mpi_state *const it = state;
    /* No probe could say how fast a start can be, so that has no peak. */
    struct work work = is_start(it) ? (struct work){0} : mpi_bound_work(&it->bound, timings);
    work.amount = (double)larger(it->call->bytes, 1) * streams_of(it);
    work.unit = it->call->bytes > 0 ? "B/s" : "calls/s";
    return work;
}

/* Times further calls one by one. It is null if too few of them fit into the budget. */
static json_t *tail_seconds(const struct mpi_state *it, double seconds)
{
    const int operations = call_operations(it->call);
    const int calls = (int)fmin(MAX_TAIL_CALLS, param_number(it->context->params, "budget") /
                                                    (seconds * operations));
    if (calls < MIN_TAIL_CALLS)
        return json_null();
    double *const each = allocate(calls, sizeof *each);
    team_barrier(it->context->team);
    repeat_on_threads(it, calls, each);
    team_reduce(it->context->team, each, calls, MPI_MAX);
    spread_of(each, calls); /* sorts them */
    const double tail = each[divide_up(99 * (int64_t)calls, 100) - 1] / operations;
    free(each);
    return json_real(tail);
}

static void describe(void *state, const struct timings *timings, struct findings *findings)
{
    const struct mpi_state *const it = state;
    struct team *const team = it->context->team;
    const double mean = team_sum(team, timings->own) / it->call->group.size;
    const double fastest = -team_max(team, -timings->own);
    const double slowest = team_max(team, timings->own);
    json_object_set_new(findings->details, "osu",
                        osu_figures(it->call, mean, timings->subject, streams_of(it)));
    json_object_set_new(findings->details, "rank_seconds",
                        json_pack("{s:f, s:f, s:f}", "min", fastest, "mean", mean, "max", slowest));
    json_object_set_new(findings->details, "p99_seconds",
                        is_start(it) ? json_null() : tail_seconds(it, timings->subject));
    json_object_set_new(findings->details, "guidelines", guidelines_of(it->context->params));
    if (!measures_overlap(it))
        return;
    const double overlap = fmax(0, 1 - timings->probes[it->overlap_probe] / timings->subject);
    json_object_set_new(findings->details, "overlap", json_real(overlap));
    json_object_set_new(json_object_get(findings->details, "osu"), "Overlap(%)",
                        json_real(100 * overlap));
}

static void release(void *state)
{
    struct mpi_state *const it = state;
    mpi_bound_release(&it->bound);
    for (int i = 0; it->threads != NULL && i < it->context->threads; i++) {
        struct thread_state *const thread = &it->threads[i];
        call_close(&thread->call);
        if (i > 0 && thread->call.is_open)
            MPI_Comm_free(&thread->call.group.comm);
        pages_unmap(&thread->out);
        pages_unmap(&thread->in);
    }
    free(it->threads);
}

const struct benchmark mpi_benchmark = {
    .name = "mpi",
    .summary = "MPI's own collectives, messages and one-sided calls",
    .parameters = MPI_PARAMETERS,
    .size_label = "message size",
    .size_in_bytes = true,
    .size = size,
    .wordings = MPI_WORDINGS,
    .shows_latency = shows_latency,
    .osu_columns = osu_columns_of_operation,
    .osu_title_key = "op",
    .times_one_message = times_one_message,
    .set_defaults = mpi_set_defaults,
    .is_one_link = is_one_link,
    .resolve = mpi_resolve,
    .threads_call_mpi = true,
    .memory_bytes = memory_bytes,
    .prepare = prepare,
    .state_bytes = sizeof(struct mpi_state),
    .connect = connect_ranks,
    .verify = verify,
    .work = work,
    .describe = describe,
    .release = release,
};
