/* A kernel for headroom that times a library: FFTW's MPI transform of an n x n x n complex array.
 * FFTW must be built on the same MPI library as headroom.
 *     mpicc -O3 -shared -fPIC $(pkg-config --cflags headroom) fftw.c -o fftw.so -lfftw3_mpi -lfftw3
 * -lm headroom run ./fftw.so n=32..256 planner=estimate,measure */
#include <complex.h>
#include <fftw3-mpi.h>
#include <headroom.h>
#include <math.h>
#include <string.h>

struct transform {
    ptrdiff_t n, planes, first; /* the side; this rank's planes, and the index of the first */
    fftw_complex *in, *out;
    fftw_plan plan;
};

/* The input is one plane wave with this wave number along each axis. Its transform is a single
 * spike of height n^3. */
static const ptrdiff_t WAVE[3] = {1, 2, 3};

static const char *setup(struct headroom_case *self)
{
    struct transform *const it = self->state = self->allocate(self, sizeof *it);
    const ptrdiff_t n = it->n = self->integer(self, "n");
    const int measures = strcmp(self->text(self, "planner"), "measure") == 0;
    if (!measures && strcmp(self->text(self, "planner"), "estimate") != 0)
        return "planner is estimate or measure";
    if (n < 4)
        return "n must be at least 4";
    fftw_mpi_init();
    const ptrdiff_t count = fftw_mpi_local_size_3d(n, n, n, self->comm, &it->planes, &it->first);
    it->in = self->allocate(self, count * sizeof *it->in);
    it->out = self->allocate(self, count * sizeof *it->out);
    it->plan = fftw_mpi_plan_dft_3d(n, n, n, it->in, it->out, self->comm, FFTW_FORWARD,
                                    measures ? FFTW_MEASURE : FFTW_ESTIMATE);
    for (ptrdiff_t i = 0; i < it->planes * n * n; i++) {
        const ptrdiff_t turns =
            WAVE[0] * (it->first + i / n / n) + WAVE[1] * (i / n % n) + WAVE[2] * (i % n);
        it->in[i] = cexp(2 * acos(-1) * I * (double)(turns % n) / (double)n);
    }
    return it->plan != NULL ? NULL : "FFTW has no plan for this case";
}

static void reset(struct headroom_case *self)
{
    const struct transform *const it = self->state;
    for (ptrdiff_t i = 0; i < it->planes * it->n * it->n; i++)
        it->out[i] = NAN;
}

static void run(struct headroom_case *self)
{
    fftw_execute(((const struct transform *)self->state)->plan);
}

static const char *check(struct headroom_case *self)
{
    const struct transform *const it = self->state;
    const ptrdiff_t n = it->n;
    const ptrdiff_t spike = ((WAVE[0] - it->first) * n + WAVE[1]) * n + WAVE[2];
    const double height = (double)(n * n * n);
    for (ptrdiff_t i = 0; i < it->planes * n * n; i++) {
        const double complex difference = it->out[i] - (i == spike ? height : 0);
        if (!(fabs(creal(difference)) + fabs(cimag(difference)) <= 1e-12 * height))
            return "the transform of a plane wave is not a single spike";
    }
    return NULL;
}

static void release(struct headroom_case *self)
{
    const struct transform *const it = self->state;
    if (it->plan != NULL)
        fftw_destroy_plan(it->plan);
    fftw_mpi_cleanup(); /* so that no case profits from the plans of another */
}

/* The rate counts 5 N log2 N flops, as is usual. The best algorithms need about 34/9 N log2 N less
 * a term in N, so the bound counts 3 N log2 N. */
HEADROOM_KERNEL = {
    .keys = "n=128 planner=estimate",
    .setup = setup,
    .reset = reset,
    .run = run,
    .check = check,
    .release = release,
    .amount = "5 * n^3 * log2(n^3)",
    .unit = "flop",
    .flops = "3 * n^3 * log2(n^3)",
    .memory = "32 * n^3",
    .messages = "1",
    .message_bytes = "16 * n^3 / nodes * (1 - 1 / nodes)",
    .bytes_read = "16 * n^3",
    .bytes_written = "16 * n^3",
    .precision = "double",
};
