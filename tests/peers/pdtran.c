/* `pdtran N`: bytes read and written a second by ScaLAPACK's transpose of N x N doubles, at the
 * best of several block sizes. N must be a multiple of 256 times the ranks. */
#include "tests/peers/peer.h"

#include <stddef.h>

/* ScaLAPACK has no header. */
void Cblacs_get(int context, int what, int *value);
void Cblacs_gridinit(int *context, const char *order, int rows, int cols);
void pdtran_(const int *m, const int *n, const double *alpha, const double *a, const int *ia,
             const int *ja, const int *a_layout, const double *beta, double *c, const int *ic,
             const int *jc, const int *c_layout);

struct job {
    int n, ranks, rank, context, block;
    double *source, *result;
};

/* Columns are dealt to the ranks a block at a time. */
static ptrdiff_t global_col(const struct job *it, ptrdiff_t col)
{
    return (col / it->block * it->ranks + it->rank) * it->block + col % it->block;
}

static void reset(void *state)
{
    const struct job *const it = state;
    for (ptrdiff_t col = 0; col < it->n / it->ranks; col++) {
        for (ptrdiff_t row = 0; row < it->n; row++)
            it->source[col * it->n + row] = (double)(global_col(it, col) * it->n + row);
    }
}

static void run(void *state)
{
    const struct job *const it = state;
    const int layout[9] = {1, it->context, it->n, it->n, it->block, it->block, 0, 0, it->n};
    const int one = 1;
    pdtran_(&it->n, &it->n, &(double){1}, it->source, &one, &one, layout, &(double){0}, it->result,
            &one, &one, layout);
}

int main(int count, char **arguments)
{
    MPI_Init(&count, &arguments);
    struct job it = {.n = count > 1 ? (int)strtol(arguments[1], NULL, 10) : 8192};
    MPI_Comm_rank(MPI_COMM_WORLD, &it.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &it.ranks);
    Cblacs_get(0, 0, &it.context);
    Cblacs_gridinit(&it.context, "R", 1, it.ranks);
    const size_t elements = (size_t)it.n * (size_t)(it.n / it.ranks);
    it.source = calloc(2 * elements, sizeof(double));
    if (it.source == NULL)
        return MPI_Abort(MPI_COMM_WORLD, 1);
    it.result = it.source + elements;
    double best = 0;
    int wrong = 0;
    for (it.block = 16; it.block <= 256; it.block *= 4) {
        const double rate = 16.0 * it.n * it.n / peer_seconds(reset, run, &it);
        best = rate > best ? rate : best;
        for (ptrdiff_t col = 0; col < it.n / it.ranks; col++) {
            for (ptrdiff_t row = 0; row < it.n; row++)
                wrong |= it.result[col * it.n + row] != (double)(row * it.n + global_col(&it, col));
        }
    }
    free(it.source);
    return peer_report(best, wrong);
}
