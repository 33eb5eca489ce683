/* ring ROUNDS BYTES STRIDE WORK: in each round, every rank computes for WORK milliseconds of its
 * own processor time, and passes BYTES to the rank STRIDE further on. It prints after MPI_Finalize.
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

int main(int count, char **arguments)
{
    enum { ROUNDS = 1, BYTES, STRIDE, WORK, ARGUMENTS };
    int given[ARGUMENTS] = {0};
    for (int i = 1; i < count && i < ARGUMENTS; i++)
        given[i] = (int)strtol(arguments[i], NULL, 10);
    int rank = 0;
    int ranks = 0;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    char *const data = calloc(2, (size_t)given[BYTES] + 1);
    for (int round = 0; round < given[ROUNDS]; round++) {
        for (const clock_t end = clock() + given[WORK] * CLOCKS_PER_SEC / 1000; clock() < end;)
            continue;
        MPI_Sendrecv(data, given[BYTES], MPI_BYTE, (rank + given[STRIDE]) % ranks, 0,
                     data + given[BYTES], given[BYTES], MPI_BYTE,
                     (rank + ranks - given[STRIDE]) % ranks, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    free(data);
    MPI_Finalize();
    MPI_Finalized(&count);
    printf("rank %d of %d %s\n", rank, ranks, count ? "has finalized" : "has not");
    return 0;
}
