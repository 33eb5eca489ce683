#include "harness/network/mapped_network.h"

#include "common/memory.h"
#include "harness/network/facts.h"
#include "harness/network/naming.h"

#include <stdlib.h>
#include <string.h>

bool mapped_network_open(struct mapped_network *mapped, const struct params *params,
                         struct error *error)
{
    *mapped = (struct mapped_network){0};
    return network_open(&mapped->network, params->network, params->failed, params->link_rate,
                        error) &&
           slowdown_apply(&mapped->network, params->cards, params->slow, error);
}

void mapped_network_map_ranks(struct mapped_network *mapped, const struct benchmark *benchmark,
                              const struct params *params)
{
    mapped->members = (int)params->ranks;
    int sides[3] = {mapped->members, 1, 1};
    if (benchmark->schedule != NULL)
        benchmark->schedule->grid(params, sides);
    if (mapped->network.has_failures)
        network_find_routes(&mapped->network);
    mapped->node_of_rank = network_map_ranks(&mapped->network, sides, (int)params->nodes);
}

void mapped_network_release(struct mapped_network *mapped)
{
    network_release(&mapped->network);
    free(mapped->node_of_rank);
}

/* A slowed link is a fault, which the peak must not excuse. */
struct work mapped_network_bound(const struct mapped_network *mapped,
                                 const struct schedule *schedule, const struct params *params)
{
    const struct network *const network = &mapped->network;
    struct plan_cost cost = {.link_bytes =
                                 allocate(2 * (int64_t)network->cable_count, sizeof(double))};
    plan_cost(&cost, network, mapped->node_of_rank, mapped->members, &(struct cost_model){0},
              schedule->min, params);
    double bytes = 0;
    for (int link = 0; link < 2 * network->cable_count; link++)
        bytes = cost.link_bytes[link] > bytes ? cost.link_bytes[link] : bytes;
    free(cost.link_bytes);
    const double on_link = bytes / params->link_rate;
    const double latency = cost.level_costs[0].max_hops * params->link_latency;
    return (struct work){.amount = schedule->amount(params),
                         .unit = schedule->unit,
                         .min_seconds = on_link >= latency ? on_link : latency,
                         .limit = on_link >= latency ? LIMIT_NETWORK : LIMIT_LATENCY,
                         .source = PEAK_MODELLED,
                         .link_bytes = bytes};
}

struct network_details *mapped_network_details(struct arena *arena,
                                               const struct mapped_network *mapped,
                                               const struct params *params,
                                               const struct plan_cost *cost)
{
    const struct network_parts parts = network_parts(&mapped->network);
    const double price = params->node_port_price * parts.nodes * parts.ports_per_node +
                         params->switch_price * parts.switches +
                         params->switch_port_price * parts.switch_ports;
    struct hops hops = {0};
    for (const struct level_cost *level = cost->level_costs;
         level < cost->level_costs + cost->levels; level++)
        APPEND(arena, &hops,
               (struct level_hops){level->messages > 0 ? level->hops / level->messages : 0,
                                   level->max_hops});
    return NEW(arena, struct network_details, parts, price, hops);
}

struct link_loads network_link_loads(struct arena *arena, const struct network *network,
                                     const double *bytes, const double *wire_bytes)
{
    struct link_loads loads = {0};
    for (int link = 0; link < 2 * network->cable_count; link++) {
        const struct vertex_name from = network_vertex_name(network, link_start(network, link));
        const struct vertex_name to = network_vertex_name(network, link_end(network, link));
        const double wire = wire_bytes != NULL ? wire_bytes[link] : 0;
        if (bytes[link] > 0 || wire > 0)
            APPEND(arena, &loads,
                   (struct link_load){arena_text(arena, from.text), arena_text(arena, to.text),
                                      bytes[link], wire});
    }
    return loads;
}

const char *mapped_network_price(struct plan_cost *best, const struct mapped_network *mapped,
                                 const struct schedule *schedule, const struct params *params,
                                 const struct cost_model *model)
{
    const bool chooses =
        schedule->choice_key != NULL && param_is(params, schedule->choice_key, "auto");
    struct arena scratch = {0};
    struct params tried = params_copy(&scratch, params);
    const char *winner = NULL;
    for (int i = 0; chooses ? schedule->choices[i] != NULL : i == 0; i++) {
        struct plan_cost cost = {0};
        if (chooses)
            param_set(&tried, schedule->choice_key, text_value(schedule->choices[i]));
        plan_cost(&cost, &mapped->network, mapped->node_of_rank, mapped->members, model,
                  schedule->plan, &tried);
        if (i > 0 && cost.seconds >= best->seconds)
            continue;
        *best = cost;
        winner = chooses ? schedule->choices[i] : NULL;
    }
    arena_release(&scratch);
    return winner;
}

bool schedule_is_guessed(const struct schedule *schedule, const char *choice)
{
    return schedule->guessed != NULL && choice != NULL && strcmp(choice, schedule->guessed) == 0;
}
