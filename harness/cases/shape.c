#include "harness/cases/shape.h"

#include "common/numbers.h"

#include <inttypes.h>

static bool resolve_lone_job(const struct site *site, json_t *params, struct error *error)
{
    int64_t ranks = param_integer(params, "ranks");
    int64_t nodes = param_integer(params, "nodes");
    int64_t per_node = param_integer(params, "ranks_per_node");
    const bool per_node_given = per_node > 0;
    if (ranks == 0) {
        if (!per_node_given)
            per_node = larger(1, site->cores_per_node / param_integer(params, "threads"));
        ranks = (nodes > 0 ? nodes : site->nodes) * per_node;
    }
    if (nodes == 0)
        nodes = per_node_given ? divide_up(ranks, per_node) : smaller(site->nodes, ranks);
    param_set_integer(params, "ranks", ranks);
    param_set_integer(params, "nodes", nodes);
    if (per_node_given && ranks != nodes * per_node)
        return FAIL(error,
                    "ranks=%" PRId64 " is not nodes=%" PRId64 " times ranks_per_node=%" PRId64,
                    ranks, nodes, per_node);
    param_set_integer(params, "ranks_per_node", divide_up(ranks, nodes));
    if (param_is(params, "placement", "apart"))
        return FAIL(error, "placement=apart needs a case with separate jobs");
    json_object_set_new(params, "placement", json_string("together"));
    return ranks >= nodes ||
           FAIL(error, "ranks=%" PRId64 " cannot fill nodes=%" PRId64, ranks, nodes);
}

static bool resolve_coupled_jobs(const struct benchmark *benchmark, const struct site *site,
                                 json_t *params, struct shape *shape, struct error *error)
{
    const int64_t wanted = param_integer(params, "nodes");
    const bool apart = param_is(params, "placement", "apart");
    const bool together = param_is(params, "placement", "together");
    const int64_t offered = together ? 1 : wanted > 0 ? wanted : larger(site->nodes, apart ? 2 : 1);
    int places = 1;
    for (int job = 1; job < shape->jobs; job++) {
        places += !benchmark->shares_memory_with_previous(params, job);
        shape->host_of_job[job] = (int)((places - 1) % offered);
    }
    const int64_t nodes = smaller(places, offered);
    const int64_t per_node = param_integer(params, "ranks_per_node");
    const int64_t ranks =
        param_is_set(params, "ranks") ? param_integer(params, "ranks") : larger(1, per_node);
    param_set_integer(params, "nodes", wanted > 0 ? wanted : nodes);
    for (int job = 0; job < shape->jobs; job++) {
        if (!param_is_set(params, benchmark->rank_keys[job]))
            param_set_integer(params, benchmark->rank_keys[job], ranks);
        shape->ranks[job] = (int)param_integer(params, benchmark->rank_keys[job]);
    }
    shape->one_world = benchmark->shares_one_launch != NULL && benchmark->shares_one_launch(params);
    if (shape->threads > 1)
        return FAIL(error, "each rank of %s is one thread", benchmark->name);
    if (per_node > 0 && per_node != ranks)
        return FAIL(error, "each job of %s runs on one node, so ranks_per_node is ranks",
                    benchmark->name);
    if (places == 1 && (apart || wanted > 1))
        return FAIL(error, "shm cannot join jobs on separate nodes");
    if (wanted > nodes || (apart && nodes == 1))
        return FAIL(error, "with this placement its jobs take %" PRId64 " node%s", nodes,
                    nodes > 1 ? "s" : "");
    param_set_integer(params, "ranks_per_node", ranks);
    json_object_set_new(params, "placement", json_string(nodes > 1 ? "apart" : "together"));
    return true;
}

bool shape_resolve(const struct benchmark *benchmark, const struct site *site, json_t *params,
                   struct shape *shape, struct error *error)
{
    *shape = (struct shape){.jobs = benchmark_job_count(benchmark),
                            .threads = (int)param_integer(params, "threads")};
    if (shape->jobs == 1 ? !resolve_lone_job(site, params, error)
                         : !resolve_coupled_jobs(benchmark, site, params, shape, error))
        return false;
    shape->nodes = (int)param_integer(params, "nodes");
    if (shape->nodes > site->nodes)
        return FAIL(error, "it needs %d nodes, and this run has %d: name more with --hostfile",
                    shape->nodes, site->nodes);
    const int64_t busy =
        larger(param_integer(params, "ranks_per_node"), shape->ranks[1]) * shape->threads;
    if (busy > INT64_C(64) * site->cores_per_node)
        return FAIL(error,
                    "%" PRId64 " busy threads on a node of %d cores is past the limit of "
                    "64 a core",
                    busy, site->cores_per_node);
    shape->ranks[0] = (int)param_integer(params, "ranks");
    return true;
}

int shape_commands(const struct shape *shape)
{
    return shape->one_world ? 1 : shape->jobs;
}

int shape_members(const struct shape *shape)
{
    int members = 0;
    for (int job = 0; job < shape->jobs; job++)
        members += shape->ranks[job];
    return members;
}

int shape_ranks_of_command(const struct shape *shape, int command)
{
    return shape->one_world ? shape_members(shape) : shape->ranks[command];
}

int shape_ranks_on_host(const struct shape *shape, int command, int host)
{
    if (shape->jobs == 1)
        return (int)part_size(shape->ranks[0], shape->nodes, host);
    int ranks = 0;
    for (int job = 0; job < shape->jobs; job++) {
        if ((shape->one_world || job == command) && shape->host_of_job[job] == host)
            ranks += shape->ranks[job];
    }
    return ranks;
}
