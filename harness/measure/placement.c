#include "harness/measure/placement.h"

#include "common/clock.h"
#include "common/device_choice.h"
#include "common/memory.h"
#include "common/numbers.h"
#include "harness/machine/resource_limits.h"
#include "harness/machine/sysfs.h"

#include <omp.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A host's name proves nothing: containers give several hosts one name, and one host several. The
 * hosts of a replayed cluster all run under one kernel, and are told apart by name. */
static uint64_t host_key(const struct placement *placement)
{
    char *const boot = sysfs_line("/proc/sys/kernel/random", "boot_id");
    const bool by_name = *boot == '\0' || machine_is_replayed(placement->machine);
    const uint64_t key = text_hash(by_name ? placement->host_name : boot, 0);
    free(boot);
    return key;
}

/* MPI knows who shares memory within one world. Separate jobs share a node if they have the same
 * kernel, host name and network, and under Flux the same broker, as the ranks of one world would.
 */
static uint64_t node_key(const struct placement *placement, const struct team *team, uint64_t host)
{
    const struct group world = group_of(MPI_COMM_WORLD, true);
    if (world.size != team_size(team)) {
        struct stat network = {0};
        stat("/proc/thread-self/ns/net", &network);
        const char *const broker = getenv("FLUX_URI");
        return text_hash(placement->host_name,
                         text_hash(broker != NULL ? broker : "", host + network.st_ino));
    }
    MPI_Comm comm;
    MPI_Comm_split_type(world.comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &comm);
    const struct group node = group_of(comm, true);
    int leader = world.rank;
    group_broadcast(&node, &leader, sizeof leader, 0);
    MPI_Comm_free(&comm);
    return (uint64_t)leader;
}

/* Every member reads its clock after all have entered the barrier. A reading from this host that
 * lies outside our own two shows a clock of its own, as in a time namespace. */
static struct member *gather_members(struct team *team, struct member own)
{
    struct member *const members = allocate(team_size(team), sizeof own);
    const double before = clock_seconds();
    team_barrier(team);
    own.clock = clock_seconds();
    team_gather(team, &own, sizeof own, members);
    const double after = clock_seconds();
    bool differs = team->simulated;
    for (const struct member *it = members; it < members + team_size(team); it++)
        differs |= it->host == own.host && (it->clock < before || it->clock > after);
    team->hosts_share_clocks = team_max(team, differs) == 0;
    return members;
}

/* Collective. Returns whether it was good on all members. */
static bool warn_unless(struct arena *arena, struct placement *placement, struct team *team,
                        bool good, enum warning_code code, struct error *error)
{
    good = team_agree(team, good, error);
    if (!good)
        warnings_add(arena, &placement->warnings, code, "%s", error->text);
    return good;
}

static void warn_of_too_few_cores(struct arena *arena, struct placement *placement,
                                  struct team *team, int threads)
{
    const int busy = placement->mapping.sharers * threads;
    const int cores = machine_cores(placement->machine);
    const double quota = resource_limits_read("").cores;
    struct error error;
    error_set(&error, "more busy processes than cores: %d %s share %d core%s", busy,
              threads > 1 ? "threads" : "processes", cores, cores > 1 ? "s" : "");
    if (!warn_unless(arena, placement, team, busy <= cores, WARNING_OVERSUBSCRIBED, &error))
        return;
    error_set(&error, "more busy processes than cores: %d share a cgroup quota of %g cores", busy,
              quota);
    warn_unless(arena, placement, team, busy <= quota, WARNING_CPU_QUOTA, &error);
}

/* The threads of a replayed cluster all run on this host's real processors. */
static bool is_oversubscribed(const struct placement *placement, const struct context *context)
{
    cpu_set_t real;
    if (machine_is_replayed(placement->machine) && sched_getaffinity(0, sizeof real, &real) == 0)
        return team_size(context->team) * context->threads > CPU_COUNT(&real);
    return machine_is_oversubscribed(placement->machine,
                                     placement->mapping.sharers * context->threads);
}

/* Learns where this host's members are bound, and returns the bytes of cache above them all. Each
 * may see only its own cores, if its launcher pinned it. */
static double survey_host(struct arena *arena, const struct placement *placement,
                          struct context *context, const struct member *members)
{
    struct team *const team = context->team;
    const struct binding *const binding = &placement->binding;
    const int own[3] = {binding->first_processor, binding->first_cache, binding->last_cache};
    int(*const all)[3] = allocate(team_size(team), sizeof own);
    team_gather(team, own, sizeof own, all);
    const int caches = (int)team_max(team, binding->last_cache) + 1;
    bool *const used = allocate(caches, sizeof *used);
    int *const processors = arena_allocate(arena, placement->mapping.members_on_host, sizeof(int));
    context->processors_on_host = processors;
    for (int i = 0, place = 0; i < team_size(team); i++) {
        if (members[i].host != members[team_member(team)].host)
            continue;
        processors[place++] = all[i][0];
        for (int cache = all[i][1]; cache <= all[i][2]; cache++)
            used[cache] = true;
    }
    const double bytes = binding_cache_bytes(placement->machine, used, caches);
    free(used);
    free(all);
    return bytes;
}

/* A launcher or a site's wrapper may show each rank only its own GPU. */
static void survey_devices(struct arena *arena, struct context *context,
                           const struct member *members, enum near_device near)
{
    struct team *const team = context->team;
    uint64_t *const views = arena_allocate(arena, team_size(team), sizeof *views);
    context->devices_on_host = views;
    if (near != NEAR_GPU)
        return;
    struct device_facts list[MAX_DEVICES];
    const uint64_t own = devices_hash(list, device_list(list, &(struct error){0}));
    team_gather(team, &own, sizeof own, views);
    for (int i = 0, place = 0; i < team_size(team); i++) {
        if (members[i].host == members[team_member(team)].host)
            views[place++] = views[i];
    }
}

static void bind_worker(struct arena *arena, struct placement *placement, struct context *context,
                        const struct member *members, struct binding_request request)
{
    struct team *const team = context->team;
    const struct machine *const machine = placement->machine;
    const struct rank_mapping *const mapping = &placement->mapping;
    struct error error = {
        "the topology is replayed, so no thread is bound and the figures are not that machine's"};
    warn_unless(arena, placement, team, !machine_is_replayed(machine), WARNING_BINDING, &error);
    team->group.oversubscribed = team_max(team, is_oversubscribed(placement, context)) > 0;
    request.ranks = mapping->sharers;
    request.rank = mapping->place_among_sharers;
    warn_of_too_few_cores(arena, placement, team, request.threads);
    warn_unless(arena, placement, team,
                binding_apply(machine, &request, &placement->binding, &error), WARNING_BINDING,
                &error);

    survey_devices(arena, context, members, request.near);

    /* The sizes of pieces and probes follow from these, so unlike hosts must settle on one figure.
     */
    const struct caches caches = machine_caches(machine);
    const double cache = survey_host(arena, placement, context, members);
    context->caches.level_one = (int64_t)-team_max(team, (double)-caches.level_one);
    context->caches.level_two = (int64_t)-team_max(team, (double)-caches.level_two);
    context->cache_on_node =
        team_max(team, cache * mapping->members_on_node / mapping->members_on_host);
}

/* What only the first member learns of every other. */
struct rank_report {
    char host[NODE_NAME_BYTES];
    int node;
    struct binding binding;
};

/* A second node with the name of an earlier one is called name#2. */
static void name_nodes(struct node_name *names, const struct rank_report *reports, int count)
{
    struct arena scratch = {0};
    struct text_index hosts = {0};
    int *const uses = arena_allocate(&scratch, count, sizeof *uses);
    for (int i = 0, node = 0; i < count; i++) {
        if (reports[i].node != node)
            continue;
        const int use = ++uses[index_add(&scratch, &hosts, reports[i].host)];
        snprintf(names[node++].text, NODE_NAME_BYTES, use > 1 ? "%.64s#%d" : "%.64s",
                 reports[i].host, use);
    }
    arena_release(&scratch);
}

/* Returns the names of the nodes. */
static const struct node_name *report_ranks(struct arena *arena, struct placement *placement,
                                            struct team *team)
{
    struct rank_report own = {.node = placement->mapping.node, .binding = placement->binding};
    memcpy(own.host, placement->host_name, sizeof own.host);
    struct rank_report *const reports = team_collect(team, &own, sizeof own);
    struct node_name *const names = arena_allocate(arena, placement->mapping.nodes, sizeof *names);
    if (reports != NULL)
        name_nodes(names, reports, team_size(team));
    group_broadcast(&team->group, names, placement->mapping.nodes * (int)sizeof *names, 0);
    for (int i = 0; reports != NULL && team_member(team) == 0 && i < team_size(team); i++) {
        const int job = team_job_of(team, i);
        APPEND(arena, &placement->ranks,
               (struct rank_binding){.job = job,
                                     .rank = i - team->firsts[job],
                                     .host = arena_text(arena, reports[i].host),
                                     .node = reports[i].node,
                                     .cpus = arena_text(arena, reports[i].binding.cpus),
                                     .package = reports[i].binding.package,
                                     .numa = reports[i].binding.numa,
                                     .memory = *reports[i].binding.memory != '\0'
                                                   ? arena_text(arena, reports[i].binding.memory)
                                                   : NULL});
    }
    free(reports);
    return names;
}

static void close_machine(void *machine)
{
    machine_close(machine);
}

static struct member open_machine(struct placement *placement, const struct context *context,
                                  int options)
{
    struct error error;
    placement->machine = machine_open(options, &error);
    if (placement->machine == NULL)
        team_abort(context->team, error.text);
    if (omp_get_thread_limit() < context->threads)
        team_abort(context->team, "OMP_THREAD_LIMIT allows fewer threads than the case asks for");
    gethostname(placement->host_name, sizeof placement->host_name - 1);
    const uint64_t host = host_key(placement);
    return (struct member){.host = host,
                           .node = node_key(placement, context->team, host),
                           .allowed = machine_allowed_hash(placement->machine)};
}

/* A simulation runs on one host, binds nothing, and assumes the caches of an ordinary core. */
static struct member open_simulated_node(struct placement *placement, struct context *context)
{
    char name[MPI_MAX_PROCESSOR_NAME];
    MPI_Get_processor_name(name, &(int){0});
    utf8_copy(placement->host_name, sizeof placement->host_name, name);
    context->caches = (struct caches){32 * KIBI, MEBI};
    context->cache_on_node = 8 * MEBI;
    return (struct member){.node = text_hash(name, 0)};
}

struct placement *placement_settle(struct arena *arena, struct context *context,
                                   enum bind_policy policy, enum near_device near)
{
    struct team *const team = context->team;
    struct placement *const placement =
        NEW(arena, struct placement, .binding = {.package = -1, .numa = -1});
    const int options = (near != NEAR_NOTHING ? MACHINE_WITH_DEVICES : 0) |
                        (policy == BIND_LAUNCHER ? MACHINE_AS_BOUND : 0);
    struct member *const members =
        gather_members(team, team->simulated ? open_simulated_node(placement, context)
                                             : open_machine(placement, context, options));
    arena_defer(arena, close_machine, placement->machine);
    const struct rank_mapping mapping =
        rank_mapping_of(members, team_size(team), team_member(team));
    placement->mapping = mapping;
    team->host_index = mapping.host;
    team->host_count = mapping.hosts;
    if (!team->simulated)
        bind_worker(
            arena, placement, context, members,
            (struct binding_request){.policy = policy, .near = near, .threads = context->threads});
    free(members);

    context->nodes = mapping.nodes;
    context->node = mapping.node;
    context->members_on_node = mapping.members_on_node;
    context->node_names = report_ranks(arena, placement, team);
    context->machine = placement->machine;
    context->binding = &placement->binding;
    context->members_on_host = mapping.members_on_host;
    context->place_on_host = mapping.place_on_host;
    return placement;
}
