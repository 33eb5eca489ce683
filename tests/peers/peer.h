/* What the drivers of packaged peers share. Each prints one rate, once its result has checked. */
#ifndef TESTS_PEERS_PEER_H
#define TESTS_PEERS_PEER_H

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define PEER_SAMPLES 5

static inline int by_value(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

/* As the harness does it: a warm-up, then the median of the slowest rank's times. */
static inline double peer_seconds(void (*reset)(void *), void (*run)(void *), void *state)
{
    double samples[PEER_SAMPLES + 1];
    for (int i = 0; i <= PEER_SAMPLES; i++) {
        reset(state);
        MPI_Barrier(MPI_COMM_WORLD);
        const double start = MPI_Wtime();
        run(state);
        samples[i] = MPI_Wtime() - start;
    }
    MPI_Allreduce(MPI_IN_PLACE, samples, PEER_SAMPLES + 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    qsort(samples + 1, PEER_SAMPLES, sizeof *samples, by_value);
    return samples[1 + PEER_SAMPLES / 2];
}

/* Ends MPI, and returns the exit status. */
static inline int peer_report(double rate, int wrong)
{
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_LOR, MPI_COMM_WORLD);
    if (rank == 0 && wrong)
        fputs("the peer's result is wrong\n", stderr);
    else if (rank == 0)
        printf("%.6g\n", rate);
    MPI_Finalize();
    return wrong;
}

#endif
