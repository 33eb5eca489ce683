#include "harness/user/program_watch.h"

#include "common/clock.h"
#include "harness/machine/resource_limits.h"
#include "harness/machine/sysfs.h"

#include <ctype.h>
#include <dirent.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* A look takes the program's processor for a moment, so looks get rarer as the run gets longer. */
#define MIN_PAUSE_SECONDS 0.05
#define MAX_PAUSE_SECONDS 2
#define PAUSE_SHARE 0.125
#define STAT_PROCESSOR_FIELD 39

/* The time for which any process has run on these processors. */
static double busy_seconds(struct numbers cpus)
{
    FILE *const file = fopen("/proc/stat", "re");
    char line[512];
    double ticks = 0;
    while (file != NULL && fgets(line, sizeof line, file) != NULL && strncmp(line, "cpu", 3) == 0) {
        char *rest = line + 3;
        const double number = isdigit((unsigned char)*rest) ? strtod(rest, &rest) : -1;
        double busy = 0;
        for (int column = 0; column < 3; column++) /* user, nice and system */
            busy += strtod(rest, &rest);
        FOR_EACH (const double, cpu, cpus)
            ticks += *cpu == number ? busy : 0;
    }
    if (file != NULL)
        fclose(file);
    return ticks / (double)sysconf(_SC_CLK_TCK);
}

static double own_seconds(void)
{
    return usage_cpu_seconds(RUSAGE_SELF) + usage_cpu_seconds(RUSAGE_CHILDREN);
}

struct program_watch watch_start(struct arena *arena, bool with_ports)
{
    struct program_watch it = {.arena = arena,
                               .cpus = thread_cpus(arena, 0),
                               .ports = with_ports ? ports_list(arena, "") : (struct host_ports){0},
                               .throttled_seconds = resource_limits_read("").throttled_seconds,
                               .waiting_cpu = sched_getcpu()};
    FOR_EACH (const double, cpu, it.cpus)
        APPEND(arena, &it.steal_seconds, usage_steal_seconds("", (int)*cpu));
    it.busy_seconds = busy_seconds(it.cpus);
    it.own_seconds = own_seconds();
    it.start = clock_seconds();
    return it;
}

static int last_cpu(struct arena *scratch, const char *thread_folder, int otherwise)
{
    /* The second field is a name in parentheses, which may hold spaces. */
    const char *field = strrchr(arena_adopt(scratch, sysfs_line(thread_folder, "stat")), ')');
    for (int i = 2; field != NULL && i < STAT_PROCESSOR_FIELD; i++)
        field = strchr(field + 1, ' ');
    return field != NULL ? (int)strtol(field, NULL, 10) : otherwise;
}

static void sample_thread(struct program_watch *it, struct arena *scratch, const char *folder)
{
    const char *const line = arena_adopt(scratch, sysfs_line(folder, "schedstat"));
    const double waited = 1e-9 * strtod(line + strcspn(line, " "), NULL);
    const int64_t place = index_add(it->arena, &it->thread_folders, folder);
    if (place == it->threads.count)
        APPEND(it->arena, &it->threads, (struct watched_thread){0});
    struct watched_thread *const thread = &it->threads.items[place];
    thread->ran_seconds = fmax(thread->ran_seconds, 1e-9 * strtod(line, NULL));
    thread->waited_seconds = fmax(thread->waited_seconds, waited);
    thread_note_cpus(it->arena, thread,
                     thread_cpus(scratch, (int)strtol(basename(folder), NULL, 10)));
    if (waited > it->longest_wait_seconds) {
        it->longest_wait_seconds = waited;
        it->waiting_cpu = last_cpu(scratch, folder, it->waiting_cpu);
    }
}

/* Samples a process's threads, unless they are our own, and adds its children to the list. */
static void sample_process(struct program_watch *it, struct arena *scratch, const char *process,
                           struct texts *processes)
{
    DIR *const threads = opendir(arena_format(scratch, "/proc/%s/task", process));
    if (threads == NULL)
        return;
    for (const struct dirent *entry = readdir(threads); entry != NULL; entry = readdir(threads)) {
        if (entry->d_name[0] == '.')
            continue;
        const char *const folder =
            arena_format(scratch, "/proc/%s/task/%s", process, entry->d_name);
        if (strcmp(process, "self") != 0)
            sample_thread(it, scratch, folder);
        char *children = arena_adopt(scratch, sysfs_line(folder, "children"));
        while (children != NULL && isdigit((unsigned char)*children))
            APPEND(scratch, processes, strsep(&children, " "));
    }
    closedir(threads);
    if (strcmp(process, "self") != 0)
        memory_watch_sample(&it->memory, process);
}

/* A processor slows down whenever the program waits, so the highest rate that was seen counts. */
static void sample_clock(struct program_watch *it, struct arena *scratch)
{
    struct clock_conditions now = {.rank.cpu = it->waiting_cpu};
    if (!usage_clock(scratch, "", now.rank.cpu, &now.clock) ||
        (it->clock != NULL && it->clock->clock.hertz >= now.clock.hertz))
        return;
    now.clock.governor = arena_text(it->arena, now.clock.governor);
    it->clock = arena_copy(it->arena, &now, 1, sizeof now);
}

double watch_sample(struct program_watch *it)
{
    struct arena scratch = {0};
    struct texts processes = {0};
    APPEND(&scratch, &processes, "self");
    if (it->child > 0) /* some kernels do not list children */
        texts_add(&scratch, &processes, "%d", it->child);
    struct text_index seen = {0};
    for (int64_t i = 0; i < processes.count; i++) {
        const int64_t count = seen.count;
        if (index_add(&scratch, &seen, processes.items[i]) == count)
            sample_process(it, &scratch, processes.items[i], &processes);
    }
    sample_clock(it, &scratch);
    arena_release(&scratch);
    const double now = clock_seconds();
    return now + fmin(MAX_PAUSE_SECONDS, fmax(MIN_PAUSE_SECONDS, PAUSE_SHARE * (now - it->start)));
}

static struct lost_time *most_stolen(const struct program_watch *it)
{
    struct lost_time *const most = NEW(it->arena, struct lost_time, .rank.cpu = it->waiting_cpu);
    for (int64_t i = 0; i < it->cpus.count; i++) {
        const int cpu = (int)it->cpus.items[i];
        const double seconds = usage_steal_seconds("", cpu) - it->steal_seconds.items[i];
        if (seconds > most->seconds)
            *most = (struct lost_time){.seconds = seconds, .rank.cpu = cpu};
    }
    return most;
}

/* A program's threads and processes also wait for each other, which is no contention. So the loss
 * is at most the time for which others ran on its processors. */
static double contended_seconds(const struct program_watch *it, int threads)
{
    const double others =
        busy_seconds(it->cpus) - it->busy_seconds - (own_seconds() - it->own_seconds);
    double waited = 0;
    FOR_EACH (const struct watched_thread, thread, it->threads)
        waited += thread->waited_seconds;
    return fmax(0, fmin(others, fmax(it->longest_wait_seconds, waited / threads)));
}

struct conditions *watch_finish(const struct program_watch *it, double seconds, int threads)
{
    const struct worst_rank rank = {.cpu = it->waiting_cpu};
    struct conditions *const conditions =
        NEW(it->arena, struct conditions, .seconds = seconds, .clock = it->clock,
            .ports = it->ports, .steal = most_stolen(it));
    conditions->runqueue =
        NEW(it->arena, struct lost_time, fmin(seconds, contended_seconds(it, threads)), 0, rank);
    const struct resource_limits limits = resource_limits_read("");
    if (isfinite(limits.cores))
        conditions->throttling =
            NEW(it->arena, struct lost_time, limits.throttled_seconds - it->throttled_seconds,
                limits.cores, rank);
    if (it->ports.count > 0)
        ports_count_since(it->ports, "");
    return conditions;
}

static void take_longer(struct lost_time **worst, struct lost_time *lost, const char *host)
{
    if (lost == NULL || (*worst != NULL && (*worst)->seconds >= lost->seconds))
        return;
    lost->rank.host = host;
    *worst = lost;
}

static double clock_share(const struct clock_conditions *it)
{
    return it != NULL && it->clock.max_hertz > 0 ? it->clock.hertz / it->clock.max_hertz : INFINITY;
}

void conditions_take_worst(struct conditions *all, const struct conditions *rank, const char *host)
{
    all->seconds = fmax(all->seconds, rank->seconds);
    take_longer(&all->runqueue, rank->runqueue, host);
    take_longer(&all->throttling, rank->throttling, host);
    take_longer(&all->steal, rank->steal, host);
    if (clock_share(rank->clock) < clock_share(all->clock)) {
        all->clock = rank->clock;
        all->clock->rank.host = host;
    }
    if (all->ports.count == 0)
        all->ports = rank->ports;
}
