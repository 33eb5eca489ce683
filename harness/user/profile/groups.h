/* What is known of the ranks behind each communicator and window. The caller holds the recorder's
 * lock. */
#ifndef HARNESS_USER_PROFILE_GROUPS_H
#define HARNESS_USER_PROFILE_GROUPS_H

#include "harness/user/profile/real_mpi.h"

/* A handle as a number, whether it is an int or a pointer. */
#define HANDLE_NUMBER(handle) ((uint64_t)(uintptr_t)(handle))

struct known_group {
    int rank, local_size;
    int size;   /* of the group that the caller sends to */
    int rounds; /* of a binary tree over it */
    bool is_inter;
    MPI_Group peers;
    int *world_ranks; /* each plus two, so that 0 is one that has not been looked up */
    int *neighbours;  /* NULL until group_neighbours is called */
    const int *sources;
    int neighbour_count, source_count;
};

struct known_group *group_of_comm(MPI_Comm comm);
struct known_group *group_of_window(MPI_Win window);
/* Call these before the handle is freed, since MPI may then give it out again. */
void group_forget_comm(MPI_Comm comm);
void group_forget_window(MPI_Win window);

/* The peer's rank in MPI_COMM_WORLD; or -1 for a process of another world. */
int group_world_rank(struct known_group *group, int peer);
/* The group, with the neighbours that its topology sends to, and the sources that it receives from.
 * Some may be MPI_PROC_NULL. */
struct known_group *group_neighbours(MPI_Comm comm);

#endif
