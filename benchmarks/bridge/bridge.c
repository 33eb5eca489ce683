/* Source, gateway and sink, as three jobs. Source and sink are libintercube programs, and each rank
 * of the middle job is a gateway. The peak is the slower of the two legs, each measured directly.
 */
#include "benchmarks/bridge/bridge.h"

#include "benchmarks/benchmarks.h"
#include "benchmarks/coupling.h"
#include "benchmarks/findings.h"
#include "benchmarks/messages.h"
#include "common/clock.h"
#include "harness/cases/placing.h"
#include "libintercube/gateway/command.h"
#include "libintercube/gateway/gateway.h"
#include "libintercube/gateways.h"

#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static const char *const JOB_NAMES[] = {"source", "gateway", "sink"};

static const struct parameter KEYS[] = {
    {"near", KIND_CHOICE, ROLE_WORK, .choices = NEAR_TRANSPORTS, .qualified = "fabric",
     .words = "# to the gateway", .help = "the transport from the source to the gateway"},
    {"far", KIND_CHOICE, ROLE_WORK, .choices = FAR_TRANSPORTS, .qualified = "fabric",
     .words = "# to the sink", .help = "the transport from the gateway to the sink"},
    {"pattern", KIND_CHOICE, ROLE_WORK, .choices = CHOICES("stream", "pingpong"),
     .value_words = VALUE_WORDS({"pingpong", "ping-pong"}),
     .help = "many messages in one direction, or one at a time"},
    {"bytes", KIND_BYTES, ROLE_SIZE, "1M", .min = 1, .max = LARGEST_PAYLOAD,
     .help = "the size of one message"},
    {"gateways", KIND_COUNT, ROLE_WORK, "1", .min = 1, .max = MAX_GATEWAYS, .quiet_default = true,
     .value_words = VALUE_WORDS({"1", "1 gateway"}), .words = "# gateways",
     .help = "how many gateways share the pairs of ranks"},
    PIECE_KEY,
    {"far_rate", KIND_LINK_RATE, ROLE_WORK, .derived = "link_rate",
     .help = "the rate of the testbed's links between the gateways and the sink"},
    DATA_KEY,
    {.name = NULL},
};

struct bridge;

/* Traffic from the source to the sink. */
struct crossing {
    struct traffic traffic;
    struct bridge *bridge;
    double cpu_seconds, payload_bytes, forwarded_bytes; /* in a gateway, over all runs */
};

struct bridge {
    const struct context *context;
    struct coupling_buffers buffers;
    struct crossing through, short_trip;
    struct leg legs[LEGS];
    int trip_probe;
    struct gateway *gateway;
    bool is_described;
    int done_socket; /* source i tells gateway i through it that a run is over */
    char *run_name;  /* set once it has connected */
};

static int gateway_count(const struct params *params)
{
    return (int)param_integer(params, "gateways");
}

static bool plan_case(struct params *params, const struct site *site, struct job_plan *plan,
                      struct error *error)
{
    for (int job = SOURCE; job <= SINK; job++)
        plan->jobs[job] =
            (struct planned_job){JOB_NAMES[job], job == GATEWAY ? "gateways" : "ranks",
                                 job > SOURCE && bridge_shares_memory(params, job)};
    plan->wire = bridge_wire;
    plan->leaves_traces = coupling_leaves_traces(param_text(params, "near")) ||
                          coupling_leaves_traces(param_text(params, "far"));
    if (params->ranks == 0 && params->ranks_per_node == 0)
        params->ranks = gateway_count(params);
    if (!place_ranks(params, site, plan, error))
        return false;
    const bool shaped = params->on == BACKEND_TESTBED;
    if (params->ranks % param_integer(params, "gateways") != 0)
        return FAIL(error, "ranks must be a multiple of gateways, or their loads would differ");
    if (param_is_set(params, "far_rate") && (!shaped || bridge_shares_memory(params, SINK)))
        return FAIL(error, "far_rate needs on=testbed, and a far leg that is not shm");
    if (shaped && bridge_shares_memory(params, GATEWAY) && bridge_shares_memory(params, SINK))
        return FAIL(error, "two shm legs leave the testbed no link to shape");
    if (shaped && !param_is_set(params, "far_rate") && !bridge_shares_memory(params, SINK))
        param_set(params, "far_rate", real_value(params->link_rate));
    return true;
}

static double memory_bytes(const struct context *context)
{
    return coupling_memory_bytes(context) + legs_memory_bytes(context);
}

static bool prepare(const struct context *context, void *state, struct error *error)
{
    struct bridge *const it = state;
    it->context = context;
    return transport_works(param_text(context->params, "near"), error) &&
           transport_works(param_text(context->params, "far"), error) &&
           coupling_prepare(context, &it->buffers, &it->through.traffic, error);
}

/* Every member calls this when its part is done. The gateways forward until all sources have. */
static bool forward_until_done(struct bridge *it, struct error *error)
{
    struct team *const team = it->context->team;
    if (team->job == GATEWAY)
        return (gateway_serve(it->gateway, it->done_socket, team->deadline) &&
                recv(it->done_socket, (char[1]){0}, 1, 0) == 1) ||
               FAIL(error, "the source did not finish");
    if (team->job == SOURCE && team->group.size > 1)
        group_barrier(&team->group);
    return it->done_socket < 0 || send(it->done_socket, "", 1, MSG_NOSIGNAL) == 1 ||
           FAIL_ERRNO(error, "the gateway is gone");
}

static void reset_crossing(void *state)
{
    struct crossing *const it = state;
    if (it->traffic.partner != NULL)
        traffic_reset(&it->traffic);
}

static bool cross(void *state, int64_t iterations, struct error *error)
{
    struct crossing *const it = state;
    const struct gateway *const gateway = it->bridge->gateway;
    if (gateway == NULL)
        return traffic_run(&it->traffic, iterations, error) &&
               forward_until_done(it->bridge, error);
    const struct params *const params = it->bridge->context->params;
    it->cpu_seconds -= clock_cpu_seconds();
    it->forwarded_bytes -= (double)gateway_totals(gateway).bytes;
    const bool done = forward_until_done(it->bridge, error);
    it->forwarded_bytes += (double)gateway_totals(gateway).bytes;
    it->cpu_seconds += clock_cpu_seconds();
    it->payload_bytes += (double)it->traffic.bytes * (double)iterations *
                         (it->traffic.pattern == PATTERN_PINGPONG ? 2 : 1) * (double)params->ranks /
                         param_number(params, "gateways");
    return done;
}

static struct operation crossing_operation(const char *name, struct crossing *crossing)
{
    struct operation operation = traffic_operation(name, &crossing->traffic);
    operation.state = crossing;
    operation.reset = reset_crossing;
    operation.run = cross;
    return operation;
}

static bool open_gateway(struct bridge *it, struct error *error)
{
    const struct params *const params = it->context->params;
    const struct gateway_settings settings = {
        .sides = {{JOB_NAMES[SOURCE], param_text(params, "near"), NULL},
                  {JOB_NAMES[SINK], param_text(params, "far"), NULL}},
        .folder = it->context->team->folder,
        .run = it->run_name,
        .piece_bytes = param_integer(params, "piece")};
    signal(SIGPIPE, SIG_IGN);
    it->gateway = gateway_open(&settings, error);
    return it->gateway != NULL;
}

static bool connect_jobs(void *state, struct operations *operations, struct error *error)
{
    struct bridge *const it = state;
    struct team *const team = it->context->team;
    it->run_name = text_format("case-%d", team->meetings);
    for (int leg = NEAR; leg < LEGS; leg++) {
        if (!leg_connect(&it->legs[leg], leg, it->context, &it->through.traffic, operations, error))
            return false;
    }
    if (!coupling_socket(team, SOURCE, gateway_count(it->context->params), "tcp", &it->done_socket,
                         error) ||
        (team->job == GATEWAY && !open_gateway(it, error)))
        return false;
    socket_tune(it->done_socket);
    team_barrier(team);
    it->through.bridge = it;
    it->through.traffic.leads = team->job == SOURCE;
    if ((team->job != GATEWAY &&
         !coupling_join(it->context, JOB_NAMES[team->job], JOB_NAMES[SINK - team->job],
                        it->run_name, NULL, &it->through.traffic, error)) ||
        !forward_until_done(it, error))
        return false;
    it->short_trip = it->through;
    it->short_trip.traffic.pattern = PATTERN_PINGPONG;
    it->short_trip.traffic.bytes = LATENCY_BYTES;
    it->trip_probe =
        operations_add_probe(operations, crossing_operation("bridge_latency", &it->short_trip));
    operations->subject = crossing_operation("bridge", &it->through);
    operations->subject.min_sample_seconds = leg_min_sample_seconds(it->context->params);
    return true;
}

static bool verify(void *state, struct findings *findings, struct error *error)
{
    struct bridge *const it = state;
    struct team *const team = it->context->team;
    const struct crossing *const through = &it->through;
    int64_t wrong = it->gateway == NULL ? traffic_wrong_messages(&through->traffic) : 0;
    for (int leg = NEAR; leg < LEGS; leg++) {
        if (!it->is_described)
            coupling_describe(team, it->legs[leg].trips.link, LEG_NAMES[leg], findings);
        wrong += it->legs[leg].medium.like.wrong_messages;
    }
    it->is_described = true;
    return coupling_verify(team, wrong, findings, error) &&
           team_agree(team,
                      through->forwarded_bytes >= through->payload_bytes ||
                          FAIL(error, "a gateway forwarded %.0f of its %.0f bytes",
                               through->forwarded_bytes, through->payload_bytes),
                      error);
}

static void describe(const struct bridge *it, const struct timings *timings, double amount,
                     struct findings *findings)
{
    struct team *const team = it->context->team;
    const double near = timings->probes[it->legs[NEAR].trip_probe];
    const double far = timings->probes[it->legs[FAR].trip_probe];
    const double bridged = timings->probes[it->trip_probe];
    const double cpu_seconds = team_sum(team, it->through.cpu_seconds);
    const double payload_bytes = team_sum(team, it->through.payload_bytes);
    const double piece_bytes =
        team_max(team, it->gateway != NULL ? (double)gateway_totals(it->gateway).piece_bytes : 0);
    const double added = bridged - fmax(near, far);
    detail_set(findings, "legs",
               json_pack("{s:f, s:f}", "near",
                         amount / leg_work(&it->legs[NEAR], timings).min_seconds, "far",
                         amount / leg_work(&it->legs[FAR], timings).min_seconds));
    detail_set(findings, "latency",
               json_pack("{s:f, s:f, s:f, s:f}", "near", near, "far", far, "bridged", bridged,
                         "added", added));
    detail_set(findings, "gateway",
               json_pack("{s:f, s:I}", "cpu_seconds_per_byte", cpu_seconds / payload_bytes,
                         "piece_bytes", (json_int_t)piece_bytes));
    findings->details.remark =
        arena_format(findings->arena,
                     "adds %.3g us to the slower leg's latency; the gateway spends "
                     "%.3g ns of CPU on a byte",
                     1e6 * added, 1e9 * cpu_seconds / payload_bytes);
}

static struct work work(void *state, const struct timings *timings, struct findings *findings)
{
    const struct bridge *const it = state;
    const struct work near = leg_work(&it->legs[NEAR], timings);
    const struct work far = leg_work(&it->legs[FAR], timings);
    struct work slower = far.min_seconds > near.min_seconds ? far : near;
    slower.amount = (double)it->through.traffic.bytes * (double)it->context->params->ranks;
    slower.link_bytes = (double)it->through.traffic.bytes;
    describe(it, timings, slower.amount, findings);
    return slower;
}

static void release(void *state)
{
    struct bridge *const it = state;
    intercube_leave(it->through.traffic.program);
    if (it->run_name != NULL)
        forward_until_done(it, &(struct error){0});
    gateway_close(it->gateway);
    if (it->run_name != NULL && it->done_socket >= 0)
        close(it->done_socket);
    for (int leg = NEAR; leg < LEGS; leg++)
        leg_release(&it->legs[leg]);
    pages_unmap(&it->buffers.pages);
    free(it->run_name);
}

const struct benchmark bridge_benchmark = {
    .name = "bridge",
    .summary = "forwarding through a gateway that joins two transports",
    .keys = KEYS,
    .plan = plan_case,
    .workload = {.state_bytes = sizeof(struct bridge),
                 .memory_bytes = memory_bytes,
                 .prepare = prepare,
                 .connect = connect_jobs,
                 .verify = verify,
                 .work = work,
                 .release = release},
    .presentation = {.size_label = "message size",
                     .size_in_bytes = true,
                     .shows_latency = coupling_is_pingpong,
                     .draw_figures = legs_figure_draw,
                     .osu_line = osu_line_of_link},
};
