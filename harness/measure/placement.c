#include "harness/measure/placement.h"

#include "common/memory.h"
#include "common/numbers.h"
#include "common/text.h"
#include "harness/machine/resource_limits.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct seat seat_of(const struct member *members, int count, int member, int threads)
{
    const struct member *const own = &members[member];
    struct seat seat = {0};
    json_t *const nodes = json_object();
    for (int i = 0; i < count; i++) {
        if (json_object_get(nodes, members[i].host) == NULL)
            json_object_set_new_nocheck(nodes, members[i].host, json_integer(seat.nodes++));
        const bool same_host = strcmp(members[i].host, own->host) == 0;
        seat.members_on_node += same_host;
        if (!(same_host || own->emulated) || members[i].allowed_hash != own->allowed_hash)
            continue;
        seat.first_slot += i < member ? threads : 0;
        seat.slots_in_use += threads;
    }
    seat.node = (int)json_integer_value(json_object_get(nodes, own->host));
    json_decref(nodes);
    return seat;
}

static void warn_unless(struct placement *placement, struct team *team, bool good,
                        struct error *error)
{
    if (!team_agree(team, good, error))
        texts_add_once(placement->warnings, "%s", error->text);
}

static bool has_cores_enough(const struct machine *machine, const struct seat *seat, int threads,
                             struct error *error)
{
    const int cores = machine_cores(machine);
    if (seat->slots_in_use > cores)
        return FAIL(error, "more busy processes than cores: %d %s share %d core%s",
                    seat->slots_in_use, threads > 1 ? "threads" : "processes", cores,
                    cores > 1 ? "s" : "");
    const double quota = resource_limits_read("").cores;
    return seat->slots_in_use <= quota ||
           FAIL(error, "more busy processes than cores: %d share a cgroup quota of %g cores",
                seat->slots_in_use, quota);
}

/* Nothing is bound, and the caches are those of an ordinary core. */
static void settle_in_simulation(struct placement *placement, struct context *context)
{
    struct team *const team = context->team;
    struct member own = {0};
    char name[MPI_MAX_PROCESSOR_NAME];
    MPI_Get_processor_name(name, &(int){0});
    utf8_copy(own.host, sizeof own.host, name);
    *placement = (struct placement){allocate(team_size(team), sizeof own), json_array()};
    team_gather(team, &own, sizeof own, placement->members);
    const struct seat seat = seat_of(placement->members, team_size(team), team_member(team), 1);
    context->members = placement->members;
    context->node = seat.node;
    context->nodes = seat.nodes;
    context->members_on_node = seat.members_on_node;
    context->caches = (struct caches){32 * KIBI, MEBI};
    context->cache_on_node = 8 * MEBI;
}

void placement_settle(struct placement *placement, struct context *context)
{
    struct team *const team = context->team;
    if (team->simulated) {
        settle_in_simulation(placement, context);
        return;
    }
    struct error error;
    struct machine *const machine = machine_open(&error);
    if (machine == NULL)
        team_abort(team, error.text);
    if (omp_get_thread_limit() < context->threads)
        team_abort(team, "OMP_THREAD_LIMIT allows fewer threads than the case asks for");
    struct member own = {.emulated = team->testbed != NULL,
                         .allowed_hash = machine_allowed_hash(machine)};
    gethostname(own.host, sizeof own.host - 1);
    *placement = (struct placement){allocate(team_size(team), sizeof own), json_array()};
    team_gather(team, &own, sizeof own, placement->members);

    const struct seat seat =
        seat_of(placement->members, team_size(team), team_member(team), context->threads);
    team->group.oversubscribed =
        team_max(team, machine_is_oversubscribed(machine, seat.slots_in_use)) > 0;
    warn_unless(placement, team, has_cores_enough(machine, &seat, context->threads, &error),
                &error);
    warn_unless(placement, team,
                machine_bind(machine, seat.first_slot, context->threads, own.cpus, &error), &error);
    team_gather(team, &own, sizeof own, placement->members);

    context->members = placement->members;
    context->node = seat.node;
    context->nodes = seat.nodes;
    context->members_on_node = seat.members_on_node;
    /* Sizes of pieces and probes follow from these, so unlike hosts must settle on one figure. */
    const struct caches caches = machine_caches(machine);
    context->caches.level_one = (int64_t)-team_max(team, (double)-caches.level_one);
    context->caches.level_two = (int64_t)-team_max(team, (double)-caches.level_two);
    context->cache_on_node = team_max(team, machine_last_cache(machine, seat.slots_in_use));
    machine_close(machine);
}

json_t *placement_json(const struct placement *placement, const struct team *team)
{
    json_t *const list = json_array();
    for (int i = 0; i < team_size(team); i++)
        json_array_append_new(list, json_pack("{s:i, s:i, s:o, s:s}", "job", team_job_of(team, i),
                                              "rank", i - team->firsts[team_job_of(team, i)],
                                              "host", text_json(placement->members[i].host), "cpus",
                                              placement->members[i].cpus));
    return list;
}

void placement_release(struct placement *placement)
{
    free(placement->members);
    json_decref(placement->warnings);
}
