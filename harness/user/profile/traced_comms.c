#include "harness/user/profile/traced_comms.h"

#include "common/memory.h"
#include "harness/user/profile/groups.h"
#include "harness/user/profile/handle_map.h"
#include "harness/user/profile/trace.h"

#include <stdlib.h>
#include <string.h>

/* By handle, by the hash of a group's members, and by that of a communicator's one or two groups.
 */
static struct handle_map comms, groups, made_counts;

static uint64_t mix(uint64_t hash, uint64_t value)
{
    uint64_t state = random_next(&hash) ^ value;
    return random_next(&state);
}

/* Frees the group. Returns its number in the trace. */
static int32_t add_group(MPI_Group group)
{
    int size = 0;
    REAL(Group_size)(group, &size);
    int *const ranks = allocate(2 * (int64_t)size, sizeof *ranks);
    int *const members = ranks + size;
    for (int rank = 0; rank < size; rank++)
        ranks[rank] = rank;
    REAL(Group_translate_ranks)(group, size, ranks, group_of_comm(MPI_COMM_WORLD)->peers, members);
    REAL(Group_free)(&group);
    uint64_t hash = 0;
    for (int rank = 0; rank < size; rank++) {
        if (members[rank] == MPI_UNDEFINED)
            trace_refuse("it talks to processes outside MPI_COMM_WORLD, which cannot be replayed");
        hash = mix(hash, (uint64_t)members[rank]);
    }
    int32_t *number = handle_map_find(&groups, hash);
    if (number == NULL) {
        const int32_t place = trace_add_numbers(size);
        memcpy(trace.numbers + place, members, (size_t)size * sizeof *members);
        number = allocate(1, sizeof *number);
        *number = (int32_t)trace.header.group_count++;
        trace.groups = grow(trace.groups, *number, sizeof *trace.groups);
        trace.groups[*number] = (struct traced_group){hash, place, .size = size};
        handle_map_add(&groups, hash, number);
    }
    free(ranks);
    return *number;
}

void traced_comm_add(MPI_Comm comm, MPI_Comm like)
{
    struct traced_comm *const traced = allocate(1, sizeof *traced);
    int is_inter = 0;
    MPI_Group group;
    REAL(Comm_test_inter)(like, &is_inter);
    REAL(Comm_group)(like, &group);
    traced->group = traced->local_group = add_group(group);
    uint64_t hash = trace.groups[traced->group].hash;
    traced->is_inter = is_inter;
    if (is_inter) {
        REAL(Comm_remote_group)(like, &group);
        traced->group = add_group(group);
        hash += trace.groups[traced->group].hash;
    }
    uint64_t *made = handle_map_find(&made_counts, hash);
    if (made == NULL) {
        made = allocate(1, sizeof *made);
        handle_map_add(&made_counts, hash, made);
    }
    traced->number = mix(hash, (*made)++);
    traced_comm_forget(comm);
    handle_map_add(&comms, HANDLE_NUMBER(comm), traced);
}

struct traced_comm traced_comm(MPI_Comm comm)
{
    if (handle_map_find(&comms, HANDLE_NUMBER(comm)) == NULL)
        traced_comm_add(comm, comm);
    return *(const struct traced_comm *)handle_map_find(&comms, HANDLE_NUMBER(comm));
}

void traced_comm_forget(MPI_Comm comm)
{
    free(handle_map_take(&comms, HANDLE_NUMBER(comm)));
}

int32_t traced_comm_member(struct traced_comm comm, int peer)
{
    return trace.numbers[trace.groups[comm.group].members + peer];
}

int32_t traced_comm_channel(struct traced_comm comm, int tag)
{
    return (int32_t)(mix(comm.number, (uint64_t)tag) >> 35 << 1);
}
