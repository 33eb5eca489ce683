/* Explicit heat flow in a box with cold walls, for the two example programs. Each solves one half
 * along z, and they meet at a face of NX x NY cells. A rank holds a run of the cells along one
 * axis. */
#ifndef HEAT_H
#define HEAT_H

#include <intercube.h>

#include <stdio.h>
#include <stdlib.h>

enum { NX = 24, NY = 20, NZ = 16, STEPS = 60 };

struct block {
    int axis; /* along which the ranks follow each other: 0 for x, 1 for y */
    int rank, ranks;
    int start[3], count[3];
    double now[NX + 2][NY + 2][NZ + 2], next[NX + 2][NY + 2][NZ + 2]; /* by global index, plus 1 */
    double out[NX * NY], in[NX * NY];
};

#define EACH(block, d, i)                                                                          \
    for (int(i) = (block)->start[d] + 1; (i) <= (block)->start[d] + (block)->count[d]; (i)++)

static inline struct block *block_start(int axis, int first_z, int count_z)
{
    struct block *const it = calloc(1, sizeof *it);
    if (it == NULL)
        exit(1);
    *it = (struct block){.axis = axis, .start = {0, 0, first_z}, .count = {NX, NY, count_z}};
    MPI_Comm_rank(MPI_COMM_WORLD, &it->rank);
    MPI_Comm_size(MPI_COMM_WORLD, &it->ranks);
    const int side = it->count[axis];
    it->start[axis] = side * it->rank / it->ranks;
    it->count[axis] = side * (it->rank + 1) / it->ranks - it->start[axis];
    EACH (it, 0, x)
        EACH (it, 1, y)
            EACH (it, 2, z)
                it->now[x][y][z] = (x * 7 + y * y + 3 * z * x) % 11;
    return it;
}

/* Sends one layer of cells to a rank of this program, and receives the layer `far` from another. */
static inline void block_shift(struct block *it, int near, int to, int far, int from)
{
    MPI_Datatype layers[2];
    for (int i = 0; i < 2; i++) {
        int sizes[3] = {NX + 2, NY + 2, NZ + 2};
        int counts[3] = {NX + 2, NY + 2, NZ + 2};
        int starts[3] = {0, 0, 0};
        counts[it->axis] = 1;
        starts[it->axis] = i == 0 ? near : far;
        MPI_Type_create_subarray(3, sizes, counts, starts, MPI_ORDER_C, MPI_DOUBLE, &layers[i]);
        MPI_Type_commit(&layers[i]);
    }
    MPI_Sendrecv(it->now, 1, layers[0], to, 0, it->now, 1, layers[1], from, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    MPI_Type_free(&layers[0]);
    MPI_Type_free(&layers[1]);
}

static inline void block_step(struct block *it)
{
    const int below = it->rank > 0 ? it->rank - 1 : MPI_PROC_NULL;
    const int above = it->rank + 1 < it->ranks ? it->rank + 1 : MPI_PROC_NULL;
    const int first = it->start[it->axis] + 1;
    const int last = first + it->count[it->axis] - 1;
    block_shift(it, first, below, last + 1, above);
    block_shift(it, last, above, first - 1, below);
    EACH (it, 0, x)
        EACH (it, 1, y)
            EACH (it, 2, z)
                it->next[x][y][z] =
                    0.25 * it->now[x][y][z] +
                    0.125 * (it->now[x - 1][y][z] + it->now[x + 1][y][z] + it->now[x][y - 1][z] +
                             it->now[x][y + 1][z] + it->now[x][y][z - 1] + it->now[x][y][z + 1]);
    EACH (it, 0, x)
        EACH (it, 1, y)
            EACH (it, 2, z)
                it->now[x][y][z] = it->next[x][y][z];
}

/* This rank's part of the face, and its cells of a plane in the order of that box. */
static inline intercube_box block_face(const struct block *it)
{
    return (intercube_box){{it->start[0], it->start[1]}, {it->count[0], it->count[1]}};
}

static inline void block_read_plane(struct block *it, int z)
{
    double *out = it->out;
    EACH (it, 0, x)
        EACH (it, 1, y)
            *out++ = it->now[x][y][z + 1];
}

static inline void block_write_plane(struct block *it, int z)
{
    const double *in = it->in;
    EACH (it, 0, x)
        EACH (it, 1, y)
            it->now[x][y][z + 1] = *in++;
}

/* Prints the temperature of every cell, ends MPI, and returns the exit status. */
static inline int block_finish(struct block *it)
{
    MPI_Reduce(it->next, it->now, sizeof it->now / sizeof(double), MPI_DOUBLE, MPI_SUM, 0,
               MPI_COMM_WORLD);
    for (int cell = 0; it->rank == 0 && cell < NX * NY; cell++) {
        EACH (it, 2, z)
            printf("%d %d %d %.12g\n", cell / NY, cell % NY, z - 1,
                   it->now[cell / NY + 1][cell % NY + 1][z]);
    }
    free(it);
    return MPI_Finalize();
}

static inline void check(const intercube_program *program, int code)
{
    if (code == INTERCUBE_OK)
        return;
    fprintf(stderr, "intercube: %s\n", intercube_error(program));
    MPI_Abort(MPI_COMM_WORLD, 1);
}

#endif
