/* Source, gateway and sink, as three jobs. The peak is the slower of the two legs, each measured
 * directly over the same link. */
#include "benchmarks/benchmarks.h"

#include "benchmarks/coupling.h"
#include "kernels/bridge/relay.h"

enum { SOURCE, GATEWAY, SINK };
enum { NEAR, FAR, LEGS };

static const char *const LEG_NAMES[LEGS] = {"near", "far"};

static const struct parameter PARAMETERS[] = {
    {"near", KIND_CHOICE, ROLE_WORK, .choices = (const char *const[]){"tcp", "shm", NULL},
     .help = "from the source to the gateway"},
    {"far", KIND_CHOICE, ROLE_WORK, .choices = (const char *const[]){"shm", "tcp", NULL},
     .help = "from the gateway to the sink"},
    {"pattern", KIND_CHOICE, ROLE_WORK,
     .choices = (const char *const[]){"stream", "pingpong", NULL},
     .help = "many messages in one direction, or one at a time"},
    {"bytes", KIND_BYTES, ROLE_SIZE, "1M", .least = 1, .most = LARGEST_PAYLOAD,
     .help = "payload of one message"},
    {.name = NULL},
};

struct bridge {
    struct traffic through; /* first, so that the traffic's operation can reset it */
    const struct context *context;
    struct pages buffers, relay_buffers;
    struct traffic legs[LEGS];
    struct traffic bytes_on_leg[LEGS]; /* one byte a message: tells latency from bandwidth */
    struct relay relay;
    int leg_probes[LEGS], byte_probes[LEGS];
};

static bool shares_memory_with_previous(const json_t *params, int job)
{
    return param_is(params, LEG_NAMES[job - 1], "shm");
}

static bool prepare(const struct context *context, void *state, struct error *error)
{
    struct bridge *const it = state;
    it->context = context;
    return coupling_prepare(context, &it->buffers, &it->through, error) &&
           pages_map(&it->relay_buffers, 2 * RELAY_BUFFER_BYTES, error);
}

static bool run(void *state, int64_t iterations, struct error *error)
{
    struct bridge *const it = state;
    if (it->through.link != NULL)
        return traffic_run(&it->through, iterations, error);
    return relay_run(&it->relay, traffic_wire_bytes(&it->through, iterations, true),
                     traffic_wire_bytes(&it->through, iterations, false), error);
}

static bool connect_jobs(void *state, struct operations *operations, struct error *error)
{
    static const char *const BYTE_NAMES[LEGS] = {"near_one_byte", "far_one_byte"};
    struct bridge *const it = state;
    struct team *const team = it->context->team;
    for (int leg = NEAR; leg < LEGS; leg++) {
        it->legs[leg] = it->through;
        it->legs[leg].leads = team->job == leg;
        if (!coupling_link(team, leg, param_text(it->context->params, LEG_NAMES[leg]),
                           &it->legs[leg].link, error))
            return false;
        it->bytes_on_leg[leg] = it->legs[leg];
        it->bytes_on_leg[leg].bytes = 1;
        it->leg_probes[leg] =
            operations_add_probe(operations, traffic_operation(LEG_NAMES[leg], &it->legs[leg]));
        it->byte_probes[leg] = operations_add_probe(
            operations, traffic_operation(BYTE_NAMES[leg], &it->bytes_on_leg[leg]));
    }
    it->through.leads = team->job == SOURCE;
    if (team->job != GATEWAY)
        it->through.link = it->legs[team->job == SOURCE ? NEAR : FAR].link;
    it->relay = (struct relay){it->legs[NEAR].link, it->legs[FAR].link, it->relay_buffers.data,
                               team_waiter(team)};
    operations->subject = traffic_operation("bridge", &it->through);
    operations->subject.run = run;
    return true;
}

static bool verify(void *state, struct findings *findings, struct error *error)
{
    const struct bridge *const it = state;
    struct team *const team = it->context->team;
    int64_t wrong = it->through.link != NULL ? traffic_wrong_messages(&it->through) : 0;
    for (int leg = NEAR; leg < LEGS; leg++) {
        if (json_object_get(findings->details, LEG_NAMES[leg]) == NULL)
            coupling_describe(team, it->legs[leg].link, LEG_NAMES[leg], findings);
        wrong += it->legs[leg].wrong_messages;
    }
    return coupling_verify(team, wrong, findings, error);
}

static struct work work(const void *state, const struct timings *timings)
{
    const struct bridge *const it = state;
    const double *const seconds = timings->probes;
    const int slower = seconds[it->leg_probes[FAR]] > seconds[it->leg_probes[NEAR]] ? FAR : NEAR;
    const double least = seconds[it->leg_probes[slower]];
    const char *const limit = seconds[it->byte_probes[slower]] >= least / 2 ? "latency" : "network";
    return (struct work){(double)it->through.bytes, "B/s", least, limit, "self", NULL};
}

static void release(void *state)
{
    struct bridge *const it = state;
    for (int leg = NEAR; leg < LEGS; leg++)
        link_close(it->legs[leg].link);
    pages_unmap(&it->buffers);
    pages_unmap(&it->relay_buffers);
}

const struct benchmark bridge_benchmark = {
    .name = "bridge",
    .summary = "forwarding through a gateway that joins two transports",
    .parameters = PARAMETERS,
    .jobs = {"source", "gateway", "sink"},
    .size_label = "message size",
    .size_in_bytes = true,
    .size = coupling_size,
    .shows_latency = coupling_is_pingpong,
    .shares_memory_with_previous = shares_memory_with_previous,
    .memory_bytes = coupling_memory_bytes,
    .prepare = prepare,
    .state_bytes = sizeof(struct bridge),
    .connect = connect_jobs,
    .verify = verify,
    .work = work,
    .release = release,
};
