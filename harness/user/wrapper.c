#include "harness/user/wrapper.h"

#include "common/clock.h"
#include "common/files.h"
#include "common/json_file.h"
#include "common/memory.h"
#include "common/numbers.h"
#include "common/process.h"
#include "common/status.h"
#include "harness/user/profile_listener.h"
#include "harness/user/program_watch.h"
#include "harness/user/result_files.h"

#include <errno.h>
#include <fcntl.h>
#include <hwloc.h>
#include <math.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_OUTPUT_BYTES (64 * MEBI)
#define MAX_LOGGED_BYTES (64 * KIBI)
#define HELPER_GRACE_SECONDS 0.2 /* for a process such as tee to write its last lines */
#define MIN_BACKGROUND_SECONDS 0.025
#define START_FILE "start"

struct wrapper {
    struct arena *arena;
    struct wrapper_orders orders;
    const char *folder;
    int64_t rank;
    struct wrapped_rank place;
    struct testbed_rank *testbed; /* or NULL */
    int interruption;             /* the signal that was passed on to the program; or 0 */
    char *output;                 /* with room for the limit and two bytes more */
    int64_t bytes;
    struct wrapper_result result;
};

/* Each launcher has its own variable. Slurm's comes last, since a batch job sets it for mpiexec
 * too. */
static int64_t own_rank(void)
{
    static const char *const NAMES[] = {"OMPI_COMM_WORLD_RANK", "PMI_RANK",       "PMIX_RANK",
                                        "PALS_RANKID",          "FLUX_TASK_RANK", "PMI_ID",
                                        "SLURM_PROCID"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        const char *const value = getenv(NAMES[i]);
        if (value != NULL)
            return strtoll(value, NULL, 10);
    }
    return -1;
}

/* Whether the workers' processors were those of another machine's topology. hwloc decides, since
 * HWLOC_THISSYSTEM can say that a topology from a file is this machine's. */
static bool is_replayed(void)
{
    hwloc_topology_t topology = NULL;
    if ((getenv("HWLOC_SYNTHETIC") == NULL && getenv("HWLOC_XMLFILE") == NULL) ||
        hwloc_topology_init(&topology) != 0)
        return false;
    const bool replayed =
        hwloc_topology_load(topology) == 0 && !hwloc_topology_is_thissystem(topology);
    hwloc_topology_destroy(topology);
    return replayed;
}

static bool open_input(const struct wrapper *it, struct error *error)
{
    if (it->rank != 0 || it->orders.standard_input == NULL)
        return true;
    const int file = open(it->orders.standard_input, O_RDONLY);
    return (file >= 0 && dup2(file, STDIN_FILENO) >= 0 &&
            (file == STDIN_FILENO || close(file) == 0)) ||
           FAIL_ERRNO(error, "cannot read the program's input %s", it->orders.standard_input);
}

/* The program inherits all of this. */
static bool prepare_process(struct wrapper *it, struct error *error)
{
    if (it->rank < 0 || it->rank >= it->orders.rank_count)
        return FAIL(error, "the launcher does not tell a process its rank, as PMI_RANK would");
    if (!json_file_read(it->folder, arena_format(it->arena, WRAPPER_RANK_FILE, (long long)it->rank),
                        &WRAPPED_RANK_CODEC, it->arena, &it->place, error))
        return false;
    if (it->orders.is_on_testbed &&
        (it->testbed =
             testbed_rank_join(it->arena, it->folder, (int)it->rank, &it->orders, error)) == NULL)
        return false;
    const char *const cpus = is_replayed() ? "" : it->place.cpus;
    hwloc_bitmap_t set = hwloc_bitmap_alloc();
    hwloc_bitmap_list_sscanf(set, cpus);
    const int count = hwloc_bitmap_last(set) + 1;
    cpu_set_t *const mask = CPU_ALLOC(count);
    CPU_ZERO_S(CPU_ALLOC_SIZE(count), mask);
    for (int cpu = hwloc_bitmap_first(set); cpu >= 0; cpu = hwloc_bitmap_next(set, cpu))
        CPU_SET_S(cpu, CPU_ALLOC_SIZE(count), mask);
    const bool bound = *cpus == '\0' || sched_setaffinity(0, CPU_ALLOC_SIZE(count), mask) == 0 ||
                       FAIL_ERRNO(error, "cannot bind the program to the processors %s", cpus);
    CPU_FREE(mask);
    hwloc_bitmap_free(set);
    FOR_EACH (const struct named_text, variable, it->orders.environment)
        setenv(variable->name, variable->text, 1);
    if (it->orders.normal_pages)
        prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    const char *const folder = it->orders.working_folder;
    return bound && (chdir(folder) == 0 || FAIL_ERRNO(error, "cannot enter %s", folder)) &&
           open_input(it, error);
}

static _Noreturn void become_program(struct wrapper *it, int output)
{
    APPEND(it->arena, &it->orders.command, NULL);
    char *const *const list = (char *const *)it->orders.command.items;
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    struct error error;
    if (it->testbed != NULL && !testbed_become(it->testbed->user, it->testbed->group, &error)) {
        dprintf(STDERR_FILENO, "%s\n", error.text);
        _exit(EXIT_FAILED);
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    execvp(list[0], list);
    dprintf(STDERR_FILENO, "cannot run %s: %s\n", list[0], strerror(errno));
    _exit(EXIT_NOT_FOUND);
}

/* Takes in all that is ready, and passes the start of it on to the launcher. False at its end. */
static bool take_output(struct wrapper *it, int output)
{
    while (it->bytes <= MAX_OUTPUT_BYTES) {
        const ssize_t bytes =
            read(output, it->output + it->bytes, (size_t)(MAX_OUTPUT_BYTES + 1 - it->bytes));
        if (bytes <= 0)
            return bytes < 0;
        fwrite(it->output + it->bytes, 1,
               (size_t)larger(0, smaller(bytes, MAX_LOGGED_BYTES - it->bytes)), stdout);
        fflush(stdout);
        it->bytes += bytes;
    }
    return false;
}

static void pass_on_signals(struct wrapper *it, pid_t child, int signals)
{
    struct signalfd_siginfo signal;
    while (read(signals, &signal, sizeof signal) > 0) {
        if (signal.ssi_signo == SIGCHLD)
            continue;
        it->interruption = (int)signal.ssi_signo;
        kill(child, it->interruption);
    }
}

static bool has_ended(pid_t child)
{
    siginfo_t end = {0};
    return waitid(P_PID, (id_t)child, &end, WEXITED | WNOHANG | WNOWAIT) != 0 || end.si_pid != 0;
}

/* Returns once it has ended, without reaping it. What it leaves running may keep the pipe open, so
 * its end is known by SIGCHLD. */
static void follow_program(struct wrapper *it, struct program_watch *watch,
                           struct profile_listener *listener, int output, int signals)
{
    struct pollfd watched[] = {{.fd = output, .events = POLLIN},
                               {.fd = listener->socket, .events = POLLIN},
                               {.fd = signals, .events = POLLIN}};
    double next_sample = clock_seconds() + 0.05;
    while (!has_ended(watch->child)) {
        if (clock_seconds() >= next_sample)
            next_sample = watch_sample(watch);
        poll(watched, COUNT_OF(watched), milliseconds_until(next_sample, 2000));
        if (watched[0].revents != 0 && !take_output(it, output))
            watched[0].fd = -1;
        if (watched[1].revents != 0)
            profile_listener_serve(listener);
        if (it->bytes > MAX_OUTPUT_BYTES)
            kill(watch->child, SIGKILL);
        pass_on_signals(it, watch->child, signals);
    }
    pass_on_signals(it, watch->child, signals);
}

static bool ended_well(struct wrapper *it, int status, struct error *error)
{
    if (it->bytes > MAX_OUTPUT_BYTES)
        return FAIL(error, "the program printed more than 64 MiB, and was ended");
    if (it->interruption != 0)
        return FAIL(error, "the program was interrupted by signal %d (%s)", it->interruption,
                    strsignal(it->interruption));
    if (status == 0)
        return true;
    while (it->bytes > 0 && strchr(" \r\n=-*", it->output[it->bytes - 1]) != NULL)
        it->output[--it->bytes] = '\0';
    const char *const line_break = memrchr(it->output, '\n', (size_t)it->bytes);
    const char *const last = line_break != NULL ? line_break + 1 : it->output;
    const char *const colon = *last != '\0' ? ": " : "";
    return WIFSIGNALED(status) ? FAIL(error, "the program was killed by signal %d (%s)%s%.300s",
                                      WTERMSIG(status), strsignal(WTERMSIG(status)), colon, last)
                               : FAIL(error, "the program exited with status %d%s%.300s",
                                      WEXITSTATUS(status), colon, last);
}

static void read_counters(struct wrapper *it, const struct counters *counters)
{
    for (int i = 0; i < counters_count(counters); i++) {
        struct counter_result read;
        struct error error;
        struct wrapped_counter counter = {.value = NAN};
        if (counters_result(counters, i, &read, &error)) {
            counter.value = read.per_operation;
            counter.per_second = read.per_second;
            counter.domain = arena_text(it->arena, read.domain);
        } else {
            counter.reason = arena_text(it->arena, error.text);
            counter.is_optional = read.is_optional;
        }
        counter.name = arena_text(it->arena, read.name);
        APPEND(it->arena, &it->result.counters, counter);
    }
}

static bool run_program(struct wrapper *it, struct error *error)
{
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGCHLD);
    sigaddset(&awaited, SIGTERM);
    sigaddset(&awaited, SIGINT);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &awaited, NULL);
    const int signals = signalfd(-1, &awaited, SFD_NONBLOCK | SFD_CLOEXEC);
    int ends[2];
    if (signals < 0 || pipe2(ends, O_CLOEXEC) != 0 || fcntl(ends[0], F_SETFL, O_NONBLOCK) != 0)
        return FAIL_ERRNO(error, "cannot start the program");
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    struct program_watch watch = watch_start(it->arena, it->rank == 0);
    watch.memory.idle = it->orders.idle;
    struct counters *const counters =
        counters_open_inherited(it->orders.counters, it->place.counts_host);
    struct profile_listener listener =
        profile_listener_open(it->arena, &it->orders, counters, &it->result);
    listener.testbed = it->testbed;
    if (it->testbed != NULL)
        testbed_rank_follow(it->testbed, &watch, listener.start);
    watch.child = fork();
    if (watch.child == 0)
        become_program(it, ends[1]);
    if (watch.child < 0) {
        error_set_errno(error, "cannot start the program");
        profile_listener_close(&listener);
        counters_close(counters);
        return false;
    }
    close(ends[1]);
    follow_program(it, &watch, &listener, ends[0], signals);
    it->result.wall_seconds = clock_seconds() - listener.start;
    profile_listener_close(&listener);
    read_counters(it, counters);
    counters_close(counters);
    watch_sample(&watch);
    int status = 0;
    waitpid(watch.child, &status, 0);
    take_output(it, ends[0]);
    const double own_cpu_seconds = usage_cpu_seconds(RUSAGE_CHILDREN);
    subreaper_end_children(HELPER_GRACE_SECONDS);
    const double left_cpu_seconds = usage_cpu_seconds(RUSAGE_CHILDREN) - own_cpu_seconds;
    take_output(it, ends[0]);
    if (it->testbed != NULL)
        it->result.emulated = testbed_rank_finish(it->testbed, it->result.wall_seconds);
    it->result.conditions = watch_finish(&watch, it->result.wall_seconds, it->orders.threads);
    it->result.moved = threads_moved(it->arena, watch.threads, watch.cpus);
    it->result.memory = memory_watch_finish(&watch.memory);
    sigprocmask(SIG_UNBLOCK, &awaited, NULL);
    return ended_well(it, status, error) &&
           (it->orders.number != NULL ||
            left_cpu_seconds < fmax(it->result.wall_seconds, MIN_BACKGROUND_SECONDS) ||
            FAIL(error, "the program ended while its work went on in the background, so its wall "
                        "time says nothing: let it `wait` for what it starts"));
}

/* The supervisor or the alarm ends a wait that is in vain. Opening the folder makes a network file
 * system look again. */
static void await_file(const struct wrapper *it, const char *name)
{
    const char *const path = arena_format(it->arena, "%s/%s", it->folder, name);
    for (double pause = 2e-3; access(path, F_OK) != 0; pause = fmin(2 * pause, 0.1)) {
        sleep_seconds(pause);
        close(open(it->folder, O_RDONLY | O_CLOEXEC));
    }
}

/* Any rank may write a result file, so rank 0 looks before the first starts and after the last has
 * ended. */
static bool note_result_files(const struct wrapper *it, struct result_files *files,
                              struct error *error)
{
    if (it->rank > 0) {
        await_file(it, START_FILE);
        return true;
    }
    struct draft start;
    return result_files_note(it->arena, &it->orders, files, error) &&
           draft_open(&start, it->folder, START_FILE, error) && draft_commit(&start, error);
}

static bool wrap(struct wrapper *it, struct error *error)
{
    const bool has_files = it->orders.result_file != NULL;
    struct result_files files = {0};
    if (!prepare_process(it, error) || (has_files && !note_result_files(it, &files, error)) ||
        !run_program(it, error) ||
        !program_output_scan(it->arena, it->output, (size_t)it->bytes, &it->orders, &it->result,
                             error))
        return false;
    if (!has_files || it->rank > 0)
        return true;
    for (int64_t rank = 1; rank < it->orders.rank_count; rank++)
        await_file(it, arena_format(it->arena, WRAPPER_RESULT_FILE, (long long)rank));
    return result_files_scan(it->arena, &it->orders, &files, &it->result, error);
}

int command_wrap(const struct catalog *catalog, int count, char **arguments)
{
    const char *const folder = count > 1 ? arguments[1] : "";
    struct wrapper it = {.arena = catalog->arena, .folder = folder};
    struct error error;
    if (!json_file_read(folder, WRAPPER_ORDERS_FILE, &WRAPPER_ORDERS_CODEC, it.arena, &it.orders,
                        &error))
        return complain(EXIT_USAGE, "wrap is started by `headroom run`, not by hand");
    /* The supervisor enforces the deadline. The alarm ends a wrapper that has lost its supervisor.
     */
    alarm((unsigned)fmin(it.orders.deadline + 15, 1e9));
    it.rank = it.orders.rank_count == 1 ? 0 : own_rank();
    it.output = arena_adopt(it.arena, allocate(MAX_OUTPUT_BYTES + 2, 1));
    const char *const name = arena_format(it.arena, WRAPPER_RESULT_FILE, (long long)it.rank);
    if (wrap(&it, &error) &&
        json_file_write(folder, name, &WRAPPER_RESULT_CODEC, &it.result, &error))
        return EXIT_FINE;
    channel_send(&(struct report_channel){.folder = folder}, &(struct report){.abort = error.text});
    return EXIT_FAILED;
}
