#include "harness/user/profile/own_time.h"

#include "common/clock.h"
#include "common/memory.h"

#include <dirent.h>
#include <fcntl.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define THREADS_FOLDER "/proc/self/task"
#define CALIBRATIONS 32
/* A shorter absence from the processor is not worth asking the kernel for its cause. */
#define NOTABLE_ABSENCE_SECONDS 200e-6
/* The process's clock may lack up to one tick of each other thread that is running. */
#define LONGEST_TICK_SECONDS 0.01

struct absences {
    double queued_seconds; /* for a processor; negative if the kernel does not say */
    long sleeps;
};

static struct {
    int threads;
    double reading_seconds; /* that the readings add to each stretch */
    double wall, process;   /* at the last reading */
    struct absences absences;
    struct thread_clock {
        clockid_t id;
        double seconds;
    } * clocks;
    int64_t clock_count;
    nlink_t folder_links; /* which grow with the threads */
} own;

/* 0 for a thread that has ended. */
static double read_clock(clockid_t id)
{
    struct timespec time = {0};
    clock_gettime(id, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

double own_time_of_thread(void)
{
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

static struct absences read_absences(void)
{
    char text[96] = "";
    struct rusage usage = {0};
    const int file = open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC);
    const bool is_read = file >= 0 && read(file, text, sizeof text - 1) > 0;
    if (file >= 0)
        close(file);
    char *rest = text;
    const bool is_known = is_read && strtoull(text, &rest, 10) > 0;
    getrusage(RUSAGE_THREAD, &usage);
    return (struct absences){is_known ? 1e-9 * (double)strtoull(rest, NULL, 10) : -1,
                             usage.ru_nvcsw};
}

/* Of the time for which the one thread was off its processor, the part that it slept. The rest
 * went to other ranks, or to a hypervisor. */
static double slept_seconds(double absent_seconds)
{
    if (own.threads > 1 || absent_seconds < NOTABLE_ABSENCE_SECONDS)
        return 0;
    const struct absences before = own.absences;
    own.absences = read_absences();
    const double queued = own.absences.queued_seconds - before.queued_seconds;
    return own.absences.sleeps > before.sleeps && before.queued_seconds >= 0 && queued >= 0
               ? fmax(0, absent_seconds - queued)
               : 0;
}

static void find_threads(void)
{
    struct stat status = {0};
    if (stat(THREADS_FOLDER, &status) != 0 || status.st_nlink == own.folder_links)
        return;
    DIR *const folder = opendir(THREADS_FOLDER);
    if (folder == NULL)
        return;
    own.folder_links = status.st_nlink;
    free(own.clocks);
    own.clocks = NULL;
    own.clock_count = 0;
    for (const struct dirent *item = readdir(folder); item != NULL; item = readdir(folder)) {
        const unsigned thread = (unsigned)strtoul(item->d_name, NULL, 10);
        if (thread == 0)
            continue;
        own.clocks = grow(own.clocks, own.clock_count, sizeof *own.clocks);
        /* Linux's number for the scheduler's clock of one thread. */
        own.clocks[own.clock_count++].id = (clockid_t)(~thread << 3 | 6);
    }
    closedir(folder);
}

void own_time_start(void)
{
    if (own.threads > 1)
        find_threads();
    else
        slept_seconds(clock_seconds() - own.wall - (clock_cpu_seconds() - own.process));
    for (int64_t i = 0; i < own.clock_count; i++)
        own.clocks[i].seconds = read_clock(own.clocks[i].id);
    own.wall = clock_seconds();
    own.process = clock_cpu_seconds();
}

/* The busiest thread sets the time. The process's clock covers threads that came and went. */
struct own_time own_time_stop(void)
{
    const double process = clock_cpu_seconds() - own.process;
    const double wall = clock_seconds() - own.wall;
    double busy = own.threads > 1 ? process / own.threads - LONGEST_TICK_SECONDS : process;
    for (int64_t i = 0; i < own.clock_count; i++)
        busy = fmax(busy, read_clock(own.clocks[i].id) - own.clocks[i].seconds);
    own.process += process;
    own.wall += wall;
    return (struct own_time){fmax(0, busy - own.reading_seconds), slept_seconds(wall - process)};
}

void own_time_prepare(int threads)
{
    own.threads = threads;
    own.absences = read_absences();
    double shortest = INFINITY;
    for (int i = 0; i < CALIBRATIONS; i++) {
        own_time_start();
        shortest = fmin(shortest, own_time_stop().busy_seconds);
    }
    own.reading_seconds = shortest;
}
