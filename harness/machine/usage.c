#include "harness/machine/usage.h"

#include "common/memory.h"
#include "harness/machine/sysfs.h"

#include <dirent.h>
#include <glob.h>
#include <linux/tcp.h>
#include <math.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* schedstat has the nanoseconds spent running, then those spent on the run queue. */
double usage_runqueue_seconds(void)
{
    char *const line = sysfs_line("/proc/thread-self", "schedstat");
    const double nanoseconds = strtod(line + strcspn(line, " "), NULL);
    free(line);
    return 1e-9 * nanoseconds;
}

int usage_running_threads(void)
{
    glob_t threads = {0};
    glob("/proc/self/task/*", GLOB_NOSORT, NULL, &threads);
    int running = 0;
    for (size_t i = 0; i < threads.gl_pathc; i++) {
        char *const line = sysfs_line(threads.gl_pathv[i], "stat");
        const char *const name_end = line != NULL ? strrchr(line, ')') : NULL;
        running += name_end != NULL && strncmp(name_end, ") R", 3) == 0;
        free(line);
    }
    globfree(&threads);
    return running;
}

double usage_peak_bytes(int who)
{
    struct rusage usage = {0};
    getrusage(who, &usage);
    return 1024.0 * (double)usage.ru_maxrss;
}

double usage_cpu_seconds(int who)
{
    struct rusage usage = {0};
    getrusage(who, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           1e-6 * (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

/* A processor's line in /proc/stat has user, nice, system, idle, iowait, irq, softirq and steal. */
double usage_steal_seconds(const char *root, int processor)
{
    char *const path = text_format("%s/proc/stat", root);
    FILE *const file = fopen(path, "re");
    free(path);
    if (file == NULL)
        return 0;
    char label[24];
    const size_t length = (size_t)snprintf(label, sizeof label, "cpu%d ", processor);
    char line[512];
    double ticks = 0;
    while (fgets(line, sizeof line, file) != NULL && strncmp(line, "cpu", 3) == 0) {
        char *rest = line + length;
        for (int column = 0; column < 8 && strncmp(line, label, length) == 0; column++)
            ticks = strtod(rest, &rest);
    }
    fclose(file);
    return ticks / (double)sysconf(_SC_CLK_TCK);
}

static void read_kibibytes(const char *line, const char *label, double *bytes)
{
    if (strncmp(line, label, strlen(label)) == 0)
        *bytes = 1024 * strtod(line + strlen(label), NULL);
}

/* Each mapping in smaps starts with its addresses, and ends with its flags, among which `hg` stands
 * for MADV_HUGEPAGE. */
struct huge_page_usage usage_huge_pages(const char *root)
{
    struct huge_page_usage total = {0};
    char *const path = text_format("%s/proc/self/smaps", root);
    FILE *const file = fopen(path, "re");
    free(path);
    if (file == NULL)
        return total;
    struct huge_page_usage mapping = {0};
    const uint64_t huge = (uint64_t)pages_huge_bytes(root);
    double possible_bytes = 0; /* of the huge pages that lie wholly inside the mapping */
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, file) > 0;) {
        char *rest = NULL;
        const uint64_t first = (strtoull(line, &rest, 16) + huge - 1) / huge;
        if (*rest == '-') {
            const uint64_t end = strtoull(rest + 1, NULL, 16) / huge;
            possible_bytes = end > first ? (double)((end - first) * huge) : 0;
        }
        read_kibibytes(line, "Anonymous:", &mapping.asked_bytes);
        read_kibibytes(line, "AnonHugePages:", &mapping.obtained_bytes);
        if (strncmp(line, "VmFlags:", strlen("VmFlags:")) == 0 && strstr(line, " hg") != NULL) {
            total.asked_bytes += fmin(mapping.asked_bytes, possible_bytes);
            total.obtained_bytes += mapping.obtained_bytes;
        }
    }
    free(line);
    fclose(file);
    return total;
}

static struct resident_memory read_resident(const char *process, const char *name)
{
    struct resident_memory it = {0};
    char *const path = text_format("/proc/%s/%s", process, name);
    FILE *const file = fopen(path, "re");
    free(path);
    char line[256];
    while (file != NULL && fgets(line, sizeof line, file) != NULL) {
        read_kibibytes(line, "Anonymous:", &it.anonymous);
        read_kibibytes(line, "RssAnon:", &it.anonymous);
        read_kibibytes(line, "RssFile:", &it.files);
        read_kibibytes(line, "RssShmem:", &it.shared);
    }
    if (file != NULL)
        fclose(file);
    return it;
}

struct resident_memory usage_resident(const char *process)
{
    return read_resident(process, "status");
}

double usage_anonymous_bytes(void)
{
    return read_resident("self", "smaps_rollup").anonymous;
}

double usage_tcp_bytes(void)
{
    DIR *const files = opendir("/proc/self/fd");
    if (files == NULL)
        return 0;
    double bytes = 0;
    for (const struct dirent *file = readdir(files); file != NULL; file = readdir(files)) {
        struct tcp_info info = {0};
        if (file->d_name[0] != '.' && getsockopt((int)strtol(file->d_name, NULL, 10), IPPROTO_TCP,
                                                 TCP_INFO, &info, &(socklen_t){sizeof info}) == 0)
            bytes += (double)info.tcpi_bytes_received;
    }
    closedir(files);
    return bytes;
}

bool usage_has_psm3(const char *root)
{
    char *const path = text_format("%s/proc/self/maps", root);
    FILE *const file = fopen(path, "re");
    free(path);
    if (file == NULL)
        return false;
    bool found = false;
    char *line = NULL;
    for (size_t room = 0; !found && getline(&line, &room, file) > 0;)
        found = strstr(line, "/dev/shm/psm3_") != NULL;
    free(line);
    fclose(file);
    return found;
}

bool usage_clock(struct arena *arena, const char *root, int processor,
                 struct processor_clock *clock)
{
    const char *const folder =
        arena_format(arena, "%s/sys/devices/system/cpu/cpu%d/cpufreq", root, processor);
    /* These files are in kilohertz, and a missing one reads as NaN. */
    *clock = (struct processor_clock){
        .governor = arena_adopt(arena, sysfs_line(folder, "scaling_governor")),
        .hertz = 1e3 * sysfs_number(folder, "scaling_cur_freq"),
        .min_hertz = 1e3 * sysfs_number(folder, "cpuinfo_min_freq"),
        .max_hertz = 1e3 * sysfs_number(folder, "cpuinfo_max_freq")};
    return isfinite(clock->hertz + clock->min_hertz + clock->max_hertz);
}
