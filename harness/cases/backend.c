#include "harness/cases/backend.h"

#include "common/memory.h"
#include "common/numbers.h"
#include "harness/network/naming.h"
#include "harness/network/platform.h"
#include "harness/network/testbed/testbed.h"

#include <stdlib.h>
#include <string.h>

#define USUAL_LINK_RATE (1e9 / 8)
#define CROWDED_LINK_RATE (10e6 / 8) /* a testbed of many nodes must not outrun its processors */
#define MOST_TESTBED_RANKS 512

/* In the order of enum venue. */
static const char *const VENUES[] = {"native", "testbed", "simgrid", "model", NULL};
static const char *const BASES[] = {"measured", "emulated", "simulated", "modelled"};

const struct parameter VENUE_PARAMETERS[] = {
    {"on", KIND_CHOICE, ROLE_WORK, .choices = VENUES, .quiet_default = true,
     .help = "where the case runs"},
    {"network", KIND_WORD, ROLE_WORK, .derived = "a crossbar", .accept_word = network_name_is_valid,
     .help = "crossbar:N, torus:XxYxZ, hypercube:D or threequads:N"},
    {"failed", KIND_WORD, ROLE_WORK, .derived = "none", .accept_word = network_failures_are_valid,
     .help = "parts of it, such as switch2+node5+node0-node1"},
    {"link_rate", KIND_LINK_RATE, ROLE_WORK, .derived = "1Gbit; 10Mbit on a large testbed",
     .help = "of each link, each way"},
    {"link_latency", KIND_SECONDS, ROLE_WORK, .derived = "1us", .can_be_void = true,
     .help = "of each link of a model or a simulation"},
    {"packet_payload", KIND_COUNT, ROLE_WORK, .derived = "1448", .can_be_void = true, .least = 1,
     .most = GIBI, .help = "bytes in each of their packets"},
    {"packet_header", KIND_COUNT, ROLE_WORK, .derived = "66", .can_be_void = true, .most = MEBI,
     .help = "bytes around each"},
    {"message_overhead", KIND_SECONDS, ROLE_WORK, .derived = "0.3us", .can_be_void = true,
     .help = "of the model's ranks, for each send and receive"},
    {"compute_rate", KIND_RATE, ROLE_WORK, .derived = "measured here",
     .help = "of one of the model's ranks alone, in the benchmark's unit"},
    {"slow", KIND_COUNT, ROLE_CONTROL, .derived = "none", .most = MOST_NETWORK_NODES,
     .help = "a fault: the node whose links run at half their rate"},
    {"node_port_price", KIND_NUMBER, ROLE_CONTROL, .derived = "none",
     .help = "with its cable; any price gives throughput per cost"},
    {"switch_port_price", KIND_NUMBER, ROLE_CONTROL, .derived = "none", .help = "of each"},
    {"switch_price", KIND_NUMBER, ROLE_CONTROL, .derived = "none", .help = "beside its ports"},
    {.name = NULL},
};

static enum venue venue_of(const json_t *params)
{
    return param_is_set(params, "on") ? (enum venue)param_choice(params, "on", VENUES)
                                      : VENUE_NATIVE;
}

const char *venue_basis(const json_t *params)
{
    return BASES[venue_of(params)];
}

bool venue_calculates(const char *on)
{
    return strcmp(on, VENUES[VENUE_SIMGRID]) == 0 || strcmp(on, VENUES[VENUE_MODEL]) == 0;
}

/* Sets those that the venue has and the user left out, and refuses those that it has not. */
static bool settle_keys(enum venue venue, json_t *params, struct error *error)
{
    static const struct {
        const char *name;
        enum venue from; /* each venue has the keys of those before it */
        double usual;
    } KEYS[] = {{"network", VENUE_TESTBED, 0},
                {"failed", VENUE_TESTBED, 0},
                {"link_rate", VENUE_TESTBED, 0},
                {"slow", VENUE_TESTBED, 0},
                {"link_latency", VENUE_SIMGRID, 1e-6},
                {"packet_payload", VENUE_SIMGRID, USUAL_PACKET_PAYLOAD},
                {"packet_header", VENUE_SIMGRID, USUAL_PACKET_HEADER},
                {"message_overhead", VENUE_MODEL, 0.3e-6},
                {"compute_rate", VENUE_MODEL, 0}};
    static const char *const NEEDS[] = {"", "testbed, simgrid or model", "simgrid or model",
                                        "model"};
    if (param_is(params, "failed", "none"))
        json_object_set_new(params, "failed", json_null());
    if (venue == VENUE_TESTBED && param_is_set(params, "link_latency"))
        return FAIL(error,
                    "the testbed cannot set a latency: link_latency needs on=simgrid or model");
    for (size_t i = 0; i < COUNT_OF(KEYS); i++) {
        const double usual = KEYS[i].usual;
        if (venue < KEYS[i].from && param_is_set(params, KEYS[i].name))
            return FAIL(error, "%s needs on=%s", KEYS[i].name, NEEDS[KEYS[i].from]);
        if (venue >= KEYS[i].from && usual > 0 && !param_is_set(params, KEYS[i].name))
            json_object_set_new(params, KEYS[i].name,
                                usual >= 1 ? json_integer((json_int_t)usual) : json_real(usual));
    }
    return true;
}

json_t *venue_testbed_plan(const struct benchmark *benchmark, const json_t *params,
                           const struct shape *shape, struct error *error)
{
    struct stage stage = {0};
    const int members = shape_members(shape);
    int *const seats = allocate(members, sizeof *seats);
    bool good = true;
    if (benchmark->wire != NULL) {
        benchmark->wire(params, &stage.network, seats);
        good = !param_is_set(params, "slow") ||
               network_slow_down(&stage.network, (int)param_integer(params, "slow"), error);
    } else if (shape->jobs == 1) {
        stage_open(&stage, params, error);
        stage_seat(&stage, benchmark, params);
        memcpy(seats, stage.seats, (size_t)members * sizeof *seats);
    } else { /* the jobs' nodes are seated as the ranks of one job would be */
        json_t *const hosts = json_pack("{s:i, s:i}", "ranks", shape->nodes, "nodes", shape->nodes);
        stage_open(&stage, params, error);
        stage_seat(&stage, benchmark, hosts);
        json_decref(hosts);
        for (int job = 0, member = 0; job < shape->jobs; job++) {
            for (int rank = 0; rank < shape->ranks[job]; rank++)
                seats[member++] = stage.seats[shape->host_of_job[job]];
        }
    }
    json_t *const plan = good ? testbed_plan(&stage.network, seats, members, error) : NULL;
    stage_release(&stage);
    free(seats);
    return plan;
}

static uint64_t hash_of(const json_t *value)
{
    char *const text = json_dumps(value, JSON_COMPACT);
    uint64_t hash = 0;
    for (const char *letter = text; *letter != '\0'; letter++) {
        uint64_t state = hash + (unsigned char)*letter;
        hash = random_next(&state);
    }
    free(text);
    return hash;
}

/* Sets the network and its rate where they are not, and gives its live nodes. */
static bool count_nodes(const struct benchmark *benchmark, json_t *params, int *nodes,
                        struct error *error)
{
    *nodes = MOST_JOBS;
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
    struct stage stage = {0};
    const bool good = benchmark->wire != NULL || stage_open(&stage, params, error);
    if (benchmark->wire == NULL && good)
        *nodes = network_live_nodes(&stage.network);
    stage_release(&stage);
    if (!param_is_set(params, "link_rate"))
        json_object_set_new(params, "link_rate",
                            json_real(venue_of(params) == VENUE_TESTBED && *nodes > 4
                                          ? CROWDED_LINK_RATE
                                          : USUAL_LINK_RATE));
    return good && (wanted <= *nodes ||
                    FAIL(error,
                         "it needs %lld nodes, and the network has %d; ranks_per_node puts more "
                         "than one rank on each",
                         (long long)wanted, *nodes));
}

static bool is_within_reach(const struct benchmark *benchmark, enum venue venue,
                            const struct shape *shape, struct error *error)
{
    const int most = venue == VENUE_TESTBED   ? MOST_TESTBED_RANKS
                     : venue == VENUE_SIMGRID ? MOST_SIMULATED_RANKS
                                              : benchmark->schedule->most_ranks;
    if (shape_members(shape) > most)
        return FAIL(error, "%s runs on=%s with at most %d ranks", benchmark->name, VENUES[venue],
                    most);
    if (benchmark->schedule != NULL && shape->nodes < 2)
        return FAIL(error, "on one node no message crosses the network");
    return venue != VENUE_SIMGRID || shape->threads == 1 ||
           FAIL(error, "a simulated rank is one thread");
}

/* A calculation gives the same in each launch, and a simulation takes long. */
static void settle_controls(enum venue venue, const json_t *given, json_t *params)
{
    if (venue >= VENUE_SIMGRID && json_object_get(given, "launches") == NULL)
        param_set_integer(params, "launches", 1);
    if (venue == VENUE_SIMGRID && json_object_get(given, "deadline") == NULL)
        json_object_set_new(params, "deadline", json_real(900));
    if (venue >= VENUE_SIMGRID)
        json_object_set_new(params, "counters", json_string("none"));
}

bool venue_resolve(const struct benchmark *benchmark, const struct site *site, const json_t *given,
                   json_t *params, struct shape *shape, struct error *error)
{
    const enum venue venue = venue_of(params);
    struct site offered = venue == VENUE_NATIVE ? *site : (struct site){0, 1, site->cache_per_node};
    if (benchmark->set_defaults != NULL)
        benchmark->set_defaults(params);
    settle_controls(venue, given, params);
    if (venue >= VENUE_SIMGRID && benchmark->schedule == NULL)
        return FAIL(error, "%s has no plan of its messages to run on=%s", benchmark->name,
                    VENUES[venue]);
    if (!settle_keys(venue, params, error) ||
        (venue != VENUE_NATIVE && !count_nodes(benchmark, params, &offered.nodes, error)) ||
        !shape_resolve(benchmark, &offered, params, shape, error) ||
        (benchmark->resolve != NULL && !benchmark->resolve(params, &offered, error)) ||
        (venue != VENUE_NATIVE && !is_within_reach(benchmark, venue, shape, error)))
        return false;
    shape->venue = venue;
    if (venue == VENUE_MODEL)
        *shape = (struct shape){
            .venue = venue, .jobs = 1, .ranks = {1}, .threads = shape->threads, .nodes = 1};
    if (venue == VENUE_SIMGRID) /* so each has a launch of its own */
        shape->setting = hash_of(params);
    json_t *const plan =
        venue == VENUE_TESTBED ? venue_testbed_plan(benchmark, params, shape, error) : NULL;
    if (plan != NULL)
        shape->setting = hash_of(plan);
    json_decref(plan);
    return venue != VENUE_TESTBED || plan != NULL;
}
