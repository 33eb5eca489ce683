/* A kernel of plain loops, as a user would write them, over `bytes` of data in all. The keys
 * `reads`, `writes` and `updates` must give the loop's numbers of arrays, since declared work can
 * only use numbers. With ONLY_BYTES, it keeps its mix to itself. */
#include <headroom.h>

#include <math.h>
#include <string.h>

#define MAX_ARRAYS 4
#define MARGIN 8 /* doubles at each end of an array, for the stencil */

static int64_t n, passes;
static double *arrays[MAX_ARRAYS], total;
static volatile double minus_one = -1; /* keeps every result exact, and hides that it does */

static double input(int array, int64_t i)
{
    return (double)(1 + ((i + MARGIN) & 7) + 8 * (int64_t)array);
}

#define A input(0, i)
#define B input(1, i)
#define C input(2, i)
#define D input(3, i)
#define ODD (passes % 2 != 0)

/* Name, arrays read, written and updated, the loop's body, and what it leaves in a[i] or, where it
 * only reads, adds to the sum. */
#define LOOPS(X)                                                                                   \
    X(sum, 1, 0, 0, sum += a[i], A)                                                                \
    X(dot, 2, 0, 0, sum += a[i] * b[i], (A) * (B))                                                 \
    X(fill, 0, 1, 0, a[i] = s, -1)                                                                 \
    X(copy, 1, 1, 0, a[i] = b[i], B)                                                               \
    X(negate, 1, 1, 0, a[i] = s * b[i], -B)                                                        \
    X(stencil, 1, 1, 0, a[i] = b[i - 1] + s * b[i] + b[i + 1],                                     \
      input(1, i - 1) - B + input(1, i + 1))                                                       \
    X(triad, 2, 1, 0, a[i] = b[i] + s * c[i], B - C)                                               \
    X(vector_triad, 3, 1, 0, a[i] = b[i] + c[i] * d[i], B + C * D)                                 \
    X(scale, 0, 0, 1, a[i] *= s, ODD ? -A : A)                                                     \
    X(axpy, 1, 0, 1, a[i] += s * b[i], A - (double)passes * B)                                     \
    X(multiply_add, 2, 0, 1, a[i] += b[i] * c[i], A + (double)passes * B * C)                      \
    X(swap, 0, 0, 2, const double old = a[i]; a[i] = b[i]; b[i] = old, ODD ? B : A)

#define DEFINE(name, reads, writes, updates, body, result)                                         \
    static double run_##name(double *restrict a, double *restrict b, const double *restrict c,     \
                             const double *restrict d, double s, int64_t count)                    \
    {                                                                                              \
        double sum = 0;                                                                            \
        (void)b, (void)c, (void)d, (void)s;                                                        \
        _Pragma("omp simd reduction(+ : sum)")                                                     \
        for (int64_t i = 0; i < count; i++) {                                                      \
            body;                                                                                  \
        }                                                                                          \
        return sum;                                                                                \
    }                                                                                              \
    static double expect_##name(int64_t i)                                                         \
    {                                                                                              \
        (void)i;                                                                                   \
        return result;                                                                             \
    }
LOOPS(DEFINE)

#define ROW(name, reads, writes, updates, body, result)                                            \
    {#name, reads, writes, updates, run_##name, expect_##name},
static const struct loop {
    const char *name;
    int reads, writes, updates;
    double (*run)(double *a, double *b, const double *c, const double *d, double s, int64_t count);
    double (*expect)(int64_t i);
} TABLE[] = {LOOPS(ROW){0}}, *loop;

static const char *setup(struct headroom_case *self)
{
    for (loop = TABLE; loop->name != NULL && strcmp(loop->name, self->text(self, "loop")) != 0;)
        loop++;
    if (loop->name == NULL || loop->reads != self->integer(self, "reads") ||
        loop->writes != self->integer(self, "writes") ||
        loop->updates != self->integer(self, "updates"))
        return "there is no such loop with these reads, writes and updates";
    const int count = loop->reads + loop->writes + loop->updates;
    n = self->integer(self, "bytes") / 8 / count / self->ranks;
    for (int k = 0; k < count; k++) {
        arrays[k] =
            (double *)self->allocate(self, (n + 2 * (int64_t)MARGIN) * sizeof(double)) + MARGIN;
        for (int64_t i = -MARGIN; i < n + MARGIN; i++)
            arrays[k][i] = input(k, i);
    }
    return NULL;
}

static void reset(struct headroom_case *self)
{
    (void)self;
    passes = 0;
    total = 0;
    for (int k = 0; k < loop->writes + loop->updates; k++) {
        for (int64_t i = 0; i < n; i++)
            arrays[k][i] = loop->writes > 0 ? NAN : input(k, i);
    }
}

static void run(struct headroom_case *self)
{
    (void)self;
    total = loop->run(arrays[0], arrays[1], arrays[2], arrays[3], minus_one, n);
    passes++;
}

static const char *check(struct headroom_case *self)
{
    (void)self;
    double expected[8]; /* the inputs repeat */
    for (int i = 0; i < 8; i++)
        expected[i] = loop->expect(i);
    int64_t sum = 0;
    int64_t wrong = 0;
    for (int64_t i = 0; i < n; i++) {
        sum += (int64_t)expected[i & 7];
        wrong += arrays[0][i] != expected[i & 7];
    }
    return (loop->writes + loop->updates > 0 ? wrong == 0 : total == (double)sum)
               ? NULL
               : "the result is wrong";
}

#define ARRAY "8 * ranks * floor(bytes / 8 / (reads + writes + updates) / ranks)"

HEADROOM_KERNEL = {
    .keys = "bytes=1G loop=copy reads=1 writes=1 updates=0",
    .setup = setup,
    .reset = reset,
    .run = run,
    .check = check,
#ifdef ONLY_BYTES
    .bytes = "(reads + writes + 2 * updates) * " ARRAY,
#else
    .bytes_read = "reads * " ARRAY,
    .bytes_written = "writes * " ARRAY,
    .bytes_updated = "updates * " ARRAY,
#endif
};
