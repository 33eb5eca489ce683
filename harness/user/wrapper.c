#include "harness/user/wrapper.h"

#include "common/clock.h"
#include "common/json_file.h"
#include "common/memory.h"
#include "common/numbers.h"
#include "common/process.h"
#include "common/status.h"
#include "harness/measure/counters.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <hwloc.h>
#include <math.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_OUTPUT_BYTES (64 * MEBI)
#define MAX_LOGGED_BYTES (64 * KIBI)

struct wrapper {
    struct arena *arena;
    struct wrapper_orders orders;
    int64_t rank;
    char *output; /* with room for the limit and two bytes more */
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

/* The program inherits all of this. */
static bool prepare_process(const struct wrapper *it, struct error *error)
{
    if (it->rank < 0 || it->rank >= it->orders.ranks.count)
        return FAIL(error, "the launcher does not tell a process its rank, as PMI_RANK would");
    const char *const cpus = it->orders.ranks.items[it->rank].cpus;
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
    return bound && (chdir(folder) == 0 || FAIL_ERRNO(error, "cannot enter %s", folder));
}

static _Noreturn void become_program(struct wrapper *it, int output)
{
    APPEND(it->arena, &it->orders.command, NULL);
    char *const *const list = (char *const *)it->orders.command.items;
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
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

/* Returns its status as waitpid gives it. What it leaves running may keep the pipe open, so its end
 * is known by SIGCHLD. */
static int follow_program(struct wrapper *it, pid_t child, int output, int signals)
{
    struct pollfd watched[] = {{.fd = output, .events = POLLIN}, {.fd = signals, .events = POLLIN}};
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        poll(watched, COUNT_OF(watched), -1);
        if (watched[0].revents != 0 && !take_output(it, output))
            watched[0].fd = -1;
        if (it->bytes > MAX_OUTPUT_BYTES)
            kill(child, SIGKILL);
        struct signalfd_siginfo signal;
        if (read(signals, &signal, sizeof signal) > 0 && signal.ssi_signo != SIGCHLD)
            kill(child, (int)signal.ssi_signo);
    }
    take_output(it, output);
    return status;
}

static bool ended_well(struct wrapper *it, int status, struct error *error)
{
    if (it->bytes > MAX_OUTPUT_BYTES)
        return FAIL(error, "the program printed more than 64 MiB, and was ended");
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
    struct counters *const counters =
        counters_open_inherited(it->orders.counters, it->orders.ranks.items[it->rank].counts_host);
    const double start = clock_seconds();
    const pid_t child = fork();
    if (child == 0)
        become_program(it, ends[1]);
    if (child < 0)
        error_set_errno(error, "cannot start the program");
    close(ends[1]);
    const int status = child > 0 ? follow_program(it, child, ends[0], signals) : 0;
    it->result.wall_seconds = clock_seconds() - start;
    counters_stop_inherited(counters, it->result.wall_seconds);
    read_counters(it, counters);
    counters_close(counters);
    return child > 0 && ended_well(it, status, error);
}

/* The newest file that matches, and when it was written; or NULL and 0. */
static const char *newest_result_file(const struct wrapper *it, double *time)
{
    glob_t found = {0};
    const char *newest = NULL;
    *time = 0;
    glob(it->orders.result_file, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct stat status;
        if (stat(found.gl_pathv[i], &status) != 0 || !S_ISREG(status.st_mode))
            continue;
        const double written =
            (double)status.st_mtim.tv_sec + 1e-9 * (double)status.st_mtim.tv_nsec;
        newest = written > *time ? found.gl_pathv[i] : newest;
        *time = fmax(*time, written);
    }
    const char *const path = arena_text(it->arena, newest);
    globfree(&found);
    return path;
}

/* A file that was there before the start holds another run's result. */
static bool scan_result_file(struct wrapper *it, double time_before, struct error *error)
{
    double time = 0;
    const char *const path = newest_result_file(it, &time);
    if (time <= time_before)
        return FAIL(error, "the program did not write its result file %s", it->orders.result_file);
    char *const text = arena_adopt(it->arena, text_read_file(path, error));
    return text != NULL &&
           program_output_scan(it->arena, text, strlen(text), &it->orders, &it->result, error);
}

static bool wrap(struct wrapper *it, struct error *error)
{
    if (!prepare_process(it, error))
        return false;
    const bool reads_file = it->rank == 0 && it->orders.result_file != NULL;
    double time_before = 0;
    if (reads_file)
        newest_result_file(it, &time_before);
    return run_program(it, error) &&
           program_output_scan(it->arena, it->output, (size_t)it->bytes, &it->orders, &it->result,
                               error) &&
           (!reads_file || scan_result_file(it, time_before, error));
}

int command_wrap(const struct catalog *catalog, int count, char **arguments)
{
    const char *const folder = count > 1 ? arguments[1] : "";
    struct wrapper it = {.arena = catalog->arena};
    struct error error;
    if (!json_file_read(folder, WRAPPER_ORDERS_FILE, &WRAPPER_ORDERS_CODEC, it.arena, &it.orders,
                        &error))
        return complain(EXIT_USAGE, "wrap is started by `headroom run`, not by hand");
    /* The supervisor enforces the deadline. The alarm ends a wrapper that has lost its supervisor.
     */
    alarm((unsigned)fmin(it.orders.deadline + 15, 1e9));
    it.rank = it.orders.ranks.count == 1 ? 0 : own_rank();
    it.output = arena_adopt(it.arena, allocate(MAX_OUTPUT_BYTES + 2, 1));
    const char *const name = arena_format(it.arena, WRAPPER_RESULT_FILE, (long long)it.rank);
    if (wrap(&it, &error) &&
        json_file_write(folder, name, &WRAPPER_RESULT_CODEC, &it.result, &error))
        return EXIT_FINE;
    channel_send(&(struct report_channel){.folder = folder}, &(struct report){.abort = error.text});
    return EXIT_FAILED;
}
