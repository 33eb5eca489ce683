/* Preloaded into the workers by tests/cli. FAULT names what goes wrong. */
#include <dlfcn.h>
#include <fcntl.h>
#include <glob.h>
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static bool fault_is(const char *name)
{
    const char *const fault = getenv("FAULT");
    return fault != NULL && strcmp(fault, name) == 0;
}

/* This holds for the process and its children, as `never` in transparent_hugepage does for all. */
__attribute__((constructor)) static void refuse_huge_pages(void)
{
    if (fault_is("no_huge_pages"))
        prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
}

/* The RDMA cards are those in the working folder's class/. */
int glob(const char *pattern, int flags, int (*errfunc)(const char *, int), glob_t *pglob)
{
    const bool asks_for_cards = fault_is("rdma_cards") && strstr(pattern, ",cxi}") != NULL;
    return ((__typeof__(&glob))dlsym(RTLD_NEXT, "glob"))(
        asks_for_cards ? pattern + strlen("/sys/") : pattern, flags, errfunc, pglob);
}

static void hang(void)
{
    for (;;)
        pause();
}

/* Only algorithm=alltoall comes here, so the other cases of a launch are sound. */
static void strike(MPI_Comm comm)
{
    int rank = 0;
    PMPI_Comm_rank(comm, &rank);
    if (rank == 1 && fault_is("crash"))
        raise(SIGKILL);
    if (rank == 1 && fault_is("hang"))
        hang();
}

int MPI_Alltoall(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                 int recvcount, MPI_Datatype recvtype, MPI_Comm comm)
{
    strike(comm);
    return PMPI_Alltoall(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, comm);
}

int MPI_Ialltoall(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                  int recvcount, MPI_Datatype recvtype, MPI_Comm comm, MPI_Request *request)
{
    strike(comm);
    return PMPI_Ialltoall(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, comm,
                          request);
}

int MPI_Isend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    if (fault_is("mpi_payload"))
        memset((char *)buf + count / 2, 0x3f, (size_t)count / 4);
    return PMPI_Isend(buf, count, datatype, dest, tag, comm, request);
}

/* Returns the page faults that a temporary block costs, and a page in its middle. */
static long use_block(size_t bytes, char **page)
{
    struct rusage before;
    struct rusage after;
    getrusage(RUSAGE_THREAD, &before);
    volatile char *const block = malloc(bytes);
    for (size_t at = 0; block != NULL && at < bytes; at += 4096)
        block[at] = 1;
    *page = (char *)block + bytes / 2;
    *page -= (size_t)*page % (size_t)getpagesize();
    free((void *)block);
    getrusage(RUSAGE_THREAD, &after);
    return after.ru_minflt - before.ru_minflt;
}

/* Adds a line to states.log for each size of message: the state in which that case finds its
 * process.
 */
static void log_state(int count)
{
    static int last_count;
    static char *page;
    if (count == last_count)
        return;
    last_count = count;
    unsigned char is_resident = 0;
    if (page != NULL)
        mincore(page, 1, &is_resident);
    use_block(40 << 20, &page);
    const long faults = use_block(40 << 20, &page);
    const int log = open("states.log", O_WRONLY | O_APPEND | O_CREAT, 0600);
    dprintf(log, "{\"pid\": %d, \"inherits\": %d, \"faults\": %ld, \"no_huge_pages\": %d}\n",
            getpid(), is_resident & 1, faults, prctl(PR_GET_THP_DISABLE, 0, 0, 0, 0));
    close(log);
}

int MPI_Allreduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                  MPI_Comm comm)
{
    const bool is_measured = datatype == MPI_FLOAT;
    if (is_measured && fault_is("log_state"))
        log_state(count);
    if (is_measured && fault_is("slow_allreduce"))
        usleep(200);
    return PMPI_Allreduce(sendbuf, recvbuf, count - (is_measured && fault_is("short_allreduce")),
                          datatype, op, comm);
}

int MPI_Barrier(MPI_Comm comm)
{
    return fault_is("no_barrier") ? MPI_SUCCESS : PMPI_Barrier(comm);
}

/* Receives with the tags 2 and 3 get each other's messages. */
int MPI_Irecv(void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    const bool crossed = fault_is("crossed_tags") && tag / 2 == 1;
    return PMPI_Irecv(buf, count, datatype, source, tag ^ crossed, comm, request);
}

int MPI_Finalize(void)
{
    if (fault_is("finalize"))
        hang();
    return PMPI_Finalize();
}

/* gcc's entry to a parallel region. */
void GOMP_parallel(void (*body)(void *), void *data, unsigned threads, unsigned flags);
void GOMP_parallel(void (*body)(void *), void *data, unsigned threads, unsigned flags)
{
    const char *const rank = getenv("PMI_RANK");
    const clock_t start = clock();
    ((__typeof__(&GOMP_parallel))dlsym(RTLD_NEXT, "GOMP_parallel"))(body, data, threads, flags);
    /* The delay grows with the work, or a longer sample would hide it. */
    if (fault_is("slow_loops") || (fault_is("slow_rank") && rank != NULL && strcmp(rank, "1") == 0))
        usleep(20000 + (useconds_t)(30 * (clock() - start)));
}

/* Changes a byte in the middle of what a long read returns. */
ssize_t recv(int fd, void *buf, size_t n, int flags)
{
    const ssize_t bytes = recvfrom(fd, buf, n, flags, NULL, NULL);
    if (bytes > 2000 && fault_is("tcp_payload"))
        ((char *)buf)[bytes / 2] += 1;
    return bytes;
}

static void *chatter(void *unused)
{
    for (int turn = 0;; turn = !turn, usleep(200))
        dprintf(STDOUT_FILENO + turn,
                "a library's warning, and half a record: {\"event\":\"record\",");
    return unused;
}

static void spin_a_millisecond(int signal)
{
    (void)signal;
    struct timespec start;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &start);
    do
        clock_gettime(CLOCK_MONOTONIC, &now);
    while ((now.tv_sec - start.tv_sec) * 1000000000 + now.tv_nsec - start.tv_nsec < 1000000);
}

/* The second rank loses 1 ms in every 100. */
static void plant_noise(void)
{
    int rank = 0;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    sigaction(SIGRTMIN,
              &(struct sigaction){.sa_handler = spin_a_millisecond, .sa_flags = SA_RESTART}, NULL);
    timer_t timer;
    if (rank == 1 &&
        timer_create(CLOCK_MONOTONIC,
                     &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGRTMIN},
                     &timer) == 0)
        timer_settime(timer, 0, &(struct itimerspec){{0, 100000000}, {0, 100000000}}, NULL);
}

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    pthread_t thread;
    if (fault_is("chatter"))
        pthread_create(&thread, NULL, chatter, NULL);
    const int code = PMPI_Init_thread(argc, argv, required, provided);
    if (fault_is("noise"))
        plant_noise();
    return code;
}

/* The powercap files of two packages that draw 50 W each, and of a platform that includes them. */
static FILE *open_powercap(const char *zone)
{
    const long long range = 65532610987;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    FILE *const file = zone[0] <= '2' && zone[1] == '/' ? fmemopen(NULL, 64, "w+") : NULL;
    if (file != NULL && strcmp(zone + 1, "/name") == 0)
        fputs(zone[0] == '2' ? "psys\n" : "package-0\n", file);
    else if (file != NULL && strcmp(zone + 1, "/max_energy_range_uj") == 0)
        fprintf(file, "%lld\n", range);
    else if (file != NULL)
        fprintf(file, "%lld\n", (50000000LL * now.tv_sec + now.tv_nsec / 20) % range);
    if (file != NULL)
        rewind(file);
    return file;
}

/* A launch's third report is its first record. It is lost or damaged once in a run. */
FILE *fopen(const char *filename, const char *modes)
{
    static const char POWERCAP[] = "/sys/class/powercap/intel-rapl:";
    static int reports;
    FILE *(*const real)(const char *, const char *) = (__typeof__(&fopen))dlsym(RTLD_NEXT, "fopen");
    if (fault_is("rapl") && strncmp(filename, POWERCAP, strlen(POWERCAP)) == 0)
        return open_powercap(filename + strlen(POWERCAP));
    const bool strikes = (fault_is("lost_record") || fault_is("damaged_record")) &&
                         strstr(filename, "/reports-") != NULL && ++reports == 3 &&
                         mkdir("struck", 0700) == 0;
    FILE *const file = real(strikes && fault_is("lost_record") ? "/dev/null" : filename, modes);
    if (strikes)
        fputs("warning", file);
    return file;
}

/* Each of these gives another kind of wrong result. */
int MPI_Scan(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
             MPI_Comm comm)
{
    return (fault_is("wrong_results") ? PMPI_Allreduce : PMPI_Scan)(sendbuf, recvbuf, count,
                                                                    datatype, op, comm);
}

int MPI_Gatherv(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                const int recvcounts[], const int displs[], MPI_Datatype recvtype, int root,
                MPI_Comm comm)
{
    int rank = 0;
    PMPI_Comm_rank(comm, &rank);
    const int swapped[] = {recvcounts[rank == root], 0};
    return PMPI_Gatherv(sendbuf, sendcount, sendtype, recvbuf, recvcounts,
                        fault_is("wrong_results") ? swapped : displs, recvtype, root, comm);
}

/* It fills the gaps of a strided type too. */
int MPI_Bcast(void *buffer, int count, MPI_Datatype datatype, int root, MPI_Comm comm)
{
    const bool strikes_gaps = fault_is("wrong_results") && count == 6;
    return PMPI_Bcast(buffer, strikes_gaps ? 2 * count : count,
                      strikes_gaps ? MPI_DOUBLE : datatype, root, comm);
}

int MPI_Accumulate(const void *origin_addr, int origin_count, MPI_Datatype origin_datatype,
                   int target_rank, MPI_Aint target_disp, int target_count,
                   MPI_Datatype target_datatype, MPI_Op op, MPI_Win win)
{
    return PMPI_Accumulate(origin_addr, origin_count, origin_datatype, target_rank, target_disp,
                           target_count, target_datatype,
                           fault_is("wrong_results") ? MPI_REPLACE : op, win);
}

/* It updates the target, but fetches nothing. */
int MPI_Fetch_and_op(const void *origin_addr, void *result_addr, MPI_Datatype datatype,
                     int target_rank, MPI_Aint target_disp, MPI_Op op, MPI_Win win)
{
    if (fault_is("wrong_results"))
        return PMPI_Accumulate(origin_addr, 1, datatype, target_rank, target_disp, 1, datatype, op,
                               win);
    return PMPI_Fetch_and_op(origin_addr, result_addr, datatype, target_rank, target_disp, op, win);
}

/* It fetches, but never swaps. */
int MPI_Compare_and_swap(const void *origin_addr, const void *compare_addr, void *result_addr,
                         MPI_Datatype datatype, int target_rank, MPI_Aint target_disp, MPI_Win win)
{
    return PMPI_Compare_and_swap(fault_is("wrong_results") ? compare_addr : origin_addr,
                                 compare_addr, result_addr, datatype, target_rank, target_disp,
                                 win);
}

int MPI_Send(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm)
{
    return PMPI_Send(buf, count - (fault_is("wrong_results") && count == 48), datatype, dest, tag,
                     comm);
}
