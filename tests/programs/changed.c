/* A small solver with one planted change, which the variable CHANGE names. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { STEPS = 4, HALO = 100, MAX_RANKS = 64, DATA_BYTES = 8 << 20 };

static int has(const char *change)
{
    const char *const planted = getenv("CHANGE");
    return planted != NULL && strcmp(planted, change) == 0;
}

int main(int count, char **arguments)
{
    static double out[2 * HALO], in[2 * HALO], all[MAX_RANKS * MAX_RANKS];
    int rank = 0;
    int ranks = 0;
    MPI_Init(&count, &arguments);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const size_t bytes = has("memory") ? DATA_BYTES / 2 * 3 : DATA_BYTES;
    volatile char *const data = malloc(bytes);
    for (size_t i = 0; i < bytes; i += 1024)
        data[i] = 1;
    const int halo = has("halo") ? 2 * HALO : HALO;
    for (int step = 0; step < STEPS; step++) {
        MPI_Sendrecv(out, halo, MPI_DOUBLE, (rank + 1) % ranks, 0, in, halo, MPI_DOUBLE,
                     (rank + ranks - 1) % ranks, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        for (int i = 0; i < (has("allreduce") ? 3 : 2); i++)
            MPI_Allreduce(out, in, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
    if (has("gather"))
        MPI_Gather(out, 1, MPI_DOUBLE, all, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    else
        MPI_Reduce(out, in, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    const int share = has("growth") ? ranks : 1;
    MPI_Allgather(out, share, MPI_DOUBLE, all, share, MPI_DOUBLE, MPI_COMM_WORLD);
    printf("iterations %d\n", has("iterations") ? 12 : 10);
    MPI_Finalize();
    free((void *)data);
    return 0;
}
