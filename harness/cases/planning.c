#include "harness/cases/planning.h"

#include "common/heap.h"
#include "common/numbers.h"
#include "harness/cases/case.h"
#include "harness/cases/placing.h"
#include "harness/network/mapped_network.h"
#include "harness/network/naming.h"
#include "harness/network/platform.h"
#include "harness/network/testbed/default_rate.h"
#include "harness/network/testbed/testbed.h"

#include <string.h>

#define MAX_TESTBED_RANKS 512

struct testbed_plan *plan_testbed(struct arena *arena, const struct params *params,
                                  const struct job_plan *plan, struct error *error)
{
    const struct shape *const shape = &plan->shape;
    const int members = shape_members(shape);
    int *const node_of_rank = arena_allocate(arena, members, sizeof *node_of_rank);
    struct mapped_network mapped = {0};
    bool good = true;
    if (plan->wire != NULL) {
        plan->wire(params, &mapped.network, node_of_rank);
        good = slowdown_apply(&mapped.network, params->cards, params->slow, error);
    } else if (shape->jobs == 1) {
        mapped_network_open(&mapped, params, error);
        mapped_network_map_ranks(&mapped, plan->benchmark, params);
        memcpy(node_of_rank, mapped.node_of_rank, (size_t)members * sizeof *node_of_rank);
    } else { /* the jobs' nodes are mapped as the ranks of one job would be */
        mapped_network_open(&mapped, params, error);
        mapped_network_map_ranks(&mapped, plan->benchmark,
                                 &(struct params){.ranks = shape->nodes, .nodes = shape->nodes});
        for (int job = 0, member = 0; job < shape->jobs; job++) {
            for (int rank = 0; rank < shape->ranks[job]; rank++)
                node_of_rank[member++] = mapped.node_of_rank[shape->host_of_job[job]];
        }
    }
    struct testbed_plan *const testbed = good ? testbed_plan(arena, &mapped.network, node_of_rank,
                                                             members, params->source != NULL, error)
                                              : NULL;
    mapped_network_release(&mapped);
    return testbed;
}

static bool is_within_reach(const struct job_plan *plan, struct error *error)
{
    const struct benchmark *const benchmark = plan->benchmark;
    const struct shape *const shape = &plan->shape;
    const int max = shape->backend == BACKEND_TESTBED   ? MAX_TESTBED_RANKS
                    : shape->backend == BACKEND_SIMGRID ? MAX_SIMULATED_RANKS
                                                        : benchmark->schedule->max_ranks;
    if (shape_members(shape) > max)
        return FAIL(error, "%s runs on=%s with at most %d ranks", benchmark->name,
                    BACKEND_NAMES[shape->backend], max);
    if (benchmark->schedule != NULL && shape->nodes < 2)
        return FAIL(error, "on one node no message crosses the network");
    return shape->backend != BACKEND_SIMGRID || shape->threads == 1 || benchmark->source != NULL ||
           FAIL(error, "a simulated rank is one thread");
}

/* Cases share a launch only if they have the same testbed, variables and pages, since MPI's pools
 * keep the pages that they got first. Each simulation has a launch of its own. */
static bool hash_setting(const struct params *params, struct job_plan *plan, struct error *error)
{
    struct arena scratch = {0};
    uint64_t hash = 0;
    bool good = true;
    if (params->on == BACKEND_TESTBED) {
        const struct testbed_plan *const testbed = plan_testbed(&scratch, params, plan, error);
        good = testbed != NULL;
        hash = good ? text_hash(codec_to_text(&scratch, &TESTBED_PLAN_CODEC, testbed), 0) : 0;
    }
    if (params->on == BACKEND_SIMGRID)
        hash = text_hash(codec_to_text(&scratch, &PARAMS_CODEC, params), 0);
    if (params->env.count > 0)
        hash += text_hash(codec_to_text(&scratch, &NAMED_TEXTS_CODEC, &params->env), 0);
    plan->shape.setting = hash + (params->pages == PAGES_NORMAL);
    arena_release(&scratch);
    return good;
}

/* A user's code may change anything in its process. MPI connects two ranks when they first talk,
 * and polls that connection from then on, so only two ranks have the same connections whatever ran
 * before. On a testbed that does not matter, since its slow links set the time. */
static bool needs_fresh_processes(const struct params *params, const struct job_plan *plan)
{
    const struct shape *const shape = &plan->shape;
    bool connects_lazily = false;
    for (int command = 0; command < shape_commands(shape); command++)
        connects_lazily |= shape_ranks_of_command(shape, command) > 2;
    return plan->leaves_traces || plan->benchmark->source != NULL || heap_is_tuned(params->env) ||
           (connects_lazily && params->on == BACKEND_NATIVE);
}

enum bind_policy plan_default_binding(const struct job_plan *plan)
{
    return plan->is_one_link || plan_job_count(plan) > 1 ? BIND_COMPACT : BIND_SPREAD;
}

bool plan_case(struct arena *arena, const struct benchmark *benchmark, const struct site *site,
               struct params *params, struct job_plan *plan, struct error *error)
{
    *plan = (struct job_plan){.benchmark = benchmark, .arena = arena};
    struct shape *const shape = &plan->shape;
    const bool names_rate = params->link_rate > 0;
    if ((benchmark->plan != NULL && !benchmark->plan(params, site, plan, error)) ||
        !place_ranks(params, site, plan, error) ||
        (params->on != BACKEND_NATIVE && !is_within_reach(plan, error)))
        return false;
    if (params->on == BACKEND_TESTBED && benchmark->schedule != NULL && !names_rate)
        params->link_rate = testbed_default_rate(benchmark, params);
    if (!hash_setting(params, plan, error))
        return false;
    if (params->on == BACKEND_MODEL) /* it needs one rank, whatever the case's size */
        *shape = (struct shape){
            shape->setting, BACKEND_MODEL, .jobs = 1, .ranks = {1}, .threads = shape->threads,
            .nodes = 1};
    if (!param_is_set(params, "bind"))
        param_set(params, "bind", text_value(BIND_POLICIES[plan_default_binding(plan)]));
    shape->bind = params->bind;
    shape->threads_call_mpi = plan->threads_call_mpi && shape->threads > 1;
    shape->is_alone = needs_fresh_processes(params, plan);
    if (plan->uses_gpu)
        shape->near = NEAR_GPU;
    else if (params->on == BACKEND_NATIVE && shape->nodes > 1)
        shape->near = NEAR_NETWORK_CARD;
    return true;
}

struct job_plan plan_without_site(struct arena *arena, const struct benchmark *benchmark,
                                  struct params *params)
{
    struct job_plan plan = {.benchmark = benchmark, .arena = arena, .is_placed = true};
    params->ranks = larger(1, params->ranks);
    params->threads = larger(1, params->threads);
    params->nodes = larger(1, params->nodes);
    params->ranks_per_node = larger(1, params->ranks_per_node);
    if (benchmark->plan != NULL)
        benchmark->plan(params, &(struct site){.nodes = 1, .cores_per_node = 1}, &plan,
                        &(struct error){0});
    return plan;
}

struct value case_default(const struct benchmark *benchmark, const struct parameter *key,
                          const struct params *params)
{
    if (key->choices != BIND_POLICIES)
        return key->default_for != NULL ? key->default_for(params) : parameter_default(key);
    if (!param_is_set(params, key->name)) /* it was refused or imported, and so never planned */
        return NO_VALUE;
    struct arena scratch = {0};
    struct params copy = params_copy(&scratch, params);
    const struct job_plan plan = plan_without_site(&scratch, benchmark, &copy);
    arena_release(&scratch);
    return text_value(BIND_POLICIES[plan_default_binding(&plan)]);
}
