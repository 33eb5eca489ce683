#include "harness/user/profile/groups.h"

#include "common/memory.h"
#include "harness/user/profile/handle_map.h"

#include <stdlib.h>

static struct handle_map comms, windows;

static struct known_group *add_group(struct handle_map *map, uint64_t handle, MPI_Group peers)
{
    struct known_group *const group = allocate(1, sizeof *group);
    group->peers = peers;
    REAL(Group_size)(peers, &group->size);
    while (INT64_C(1) << group->rounds < group->size)
        group->rounds++;
    group->world_ranks = allocate(group->size, sizeof *group->world_ranks);
    handle_map_add(map, handle, group);
    return group;
}

struct known_group *group_of_comm(MPI_Comm comm)
{
    struct known_group *group = handle_map_find(&comms, HANDLE_NUMBER(comm));
    if (group != NULL)
        return group;
    int is_inter = 0;
    MPI_Group peers;
    REAL(Comm_test_inter)(comm, &is_inter);
    (is_inter ? REAL(Comm_remote_group) : REAL(Comm_group))(comm, &peers);
    group = add_group(&comms, HANDLE_NUMBER(comm), peers);
    group->is_inter = is_inter;
    group->rounds += is_inter;
    REAL(Comm_rank)(comm, &group->rank);
    REAL(Comm_size)(comm, &group->local_size);
    return group;
}

struct known_group *group_of_window(MPI_Win window)
{
    struct known_group *const group = handle_map_find(&windows, HANDLE_NUMBER(window));
    if (group != NULL)
        return group;
    MPI_Group peers;
    REAL(Win_get_group)(window, &peers);
    return add_group(&windows, HANDLE_NUMBER(window), peers);
}

static void release(struct known_group *group)
{
    if (group == NULL)
        return;
    REAL(Group_free)(&group->peers);
    free(group->world_ranks);
    free(group->neighbours);
    free(group);
}

void group_forget_comm(MPI_Comm comm)
{
    release(handle_map_take(&comms, HANDLE_NUMBER(comm)));
}

void group_forget_window(MPI_Win window)
{
    release(handle_map_take(&windows, HANDLE_NUMBER(window)));
}

int group_world_rank(struct known_group *group, int peer)
{
    if (peer < 0 || peer >= group->size)
        return -1;
    if (group->world_ranks[peer] == 0) {
        int rank = MPI_UNDEFINED;
        REAL(Group_translate_ranks)
        (group->peers, 1, &peer, group_of_comm(MPI_COMM_WORLD)->peers, &rank);
        group->world_ranks[peer] = (rank != MPI_UNDEFINED ? rank : -1) + 2;
    }
    return group->world_ranks[peer] - 2;
}

struct known_group *group_neighbours(MPI_Comm comm)
{
    struct known_group *const group = group_of_comm(comm);
    if (group->neighbours != NULL)
        return group;
    int topology = MPI_UNDEFINED;
    int count = 0;
    int sources = 0;
    REAL(Topo_test)(comm, &topology);
    if (topology == MPI_CART)
        REAL(Cartdim_get)(comm, &count);
    else if (topology == MPI_GRAPH)
        REAL(Graph_neighbors_count)(comm, group->rank, &count);
    else
        REAL(Dist_graph_neighbors_count)(comm, &sources, &count, &(int){0});
    /* Behind the list are the sources, and then the weights, which are not needed. */
    int *const list = allocate(2 * ((int64_t)count + sources) + 1, sizeof *list);
    int *const behind = list + count;
    if (topology == MPI_GRAPH)
        REAL(Graph_neighbors)(comm, group->rank, count, list);
    if (topology == MPI_DIST_GRAPH)
        REAL(Dist_graph_neighbors)
    (comm, sources, behind, behind + sources, count, list, behind + sources + sources);
    for (int64_t axis = 0; topology == MPI_CART && axis < count; axis++)
        REAL(Cart_shift)(comm, (int)axis, 1, &list[2 * axis], &list[2 * axis + 1]);
    group->neighbours = list;
    group->neighbour_count = topology == MPI_CART ? 2 * count : count;
    group->sources = topology == MPI_DIST_GRAPH ? behind : list;
    group->source_count = topology == MPI_DIST_GRAPH ? sources : group->neighbour_count;
    return group;
}
