/* The memory and cores that the kernel and this process's cgroups let it use. `root` goes before
 * /proc and /sys, and is "" outside tests. */
#ifndef HARNESS_MACHINE_RESOURCE_LIMITS_H
#define HARNESS_MACHINE_RESOURCE_LIMITS_H

struct resource_limits {
    double memory_bytes; /* still to be had without swapping */
    const char *memory_source;
    double cores; /* a cgroup's CPU quota, or infinity */
    double
        throttled_seconds; /* for which a quota has stopped processors so far, summed over them */
};

struct resource_limits resource_limits_read(const char *root);
/* What one memory domain can still give, or infinity if the kernel does not tell. */
double resource_limits_of_domain(const char *root, int domain);

#endif
