#include "harness/measure/measure.h"

#include "harness/analysis/statistics.h"
#include "harness/network/mapped_network.h"

#include <math.h>

static struct params one_rank_params(struct arena *arena, const struct schedule *schedule,
                                     const struct params *params)
{
    struct params alone = params_copy(arena, params);
    schedule->shrink(&alone);
    alone.on = BACKEND_NATIVE;
    alone.ranks = alone.nodes = alone.ranks_per_node = 1;
    alone.network = NULL;
    return alone;
}

static struct levels breakdown_of(struct arena *arena, const struct plan_cost *cost)
{
    struct levels levels = {0};
    for (int level = 0; level < cost->levels; level++) {
        const struct level_cost *const it = &cost->level_costs[level];
        APPEND(arena, &levels,
               (struct level_times){.level = level,
                                    .compute_seconds = it->compute_seconds,
                                    .exchange_seconds = it->exchange_seconds,
                                    .wait_seconds = it->wait_seconds,
                                    .busiest_compute_seconds = NAN,
                                    .messages = (int64_t)it->messages,
                                    .bytes = (int64_t)it->bytes});
    }
    return levels;
}

/* `rate` is that of the one rank of `alone`. */
static struct record predict(struct arena *arena, const struct benchmark *benchmark,
                             const struct params *params, const struct params *alone, double rate)
{
    const struct schedule *const schedule = benchmark->schedule;
    struct mapped_network mapped;
    /* It cannot fail, since the supervisor has opened it before. */
    mapped_network_open(&mapped, params, &(struct error){0});
    mapped_network_map_ranks(&mapped, benchmark, params);
    struct plan_cost cost = {0};
    plan_cost(&cost, &mapped.network, mapped.node_of_rank, 1, &(struct cost_model){0},
              schedule->plan, alone);
    const struct cost_model model = {params->link_latency, params->message_overhead,
                                     params->packet_payload, params->packet_header,
                                     schedule->amount(alone) / rate / cost.work};
    const char *const choice = mapped_network_price(&cost, &mapped, schedule, params, &model);
    const struct work work = mapped_network_bound(&mapped, schedule, params);
    struct record record = {
        .details = {.network = mapped_network_details(arena, &mapped, params, &cost),
                    .own = carry(arena, json_pack("{s:f}", "compute_rate", rate))},
        .samples = {.iterations = 1, .choice = choice},
        .breakdown = breakdown_of(arena, &cost)};
    mapped_network_release(&mapped);
    APPEND(arena, &record.samples.seconds, cost.seconds);
    record_set_work(arena, &record, params, &work);
    return record;
}

struct record model_case(struct arena *arena, const struct benchmark *benchmark,
                         const struct context *context, const struct placement *placement)
{
    const struct params alone = one_rank_params(arena, benchmark->schedule, context->params);
    double rate = context->params->compute_rate.value;
    if (rate == 0) {
        struct context natively = *context;
        natively.params = &alone;
        const struct record measured = measure_case(arena, benchmark, &natively, placement);
        if (measured.status != STATUS_OK)
            return measured;
        rate = measured.amount / spread_of_list(measured.samples.seconds).median;
    }
    const struct record record = predict(arena, benchmark, context->params, &alone, rate);
    if (record.peak == NULL || !isfinite(record.samples.seconds.items[0]) ||
        (record.status == STATUS_OK && record.peak->value <= 0))
        team_abort(context->team, "no message crosses this network, so it sets no bound");
    return record;
}
