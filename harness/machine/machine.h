/* This host's processors, caches and devices, as hwloc sees them. */
#ifndef HARNESS_MACHINE_MACHINE_H
#define HARNESS_MACHINE_MACHINE_H

#include "common/codec.h"

#include <stdint.h>

/* Room for a list of processors, such as "0-3,8". */
#define CPU_LIST_BYTES 192

struct machine;

/* The sizes in bytes of the caches above the first allowed core. */
struct caches {
    int64_t level_one;
    int64_t level_two;
};

enum machine_option {
    MACHINE_WITH_DEVICES = 1, /* also find the PCI devices, which takes longer */
    MACHINE_UNPINNED = 2,     /* allow all that the cgroup allows, however the launcher pinned us */
    MACHINE_AS_BOUND = 4,     /* leave the OpenMP runtime's own binding in place */
};

/* Opens the part of the machine that this process may use. `options` is a sum of the above.
 * Returns NULL on failure. HWLOC_SYNTHETIC or HWLOC_XMLFILE replays another machine. */
struct machine *machine_open(int options, struct error *error);
/* Opens an hwloc synthetic topology. `allowed` is a list such as "2-5,8", or NULL for all. */
struct machine *machine_synthetic(const char *description, const char *allowed,
                                  struct error *error);
void machine_close(struct machine *machine);

/* Whether the topology is a replayed one, and not that of this host. */
bool machine_is_replayed(const struct machine *machine);
int machine_cores(const struct machine *machine);
/* With those that this process may not use. */
int machine_all_cores(const struct machine *machine);
struct caches machine_caches(const struct machine *machine);
/* The bytes of last-level cache above the first `cores` allowed cores. */
double machine_last_cache(const struct machine *machine, int cores);
/* The hash is equal for processes of one host that are allowed the same processors. */
uint64_t machine_allowed_hash(const struct machine *machine);
/* Whether so many busy threads would put two on one hardware thread. */
bool machine_is_oversubscribed(const struct machine *machine, int threads);
/* Whether the PCI device at an address such as "0000:c1:00.0" is local to a processor. The machine
 * must have been opened with its devices. */
bool machine_is_near(const struct machine *machine, const char *bus, int processor);

/* A summary of the topology; `with_xml` adds hwloc's whole description. */
struct node_topology {
    const char *cpu;
    int packages, numa_nodes, cores, processors;
    const char *allowed;
    int64_t l1_bytes, l2_bytes, last_cache_bytes;
    const char *xml; /* may be NULL */
};
extern const struct codec NODE_TOPOLOGY_CODEC;
struct node_topology machine_describe(struct arena *arena, const struct machine *machine,
                                      bool with_xml);

#endif
