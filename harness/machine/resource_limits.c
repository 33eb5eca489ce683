#include "harness/machine/resource_limits.h"

#include "common/memory.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The number in column `column` of the first line that starts with `label`; else NaN, which no
 * comparison below accepts. "max" and "-1", for no limit, are NaN too. */
static double read_number(const char *folder, const char *name, const char *label, int column)
{
    char *const path = text_format("%s/%s", folder, name);
    FILE *const file = fopen(path, "re");
    free(path);
    if (file == NULL)
        return NAN;
    double value = NAN;
    char line[256];
    while (fgets(line, sizeof line, file) != NULL) {
        if (strncmp(line, label, strlen(label)) != 0)
            continue;
        const char *const start = column == 0 ? line + strlen(label) : line + strcspn(line, " ");
        char *end = NULL;
        const double number = strtod(start, &end);
        value = end != start && number >= 0 ? number : NAN;
        break;
    }
    fclose(file);
    return value;
}

static void apply_cgroup(struct resource_limits *limits, const char *folder)
{
    /* Page cache is given back on demand, so only anonymous and shared memory count as taken. Of
     * each pair, the first is cgroup v2's file and the second v1's. */
    const double limit = fmin(read_number(folder, "memory.max", "", 0),
                              read_number(folder, "memory.limit_in_bytes", "", 0));
    const double taken = fmax(read_number(folder, "memory.stat", "anon ", 0) +
                                  fmax(0, read_number(folder, "memory.stat", "shmem ", 0)),
                              read_number(folder, "memory.stat", "total_rss ", 0) +
                                  fmax(0, read_number(folder, "memory.stat", "total_shmem ", 0)));
    const double left = limit - fmax(taken, 0);
    if (left < limits->memory_bytes) {
        limits->memory_bytes = fmax(left, 0);
        limits->memory_source = "its cgroup";
    }
    const double quota =
        fmin(read_number(folder, "cpu.max", "", 0) / read_number(folder, "cpu.max", "", 1),
             read_number(folder, "cpu.cfs_quota_us", "", 0) /
                 read_number(folder, "cpu.cfs_period_us", "", 0));
    limits->cores = fmin(limits->cores, quota);
    const double throttled = fmax(1e-6 * read_number(folder, "cpu.stat", "throttled_usec ", 0),
                                  1e-9 * read_number(folder, "cpu.stat", "throttled_time ", 0));
    limits->throttled_seconds += fmax(throttled, 0);
}

/* A line of /proc/self/cgroup is number:controllers:path. Every ancestor's limit holds too. */
static void apply_hierarchy(struct resource_limits *limits, const char *root, char *line)
{
    strsep(&line, ":");
    const char *const controllers = strsep(&line, ":");
    char *const path = strsep(&line, "\n");
    for (char *end = path != NULL ? strchr(path, '\0') : NULL; end != NULL;
         end = strrchr(path, '/')) {
        *end = '\0';
        char *const folder = text_format("%s/sys/fs/cgroup/%s%s", root, controllers, path);
        apply_cgroup(limits, folder);
        free(folder);
    }
}

struct resource_limits resource_limits_read(const char *root)
{
    struct resource_limits limits = {
        .memory_bytes =
            fmin(INFINITY, 1024 * read_number(root, "proc/meminfo", "MemAvailable:", 0)),
        .memory_source = "the machine",
        .cores = INFINITY};
    char *const path = text_format("%s/proc/self/cgroup", root);
    FILE *const file = fopen(path, "re");
    free(path);
    if (file == NULL)
        return limits;
    char line[4096];
    while (fgets(line, sizeof line, file) != NULL)
        apply_hierarchy(&limits, root, line);
    fclose(file);
    return limits;
}

static double domain_bytes(const char *root, int domain, const char *name)
{
    char *const path = text_format("sys/devices/system/node/node%d/meminfo", domain);
    char *const label = text_format("Node %d %s:", domain, name);
    const double bytes = 1024 * read_number(root, path, label, 0);
    free(path);
    free(label);
    return bytes;
}

/* The kernel keeps up to a twentieth of a domain in reserve. */
double resource_limits_of_domain(const char *root, int domain)
{
    const double bytes =
        domain_bytes(root, domain, "MemFree") + domain_bytes(root, domain, "Active(file)") +
        domain_bytes(root, domain, "Inactive(file)") - domain_bytes(root, domain, "MemTotal") / 20;
    return isnan(bytes) ? INFINITY : fmax(bytes, 0);
}
