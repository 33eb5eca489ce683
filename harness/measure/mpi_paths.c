#include "harness/measure/survey.h"

#include "common/memory.h"
#include "common/numbers.h"
#include "harness/machine/sysfs.h"
#include "harness/measure/timing.h"
#include "kernels/traffic/bare_memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SMALL_BYTES 8
#define LARGE_BYTES MEBI
#define SAMPLE_SECONDS 3e-4

enum { SAMPLES = 3, TAG = 0 };

/* A ping-pong between rank 0 of the world and `peer`. Every other rank skips it. */
struct pingpong {
    struct group world;
    int peer;
    bool takes_part;
    struct pages buffer; /* a large malloc would change how MPI's own allocations are served */
    int64_t bytes;
    double received_bytes;
    struct bare_memory *bare; /* in place of MPI; or NULL */
};

static bool run_pingpong(void *state, int64_t iterations, struct error *error)
{
    struct pingpong *const it = state;
    const bool leads = it->world.rank == 0;
    const struct traffic like = {.leads = leads,
                                 .bytes = it->bytes,
                                 .data = DATA_FRESH,
                                 .out = it->buffer.data,
                                 .in = it->buffer.data};
    if (it->bare != NULL)
        return bare_memory_run(it->bare, &like, iterations, error);
    for (int64_t step = 0; it->takes_part && step < 2 * iterations; step++) {
        MPI_Request request;
        if ((step % 2 == 0) == leads)
            group_send(&it->world, it->buffer.data, it->bytes, leads ? it->peer : 0, TAG, &request);
        else
            group_receive(&it->world, it->buffer.data, it->bytes, leads ? it->peer : 0, TAG,
                          &request);
        group_wait(&it->world, 1, &request);
    }
    it->received_bytes += (double)(iterations * it->bytes);
    return true;
}

/* The best of a few samples, since the question is what the path can do. */
static double one_way_seconds(struct arena *arena, struct team *team, struct pingpong *it,
                              int64_t bytes)
{
    it->bytes = bytes;
    const struct operation operation = {
        .state = it, .run = run_pingpong, .operations_per_iteration = 2};
    struct series series = series_calibrate(arena, team, &operation, SAMPLE_SECONDS);
    double best = INFINITY;
    for (size_t i = 0; i < SAMPLES; i++) {
        series_sample(&series, team, NULL);
        best = fmin(best, series.samples.seconds.items[i]);
    }
    return best;
}

/* `peer` is 0 in the members that only keep in step. */
static struct mpi_path *measure_path(struct arena *arena, struct team *team, struct group world,
                                     int peer)
{
    struct pingpong it = {.world = world, .peer = peer, .takes_part = peer > 0};
    struct error error;
    if (it.takes_part && !pages_map(&it.buffer, LARGE_BYTES, &error))
        team_abort(team, error.text);
    const bool reports = team_member(team) == 0;
    const struct host_ports ports = reports ? ports_list(arena, "") : (struct host_ports){0};
    const double tcp_bytes_before = reports ? usage_tcp_bytes() : 0;
    struct mpi_path *const path = arena_allocate(arena, 1, sizeof *path);
    path->latency = one_way_seconds(arena, team, &it, SMALL_BYTES);
    path->rate = LARGE_BYTES / one_way_seconds(arena, team, &it, LARGE_BYTES);
    if (reports) {
        path->bytes = it.received_bytes;
        path->tcp_bytes = usage_tcp_bytes() - tcp_bytes_before;
        path->uses_psm3 = usage_has_psm3("");
        ports_count_since(ports, "");
        path->port = ports_carrier(ports, path->bytes, mpi_path_is_tcp(path));
    }
    pages_unmap(&it.buffer);
    return path;
}

/* The same messages between the same two ranks, through nothing but shared memory. */
static struct mpi_path *measure_bare_memory(struct arena *arena, struct team *team,
                                            struct group world, int peer)
{
    struct bare_memory bare = {0};
    struct pingpong it = {.world = world, .bare = peer > 0 ? &bare : NULL};
    struct rendezvous rendezvous = team_rendezvous(team, 0);
    rendezvous.accepts = world.rank == 0;
    struct error error;
    if (it.bare != NULL) {
        const int socket = rendezvous_socket(&rendezvous, "shm", &error);
        if (socket < 0 || !pages_map(&it.buffer, LARGE_BYTES, &error) ||
            !bare_memory_open(&bare, socket, world.rank == 0, 0, team_waiter(team), &error))
            team_abort(team, error.text);
        close(socket);
        bare_memory_choose(&bare, BARE_USUAL_RING);
    }
    struct mpi_path *const path = NEW(arena, struct mpi_path, .shares_memory = true);
    path->latency = one_way_seconds(arena, team, &it, SMALL_BYTES);
    path->rate = LARGE_BYTES / one_way_seconds(arena, team, &it, LARGE_BYTES);
    path->bytes = it.received_bytes;
    free((char *)rendezvous.path);
    bare_memory_close(&bare);
    pages_unmap(&it.buffer);
    return path;
}

/* Whether this rank runs under the same kernel and host name as rank 0. MPI is not asked, because
 * its answer is what is being checked. */
static bool shares_host_with_first(const struct group *world)
{
    char own[160] = "";
    char *const boot = sysfs_line("/proc/sys/kernel/random", "boot_id");
    char *const host = sysfs_line("/proc/sys/kernel", "hostname");
    snprintf(own, sizeof own, "%s %s", boot, host);
    free(boot);
    free(host);
    char first[sizeof own];
    memcpy(first, own, sizeof own);
    group_broadcast(world, first, sizeof first, 0);
    return strcmp(first, own) == 0;
}

struct mpi_paths *mpi_paths_measure(struct arena *arena, const struct context *context,
                                    bool prices_profile)
{
    struct team *const team = context->team;
    if (team->simulated || team->testbed != NULL)
        return NULL;
    const struct group world = group_of(MPI_COMM_WORLD, team->group.oversubscribed);
    const bool is_near = shares_host_with_first(&world);
    const bool in_first_world = team_member(team) == world.rank;
    struct mpi_path *paths[2] = {NULL, NULL};
    struct mpi_path *bare = NULL;
    for (int far = 0; far < 2; far++) {
        const bool is_candidate = in_first_world && world.rank > 0 && is_near != far;
        const double peer = -team_max(team, is_candidate ? -(double)world.rank : -HUGE_VAL);
        if (!isfinite(peer))
            continue;
        const bool takes_part = in_first_world && (world.rank == 0 || world.rank == peer);
        paths[far] = measure_path(arena, team, world, takes_part ? (int)peer : 0);
        paths[far]->shares_memory = team_max(team, takes_part ? context->node : 0) == 0;
        if (prices_profile && !far &&
            team_max(team, team_member(team) == 0 && mpi_path_is_tcp(paths[far])) > 0)
            bare = measure_bare_memory(arena, team, world, takes_part ? (int)peer : 0);
    }
    return NEW(arena, struct mpi_paths, .within_node = paths[0], .between_nodes = paths[1],
               .bare_memory = bare);
}
