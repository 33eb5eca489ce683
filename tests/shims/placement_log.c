/* Preloaded by the lab. When a worker first gives up memory at its largest, this keeps what the
 * kernel says of it: its numa_maps in PID.pages, and its threads' processors in PID.cpus. UCX takes
 * munmap for itself unless UCX_MEM_EVENTS=no. */
#include <dirent.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

static FILE *create(const char *extension)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%d.%s", getenv("PLACEMENT_LOG"), getpid(), extension);
    FILE *const file = fopen(path, "w");
    if (file == NULL)
        abort();
    return file;
}

static void log_placement(void)
{
    FILE *const maps = fopen("/proc/self/numa_maps", "r");
    DIR *const threads = opendir("/proc/self/task");
    if (maps == NULL || threads == NULL)
        abort();
    FILE *const pages = create("pages");
    for (char line[4096]; fgets(line, sizeof line, maps) != NULL;)
        fputs(line, pages);
    FILE *const cpus = create("cpus");
    for (const struct dirent *it = readdir(threads); it != NULL; it = readdir(threads)) {
        cpu_set_t set;
        const pid_t thread = (pid_t)strtol(it->d_name, NULL, 10);
        if (thread == 0 || sched_getaffinity(thread, sizeof set, &set) != 0 || CPU_COUNT(&set) > 1)
            continue;
        for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
            if (CPU_ISSET(cpu, &set))
                fprintf(cpus, "%d\n", cpu);
        }
    }
    fclose(cpus);
    fclose(pages);
    fclose(maps);
    closedir(threads);
}

int munmap(void *addr, size_t len)
{
    static long largest;
    struct rusage usage;
    if (len >= 4 << 20 && getenv("PMI_RANK") != NULL && getrusage(RUSAGE_SELF, &usage) == 0 &&
        usage.ru_maxrss > largest + 4096) {
        largest = usage.ru_maxrss;
        log_placement();
    }
    return (int)syscall(SYS_munmap, addr, len);
}
