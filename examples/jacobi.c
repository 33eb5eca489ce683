/* Jacobi's method for Laplace's equation on a square plate whose top edge is hot. It is a plain MPI
 * program that knows nothing of headroom:
 *     mpiexec -n 2 jacobi [uneven|even] [N] [STEPS]
 * Each rank holds a strip of rows. By default the strips grow with the rank, so the last rank keeps
 * the others waiting. With `even` they are equal. The result is the same either way. */
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct strip {
    int rows, columns;
    int above, below;   /* the neighbours' ranks */
    double *now, *next; /* each has a halo row above and below, and a wall at either side */
};

static int first_row(int rank, int ranks, int n, bool is_even)
{
    const double share = (double)rank / ranks;
    return rank + (int)((n - ranks) * (is_even ? share : share * share));
}

static double *row_of(const struct strip *strip, double *field, int row)
{
    return field + (size_t)row * (size_t)strip->columns;
}

static void exchange_halos(const struct strip *strip)
{
    const int count = strip->columns;
    MPI_Sendrecv(row_of(strip, strip->now, 1), count, MPI_DOUBLE, strip->above, 0,
                 row_of(strip, strip->now, strip->rows + 1), count, MPI_DOUBLE, strip->below, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(row_of(strip, strip->now, strip->rows), count, MPI_DOUBLE, strip->below, 1,
                 row_of(strip, strip->now, 0), count, MPI_DOUBLE, strip->above, 1, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
}

/* Returns the largest change. Temperatures only rise. */
static double relax(struct strip *strip)
{
    double largest = 0;
    for (int row = 1; row <= strip->rows; row++) {
        const double *const now = row_of(strip, strip->now, row);
        double *const next = row_of(strip, strip->next, row);
        for (int x = 1; x < strip->columns - 1; x++) {
            next[x] =
                (now[x - 1] + now[x + 1] + now[x - strip->columns] + now[x + strip->columns]) / 4;
            largest = next[x] - now[x] > largest ? next[x] - now[x] : largest;
        }
    }
    double *const old = strip->now;
    strip->now = strip->next;
    strip->next = old;
    return largest;
}

/* The plate and its cold edges are at 20 degrees. */
static double *new_field(const struct strip *strip)
{
    const size_t cells = (size_t)(strip->rows + 2) * (size_t)strip->columns;
    double *const field = malloc(cells * sizeof *field);
    if (field == NULL) {
        fputs("jacobi: out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    for (size_t i = 0; i < cells; i++)
        field[i] = strip->above == MPI_PROC_NULL && i < (size_t)strip->columns ? 100 : 20;
    return field;
}

int main(int count, char **arguments)
{
    MPI_Init(&count, &arguments);
    int rank = 0;
    int ranks = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const char *const split = count > 1 ? arguments[1] : "uneven";
    const bool is_even = strcmp(split, "even") == 0;
    const long n = count > 2 ? strtol(arguments[2], NULL, 10) : 1024;
    const long steps = count > 3 ? strtol(arguments[3], NULL, 10) : 1000;
    if ((!is_even && strcmp(split, "uneven") != 0) || n < ranks || n > 1000000 || steps < 1) {
        if (rank == 0)
            fputs("usage: jacobi [uneven|even] [N] [STEPS], with at least a row for each rank\n",
                  stderr);
        MPI_Finalize();
        return EXIT_FAILURE;
    }
    struct strip strip = {.rows = first_row(rank + 1, ranks, (int)n, is_even) -
                                  first_row(rank, ranks, (int)n, is_even),
                          .columns = (int)n + 2,
                          .above = rank > 0 ? rank - 1 : MPI_PROC_NULL,
                          .below = rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL};
    strip.now = new_field(&strip);
    strip.next = new_field(&strip);
    double change = 0;
    for (long step = 0; step < steps; step++) {
        exchange_halos(&strip);
        const double own = relax(&strip);
        MPI_Allreduce(&own, &change, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    }
    if (rank == 0)
        printf("the largest change in step %ld is %.12g\n", steps, change);
    free(strip.now);
    free(strip.next);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
