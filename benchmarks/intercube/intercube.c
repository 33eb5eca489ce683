/* Two jobs exchange messages through libintercube. The peak is the bare medium between them. */
#include "benchmarks/benchmarks.h"

#include "benchmarks/bounds/medium.h"
#include "benchmarks/coupling.h"
#include "benchmarks/findings.h"
#include "benchmarks/messages.h"
#include "common/clock.h"
#include "common/numbers.h"
#include "harness/analysis/statistics.h"
#include "harness/cases/placing.h"
#include "kernels/traffic/field.h"
#include "libintercube/peer.h"

#include <stdlib.h>
#include <string.h>

#define MAX_TAIL_TRIPS 2000 /* after each sample */

static const char *const JOB_NAMES[] = {"first", "second"};

static const struct parameter KEYS[] = {
    {"transport", KIND_CHOICE, ROLE_WORK,
     .choices = CHOICES("shm", "tcp", "fabric", "mpi", "ports"), .qualified = "fabric",
     .value_words = VALUE_WORDS({"shm", "shared memory"}, {"tcp", "TCP"}, {"fabric", "libfabric"},
                                {"mpi", "MPI"}, {"ports", "MPI ports"}),
     .help = "the transport between the jobs; fabric:PROVIDER names a libfabric provider"},
    {"pattern", KIND_CHOICE, ROLE_WORK, .choices = CHOICES("pingpong", "stream", "interface"),
     .value_words = VALUE_WORDS({"pingpong", "ping-pong"}, {"interface", "whole field"}),
     .help = "one message at a time, many one way, or a field between all ranks"},
    {"bytes", KIND_BYTES, ROLE_SIZE, "8", .min = 1, .max = LARGEST_PAYLOAD,
     .help = "the size of one message, or of the whole field"},
    {"partner_ranks", KIND_COUNT, ROLE_WORK, .derived = "ranks", .min = 1, .max = 65536,
     .value_words = VALUE_WORDS({"1", "to 1 rank"}), .words = "to # ranks",
     .help = "the number of ranks in the second job"},
    DATA_KEY,
    {"in_flight", KIND_COUNT, ROLE_WORK, "1", .min = 1, .max = MAX_IN_FLIGHT, .quiet_default = true,
     .help = "how many non-blocking sends a stream starts before it waits for them"},
    {.name = NULL},
};

struct intercube {
    const struct context *context;
    struct coupling_buffers buffers;
    struct traffic traffic;
    struct field field;     /* in place of the traffic, for pattern=interface */
    struct group intercomm; /* both jobs, where MPI joins them */
    struct medium medium;
    struct traffic one_byte; /* the same traffic with the smallest message, between nodes */
    int one_byte_probe;
    bool is_described;
    struct port port;
    int64_t iterations;   /* of the last run */
    struct numbers trips; /* half of each round trip that was timed alone */
};

static bool moves_field(const struct params *params)
{
    return param_is(params, "pattern", "interface");
}

static int64_t pairs_of(const struct params *params)
{
    return smaller(params->ranks, param_integer(params, "partner_ranks"));
}

static bool plan_case(struct params *params, const struct site *site, struct job_plan *plan,
                      struct error *error)
{
    plan->jobs[0] = (struct planned_job){JOB_NAMES[0], "ranks", false};
    plan->jobs[1] = (struct planned_job){JOB_NAMES[1], "partner_ranks",
                                         transport_stays_on_host(param_text(params, "transport"))};
    plan->one_world = param_is(params, "transport", "mpi");
    plan->leaves_traces = coupling_leaves_traces(param_text(params, "transport")) ||
                          (plan->one_world && param_integer(params, "in_flight") > 1);
    if (!place_ranks(params, site, plan, error))
        return false;
    if (param_integer(params, "in_flight") > 1 && !param_is(params, "pattern", "stream"))
        return FAIL(error, "only pattern=stream can have several messages in flight");
    if (moves_field(params))
        return param_integer(params, "bytes") % 8 == 0 ||
               FAIL(error, "a field is made of 8-byte words");
    return params->ranks == param_integer(params, "partner_ranks") ||
           FAIL(error,
                "ranks talk in pairs, so only pattern=interface can have other partner_ranks");
}

/* Providers need not take a message of more than 1 GiB in one piece. */
static const char *bare_fabric_of(const struct params *params)
{
    const char *const transport = param_text(params, "transport");
    return strncmp(transport, "fabric", strlen("fabric")) == 0 &&
                   param_integer(params, "bytes") <= GIBI
               ? transport
               : NULL;
}

static bool may_bypass_kernel(const struct intercube *it)
{
    return !it->medium.shared_memory && it->medium.fabric == NULL &&
           it->context->team->testbed == NULL && !param_is(it->context->params, "transport", "tcp");
}

static double memory_bytes(const struct context *context)
{
    const double staging =
        moves_field(context->params) ? 2 * param_number(context->params, "bytes") : 0;
    const bool may_share = context->members_on_host == team_size(context->team) &&
                           !param_is(context->params, "transport", "tcp");
    const int64_t probe = may_share ? bare_memory_bytes(coupling_buffer_bytes(context)) : 0;
    return coupling_memory_bytes(context) + staging + (double)probe;
}

static bool prepare(const struct context *context, void *state, struct error *error)
{
    struct intercube *const it = state;
    it->context = context;
    return intercube_transport_works(param_text(context->params, "transport"), error->text,
                                     sizeof error->text) == INTERCUBE_OK &&
           coupling_prepare(context, &it->buffers, &it->traffic, error);
}

static void reset(void *state)
{
    struct intercube *const it = state;
    if (it->field.interface != NULL)
        field_reset(&it->field);
    else
        traffic_reset(&it->traffic);
}

static bool run(void *state, int64_t iterations, struct error *error)
{
    struct intercube *const it = state;
    it->iterations = iterations;
    return it->field.interface != NULL ? field_run(&it->field, iterations, error)
                                       : traffic_run(&it->traffic, iterations, error);
}

static bool couple(struct intercube *it, struct error *error)
{
    const struct team *const team = it->context->team;
    char *const run_name = text_format("case-%d", team->meetings);
    it->traffic.leads = team->job == 0;
    const bool coupled =
        coupling_join(it->context, JOB_NAMES[team->job], JOB_NAMES[1 - team->job], run_name,
                      param_text(it->context->params, "transport"), &it->traffic, error);
    free(run_name);
    return coupled;
}

static bool connect_jobs(void *state, struct operations *operations, struct error *error)
{
    struct intercube *const it = state;
    const struct params *const params = it->context->params;
    const struct group *const group = &it->context->team->group;
    const struct traffic *const traffic = &it->traffic;
    if (!couple(it, error))
        return false;
    it->medium = (struct medium){.context = it->context,
                                 .like = *traffic,
                                 .shared_memory = !param_is(params, "transport", "tcp") &&
                                                  medium_can_share_memory(it->context),
                                 .fabric = bare_fabric_of(params),
                                 .takes_part = group->rank < pairs_of(params)};
    if (moves_field(params)) {
        it->medium.like.bytes = larger(1, traffic->bytes / pairs_of(params));
        it->field = (struct field){.program = traffic->program,
                                   .partner = traffic->partner,
                                   .leads = traffic->leads,
                                   .data = traffic->data,
                                   .pool = traffic->pool,
                                   .out = (uint64_t *)traffic->out,
                                   .in = (uint64_t *)traffic->in};
        if (!field_connect(&it->field, traffic->bytes / 8, group->rank, group->size, error))
            return false;
    }
    /* As the baseline, MPI must not be charged for our library's work. */
    it->intercomm =
        (struct group){traffic->partner->intercomm, .oversubscribed = group->oversubscribed};
    it->traffic.plain =
        it->intercomm.comm != MPI_COMM_NULL && !moves_field(params) ? &it->intercomm : NULL;
    operations->subject =
        (struct operation){"intercube", it, .reset = reset, .run = run,
                           .operations_per_iteration = traffic->pattern == PATTERN_STREAM ? 1 : 2};
    if (may_bypass_kernel(it)) {
        it->one_byte = *traffic;
        it->one_byte.bytes = 1;
        it->one_byte.partner = it->medium.takes_part ? traffic->partner : NULL;
        it->one_byte_probe =
            operations_add_probe(operations, traffic_operation("one_byte", &it->one_byte));
    }
    return medium_connect(&it->medium, operations, error);
}

/* A sample is the mean of many round trips, which hides the slow ones. So some are timed alone. */
static void record_tail(struct intercube *it, struct findings *findings)
{
    struct team *const team = it->context->team;
    const int64_t count = smaller(divide_up(it->iterations, 2), MAX_TAIL_TRIPS);
    for (int64_t i = 0; i <= count; i++) {
        struct error error;
        const double start = clock_seconds();
        if (!traffic_run(&it->traffic, 1, &error))
            team_abort(team, error.text);
        const double seconds = clock_seconds() - start;
        if (i > 0) /* the first waits for the partner to get here */
            APPEND(findings->arena, &it->trips, seconds / 2);
    }
    const int64_t trips = it->trips.count;
    const double median = spread_of(it->trips.items, trips).median;
    double worst[2] = {it->traffic.leads ? median : 0,
                       it->traffic.leads ? it->trips.items[(trips * 99 - 1) / 100] : 0};
    team_reduce(team, worst, 2, MPI_MAX);
    detail_set(findings, "latency",
               json_pack("{s:f, s:o, s:I}", "median", worst[0], "p99",
                         trips >= 100 ? json_real(worst[1]) : json_null(), "round_trips",
                         (json_int_t)trips));
}

static bool verify(void *state, struct findings *findings, struct error *error)
{
    struct intercube *const it = state;
    struct team *const team = it->context->team;
    if (!it->is_described) {
        it->is_described = true;
        const struct link plain = {.socket = it->traffic.partner->control_socket,
                                   .provider = "mpi"};
        it->port = coupling_describe(
            team, it->traffic.plain != NULL ? &plain : partner_link(it->traffic.partner), "link",
            findings);
    }
    if (it->field.interface != NULL)
        return coupling_verify(team, field_wrong_words(&it->field) > 0, findings, error);
    if (!coupling_verify(team, traffic_wrong_messages(&it->traffic), findings, error))
        return false;
    if (it->traffic.pattern == PATTERN_STREAM)
        return true;
    record_tail(it, findings);
    return coupling_verify(team, it->traffic.wrong_messages, findings, error);
}

static struct work work(void *state, const struct timings *timings, struct findings *findings)
{
    const struct intercube *const it = state;
    const struct params *const params = it->context->params;
    struct work work = medium_work(&it->medium, timings);
    work.amount = (double)(it->traffic.bytes * (moves_field(params) ? 1 : pairs_of(params)));
    work.link_bytes =
        moves_field(params) || it->medium.shared_memory ? 0 : (double)it->traffic.bytes;
    if (it->medium.shared_memory || it->context->team->testbed != NULL)
        return work;
    const double port_rate = it->port.bytes_per_second > 0 ? it->port.bytes_per_second
                                                           : it->port.fastest_bytes_per_second;
    if (may_bypass_kernel(it) && port_rate > 0) {
        struct work by_port = medium_port_work(it->traffic.pattern, work.amount, port_rate,
                                               timings->probes[it->one_byte_probe]);
        by_port.definition = work.definition; /* which of the two counts may vary */
        work = by_port.min_seconds < work.min_seconds ? by_port : work;
    }
    if (it->traffic.pattern == PATTERN_STREAM && it->traffic.bytes >= MEBI &&
        work.amount / timings->subject < it->port.bytes_per_second / 2)
        findings_warn(findings, WARNING_PORT, "it reaches less than half of its port's rate");
    return work;
}

static void release(void *state)
{
    struct intercube *const it = state;
    intercube_leave(it->traffic.program);
    medium_release(&it->medium);
    pages_unmap(&it->buffers.pages);
}

const struct benchmark intercube_benchmark = {
    .name = "intercube",
    .summary = "messages between two separately launched MPI jobs",
    .keys = KEYS,
    .plan = plan_case,
    .workload = {.state_bytes = sizeof(struct intercube),
                 .memory_bytes = memory_bytes,
                 .prepare = prepare,
                 .connect = connect_jobs,
                 .verify = verify,
                 .work = work,
                 .release = release},
    .presentation = {.size_label = "message size",
                     .size_in_bytes = true,
                     .shows_latency = coupling_is_pingpong,
                     .osu_line = osu_line_of_link,
                     .times_one_message = coupling_is_pingpong},
};
