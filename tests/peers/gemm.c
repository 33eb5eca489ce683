/* A kernel in which each rank multiplies two matrices of its own with OpenBLAS: by dgemm with
 * word=8, and by sgemm with word=4. */
#include <headroom.h>

#include <cblas.h>
#include <stdbool.h>

static int n;
static bool is_single;
static void *a, *b, *c;

static void set(void *matrix, int64_t i, int64_t value)
{
    if (is_single)
        ((float *)matrix)[i] = (float)value;
    else
        ((double *)matrix)[i] = (double)value;
}

static const char *setup(struct headroom_case *self)
{
    n = (int)self->integer(self, "n");
    is_single = self->integer(self, "word") == 4;
    void **const matrices[] = {&a, &b, &c};
    for (int k = 0; k < 3; k++)
        *matrices[k] = self->allocate(self, (size_t)n * n * self->integer(self, "word"));
    for (int64_t i = 0; i < (int64_t)n * n; i++) {
        set(a, i, 1 + i / n % 5);
        set(b, i, 1 + i % n % 7);
    }
    openblas_set_num_threads(self->threads);
    return NULL;
}

static void reset(struct headroom_case *self)
{
    (void)self;
    for (int64_t i = 0; i < (int64_t)n * n; i++)
        set(c, i, -1);
}

static void run(struct headroom_case *self)
{
    (void)self;
    if (is_single)
        cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a, n, b, n, 0, c, n);
    else
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a, n, b, n, 0, c, n);
}

static const char *check(struct headroom_case *self)
{
    (void)self;
    for (int64_t i = 0; i < (int64_t)n * n; i++) {
        const int64_t exact = n * (1 + i / n % 5) * (1 + i % n % 7);
        if ((is_single ? ((float *)c)[i] : ((double *)c)[i]) != (double)exact)
            return "the product is wrong";
    }
    return NULL;
}

HEADROOM_KERNEL = {
    .keys = "n=1024 word=8",
    .setup = setup,
    .reset = reset,
    .run = run,
    .check = check,
    .amount = "2 * n^3 * ranks",
    .unit = "flop",
    .flops = "2 * n^3 * ranks",
    .bytes_read = "2 * word * n^2 * ranks",
    .bytes_written = "word * n^2 * ranks",
    .precision = "word",
};
