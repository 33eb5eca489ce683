/* A kernel for headroom: one sweep of the 7-point stencil over a cube that is cut into slabs.
 *     mpicc -O3 -shared -fPIC $(pkg-config --cflags headroom) stencil.c -o stencil.so
 *     headroom run ./stencil.so n=64..512 */
#include <headroom.h>

static int64_t n, planes, first; /* the cube's side; this rank's planes, and the first one's z */
static double *in, *out;         /* `in` has one more plane at each end, for the halo */

static double field(int64_t z, int64_t y, int64_t x) /* whole numbers, so every sum is exact */
{
    return (double)(1 + (z + n) % n * 7 + (y + n) % n * 3 + x * x % 11);
}

static const char *setup(struct headroom_case *self)
{
    n = self->integer(self, "n");
    if (n < 3 || n < self->ranks || n > 46340)
        return "n must be from 3 to 46340, and at least the number of ranks";
    first = n * self->rank / self->ranks;
    planes = n * (self->rank + 1) / self->ranks - first;
    in = self->allocate(self, (planes + 2) * n * n * sizeof *in);
    out = self->allocate(self, planes * n * n * sizeof *out);
    for (int64_t i = 0; i < planes * n * n; i++)
        in[n * n + i] = field(first + i / n / n, i / n % n, i % n);
    return NULL;
}

static void reset(struct headroom_case *self) /* spoils the output and the halo */
{
    for (int64_t i = 0; i < planes * n * n; i++)
        out[i] = -1;
    for (int64_t i = 0; i < n * n; i++)
        in[i] = in[(planes + 1) * n * n + i] = -1 - self->rank;
}

static void run(struct headroom_case *self)
{
    const int up = (self->rank + 1) % self->ranks,
              down = (self->rank ? self->rank : self->ranks) - 1;
    const int64_t face = n * n;
    self->phase(self, HEADROOM_EXCHANGE);
    MPI_Sendrecv(in + planes * face, (int)face, MPI_DOUBLE, up, 0, in, (int)face, MPI_DOUBLE, down,
                 0, self->comm, MPI_STATUS_IGNORE);
    MPI_Sendrecv(in + face, (int)face, MPI_DOUBLE, down, 1, in + (planes + 1) * face, (int)face,
                 MPI_DOUBLE, up, 1, self->comm, MPI_STATUS_IGNORE);
    self->phase(self, HEADROOM_COMPUTE);
    for (int64_t row = 0; row < planes * n; row++) {
        const double *u = in + face + row * n;
        const int64_t north = row % n < n - 1 ? n : n - face, south = row % n ? -n : face - n;
        for (int64_t x = 1; x < n - 1; x++) /* the two ends of a row are fixed walls */
            out[row * n + x] = u[x - 1] + u[x + 1] + u[x + south] + u[x + north] + u[x - face] +
                               u[x + face] - 6 * u[x];
    }
}

static const char *check(struct headroom_case *self)
{
    (void)self;
    for (int64_t row = 0; row < planes * n; row++) {
        const int64_t z = first + row / n, y = row % n;
        const double across = field(z - 1, y, 0) + field(z + 1, y, 0) + field(z, y - 1, 0) +
                              field(z, y + 1, 0) - 4 * field(z, y, 0);
        for (int64_t x = 1; x < n - 1; x++) {
            const int64_t along = (x - 1) * (x - 1) % 11 + (x + 1) * (x + 1) % 11 - x * x % 11 * 2;
            if (out[row * n + x] != across + (double)along)
                return "a cell differs from the exact sum";
        }
    }
    return NULL;
}

/* clang-format off */
HEADROOM_KERNEL = {
    .keys = "n=128", .setup = setup, .reset = reset, .run = run, .check = check,
    .amount = "n^2 * (n-2)", .unit = "unknowns", .memory = "16 * n^3",
    .bytes_read = "8 * n^2 * (n-2)", .bytes_written = "8 * n^2 * (n-2)",
    .flops = "7 * n^2 * (n-2)", .precision = "double",
    .messages = "1", .message_bytes = "16 * n^2"};
