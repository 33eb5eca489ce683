/* `fftw N`: bytes read and written a second by FFTW's MPI transpose of N x N doubles. */
#include "tests/peers/peer.h"

#include <fftw3-mpi.h>

struct job {
    ptrdiff_t n, rows, first_row, cols, first_col;
    double *source, *result;
    fftw_plan plan;
};

/* FFTW is allowed to destroy its input. */
static void reset(void *state)
{
    const struct job *const it = state;
    for (ptrdiff_t i = 0; i < it->rows * it->n; i++)
        it->source[i] = (double)(it->first_row * it->n + i);
}

static void run(void *state)
{
    fftw_execute(((struct job *)state)->plan);
}

int main(int count, char **arguments)
{
    MPI_Init(&count, &arguments);
    fftw_mpi_init();
    struct job it = {.n = count > 1 ? strtol(arguments[1], NULL, 10) : 8192};
    const ptrdiff_t room = fftw_mpi_local_size_2d_transposed(
        it.n, it.n, MPI_COMM_WORLD, &it.rows, &it.first_row, &it.cols, &it.first_col);
    it.source = fftw_alloc_real((size_t)room);
    it.result = fftw_alloc_real((size_t)room);
    it.plan = fftw_mpi_plan_transpose(it.n, it.n, it.source, it.result, MPI_COMM_WORLD,
                                      FFTW_MEASURE | FFTW_DESTROY_INPUT);
    const double seconds = peer_seconds(reset, run, &it);
    int wrong = 0;
    for (ptrdiff_t col = 0; col < it.cols; col++) {
        for (ptrdiff_t row = 0; row < it.n; row++)
            wrong |= it.result[col * it.n + row] != (double)(row * it.n + it.first_col + col);
    }
    return peer_report(16 * (double)it.n * (double)it.n / seconds, wrong);
}
