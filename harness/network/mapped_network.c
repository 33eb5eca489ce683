#include "harness/network/mapped_network.h"

#include "common/memory.h"
#include "harness/network/facts.h"
#include "harness/network/naming.h"
#include "harness/network/rank_mapping.h"

#include <stdlib.h>

bool stage_open(struct stage *stage, const json_t *params, struct error *error)
{
    *stage = (struct stage){0};
    struct network *const network = &stage->network;
    if (!network_open(network, param_text(params, "network"), param_text(params, "failed"),
                      param_number(params, "link_rate"), error))
        return false;
    return !param_is_set(params, "slow") ||
           network_slow_down(network, (int)param_integer(params, "slow"), error);
}

void stage_seat(struct stage *stage, const struct benchmark *benchmark, const json_t *params)
{
    stage->members = (int)param_integer(params, "ranks");
    int sides[3] = {stage->members, 1, 1};
    if (benchmark->schedule != NULL)
        benchmark->schedule->grid(params, sides);
    if (stage->network.has_failures)
        network_find_routes(&stage->network);
    stage->seats = network_seats(&stage->network, sides, (int)param_integer(params, "nodes"));
}

void stage_release(struct stage *stage)
{
    network_release(&stage->network);
    free(stage->seats);
}

/* A slowed link is a fault, which the peak must not excuse. */
struct work stage_bound(const struct stage *stage, const struct schedule *schedule,
                        const json_t *params)
{
    const struct network *const network = &stage->network;
    struct pricing pricing = {.link_bytes =
                                  allocate(2 * (int64_t)network->cable_count, sizeof(double))};
    price_plan(&pricing, network, stage->seats, stage->members, &(struct tariff){0},
               schedule->least, params);
    double bytes = 0;
    for (int link = 0; link < 2 * network->cable_count; link++)
        bytes = pricing.link_bytes[link] > bytes ? pricing.link_bytes[link] : bytes;
    free(pricing.link_bytes);
    const double on_link = bytes / param_number(params, "link_rate");
    const double latency = pricing.bills[0].most_hops * param_number(params, "link_latency");
    return (struct work){schedule->amount(params),
                         schedule->unit,
                         on_link >= latency ? on_link : latency,
                         on_link >= latency ? "network" : "latency",
                         "modelled",
                         NULL};
}

json_t *stage_details(const struct stage *stage, const json_t *params,
                      const struct pricing *pricing)
{
    json_t *const details = network_parts(&stage->network);
    const double switches = param_number(details, "switches");
    const double cost = param_number(params, "node_port_price") * param_number(details, "nodes") *
                            param_number(details, "ports_per_node") +
                        switches * (param_number(params, "switch_price") +
                                    param_number(params, "switch_port_price") *
                                        param_number(details, "ports_per_switch"));
    json_object_set_new(details, "cost", cost > 0 ? json_real(cost) : json_null());
    json_t *const hops = json_array();
    for (const struct bill *bill = pricing->bills; bill < pricing->bills + pricing->levels; bill++)
        json_array_append_new(hops, json_pack("{s:f, s:i}", "mean",
                                              bill->messages > 0 ? bill->hops / bill->messages : 0,
                                              "most", bill->most_hops));
    json_object_set_new(details, "hops", hops);
    return details;
}
