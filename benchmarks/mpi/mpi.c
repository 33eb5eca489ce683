/* MPI's own operations, against the latency and the bandwidth under them. */
#include "benchmarks/benchmarks.h"

#include "benchmarks/bounds/mpi_bound.h"
#include "benchmarks/data_key.h"
#include "benchmarks/osu_columns.h"
#include "benchmarks/wordings.h"
#include "common/numbers.h"
#include "common/quantity.h"

#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>

static const struct parameter PARAMETERS[] = {
    {"op", KIND_CHOICE, ROLE_WORK, .choices = OPERATION_NAMES, .help = "the MPI operation"},
    {"bytes", KIND_BYTES, ROLE_SIZE, "8", .min = 1, .max = GIBI,
     .help = "the bytes that go from one rank to one other"},
    DATA_PARAMETER,
    {.name = NULL},
};

struct mpi_state {
    const struct context *context;
    struct mpi_call call;
    struct pages out, in;
    struct mpi_bound bound;
    double counted_seconds;
};

static const struct mpi_operation *operation_of(const json_t *params)
{
    return &OPERATIONS[param_choice(params, "op", OPERATION_NAMES)];
}

static double size(const json_t *params)
{
    return param_number(params, "bytes");
}

static bool shows_latency(const json_t *params)
{
    return operation_of(params)->messages <= 1;
}

/* OSU uses a single pair for all of these operations but the message rate. */
static void set_defaults(json_t *params)
{
    if (operation_of(params)->messages > 0 && !param_is(params, "op", "rate") &&
        !param_is_set(params, "ranks") && !param_is_set(params, "ranks_per_node") &&
        param_integer(params, "nodes") <= 2)
        param_set_integer(params, "ranks", 2);
}

static bool is_one_link(const json_t *params)
{
    return operation_of(params)->messages > 0 && param_integer(params, "ranks") == 2;
}

static bool resolve(json_t *params, const struct site *site, struct error *error)
{
    const struct mpi_operation *const operation = operation_of(params);
    const int64_t ranks = param_integer(params, "ranks");
    (void)site;
    if (operation->flow == FLOW_NONE) {
        json_object_set_new(params, "bytes", json_null());
        json_object_set_new(params, "data",
                            json_string(DATA_STATES[DATA_REUSED])); /* a barrier has no data */
    }
    if (ranks < 2 || param_integer(params, "threads") > 1)
        return FAIL(error, "it needs two ranks or more, of one thread each");
    if (operation->messages > 0 && ranks % 2 != 0)
        return FAIL(error, "its ranks go in pairs, so it needs an even number");
    return operation->flow != FLOW_SUM || param_integer(params, "bytes") % 4 == 0 ||
           FAIL(error, "allreduce adds floats, so its bytes must be a multiple of 4");
}

static struct mpi_call call_of(const struct context *context)
{
    return (struct mpi_call){.operation = operation_of(context->params),
                             .group = context->team->group,
                             .bytes = (int)param_integer(context->params, "bytes"),
                             .data = data_state_of(context->params),
                             .pool.bytes = cold_pool_bytes(context)};
}

/* The input counts twice, for the window or for MPI's own temporary buffers. */
static double memory_bytes(const struct context *context)
{
    const struct mpi_call call = call_of(context);
    return (double)(call_buffer_bytes(&call, false) + 2 * call_buffer_bytes(&call, true) +
                    mpi_bound_memory_bytes(context, &call));
}

/* MPI libraries put the windows of one node into /dev/shm without reserving the space, so a window
 * that does not fit ends in SIGBUS. The library's own segments there are still growing too. */
static bool window_fits(const struct context *context, const struct mpi_call *call,
                        struct error *error)
{
    struct statvfs shm;
    if (!call->operation->one_sided || context->members_on_node == 1 ||
        statvfs("/dev/shm", &shm) != 0 || shm.f_blocks == 0)
        return true;
    const int64_t window_bytes = call_buffer_bytes(call, true);
    const double needed =
        (double)(window_bytes + smaller(window_bytes, 8 * MEBI)) * context->members_on_node;
    const double available = (double)shm.f_bavail * (double)shm.f_frsize;
    return needed <= available ||
           FAIL(error,
                "its windows need %s in /dev/shm, which has %s free (in Docker, raise --shm-size)",
                format_bytes(needed).text, format_bytes(available).text);
}

static bool prepare(const struct context *context, void *state, struct error *error)
{
    struct mpi_state *const it = state;
    *it = (struct mpi_state){.context = context, .call = call_of(context)};
    return window_fits(context, &it->call, error) &&
           pages_map(&it->out, call_buffer_bytes(&it->call, false), error) &&
           pages_map(&it->in, call_buffer_bytes(&it->call, true), error) &&
           mpi_bound_prepare(&it->bound, context, &it->call, error);
}

static void reset(void *state)
{
    call_reset(&((struct mpi_state *)state)->call);
}

static void run_once(void *state)
{
    const struct mpi_call *const call = state;
    call->operation->run(call);
}

static bool run(void *state, int64_t iterations, struct error *error)
{
    struct mpi_state *const it = state;
    (void)error;
    it->counted_seconds = call_repeat(
        &it->call, &(struct call_runner){run_once, &it->call, it->call.out}, iterations);
    return true;
}

/* The counters cover the calls alone, without the barriers and the writing between them. */
static bool run_back_to_back(void *state, int64_t iterations, struct error *error)
{
    struct mpi_call *const call = &((struct mpi_state *)state)->call;
    (void)error;
    for (int64_t i = 0; i < iterations; i++) {
        call->offset = cold_offset(&call->pool, call_bytes(call, true));
        run_once(call);
    }
    return true;
}

static double counted_seconds(const void *state)
{
    return ((const struct mpi_state *)state)->counted_seconds;
}

static bool connect_ranks(void *state, struct operations *operations, struct error *error)
{
    struct mpi_state *const it = state;
    it->call.out = memset(it->out.data, 0, (size_t)call_buffer_bytes(&it->call, false));
    it->call.in = memset(it->in.data, 0, (size_t)call_buffer_bytes(&it->call, true));
    call_open(&it->call);
    operations->subject =
        (struct operation){.name = "mpi",
                           .state = it,
                           .reset = reset,
                           .run = run,
                           .operations_per_iteration = it->call.operation->messages,
                           .counted_seconds = call_runs_apart(&it->call) ? counted_seconds : NULL,
                           .run_counted_part = run_back_to_back};
    return mpi_bound_connect(&it->bound, operations, error);
}

static bool verify(void *state, struct findings *findings, struct error *error)
{
    const struct mpi_state *const it = state;
    const bool has_data = it->call.operation->flow != FLOW_NONE;
    const double wrong = team_sum(it->context->team, (double)call_wrong_bytes(&it->call));
    entry_set_integer(findings->checks, has_data ? "wrong_bytes" : "ranks_that_left_early",
                      (int64_t)wrong);
    return wrong == 0 ||
           FAIL(error, has_data ? "%.0f bytes are wrong" : "%.0f ranks left the barrier early",
                wrong);
}

static double pairs_of(const struct mpi_call *call)
{
    return call->operation->messages > 0 ? call->group.size / 2.0 : 1;
}

static struct work work(const void *state, const struct timings *timings)
{
    const struct mpi_state *const it = state;
    struct work work = mpi_bound_work(&it->bound, timings);
    work.amount = it->call.bytes > 0 ? it->call.bytes * pairs_of(&it->call) : 1;
    work.unit = it->call.bytes > 0 ? "B/s" : "calls/s";
    return work;
}

/* Records OSU's columns. For a collective, OSU prints the mean of the ranks' times, while our
 * sample is that of the slowest rank. */
static void describe(void *state, const struct timings *timings, struct findings *findings)
{
    const struct mpi_state *const it = state;
    const struct mpi_operation *const operation = it->call.operation;
    const double mean = team_sum(it->context->team, timings->own) / it->call.group.size;
    const double messages = pairs_of(&it->call) / timings->subject;
    const double megabytes = 1e-6 * messages * it->call.bytes;
    json_object_set_new(findings->details, "osu",
                        operation->messages == 0 ? json_pack("{s:f}", "Avg Latency(us)", 1e6 * mean)
                        : operation->one_sided
                            ? json_pack("{s:f}", "Latency (us)", 1e6 * timings->subject)
                        : operation->flow == FLOW_BOTH
                            ? json_pack("{s:f}", "Bandwidth (MB/s)", 2 * megabytes)
                            : json_pack("{s:f, s:f}", "MB/s", megabytes, "Messages/s", messages));
}

static void release(void *state)
{
    struct mpi_state *const it = state;
    call_close(&it->call);
    mpi_bound_release(&it->bound);
    pages_unmap(&it->out);
    pages_unmap(&it->in);
}

const struct benchmark mpi_benchmark = {
    .name = "mpi",
    .summary = "MPI's own collectives, message rate and one-sided calls",
    .parameters = PARAMETERS,
    .size_label = "message size",
    .size_in_bytes = true,
    .size = size,
    .wordings = MPI_WORDINGS,
    .shows_latency = shows_latency,
    .osu_columns = osu_columns_as_recorded,
    .osu_title_key = "op",
    .set_defaults = set_defaults,
    .is_one_link = is_one_link,
    .resolve = resolve,
    .memory_bytes = memory_bytes,
    .prepare = prepare,
    .state_bytes = sizeof(struct mpi_state),
    .connect = connect_ranks,
    .verify = verify,
    .work = work,
    .describe = describe,
    .release = release,
};
