/* MPI's own operations, against the latency and the bandwidth under them. Each thread of a rank
 * runs the operation on a communicator of its own. */
#include "benchmarks/benchmarks.h"
#include "benchmarks/bounds/mpi_bound.h"
#include "benchmarks/findings.h"
#include "benchmarks/messages.h"
#include "benchmarks/mpi/keys.h"
#include "common/clock.h"
#include "harness/analysis/statistics.h"
#include "harness/cases/placing.h"
#include "kernels/operations/data.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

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

static bool plan_case(struct params *params, const struct site *site, struct job_plan *plan,
                      struct error *error)
{
    const bool in_pairs = mpi_operation_of(params)->sources == FROM_PARTNER;
    /* OSU uses a single pair for all operations between pairs but the message rate. */
    if (in_pairs && !param_is(params, "op", "rate") && params->ranks == 0 &&
        params->ranks_per_node == 0 && params->nodes <= 2)
        params->ranks = 2;
    plan->threads_call_mpi = true;
    if (!place_ranks(params, site, plan, error))
        return false;
    plan->is_one_link = in_pairs && params->ranks == 2;
    /* A library starts polling for these when they are first used, or enlarges its pools. */
    const struct mpi_operation *const operation = mpi_operation_of(params);
    plan->leaves_traces = operation->family == FAMILY_ONE_SIDED || operation->windowed ||
                          param_is(params, "mode", "persistent");
    return mpi_settle_keys(params, error);
}

static bool shows_latency(const struct params *params)
{
    return !mpi_operation_of(params)->windowed;
}

static bool times_one_message(const struct params *params)
{
    return mpi_operation_of(params)->alternates && params->ranks == 2 && params->threads == 1;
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
    return (it->call->operation->family != FAMILY_ONE_SIDED ||
            windows_fit(context, (double)call_buffer_bytes(it->call, true), context->threads,
                        error)) &&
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

static bool is_start(const struct mpi_state *it)
{
    return it->call->operation->family == FAMILY_START;
}

static bool connect_ranks(void *state, struct operations *operations, struct error *error)
{
    struct mpi_state *const it = state;
    if (is_start(it)) { /* MPI starts once in a launch, before any case */
        operations->known_seconds = it->context->team->mpi_start_seconds;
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
    const bool has_data = it->call->operation->sources != FROM_NOBODY;
    int64_t wrong = 0;
    for (int thread = 0; thread < it->context->threads; thread++)
        wrong += call_wrong_bytes(&it->threads[thread].call);
    return verify_count(
        it->context->team, wrong, has_data ? "wrong_bytes" : "ranks_that_left_early",
        has_data ? "bytes are wrong" : "ranks left the barrier early", findings, error);
}

/* The operations that run at the same time. */
static double streams_of(const struct mpi_state *it)
{
    return it->context->threads *
           (it->call->operation->sources == FROM_PARTNER ? it->call->group.size / 2.0 : 1);
}

/* Times further calls one by one. It is null if too few of them fit into the budget. */
static json_t *tail_seconds(const struct mpi_state *it, double seconds)
{
    const int operations = call_operations(it->call);
    const int calls =
        (int)fmin(MAX_TAIL_CALLS, it->context->params->budget / (seconds * operations));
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

static void describe(const struct mpi_state *it, const struct timings *timings,
                     struct findings *findings)
{
    struct team *const team = it->context->team;
    const double mean = team_sum(team, timings->own) / it->call->group.size;
    const double fastest = -team_max(team, -timings->own);
    const double slowest = team_max(team, timings->own);
    json_t *const osu = mpi_osu_figures(it->call, mean, timings->subject, streams_of(it));
    detail_set(findings, "osu", osu);
    detail_set(findings, "rank_seconds",
               json_pack("{s:f, s:f, s:f}", "min", fastest, "mean", mean, "max", slowest));
    detail_set(findings, "p99_seconds",
               is_start(it) ? json_null() : tail_seconds(it, timings->subject));
    findings->details.guidelines = mpi_guidelines(findings->arena, it->context->params);
    if (!measures_overlap(it))
        return;
    const double overlap = fmax(0, 1 - timings->probes[it->overlap_probe] / timings->subject);
    detail_set(findings, "overlap", json_real(overlap));
    json_object_set_new(osu, "Overlap(%)", json_real(100 * overlap));
}

static struct work work(void *state, const struct timings *timings, struct findings *findings)
{
    const struct mpi_state *const it = state;
    describe(it, timings, findings);
    /* No probe could say how fast a start can be, so that has no peak. */
    struct work work = is_start(it) ? (struct work){0} : mpi_bound_work(&it->bound, timings);
    work.amount = (double)larger(it->call->bytes, 1) * streams_of(it);
    work.unit = it->call->bytes > 0 ? "B/s" : "calls/s";
    if (it->context->is_one_link && it->context->nodes > 1)
        work.link_bytes = (double)it->call->bytes;
    return work;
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
    .keys = MPI_KEYS,
    .plan = plan_case,
    .workload = {.state_bytes = sizeof(struct mpi_state),
                 .memory_bytes = memory_bytes,
                 .prepare = prepare,
                 .connect = connect_ranks,
                 .verify = verify,
                 .work = work,
                 .release = release},
    .presentation = {.size_label = "message size",
                     .size_in_bytes = true,
                     .shows_latency = shows_latency,
                     .osu_line = mpi_osu_line,
                     .osu_title_key = "op",
                     .times_one_message = times_one_message},
};
