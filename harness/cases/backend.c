#include "harness/cases/backend.h"

#include "common/memory.h"
#include "common/numbers.h"
#include "harness/network/naming.h"
#include "harness/network/platform.h"
#include "harness/network/slowdown.h"
#include "harness/network/testbed/testbed.h"

#include <stdlib.h>
#include <string.h>

#define DEFAULT_LINK_RATE (1e9 / 8)
#define LARGE_TESTBED_LINK_RATE                                                                    \
    (10e6 / 8) /* a testbed of many nodes must not outrun its processors */
#define MAX_TESTBED_RANKS 512

/* These are in the order of enum backend. */
static const char *const BACKENDS[] = {"native", "testbed", "simgrid", "model", NULL};
static const char *const BASES[] = {"measured", "emulated", "simulated", "modelled"};

const struct parameter BACKEND_PARAMETERS[] = {
    {"on", KIND_CHOICE, ROLE_WORK, .choices = BACKENDS, .quiet_default = true,
     .help = "where the case runs"},
    {"network", KIND_WORD, ROLE_WORK, .derived = "a crossbar", .accept_word = network_name_is_valid,
     .help = NETWORK_FORMS},
    {"failed", KIND_WORD, ROLE_WORK, .derived = "none", .accept_word = network_failures_are_valid,
     .help = "the network's failed parts, such as switch2+node5+node0-node1"},
    {"link_rate", KIND_LINK_RATE, ROLE_WORK, .derived = "1Gbit; 10Mbit on a large testbed",
     .help = "the rate of each link in each direction"},
    {"link_latency", KIND_SECONDS, ROLE_WORK, .derived = "1us", .can_be_void = true,
     .help = "the latency of each link, in a model or a simulation"},
    {"packet_payload", KIND_COUNT, ROLE_WORK, .derived = "1448", .can_be_void = true, .min = 1,
     .max = GIBI, .help = "the bytes of data in a packet, in a model or a simulation"},
    {"packet_header", KIND_COUNT, ROLE_WORK, .derived = "66", .can_be_void = true, .max = MEBI,
     .help = "the bytes that each packet adds to its data"},
    {"message_overhead", KIND_SECONDS, ROLE_WORK, .derived = "0.3us", .can_be_void = true,
     .help = "the time that a modelled rank spends on each send and receive"},
    {"compute_rate", KIND_RATE, ROLE_WORK, .derived = "measured here",
     .help = "the rate of one modelled rank alone, in the benchmark's unit"},
    {"cards", KIND_COUNT, ROLE_WORK, .derived = "1", .min = 1, .max = MAX_TESTBED_CARDS,
     .help = "the network cards of each node of a testbed"},
    {"slow", KIND_WORD, ROLE_CONTROL, .derived = "none", .accept_word = slowdown_is_valid,
     .help = "plant faults: 2+5@20 leaves node 2 half its rate, and node 5 a fifth"},
    {"node_port_price", KIND_NUMBER, ROLE_CONTROL, .derived = "none",
     .help = "the price of a node's port and cable, for throughput per cost"},
    {"switch_port_price", KIND_NUMBER, ROLE_CONTROL, .derived = "none",
     .help = "the price of each port of a switch"},
    {"switch_price", KIND_NUMBER, ROLE_CONTROL, .derived = "none",
     .help = "the price of a switch without its ports"},
    {.name = NULL},
};

/* It also reads stored runs, whose keys may be damaged. */
static enum backend backend_of(const json_t *params)
{
    enum backend backend = BACKEND_MODEL;
    while (backend > BACKEND_NATIVE && !entry_is(params, "on", BACKENDS[backend]))
        backend--;
    return backend;
}

const char *backend_name(enum backend backend)
{
    return BACKENDS[backend];
}

const char *backend_basis(const json_t *params)
{
    return BASES[backend_of(params)];
}

bool backend_calculates(const char *on)
{
    return strcmp(on, BACKENDS[BACKEND_SIMGRID]) == 0 || strcmp(on, BACKENDS[BACKEND_MODEL]) == 0;
}

/* Gives defaults to the network's keys that this backend uses, and refuses those that it does not.
 */
static bool settle_keys(enum backend backend, json_t *params, struct error *error)
{
    static const struct {
        const char *name;
        enum backend from; /* each backend also has the keys of the earlier ones */
        double usual;
    } KEYS[] = {{"network", BACKEND_TESTBED, 0},
                {"failed", BACKEND_TESTBED, 0},
                {"link_rate", BACKEND_TESTBED, 0},
                {"slow", BACKEND_TESTBED, 0},
                {"link_latency", BACKEND_SIMGRID, 1e-6},
                {"packet_payload", BACKEND_SIMGRID, DEFAULT_PACKET_PAYLOAD},
                {"packet_header", BACKEND_SIMGRID, DEFAULT_PACKET_HEADER},
                {"message_overhead", BACKEND_MODEL, 0.3e-6},
                {"compute_rate", BACKEND_MODEL, 0}};
    static const char *const NEEDS[] = {"", "testbed, simgrid or model", "simgrid or model",
                                        "model"};
    if (param_is(params, "failed", "none"))
        json_object_set_new(params, "failed", json_null());
    /* A lone node is stored as a number, and one card as the default. */
    const char *const slow = entry_text(params, "slow");
    if (*slow != '\0' && slow[strspn(slow, "0123456789")] == '\0')
        param_set_integer(params, "slow", strtoll(slow, NULL, 10));
    if (param_integer(params, "cards") == 1)
        json_object_set_new(params, "cards", json_null());
    if (backend != BACKEND_TESTBED && param_is_set(params, "cards"))
        return FAIL(error, "cards needs on=testbed: a real node's cards are found by themselves");
    if (backend == BACKEND_TESTBED && param_is_set(params, "link_latency"))
        return FAIL(error,
                    "the testbed cannot set a latency: link_latency needs on=simgrid or model");
    for (size_t i = 0; i < COUNT_OF(KEYS); i++) {
        const double usual = KEYS[i].usual;
        if (backend < KEYS[i].from && param_is_set(params, KEYS[i].name))
            return FAIL(error, "%s needs on=%s", KEYS[i].name, NEEDS[KEYS[i].from]);
        if (backend >= KEYS[i].from && usual > 0 && !param_is_set(params, KEYS[i].name))
            json_object_set_new(params, KEYS[i].name,
                                usual >= 1 ? json_integer((json_int_t)usual) : json_real(usual));
    }
    return true;
}

json_t *backend_testbed_plan(const struct benchmark *benchmark, const json_t *params,
                             const struct shape *shape, struct error *error)
{
    struct mapped_network mapped = {0};
    const int members = shape_members(shape);
    int *const node_of_rank = allocate(members, sizeof *node_of_rank);
    bool good = true;
    if (benchmark->wire != NULL) {
        benchmark->wire(params, &mapped.network, node_of_rank);
        good = slowdown_apply(&mapped.network, params, error);
    } else if (shape->jobs == 1) {
        mapped_network_open(&mapped, params, error);
        mapped_network_map_ranks(&mapped, benchmark, params);
        memcpy(node_of_rank, mapped.node_of_rank, (size_t)members * sizeof *node_of_rank);
    } else { /* the jobs' nodes are mapped as the ranks of one job would be */
        json_t *const hosts = json_pack("{s:i, s:i}", "ranks", shape->nodes, "nodes", shape->nodes);
        mapped_network_open(&mapped, params, error);
        mapped_network_map_ranks(&mapped, benchmark, hosts);
        json_decref(hosts);
        for (int job = 0, member = 0; job < shape->jobs; job++) {
            for (int rank = 0; rank < shape->ranks[job]; rank++)
                node_of_rank[member++] = mapped.node_of_rank[shape->host_of_job[job]];
        }
    }
    json_t *const plan = good ? testbed_plan(&mapped.network, node_of_rank, members, error) : NULL;
    mapped_network_release(&mapped);
    free(node_of_rank);
    return plan;
}

/* Gives defaults to the network and its rate, and counts its nodes that have not failed. */
static bool count_nodes(const struct benchmark *benchmark, json_t *params, int *nodes,
                        struct error *error)
{
    *nodes = MAX_JOBS;
    if (benchmark->wire != NULL &&
        (param_is_set(params, "network") || param_is_set(params, "failed")))
        return FAIL(error, "%s builds its own networks", benchmark->name);
    const int64_t ranks = param_integer(params, "ranks");
    const int64_t per_node = larger(1, param_integer(params, "ranks_per_node"));
    const int64_t wanted = param_is_set(params, "nodes")        ? param_integer(params, "nodes")
                           : benchmark_job_count(benchmark) > 1 ? 2
                                                                : divide_up(ranks, per_node);
    if (benchmark->wire == NULL && !param_is_set(params, "network"))
        json_object_set_new(params, "network",
                            json_sprintf("crossbar:%lld", (long long)larger(2, wanted)));
    struct mapped_network mapped = {0};
    const bool good = benchmark->wire != NULL || mapped_network_open(&mapped, params, error);
    if (benchmark->wire == NULL && good)
        *nodes = network_live_nodes(&mapped.network);
    mapped_network_release(&mapped);
    if (!param_is_set(params, "link_rate"))
        json_object_set_new(params, "link_rate",
                            json_real(backend_of(params) == BACKEND_TESTBED && *nodes > 4
                                          ? LARGE_TESTBED_LINK_RATE
                                          : DEFAULT_LINK_RATE));
    return good && (wanted <= *nodes ||
                    FAIL(error,
                         "it needs %lld nodes, and the network has %d; ranks_per_node puts more "
                         "than one rank on each",
                         (long long)wanted, *nodes));
}

static bool is_within_reach(const struct benchmark *benchmark, enum backend backend,
                            const struct shape *shape, struct error *error)
{
    const int max = backend == BACKEND_TESTBED   ? MAX_TESTBED_RANKS
                    : backend == BACKEND_SIMGRID ? MAX_SIMULATED_RANKS
                                                 : benchmark->schedule->max_ranks;
    if (shape_members(shape) > max)
        return FAIL(error, "%s runs on=%s with at most %d ranks", benchmark->name,
                    BACKENDS[backend], max);
    if (benchmark->schedule != NULL && shape->nodes < 2)
        return FAIL(error, "on one node no message crosses the network");
    return backend != BACKEND_SIMGRID || shape->threads == 1 ||
           FAIL(error, "a simulated rank is one thread");
}

/* The model and the simulation give the same result in each launch, so one is enough. A simulation
 * needs a longer deadline. */
static void settle_controls(enum backend backend, const json_t *given, json_t *params)
{
    if (backend >= BACKEND_SIMGRID && json_object_get(given, "launches") == NULL)
        param_set_integer(params, "launches", 1);
    if (backend == BACKEND_SIMGRID && json_object_get(given, "deadline") == NULL)
        json_object_set_new(params, "deadline", json_real(900));
    if (backend >= BACKEND_SIMGRID)
        json_object_set_new(params, "counters", json_string("none"));
}

/* The testbed, the simulation and the model offer the nodes of the case's network, one core each.
 */
static bool find_offered_site(const struct benchmark *benchmark, const struct site *site,
                              json_t *params, struct site *offered, struct error *error)
{
    *offered = *site;
    if (backend_of(params) == BACKEND_NATIVE)
        return true;
    offered->cores_per_node = 1;
    return count_nodes(benchmark, params, &offered->nodes, error);
}

/* Cases share a launch only if they share a testbed. Each simulation has a launch of its own, and
 * the model needs one rank, whatever the case's size. */
static bool fit_shape_to_backend(const struct benchmark *benchmark, const json_t *params,
                                 struct shape *shape, struct error *error)
{
    const enum backend backend = backend_of(params);
    shape->backend = backend;
    if (backend == BACKEND_NATIVE)
        return true;
    if (!is_within_reach(benchmark, backend, shape, error))
        return false;
    if (backend == BACKEND_MODEL)
        *shape = (struct shape){
            .backend = backend, .jobs = 1, .ranks = {1}, .threads = shape->threads, .nodes = 1};
    if (backend == BACKEND_SIMGRID)
        shape->setting = json_hash(params);
    if (backend != BACKEND_TESTBED)
        return true;
    json_t *const plan = backend_testbed_plan(benchmark, params, shape, error);
    if (plan == NULL)
        return false;
    shape->setting = json_hash(plan);
    json_decref(plan);
    return true;
}

bool backend_resolve(const struct benchmark *benchmark, const struct site *site,
                     const json_t *given, json_t *params, struct shape *shape, struct error *error)
{
    const enum backend backend = backend_of(params);
    if (benchmark->set_defaults != NULL)
        benchmark->set_defaults(params);
    settle_controls(backend, given, params);
    if (backend >= BACKEND_SIMGRID && benchmark->schedule == NULL)
        return FAIL(error, "%s has no plan of its messages to run on=%s", benchmark->name,
                    BACKENDS[backend]);
    if (backend == BACKEND_SIMGRID && param_is_set(params, ENVIRONMENT_KEY))
        return FAIL(error, "simulated ranks are no processes, so they have no variables to set");
    const char *const unit = param_unit(params, "compute_rate");
    if (backend == BACKEND_MODEL && *unit != '\0' && strcmp(unit, benchmark->schedule->unit) != 0)
        return FAIL(error, "compute_rate is in %s for %s, not %s", benchmark->schedule->unit,
                    benchmark->name, unit);
    struct site offered;
    if (!settle_keys(backend, params, error) ||
        !find_offered_site(benchmark, site, params, &offered, error) ||
        !shape_resolve(benchmark, &offered, params, shape, error))
        return false;
    if (benchmark->resolve != NULL && !benchmark->resolve(params, &offered, error))
        return false;
    return fit_shape_to_backend(benchmark, params, shape, error);
}
