/* `stencil N CALLS`: a kernel as a whole program, for tools that can only time a command. */
#include <headroom.h>
#include <stdio.h>
#include <stdlib.h>

extern const struct headroom_kernel headroom_kernel;

static int64_t side;

static int64_t integer(const struct headroom_case *self, const char *key)
{
    (void)self, (void)key;
    return side;
}

static void *allocate(const struct headroom_case *self, size_t bytes)
{
    void *const memory = calloc(1, bytes);
    if (memory == NULL)
        MPI_Abort(self->comm, 1);
    return memory;
}

static void phase(const struct headroom_case *self, enum headroom_phase next)
{
    (void)self, (void)next;
}

static void stop_at(const char *fault)
{
    if (fault == NULL)
        return;
    fprintf(stderr, "%s\n", fault);
    MPI_Abort(MPI_COMM_WORLD, 1);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    side = strtol(argv[1], NULL, 10);
    MPI_Init(NULL, NULL);
    struct headroom_case self = {.comm = MPI_COMM_WORLD,
                                 .threads = 1,
                                 .integer = integer,
                                 .allocate = allocate,
                                 .phase = phase};
    MPI_Comm_rank(self.comm, &self.rank);
    MPI_Comm_size(self.comm, &self.ranks);
    stop_at(headroom_kernel.setup(&self));
    for (long calls = strtol(argv[2], NULL, 10); calls > 0; calls--)
        headroom_kernel.run(&self);
    stop_at(headroom_kernel.check(&self));
    return MPI_Finalize();
}
