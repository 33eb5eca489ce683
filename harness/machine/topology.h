/* The inside of a machine, which only the files of this folder see. */
#ifndef HARNESS_MACHINE_TOPOLOGY_H
#define HARNESS_MACHINE_TOPOLOGY_H

#include <hwloc.h>

/* Processors in the order in which busy threads get them: one hardware thread of each core, in the
 * topology's order, and then the cores' further hardware threads. */
struct slots {
    hwloc_obj_t *processors;
    int count;
    int cores;
};

struct machine {
    hwloc_topology_t topology;
    hwloc_bitmap_t allowed;
    struct slots slots;
};

/* Some virtual machines hide their caches. This much last-level cache is assumed there. */
#define UNKNOWN_CACHE_BYTES (32 << 20)

/* The outermost cache above a processor, or NULL. */
static inline hwloc_obj_t last_cache_above(hwloc_obj_t processor)
{
    hwloc_obj_t last = NULL;
    for (hwloc_obj_t above = processor; above != NULL; above = above->parent)
        last = hwloc_obj_type_is_dcache(above->type) ? above : last;
    return last;
}

/* The processors that are local to a PCI device. */
static inline hwloc_const_cpuset_t processors_near(const struct machine *machine,
                                                   hwloc_obj_t device)
{
    return hwloc_get_non_io_ancestor_obj(machine->topology, device)->cpuset;
}

#endif
