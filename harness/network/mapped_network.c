#include "harness/network/mapped_network.h"

#include "common/memory.h"
#include "common/text.h"
#include "harness/network/facts.h"
#include "harness/network/naming.h"
#include "harness/network/rank_mapping.h"
#include "harness/network/routing.h"
#include "harness/network/slowdown.h"

#include <stdlib.h>
#include <string.h>

bool mapped_network_open(struct mapped_network *mapped, const json_t *params, struct error *error)
{
    *mapped = (struct mapped_network){0};
    struct network *const network = &mapped->network;
    if (!network_open(network, param_text(params, "network"), param_text(params, "failed"),
                      param_number(params, "link_rate"), error))
        return false;
    return slowdown_apply(network, params, error);
}

void mapped_network_map_ranks(struct mapped_network *mapped, const struct benchmark *benchmark,
                              const json_t *params)
{
    mapped->members = (int)param_integer(params, "ranks");
    int sides[3] = {mapped->members, 1, 1};
    if (benchmark->schedule != NULL)
        benchmark->schedule->grid(params, sides);
    if (mapped->network.has_failures)
        network_find_routes(&mapped->network);
    mapped->node_of_rank =
        network_map_ranks(&mapped->network, sides, (int)param_integer(params, "nodes"));
}

void mapped_network_release(struct mapped_network *mapped)
{
    network_release(&mapped->network);
    free(mapped->node_of_rank);
}

/* A slowed link is a fault, which the peak must not excuse. */
struct work mapped_network_bound(const struct mapped_network *mapped,
                                 const struct schedule *schedule, const json_t *params)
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
    const double on_link = bytes / param_number(params, "link_rate");
    const double latency = cost.level_costs[0].max_hops * param_number(params, "link_latency");
    return (struct work){.amount = schedule->amount(params),
                         .unit = schedule->unit,
                         .min_seconds = on_link >= latency ? on_link : latency,
                         .limit = on_link >= latency ? "network" : "latency",
                         .source = "modelled"};
}

json_t *mapped_network_details(const struct mapped_network *mapped, const json_t *params,
                               const struct plan_cost *cost)
{
    json_t *const details = network_parts(&mapped->network);
    const double price =
        param_number(params, "node_port_price") * entry_number(details, "nodes") *
            entry_number(details, "ports_per_node") +
        param_number(params, "switch_price") * entry_number(details, "switches") +
        param_number(params, "switch_port_price") * entry_number(details, "switch_ports");
    json_object_set_new(details, "cost", price > 0 ? json_real(price) : json_null());
    json_t *const hops = json_array();
    for (const struct level_cost *level_cost = cost->level_costs;
         level_cost < cost->level_costs + cost->levels; level_cost++)
        json_array_append_new(
            hops, json_pack("{s:f, s:i}", "mean",
                            level_cost->messages > 0 ? level_cost->hops / level_cost->messages : 0,
                            "most", level_cost->max_hops));
    json_object_set_new(details, "hops", hops);
    return details;
}

const char *mapped_network_price(struct plan_cost *best, const struct mapped_network *mapped,
                                 const struct schedule *schedule, const json_t *params,
                                 const struct cost_model *model)
{
    const bool chooses =
        schedule->choice_key != NULL && param_is(params, schedule->choice_key, "auto");
    json_t *const tried = json_copy((json_t *)params);
    const char *winner = NULL;
    for (int i = 0; chooses ? schedule->choices[i] != NULL : i == 0; i++) {
        struct plan_cost cost = {0};
        if (chooses)
            json_object_set_new(tried, schedule->choice_key, json_string(schedule->choices[i]));
        plan_cost(&cost, &mapped->network, mapped->node_of_rank, mapped->members, model,
                  schedule->plan, tried);
        if (i > 0 && cost.seconds >= best->seconds)
            continue;
        *best = cost;
        winner = chooses ? schedule->choices[i] : NULL;
    }
    json_decref(tried);
    return winner;
}

bool schedule_is_guessed(const struct schedule *schedule, const char *choice)
{
    return schedule->guessed != NULL && choice != NULL && strcmp(choice, schedule->guessed) == 0;
}

void schedule_warn_of_guess(const struct schedule *schedule, const char *choice, json_t *warnings)
{
    if (schedule_is_guessed(schedule, choice))
        texts_add_once(warnings,
                       "for %s=%s this figure assumes that MPI sends all messages at once; a real "
                       "library may take several times as long",
                       schedule->choice_key, choice);
}
