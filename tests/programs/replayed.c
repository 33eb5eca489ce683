/* Programs whose forecasts are known. `replayed SCENE [NUMBER]` */
#include <mpi.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define ROOM (1 << 22)
#define MILLION 1000000
#define ENVELOPE_BYTES 13
#define MAX_RANKS 16
#define ROUNDS 120

static char sent[ROOM], received[ROOM];
static int rank, ranks;

static double thread_seconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void compute(double seconds)
{
    for (const double until = thread_seconds() + seconds; thread_seconds() < until;)
        continue;
}

static void *compute_a_while(void *seconds)
{
    compute(*(const double *)seconds);
    return NULL;
}

static int draw(uint64_t *state, int bound)
{
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (int)((*state >> 33) % (uint64_t)bound);
}

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it knows only MPI_Wait and MPI_Waitall */
static void await_somehow(int way, MPI_Request *requests, int count)
{
    int indices[2];
    int done = 0;
    for (int i = 0; way == 0 && i < count; i++)
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
    for (int i = 0; way == 1 && i < count; i++)
        MPI_Waitany(count, requests, indices, MPI_STATUS_IGNORE);
    while (way == 2 && done != MPI_UNDEFINED)
        MPI_Waitsome(count, requests, &done, indices, (MPI_Status[2]){0});
    while (way == 3 && done != MPI_UNDEFINED)
        MPI_Testsome(count, requests, &done, indices, (MPI_Status[2]){0});
    while (way == 4 && !done)
        MPI_Testall(count, requests, &done, (MPI_Status[2]){0});
    for (indices[0] = 0; way == 5 && !(done && indices[0] == MPI_UNDEFINED);)
        MPI_Testany(count, requests, indices, &done, MPI_STATUS_IGNORE);
    while (way == 6 && !done)
        MPI_Request_get_status(requests[0], &done, MPI_STATUS_IGNORE);
    if (way >= 6)
        MPI_Waitall(count, requests, (MPI_Status[2]){0});
}

static void send_somehow(int way, int bytes, int to, int tag, MPI_Comm comm, MPI_Request *request)
{
    if (way == 3) {
        MPI_Send_init(sent, bytes, MPI_BYTE, to, tag, comm, request);
        MPI_Start(request);
    } else {
        (way == 0   ? MPI_Isend
         : way == 1 ? MPI_Issend
                    : MPI_Ibsend)(sent, bytes, MPI_BYTE, to, tag, comm, request);
    }
}

static void receive_somehow(int way, int from, int tag, MPI_Comm comm, MPI_Request *request)
{
    MPI_Message message = MPI_MESSAGE_NULL;
    int found = 0;
    if (way == 0) {
        MPI_Irecv(received, ROOM, MPI_BYTE, from, tag, comm, request);
    } else if (way == 1) {
        MPI_Recv_init(received, ROOM, MPI_BYTE, from, tag, comm, request);
        MPI_Startall(1, request);
    } else if (way == 2) {
        MPI_Probe(from, tag, comm, MPI_STATUS_IGNORE);
        MPI_Recv(received, ROOM, MPI_BYTE, from, tag, comm, MPI_STATUS_IGNORE);
    } else if (way == 3) {
        MPI_Mprobe(from, tag, comm, &message, MPI_STATUS_IGNORE);
        MPI_Mrecv(received, ROOM, MPI_BYTE, &message, MPI_STATUS_IGNORE);
    } else {
        while (!found)
            MPI_Improbe(from, tag, comm, &found, &message, MPI_STATUS_IGNORE);
        MPI_Imrecv(received, ROOM, MPI_BYTE, &message, request);
    }
}

/* Shifts with every kind of send, receive and wait, on communicators whose ranks run both ways. The
 * barriers have no data. Each rank notes what it sent, and the last argument seeds it. */
static void shift_at_random(int seed)
{
    static char buffer[4 * ROOM];
    MPI_Comm comms[3] = {MPI_COMM_WORLD};
    MPI_Buffer_attach(buffer, sizeof buffer);
    MPI_Comm_dup(MPI_COMM_WORLD, &comms[1]);
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &comms[2]);
    uint64_t common = (uint64_t)seed;
    uint64_t own = common * MAX_RANKS + (uint64_t)rank;
    long total = 0;
    for (int round = 0; round < ROUNDS; round++) {
        const MPI_Comm comm = comms[draw(&common, 3)];
        const int distance = 1 + draw(&common, ranks - 1);
        const int tag = draw(&common, 2);
        const int bytes = 1 + draw(&own, 1 << draw(&own, 20));
        int me = 0;
        MPI_Request requests[3] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL, MPI_REQUEST_NULL};
        MPI_Comm_rank(comm, &me);
        const int from = (me + ranks - distance) % ranks;
        MPI_Irecv(received, 1, MPI_BYTE, from, 9, comm, &requests[2]);
        send_somehow(draw(&own, 4), bytes, (me + distance) % ranks, tag, comm, &requests[0]);
        MPI_Cancel(&requests[2]);
        MPI_Wait(&requests[2], MPI_STATUS_IGNORE);
        const int source = draw(&own, 2) ? from : MPI_ANY_SOURCE;
        const int wanted_tag = draw(&own, 2) ? tag : MPI_ANY_TAG;
        receive_somehow(draw(&own, 5), source, wanted_tag, comm, &requests[1]);
        await_somehow(draw(&own, 8), requests, 2);
        for (int i = 0; i < 2; i++) {
            if (requests[i] != MPI_REQUEST_NULL)
                MPI_Request_free(&requests[i]);
        }
        total += bytes + ENVELOPE_BYTES;
        MPI_Barrier(comm);
    }
    FILE *const out = fopen("sent", "a");
    fprintf(out, "{\"node%d\": %ld}\n", rank, total);
    fclose(out);
}

/* A megabyte crosses while its receiver computes for 100 ms, and tests now and then. With `spins`,
 * the receiver tests until it is there. */
static void overlap(int spins)
{
    MPI_Request request;
    int done = 0;
    if (rank == 0) {
        MPI_Send(sent, MILLION, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
        return;
    }
    MPI_Irecv(received, MILLION, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &request);
    for (int i = 0; i < 10; i++) {
        compute(0.01);
        for (int tests = 0; !done && (spins || tests == 0); tests++)
            MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    }
    if (!done)
        MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/* Every collective, blocking and not, on all ranks and on parts of them. */
static void collect(int bytes)
{
    MPI_Comm comms[3] = {MPI_COMM_WORLD};
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &comms[1]);
    MPI_Cart_create(MPI_COMM_WORLD, 1, &ranks, &(int){1}, 0, &comms[2]);
    for (int i = 0; i < 2; i++) {
        const MPI_Comm comm = comms[i];
        int me = 0;
        int counts[MAX_RANKS];
        int own[MAX_RANKS];
        int places[MAX_RANKS];
        MPI_Request requests[2];
        MPI_Comm_rank(comm, &me);
        for (int peer = 0; peer < MAX_RANKS; peer++) {
            counts[peer] = bytes * (peer % 3) / 2;
            own[peer] = bytes * (me % 3) / 2;
            places[peer] = peer * bytes;
        }
        MPI_Bcast(received, bytes, MPI_BYTE, 1, comm);
        MPI_Reduce(sent, received, bytes, MPI_BYTE, MPI_BOR, 1, comm);
        MPI_Allreduce(sent, received, bytes, MPI_BYTE, MPI_BOR, comm);
        MPI_Exscan(sent, received, bytes, MPI_BYTE, MPI_BOR, comm);
        MPI_Gather(sent, bytes, MPI_BYTE, received, bytes, MPI_BYTE, 1, comm);
        MPI_Gatherv(sent, own[0], MPI_BYTE, received, counts, places, MPI_BYTE, 1, comm);
        MPI_Scatter(sent, bytes, MPI_BYTE, received, bytes, MPI_BYTE, 1, comm);
        MPI_Scatterv(sent, counts, places, MPI_BYTE, received, own[0], MPI_BYTE, 1, comm);
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, received, bytes, MPI_BYTE, comm);
        MPI_Allgatherv(sent, own[0], MPI_BYTE, received, counts, places, MPI_BYTE, comm);
        MPI_Alltoall(sent, bytes, MPI_BYTE, received, bytes, MPI_BYTE, comm);
        MPI_Alltoallv(sent, counts, places, MPI_BYTE, received, own, places, MPI_BYTE, comm);
        MPI_Reduce_scatter(sent, received, counts, MPI_BYTE, MPI_BOR, comm);
        MPI_Reduce_scatter_block(sent, received, bytes, MPI_BYTE, MPI_BOR, comm);
        MPI_Iallreduce(sent, received, bytes, MPI_BYTE, MPI_BOR, comm, &requests[0]);
        MPI_Ibarrier(MPI_COMM_WORLD, &requests[1]);
        await_somehow(0, requests, 2);
    }
    MPI_Neighbor_alltoall(sent, bytes, MPI_BYTE, received, bytes, MPI_BYTE, comms[2]);
    MPI_Comm across;
    MPI_Intercomm_create(comms[1], 0, MPI_COMM_WORLD, ranks - 1 - (ranks - rank) % 2, 0, &across);
    if (rank >= ranks - 2)
        MPI_Sendrecv_replace(received, bytes, MPI_BYTE, 0, 0, 0, 0, across, MPI_STATUS_IGNORE);
    const int root = (ranks - rank) % 2 == 0 ? 0 : rank == ranks - 1 ? MPI_ROOT : MPI_PROC_NULL;
    MPI_Bcast(received, bytes, MPI_BYTE, root, across);
    MPI_Reduce(sent, received, bytes, MPI_BYTE, MPI_BOR, root, across);
    MPI_Gather(sent, bytes, MPI_BYTE, received, bytes, MPI_BYTE, root, across);
    MPI_Scatter(sent, bytes, MPI_BYTE, received, bytes, MPI_BYTE, root, across);
    MPI_Allgather(sent, bytes, MPI_BYTE, received, bytes, MPI_BYTE, across);
    MPI_Alltoall(sent, bytes, MPI_BYTE, received, bytes, MPI_BYTE, across);
    MPI_Allreduce(sent, received, bytes, MPI_BYTE, MPI_BOR, across);
    MPI_Barrier(across);
}

static void reduce(int blocks)
{
    MPI_Request request = MPI_REQUEST_NULL;
    if (blocks)
        MPI_Allreduce(sent, received, MILLION, MPI_BYTE, MPI_BOR, MPI_COMM_WORLD);
    else
        MPI_Iallreduce(sent, received, MILLION, MPI_BYTE, MPI_BOR, MPI_COMM_WORLD, &request);
    compute(0.02);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}
/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */

/* Each rank in turn computes for 20 ms, and passes a megabyte on. Only that is marked: with 1 by
 * all ranks, and with 2 by the first. */
static void pass_on(int marking)
{
    const int marks = marking == 1 || (marking == 2 && rank == 0);
    compute(0.05);
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    if (marks)
        MPI_Pcontrol(1);
    if (rank > 0)
        MPI_Recv(received, ROOM, MPI_BYTE, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    compute(0.02);
    if (rank + 1 < ranks)
        MPI_Send(sent, MILLION, MPI_BYTE, rank + 1, 0, MPI_COMM_WORLD);
    if (marks)
        MPI_Pcontrol(0);
    printf("took %.6f\n", MPI_Wtime() - start);
}

/* The receiver works for 1 ms on each of 100 messages, which come as fast as they can. */
static void stream(void)
{
    for (int i = 0; i < 100; i++) {
        if (rank == 0) {
            MPI_Send(sent, 50000, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
        } else {
            MPI_Recv(received, 50000, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            compute(0.001);
        }
    }
}

/* Rank 0 sends a megabyte to its neighbour and one far away, and the neighbour then computes. */
static void share_a_link(void)
{
    MPI_Request requests[2];
    for (int i = 0; rank == 0 && i < 2; i++)
        MPI_Isend(sent, MILLION, MPI_BYTE, i == 0 ? 1 : 2, 0, MPI_COMM_WORLD, &requests[i]);
    if (rank == 0)
        await_somehow(0, requests, 2);
    else if (rank < 3)
        MPI_Recv(received, MILLION, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    compute(rank == 1 ? 0.05 : 0);
}

static void flood(void)
{
    for (int i = 0; i < 2000; i++) {
        if (rank == 0)
            MPI_Send(sent, 8, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
        else
            MPI_Recv(received, 8, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
}

/* Two threads compute for 100 ms each. */
static void use_threads(void)
{
    double seconds = 0.1;
    pthread_t other;
    pthread_create(&other, NULL, compute_a_while, &seconds);
    compute(seconds);
    pthread_join(other, NULL);
}

static void note_node(void)
{
    char name[MPI_MAX_PROCESSOR_NAME];
    int size = 0;
    MPI_Comm node;
    MPI_Get_processor_name(name, &size);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_size(node, &size);
    MPI_Allreduce(sent, received, MILLION, MPI_BYTE, MPI_BOR, node);
    FILE *const out = fopen("nodes", "a");
    fprintf(out, "%d %s %d\n", rank, name, size);
    fclose(out);
}

int main(int count, char **arguments)
{
    const char *const scene = count > 1 ? arguments[1] : "";
    const int number = count > 2 ? (int)strtol(arguments[2], NULL, 10) : 0;
    MPI_Win window;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &(int){0});
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (strcmp(scene, "random") == 0)
        shift_at_random(number);
    else if (strcmp(scene, "collect") == 0)
        collect(number);
    else if (strcmp(scene, "reduce") == 0)
        reduce(number);
    else if (strcmp(scene, "pass") == 0)
        pass_on(number);
    else if (strcmp(scene, "overlap") == 0)
        overlap(number);
    else if (strcmp(scene, "stream") == 0)
        stream();
    else if (strcmp(scene, "share") == 0)
        share_a_link();
    else if (strcmp(scene, "node") == 0)
        note_node();
    else if (strcmp(scene, "flood") == 0)
        flood();
    else if (strcmp(scene, "threads") == 0)
        use_threads();
    else if (strcmp(scene, "sleep") == 0)
        usleep(200000);
    else if (strcmp(scene, "window") == 0)
        MPI_Win_create(received, ROOM, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    else if (strcmp(scene, "gather") == 0)
        MPI_Allgather(sent, MILLION, MPI_BYTE, received, MILLION, MPI_BYTE, MPI_COMM_WORLD);
    for (int i = 0; strcmp(scene, "broadcasts") == 0 && i < 100; i++)
        MPI_Bcast(received, 8000, MPI_BYTE, 0, MPI_COMM_WORLD);
    MPI_Finalize();
    return 0;
}
