#include "harness/cases/placing.h"

#include "common/numbers.h"
#include "harness/network/mapped_network.h"

#include <inttypes.h>
#include <string.h>

#define DEFAULT_LINK_RATE (1e9 / 8)
/* A testbed of many nodes must not outrun its processors. */
#define LARGE_TESTBED_LINK_RATE (10e6 / 8)

#define USUAL_EAGER_LIMIT 65536
#define USUAL_RENDEZVOUS_TRIPS 3 /* the request, its answer and the data */

static bool suits_backend(const struct benchmark *benchmark, const struct params *params,
                          struct error *error)
{
    const char *const unit = params->compute_rate.unit;
    if (params_ask_for_forecast(params))
        return true;
    if (params->on == BACKEND_MODEL && benchmark->source != NULL)
        return FAIL(error, "the model knows only the built-in kernels: use on=simgrid");
    if (params->on >= BACKEND_SIMGRID && benchmark->schedule == NULL)
        return FAIL(error, "%s has no plan of its messages to run on=%s", benchmark->name,
                    BACKEND_NAMES[params->on]);
    const struct schedule *const schedule = benchmark->schedule;
    if (params->on >= BACKEND_SIMGRID && schedule->guessed != NULL &&
        param_is(params, schedule->choice_key, schedule->guessed))
        return FAIL(error,
                    "with %s=%s the MPI library chooses the messages, so on=%s cannot tell their "
                    "time: use %s=%s",
                    schedule->choice_key, schedule->guessed, BACKEND_NAMES[params->on],
                    schedule->choice_key, schedule->choices[0]);
    if (params->on == BACKEND_SIMGRID && params->env.count > 0)
        return FAIL(error, "simulated ranks are no processes, so they have no variables to set");
    if (params->on == BACKEND_MODEL && unit != NULL && strcmp(unit, benchmark->schedule->unit) != 0)
        return FAIL(error, "compute_rate is in %s for %s, not %s", benchmark->schedule->unit,
                    benchmark->name, unit);
    return true;
}

/* Gives defaults to the network's keys that this backend uses, and refuses those that it does not.
 */
static bool settle_network_keys(struct params *params, struct error *error)
{
    const struct {
        const char *name;
        enum backend from; /* each backend also has the keys of the earlier ones */
        struct value usual;
    } keys[] = {{"network", BACKEND_TESTBED, NO_VALUE},
                {"failed", BACKEND_TESTBED, NO_VALUE},
                {"link_rate", BACKEND_TESTBED, NO_VALUE},
                {"slow", BACKEND_TESTBED, NO_VALUE},
                {"link_latency", BACKEND_SIMGRID, real_value(1e-6)},
                {"packet_payload", BACKEND_SIMGRID, integer_value(DEFAULT_PACKET_PAYLOAD)},
                {"packet_header", BACKEND_SIMGRID, integer_value(DEFAULT_PACKET_HEADER)},
                {"message_overhead", BACKEND_MODEL, real_value(0.3e-6)},
                {"compute_rate", BACKEND_MODEL, NO_VALUE}};
    static const char *const NEEDS[] = {"", "testbed, simgrid or model", "simgrid or model",
                                        "model"};
    /* These two values are the defaults, which stay out of the id. */
    if (param_is(params, "failed", "none"))
        params->failed = NULL;
    if (params->cards == 1)
        params->cards = 0;
    if (params->on != BACKEND_TESTBED && params->cards > 0)
        return FAIL(error, "cards needs on=testbed: a real node's cards are found by themselves");
    if (params->on == BACKEND_TESTBED && params->link_latency > 0)
        return FAIL(error,
                    "the testbed cannot set a latency: link_latency needs on=simgrid or model");
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const bool is_set = param_is_set(params, keys[i].name);
        if (params->on < keys[i].from && is_set)
            return FAIL(error, "%s needs on=%s", keys[i].name, NEEDS[keys[i].from]);
        if (params->on >= keys[i].from && !is_set)
            param_set(params, keys[i].name, keys[i].usual);
    }
    if (params->on == BACKEND_TESTBED && params->eager_limit > 0) {
        if (params->eager_limit != MAX_EAGER_LIMIT)
            return FAIL(error,
                        "the testbed's MPI sends every message at once, which is eager_limit=64M");
        params->eager_limit = 0;
    }
    if (!params_ask_for_forecast(params))
        return (params->eager_limit == 0 && params->rendezvous_trips == 0) ||
               FAIL(error, "eager_limit and rendezvous_trips need your own code, and on=simgrid");
    params->eager_limit = params->eager_limit > 0 ? params->eager_limit : USUAL_EAGER_LIMIT;
    params->rendezvous_trips =
        params->rendezvous_trips > 0 ? params->rendezvous_trips : USUAL_RENDEZVOUS_TRIPS;
    return true;
}

/* The testbed, the simulation and the model offer the nodes of the case's network that have not
 * failed, one core each. This also gives defaults to the network and its rate. */
static bool offer_network(struct params *params, const struct job_plan *plan, struct site *offered,
                          struct error *error)
{
    if (plan->wire != NULL && (params->network != NULL || params->failed != NULL))
        return FAIL(error, "%s builds its own networks", plan->benchmark->name);
    const int64_t wanted = params->nodes > 0 ? params->nodes
                           : plan_job_count(plan) > 1
                               ? 2
                               : divide_up(params->ranks, larger(1, params->ranks_per_node));
    offered->cores_per_node = 1;
    offered->nodes = MAX_JOBS;
    bool good = true;
    if (plan->wire == NULL) {
        if (params->network == NULL)
            params->network = arena_format(plan->arena, "crossbar:%" PRId64, larger(2, wanted));
        struct mapped_network mapped = {0};
        good = mapped_network_open(&mapped, params, error);
        if (good)
            offered->nodes = network_live_nodes(&mapped.network);
        mapped_network_release(&mapped);
    }
    if (params->link_rate == 0)
        params->link_rate = params->on == BACKEND_TESTBED && offered->nodes > 4
                                ? LARGE_TESTBED_LINK_RATE
                                : DEFAULT_LINK_RATE;
    return good && (wanted <= offered->nodes ||
                    FAIL(error,
                         "it needs %" PRId64 " nodes, and the network has %d; ranks_per_node puts "
                         "more than one rank on each",
                         wanted, offered->nodes));
}

static bool place_lone_job(struct params *params, const struct site *site, struct error *error)
{
    const int64_t per_node = params->ranks_per_node;
    if (params->ranks == 0)
        params->ranks =
            (params->nodes > 0 ? params->nodes : site->nodes) *
            (per_node > 0 ? per_node : larger(1, site->cores_per_node / params->threads));
    const int64_t ranks = params->ranks;
    if (params->nodes == 0)
        params->nodes = per_node > 0 ? divide_up(ranks, per_node) : smaller(site->nodes, ranks);
    const int64_t nodes = params->nodes;
    if (per_node > 0 && ranks != nodes * per_node)
        return FAIL(error,
                    "ranks=%" PRId64 " is not nodes=%" PRId64 " times ranks_per_node=%" PRId64,
                    ranks, nodes, per_node);
    params->ranks_per_node = divide_up(ranks, nodes);
    if (params->placement == PLACEMENT_APART)
        return FAIL(error, "placement=apart needs a case with separate jobs");
    params->placement = PLACEMENT_TOGETHER;
    return ranks >= nodes ||
           FAIL(error, "ranks=%" PRId64 " cannot fill nodes=%" PRId64, ranks, nodes);
}

static bool place_coupled_jobs(struct params *params, const struct site *site,
                               struct job_plan *plan, struct error *error)
{
    struct shape *const shape = &plan->shape;
    const int64_t wanted = params->nodes;
    const bool apart = params->placement == PLACEMENT_APART;
    const int64_t offered = params->placement == PLACEMENT_TOGETHER ? 1
                            : wanted > 0                            ? wanted
                                         : larger(site->nodes, apart ? 2 : 1);
    int places = 1;
    for (int job = 1; job < shape->jobs; job++) {
        places += !plan->jobs[job].shares_memory_with_previous;
        shape->host_of_job[job] = (int)((places - 1) % offered);
    }
    const int64_t nodes = smaller(places, offered);
    const int64_t per_node = params->ranks_per_node;
    const int64_t ranks = params->ranks > 0 ? params->ranks : larger(1, per_node);
    params->nodes = wanted > 0 ? wanted : nodes;
    for (int job = 0; job < shape->jobs; job++) {
        const char *const key = plan->jobs[job].rank_key;
        if (!param_is_set(params, key))
            param_set(params, key, integer_value(ranks));
        shape->ranks[job] = (int)param_integer(params, key);
    }
    shape->one_world = plan->one_world;
    if (shape->threads > 1)
        return FAIL(error, "each rank of %s is one thread", plan->benchmark->name);
    if (per_node > 0 && per_node != ranks)
        return FAIL(error, "each job of %s runs on one node, so ranks_per_node is ranks",
                    plan->benchmark->name);
    if (places == 1 && (apart || wanted > 1))
        return FAIL(error, "shm cannot join jobs on separate nodes");
    if (wanted > nodes || (apart && nodes == 1))
        return FAIL(error, "with this placement its jobs take %" PRId64 " node%s", nodes,
                    nodes > 1 ? "s" : "");
    params->ranks_per_node = ranks;
    params->placement = nodes > 1 ? PLACEMENT_APART : PLACEMENT_TOGETHER;
    return true;
}

bool place_ranks(struct params *params, const struct site *site, struct job_plan *plan,
                 struct error *error)
{
    if (plan->is_placed)
        return true;
    plan->is_placed = true;
    struct shape *const shape = &plan->shape;
    *shape = (struct shape){
        .backend = params->on, .jobs = plan_job_count(plan), .threads = (int)params->threads};
    struct site offered = *site;
    if (!suits_backend(plan->benchmark, params, error) || !settle_network_keys(params, error) ||
        (params->on != BACKEND_NATIVE && !offer_network(params, plan, &offered, error)) ||
        !(shape->jobs == 1 ? place_lone_job(params, &offered, error)
                           : place_coupled_jobs(params, &offered, plan, error)))
        return false;
    shape->nodes = (int)params->nodes;
    if (shape->nodes > offered.nodes)
        return FAIL(error, "it needs %d nodes, and this run has %d: name more with --hostfile",
                    shape->nodes, offered.nodes);
    const int64_t busy = larger(params->ranks_per_node, shape->ranks[1]) * shape->threads;
    if (busy > INT64_C(64) * offered.cores_per_node)
        return FAIL(error,
                    "%" PRId64 " busy threads on a node of %d cores is past the limit of 64 a core",
                    busy, offered.cores_per_node);
    shape->ranks[0] = (int)params->ranks;
    return true;
}
