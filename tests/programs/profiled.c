/* MPI programs whose profiles are known. The first argument names one. Each checks its results, and
 * exits with 1 if one is wrong. */
#include <mpi.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define WORLD MPI_COMM_WORLD
#define PAGES 4096

struct place {
    int rank, ranks, next, previous;
    int steps;
};

static void expect(bool is_right)
{
    if (!is_right)
        MPI_Abort(WORLD, 1);
}

/* The second communicator may get the handle of the first. */
static void exchange(struct place at)
{
    MPI_Comm comm;
    double out[10] = {at.rank};
    double in[10];
    MPI_Comm_split(WORLD, 0, -at.rank, &comm);
    MPI_Sendrecv(out, 10, MPI_DOUBLE, 2 - at.previous, 0, in, 10, MPI_DOUBLE, MPI_ANY_SOURCE, 0,
                 comm, MPI_STATUS_IGNORE);
    expect(in[0] == at.next);
    MPI_Comm_free(&comm);
    MPI_Comm_dup(WORLD, &comm);
    int own = at.rank;
    MPI_Sendrecv_replace(&own, 1, MPI_INT, at.next, 0, at.previous, 0, comm, MPI_STATUS_IGNORE);
    expect(own == at.previous);
    MPI_Comm_free(&comm);
    MPI_Send(out, 10, MPI_DOUBLE, MPI_PROC_NULL, 0, WORLD);
}

static void use_requests(struct place at)
{
    MPI_Datatype strided;
    MPI_Request requests[2];
    MPI_Status statuses[2];
    const int out[32] = {at.rank};
    int in[32];
    MPI_Type_vector(4, 1, 3, MPI_INT, &strided);
    MPI_Type_commit(&strided);
    MPI_Irecv(in, 32, MPI_INT, at.previous, 0, WORLD, &requests[0]);
    MPI_Isend(out, 2, strided, at.next, 0, WORLD, &requests[1]);
    MPI_Type_free(&strided);
    MPI_Waitall(2, requests, statuses);
    MPI_Recv_init(in, 25, MPI_INT, at.previous, 0, WORLD, &requests[0]);
    MPI_Send_init(out, 25, MPI_INT, at.next, 0, WORLD, &requests[1]);
    for (int i = 0; i < 5; i++) {
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, statuses);
    }
    expect(in[0] == at.previous);
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
    MPI_Recv_init(in, 25, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[0]);
    MPI_Start(&requests[0]);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    MPI_Request_free(&requests[0]);
}

static void use_collectives(struct place at)
{
    void *const in_place = MPI_IN_PLACE; /* NOLINT(performance-no-int-to-ptr) */
    int data[16] = {at.rank, 1};
    int in[16];
    MPI_Allreduce(in_place, data, 2, MPI_INT, MPI_SUM, WORLD);
    expect(data[0] == 3 && data[1] == 3);
#if MPI_VERSION >= 4
    MPI_Bcast_c(data, 7, MPI_INT, 1, WORLD);
#else
    MPI_Bcast(data, 7, MPI_INT, 1, WORLD);
#endif
    const int counts[] = {1, 2, 3};
    const int places[] = {0, 3, 6};
    const int own[] = {at.rank + 1, at.rank + 1, at.rank + 1};
    MPI_Gatherv(at.rank == 2 ? in_place : data, at.rank == 2 ? 0 : at.rank + 1,
                at.rank == 2 ? MPI_DATATYPE_NULL : MPI_INT, in, counts, places, MPI_INT, 2, WORLD);
    MPI_Scatter(data, 2, at.rank == 0 ? MPI_INT : MPI_DATATYPE_NULL, in, 2, MPI_INT, 0, WORLD);
    MPI_Alltoall(in_place, 0, MPI_DATATYPE_NULL, data, 1, MPI_INT, WORLD);
    MPI_Reduce_scatter_block(data, in, 1, MPI_INT, MPI_SUM, WORLD);
    MPI_Request request;
    MPI_Ialltoallv(data, own, places, MPI_INT, in, counts, places, MPI_INT, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void use_other_groups(struct place at)
{
    MPI_Comm line;
    double out[2] = {1, 1};
    double in[2];
    MPI_Cart_create(WORLD, 1, &at.ranks, &(int){0}, 0, &line);
    MPI_Neighbor_alltoall(out, 1, MPI_DOUBLE, in, 1, MPI_DOUBLE, line);
    MPI_Comm side;
    MPI_Comm across;
    int sum = 0;
    MPI_Comm_split(WORLD, at.rank > 0, 0, &side);
    MPI_Intercomm_create(side, 0, WORLD, at.rank > 0 ? 0 : 1, 0, &across);
    MPI_Reduce(&at.rank, &sum, 1, MPI_INT, MPI_SUM, at.rank > 0 ? 0 : MPI_ROOT, across);
    expect(at.rank > 0 || sum == 3);
}

static void use_window_and_file(struct place at)
{
    MPI_Win window;
    int *memory = NULL;
    int data[5] = {at.rank};
    MPI_Win_allocate(sizeof data, sizeof(int), MPI_INFO_NULL, WORLD, &memory, &window);
    MPI_Win_fence(0, window);
    MPI_Put(data, 3, MPI_INT, at.next, 0, 3, MPI_INT, window);
    MPI_Win_fence(0, window);
    MPI_Get(data, 5, MPI_INT, at.next, 0, 5, MPI_INT, window);
    MPI_Win_fence(0, window);
    expect(data[0] == at.rank);
    MPI_Win_free(&window);
    MPI_File file;
    MPI_File_open(WORLD, "written", MPI_MODE_CREATE | MPI_MODE_WRONLY | MPI_MODE_DELETE_ON_CLOSE,
                  MPI_INFO_NULL, &file);
    MPI_File_write_at_all(file, at.rank, data, 1, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

static void calls(struct place at)
{
    expect(at.ranks == 3);
    exchange(at);
    use_requests(at);
    use_collectives(at);
    use_other_groups(at);
    use_window_and_file(at);
}

static void swap(struct place at, int tag, int bytes)
{
    static _Thread_local char out[1 << 16];
    static _Thread_local char in[sizeof out];
    MPI_Sendrecv(out, bytes, MPI_BYTE, at.next, tag, in, bytes, MPI_BYTE, at.previous, tag, WORLD,
                 MPI_STATUS_IGNORE);
}

static void *send_to_self(void *place)
{
    const struct place *const at = place;
    for (int i = 0; i < at->steps; i++)
        MPI_Sendrecv(&i, 1, MPI_INT, at->rank, 0, &(int){0}, 1, MPI_INT, at->rank, 0, WORLD,
                     MPI_STATUS_IGNORE);
    return NULL;
}

static void threads(struct place at)
{
    pthread_t others[3];
    for (int i = 0; i < 3; i++)
        pthread_create(&others[i], NULL, send_to_self, &at);
    send_to_self(&at);
    for (int i = 0; i < 3; i++)
        pthread_join(others[i], NULL);
}

static void *touch_pages(void *unused)
{
    const size_t bytes = (size_t)PAGES * 4096;
    char *const pages = mmap(NULL, bytes, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(pages, bytes, MADV_NOHUGEPAGE);
    memset(pages, 1, bytes);
    munmap(pages, bytes);
    return unused;
}

/* Two of the five parts count. Each has one barrier, and its page faults on a thread that ends. */
static void marks(struct place at)
{
    for (int part = 0; part < 5; part++) {
        pthread_t thread;
        if (part > 0 || at.steps > 1)
            MPI_Pcontrol(part % 2);
        pthread_create(&thread, NULL, touch_pages, NULL);
        pthread_join(thread, NULL);
        MPI_Barrier(WORLD);
    }
}

static void compute(double seconds)
{
    for (const double end = MPI_Wtime() + seconds; MPI_Wtime() < end;)
        continue;
}

/* Each step computes for a millisecond, and then exchanges a halo and a sum. `late` computes for
 * half as long again. */
static void step(struct place at, int late, int halos, int small_messages)
{
    compute(at.rank == late ? 1.5e-3 : 1e-3);
    for (int i = 0; i < halos; i++)
        swap(at, 0, 1 << 14);
    for (int i = 0; i < small_messages; i++)
        swap(at, 1, 8);
    MPI_Allreduce(&at.rank, &(int){0}, 1, MPI_INT, MPI_SUM, WORLD);
}

int main(int count, char **words)
{
    const char *const name = count > 1 ? words[1] : "";
    const bool is_threaded = strcmp(name, "threads") == 0;
    struct place at = {.steps = count > 2 ? (int)strtol(words[2], NULL, 10) : 1};
    MPI_Init_thread(&count, &words, is_threaded ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE,
                    &(int){0});
    MPI_Comm_rank(WORLD, &at.rank);
    MPI_Comm_size(WORLD, &at.ranks);
    at.next = (at.rank + 1) % at.ranks;
    at.previous = (at.rank + at.ranks - 1) % at.ranks;
    const double start = MPI_Wtime();
    if (strcmp(name, "calls") == 0)
        calls(at);
    else if (is_threaded)
        threads(at);
    else if (strcmp(name, "marks") == 0)
        marks(at);
    else if (strcmp(name, "unfinished") == 0)
        _Exit(0);
    else if (strcmp(name, "nothing") == 0)
        for (int i = 0; i < at.steps; i++)
            swap((struct place){.next = MPI_PROC_NULL, .previous = MPI_PROC_NULL}, 0, 8);
    else
        for (int i = 0; i < at.steps; i++)
            step(at,
                 strcmp(name, "uneven") == 0   ? at.ranks - 1
                 : strcmp(name, "moving") == 0 ? i % at.ranks
                                               : -1,
                 strcmp(name, "halos") == 0 ? 10 : 1, strcmp(name, "flood") == 0 ? 1000 : 0);
    printf("time %.6f\n", MPI_Wtime() - start);
    MPI_Finalize();
    return 0;
}
