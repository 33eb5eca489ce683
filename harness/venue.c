#include "harness/venue.h"

#include "common/memory.h"
#include "common/numbers.h"
#include "harness/testbed/testbed.h"

#include <stdlib.h>

#define USUAL_LINK_RATE (1e9 / 8)

const char *venue_basis(const json_t *params)
{
    return param_is(params, "on", "testbed") ? "emulated" : "measured";
}

json_t *venue_testbed_plan(const struct benchmark *benchmark, const json_t *params,
                           const struct shape *shape, struct error *error)
{
    struct network network = {0};
    int *const seats = allocate(shape_members(shape), sizeof *seats);
    benchmark->wire(params, &network, seats);
    json_t *const plan = testbed_plan(&network, seats, shape_members(shape), error);
    network_release(&network);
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
    return hash | 1;
}

bool venue_resolve(const struct benchmark *benchmark, const struct site *site, json_t *params,
                   struct shape *shape, struct error *error)
{
    if (benchmark->set_defaults != NULL)
        benchmark->set_defaults(params);
    if (param_is(params, "on", "native"))
        return (!param_is_set(params, "link_rate") || FAIL(error, "link_rate needs on=testbed")) &&
               shape_resolve(benchmark, site, params, shape, error) &&
               (benchmark->resolve == NULL || benchmark->resolve(params, site, error));
    if (benchmark->wire == NULL)
        return FAIL(error, "%s does not run on the testbed", benchmark->name);
    if (!param_is_set(params, "link_rate"))
        json_object_set_new(params, "link_rate", json_real(USUAL_LINK_RATE));
    const struct site nodes = {MOST_JOBS, 1, site->cache_per_node};
    if (!shape_resolve(benchmark, &nodes, params, shape, error) ||
        (benchmark->resolve != NULL && !benchmark->resolve(params, &nodes, error)))
        return false;
    json_t *const plan = venue_testbed_plan(benchmark, params, shape, error);
    shape->testbed = plan != NULL ? hash_of(plan) : 0;
    json_decref(plan);
    return shape->testbed != 0;
}
