#include "benchmarks/bridge/leg.h"

#include "benchmarks/coupling.h"
#include "harness/network/testbed/testbed.h"

#include <math.h>

const char *const LEG_NAMES[LEGS] = {"near", "far"};

bool bridge_shares_memory(const struct params *params, int job)
{
    return transport_stays_on_host(param_text(params, LEG_NAMES[job - 1]));
}

double leg_min_sample_seconds(const struct params *params)
{
    if (params->on != BACKEND_TESTBED)
        return 0;
    const double far_rate = param_is_set(params, "far_rate") ? param_number(params, "far_rate") : 0;
    return fmax(params->budget,
                fmax(testbed_sample_seconds(params->link_rate), testbed_sample_seconds(far_rate)));
}

double legs_memory_bytes(const struct context *context)
{
    double bytes = 0;
    for (int side = NEAR; side < LEGS; side++) {
        if (param_is(context->params, LEG_NAMES[side], "shm"))
            bytes += (double)bare_memory_bytes(coupling_buffer_bytes(context));
    }
    return bytes;
}

/* libfabric's own messages can be slower than the pieces that our transport cuts, so that leg is
 * timed with our transport. */
static bool add_stream_probes(struct leg *leg, struct operations *operations, struct error *error)
{
    struct medium *const medium = &leg->medium;
    if (leg->is_bare)
        return medium_connect(medium, operations, error);
    leg->one_byte = medium->like;
    leg->one_byte.bytes = 1;
    medium->whole_probe = operations_add_probe(operations, traffic_operation(NULL, &medium->like));
    medium->latency_probe =
        operations_add_probe(operations, traffic_operation(NULL, &leg->one_byte));
    return true;
}

bool leg_connect(struct leg *leg, int side, const struct context *context,
                 const struct traffic *like, struct operations *operations, struct error *error)
{
    static const char *const BYTE_NAMES[LEGS] = {"near_one_byte", "far_one_byte"};
    static const char *const RING_NAMES[LEGS] = {"near_ring", "far_ring"};
    static const char *const TRIP_NAMES[LEGS] = {"near_latency", "far_latency"};
    const struct params *const params = context->params;
    struct medium *const medium = &leg->medium;
    *medium = (struct medium){.context = context,
                              .like = *like,
                              .shared_memory = param_is(params, LEG_NAMES[side], "shm"),
                              .first_job = side};
    if (!coupling_link(context->team, side, (int)param_integer(params, "gateways"),
                       param_text(params, LEG_NAMES[side]), &medium->like.link, error))
        return false;
    medium->takes_part = medium->like.link != NULL;
    medium->like.leads = context->team->job == side;
    leg->is_bare = medium->shared_memory || param_is(params, LEG_NAMES[side], "tcp");
    leg->trips = medium->like;
    leg->trips.pattern = PATTERN_PINGPONG;
    leg->trips.bytes = LATENCY_BYTES;
    /* The source sends each message alone, but a gateway passes on all that has arrived at once. */
    leg->bundle = side == FAR && like->pattern == PATTERN_STREAM
                      ? larger(1, BARE_READ_BYTES / like->bytes)
                      : 1;
    medium->like.bytes *= leg->bundle;
    /* Nor does it write the data, which a socket takes from the kernel's own pages. */
    if (side == FAR && like->pattern == PATTERN_STREAM && like->data == DATA_FRESH &&
        param_is(params, "far", "tcp"))
        medium->like.data = DATA_REUSED;
    if (!add_stream_probes(leg, operations, error))
        return false;
    struct operation *const whole = &operations->probes[medium->whole_probe];
    whole->name = LEG_NAMES[side];
    if (params->on == BACKEND_TESTBED && !bridge_shares_memory(params, side + 1)) {
        whole->min_sample_seconds = leg_min_sample_seconds(params);
        whole->candidates = 0; /* the shaper sets the rate */
    }
    operations->probes[medium->latency_probe].name = BYTE_NAMES[side];
    if (medium->has_ring_probe)
        operations->probes[medium->ring_probe].name = RING_NAMES[side];
    leg->trip_probe =
        operations_add_probe(operations, traffic_operation(TRIP_NAMES[side], &leg->trips));
    return true;
}

/* A leg is measured with one pair for each gateway. More pairs have to share it. */
struct work leg_work(const struct leg *leg, const struct timings *timings)
{
    const struct params *const params = leg->medium.context->params;
    const double sharing = (double)params->ranks / param_number(params, "gateways");
    struct work work = medium_work(&leg->medium, timings);
    work.min_seconds *= (coupling_is_pingpong(params) ? 1 : sharing) / (double)leg->bundle;
    work.source = leg->is_bare ? PEAK_MEASURED : PEAK_SELF;
    work.definition = "v2";
    return work;
}

void leg_release(struct leg *leg)
{
    link_close(leg->medium.like.link);
    medium_release(&leg->medium);
}
