/* The rate is part of a case's id, so its default may not follow a measurement. It follows the
 * case's plan, and what two ordinary cores take for each part of that. */
#include "harness/network/testbed/default_rate.h"

#include "harness/network/testbed/testbed.h"

#include <math.h>

/* A message costs more the more ranks take turns on a core, up to a point. */
#define MESSAGE_SECONDS_PER_RANK 5e-6
#define MAX_MESSAGE_SECONDS 30e-6
#define PACKET_SECONDS 5e-6 /* on each link that it crosses */
#define MAX_PACKET_BYTES 65536
/* The links' time over the cores' at which a rate is kept, and at which a lower one is taken. */
#define KEPT_MARGIN 2
#define LOWERED_MARGIN 4

static double core_seconds(const struct schedule *schedule, const struct params *params,
                           const struct plan_cost *cost, double rate)
{
    const double packet_bytes = fmin(testbed_burst_bytes(rate), MAX_PACKET_BYTES);
    const double message_seconds =
        fmin(MESSAGE_SECONDS_PER_RANK * (double)params->ranks, MAX_MESSAGE_SECONDS);
    double seconds = schedule->amount(params) / schedule->testbed_rate;
    for (int i = 0; i < cost->levels; i++) {
        const struct level_cost *const level = &cost->level_costs[i];
        if (level->messages > 0)
            seconds += level->messages * message_seconds +
                       level->hops * level->bytes / level->messages / packet_bytes * PACKET_SECONDS;
    }
    return seconds;
}

double testbed_default_rate(const struct benchmark *benchmark, const struct params *params)
{
    struct params healthy = *params; /* `slow` must not change the id */
    healthy.slow = NULL;
    struct mapped_network mapped;
    struct plan_cost cost = {0};
    if (mapped_network_open(&mapped, &healthy, &(struct error){0})) {
        mapped_network_map_ranks(&mapped, benchmark, &healthy);
        mapped_network_price(&cost, &mapped, benchmark->schedule, &healthy,
                             &(struct cost_model){.packet_payload = DEFAULT_PACKET_PAYLOAD,
                                                  .packet_header = DEFAULT_PACKET_HEADER});
    }
    mapped_network_release(&mapped);
    const double bytes = cost.seconds * params->link_rate; /* on the busiest links, in turn */
    double rate = params->link_rate;
    if (bytes / rate >= KEPT_MARGIN * core_seconds(benchmark->schedule, params, &cost, rate))
        return rate;
    while (bytes > 0 && testbed_round_rate(0.9 * rate) < rate &&
           bytes / rate < LOWERED_MARGIN * core_seconds(benchmark->schedule, params, &cost, rate))
        rate = testbed_round_rate(0.9 * rate);
    return rate;
}
