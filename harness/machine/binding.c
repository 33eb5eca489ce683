#include "harness/machine/binding.h"

#include "common/memory.h"
#include "common/numbers.h"
#include "harness/machine/domains.h"
#include "harness/machine/topology.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MAX_NEAR_DEVICES = 64 };

/* PCI classes and vendors, as pci.ids lists them. */
enum {
    CLASS_NETWORK = 0x02,
    CLASS_INFINIBAND = 0x0c06,
    CLASS_VGA = 0x0300,
    CLASS_3D = 0x0302,
    CLASS_DISPLAY = 0x0380,
    CLASS_ACCELERATOR = 0x1200
};
enum { VENDOR_AMD = 0x1002, VENDOR_NVIDIA = 0x10de, VENDOR_INTEL = 0x8086 };

/* A server's management chip is a VGA device too, but of another vendor. */
static bool is_of_kind(hwloc_obj_t device, enum near_device kind)
{
    const int class = device->attr->pcidev.class_id;
    const int vendor = device->attr->pcidev.vendor_id;
    if (kind == NEAR_NETWORK_CARD)
        return class >> 8 == CLASS_NETWORK || class == CLASS_INFINIBAND;
    return class == CLASS_3D || class == CLASS_DISPLAY || class == CLASS_ACCELERATOR ||
           (class == CLASS_VGA &&
            (vendor == VENDOR_AMD || vendor == VENDOR_NVIDIA || vendor == VENDOR_INTEL));
}

/* Lists the processors near each device that has allowed ones. A network card on a much slower PCI
 * link than the fastest is taken for the management port, and left out. */
static int list_devices(const struct machine *machine, enum near_device kind,
                        hwloc_const_cpuset_t *near)
{
    hwloc_obj_t first = hwloc_get_next_pcidev(machine->topology, NULL);
    double fastest = 0;
    for (hwloc_obj_t device = first; device != NULL; device = device->next_cousin) {
        if (kind == NEAR_NETWORK_CARD && is_of_kind(device, kind))
            fastest = fmax(fastest, device->attr->pcidev.linkspeed);
    }
    int count = 0;
    for (hwloc_obj_t device = first; device != NULL && count < MAX_NEAR_DEVICES;
         device = device->next_cousin) {
        if (is_of_kind(device, kind) && device->attr->pcidev.linkspeed >= 0.75 * fastest &&
            hwloc_bitmap_intersects(processors_near(machine, device), machine->allowed))
            near[count++] = processors_near(machine, device);
    }
    return count;
}

/* The allowed processors within a set. The caller frees them. */
static struct slots slots_within(const struct machine *machine, hwloc_const_cpuset_t set)
{
    struct slots within = {.processors = allocate(machine->slots.count, sizeof(hwloc_obj_t))};
    for (int slot = 0; slot < machine->slots.count; slot++) {
        if (!hwloc_bitmap_isset(set, machine->slots.processors[slot]->os_index))
            continue;
        within.processors[within.count++] = machine->slots.processors[slot];
        within.cores += slot < machine->slots.cores;
    }
    return within;
}

/* The ranks that take their processors from one set, and one rank's place among them. */
struct share {
    hwloc_const_cpuset_t processors;
    int ranks, rank;
};

/* Deals the ranks evenly to the devices, or with bind=compact all to the first. */
static struct share share_near(const struct binding_request *request, int rank,
                               const hwloc_const_cpuset_t *near, int devices)
{
    const int used = request->policy == BIND_COMPACT ? 1 : devices;
    struct share share = {.processors = near[rank * used / request->ranks]};
    for (int other = 0; other < request->ranks; other++) {
        const bool same =
            hwloc_bitmap_isequal(near[other * used / request->ranks], share.processors);
        share.ranks += same;
        share.rank += same && other < rank;
    }
    return share;
}

/* Ranks move to the devices only if every one of them finds cores there. Ranks that are spread move
 * to network cards only if each is one thread and has a card to itself: otherwise they would give
 * up the memory bandwidth of the rest of the node. */
static struct share share_of(const struct machine *machine, const struct binding_request *request)
{
    hwloc_const_cpuset_t near[MAX_NEAR_DEVICES];
    const int devices =
        request->near != NEAR_NOTHING ? list_devices(machine, request->near, near) : 0;
    bool moves = devices > 0 && (request->near == NEAR_GPU || request->policy == BIND_COMPACT ||
                                 (request->threads == 1 && request->ranks <= devices));
    for (int rank = 0; moves && rank < request->ranks; rank++) {
        const struct share share = share_near(request, rank, near, devices);
        const struct slots slots = slots_within(machine, share.processors);
        moves = share.ranks * request->threads <= slots.cores;
        free(slots.processors);
    }
    return moves ? share_near(request, request->rank, near, devices)
                 : (struct share){machine->allowed, request->ranks, request->rank};
}

/* Threads fill the cores in passes. The threads of a last pass that leaves cores free are spread at
 * even distances in the topology's order, which balances packages, memory domains and caches alike.
 */
static hwloc_obj_t processor_of(const struct machine *machine,
                                const struct binding_request *request, const struct share *share,
                                int thread)
{
    const struct slots slots = slots_within(machine, share->processors);
    const int64_t cores = larger(slots.cores, 1);
    const int64_t all = (int64_t)share->ranks * request->threads;
    const int64_t in_full_passes = all - all % cores;
    int64_t slot = (int64_t)share->rank * request->threads + thread;
    if (request->policy == BIND_SPREAD && slot >= in_full_passes &&
        in_full_passes + cores <= slots.count)
        slot = in_full_passes + (slot - in_full_passes) * cores / larger(all - in_full_passes, 1);
    hwloc_obj_t processor = slots.processors[slot % larger(slots.count, 1)];
    free(slots.processors);
    return processor;
}

int binding_processor(const struct machine *machine, const struct binding_request *request,
                      int thread)
{
    const struct share share = share_of(machine, request);
    return (int)processor_of(machine, request, &share, thread)->os_index;
}

/* The package that holds all of the processors, or -1. */
static int package_of(const struct machine *machine, hwloc_const_cpuset_t set)
{
    for (hwloc_obj_t it = hwloc_get_obj_by_type(machine->topology, HWLOC_OBJ_PACKAGE, 0);
         it != NULL; it = it->next_cousin) {
        if (hwloc_bitmap_isincluded(set, it->cpuset))
            return (int)it->os_index;
    }
    return -1;
}

/* The memory domain that is the home of all of the processors, or -1. */
static int home_of(const struct machine *machine, hwloc_const_cpuset_t set)
{
    const int home = domain_home(machine, hwloc_bitmap_first(set));
    for (int at = hwloc_bitmap_first(set); at >= 0; at = hwloc_bitmap_next(set, at)) {
        if (domain_home(machine, at) != home)
            return -1;
    }
    return home;
}

/* Adds the domains in which the calling thread's first touch puts pages. They are enough to show an
 * interleaving. */
static void touch_memory(const struct machine *machine, hwloc_nodeset_t domains)
{
    const size_t bytes = 64 * (size_t)getpagesize();
    void *const pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (pages == MAP_FAILED)
        return;
    hwloc_bitmap_t found = hwloc_bitmap_alloc();
    if (hwloc_get_area_memlocation(machine->topology, pages, bytes, found,
                                   HWLOC_MEMBIND_BYNODESET) == 0)
        hwloc_bitmap_or(domains, domains, found);
    hwloc_bitmap_free(found);
    munmap(pages, bytes);
}

void binding_describe(const struct machine *machine, hwloc_const_cpuset_t set,
                      struct binding *binding)
{
    *binding = (struct binding){.first_processor = hwloc_bitmap_first(set),
                                .package = package_of(machine, set),
                                .numa = home_of(machine, set),
                                .last_cache = -1};
#if HWLOC_API_VERSION >= 0x20400
    binding->core_kind = hwloc_cpukinds_get_by_cpuset(machine->topology, set, 0);
#endif
    hwloc_bitmap_list_snprintf(binding->cpus, sizeof binding->cpus, set);
    for (hwloc_obj_t unit = hwloc_get_obj_by_type(machine->topology, HWLOC_OBJ_PU, 0); unit != NULL;
         unit = unit->next_cousin) {
        hwloc_obj_t cache = last_cache_above(unit);
        if (cache == NULL || !hwloc_bitmap_isset(set, unit->os_index))
            continue;
        if (binding->last_cache < 0)
            binding->first_cache = (int)cache->logical_index;
        binding->last_cache = (int)cache->logical_index;
    }
}

bool binding_apply(const struct machine *machine, const struct binding_request *request,
                   struct binding *binding, struct error *error)
{
    const struct share share = share_of(machine, request);
    const bool binds = request->policy != BIND_LAUNCHER;
    hwloc_bitmap_t all = hwloc_bitmap_alloc();
    hwloc_bitmap_t domains = hwloc_bitmap_alloc();
    int bound = 0;
    omp_set_dynamic(0);
#pragma omp parallel num_threads(request->threads) reduction(+ : bound)
    {
        hwloc_const_bitmap_t wanted =
            binds ? processor_of(machine, request, &share, omp_get_thread_num())->cpuset
                  : machine->allowed;
        hwloc_bitmap_t read_back = hwloc_bitmap_dup(wanted);
        if (binds)
            hwloc_set_cpubind(machine->topology, wanted, HWLOC_CPUBIND_THREAD);
        if (!machine_is_replayed(machine))
            hwloc_get_cpubind(machine->topology, read_back, HWLOC_CPUBIND_THREAD);
        bound += !binds || hwloc_bitmap_isequal(wanted, read_back);
#pragma omp critical
        {
            hwloc_bitmap_or(all, all, read_back);
            if (!machine_is_replayed(machine))
                touch_memory(machine, domains);
        }
        hwloc_bitmap_free(read_back);
    }
    binding_describe(machine, all, binding);
    hwloc_bitmap_list_snprintf(binding->memory, sizeof binding->memory, domains);
    hwloc_bitmap_free(domains);
    hwloc_bitmap_free(all);
    return bound == request->threads ||
           FAIL(error, "only %d of a rank's %d threads could be bound to a core", bound,
                request->threads);
}

int binding_move_near(const struct machine *machine, const char *device)
{
    hwloc_obj_t found = hwloc_get_pcidev_by_busidstring(machine->topology, device);
    if (found == NULL)
        return -1;
    const struct slots near = slots_within(machine, processors_near(machine, found));
    hwloc_obj_t processor = near.processors[0];
    free(near.processors);
    return processor != NULL && hwloc_set_cpubind(machine->topology, processor->cpuset,
                                                  HWLOC_CPUBIND_THREAD) == 0
               ? (int)processor->os_index
               : -1;
}

double binding_cache_bytes(const struct machine *machine, const bool *used, int count)
{
    hwloc_obj_t own = last_cache_above(machine->slots.processors[0]);
    double bytes = 0;
    for (int i = 0; own != NULL && i < count; i++) {
        hwloc_obj_t cache = hwloc_get_obj_by_depth(machine->topology, own->depth, (unsigned)i);
        bytes += used[i] && cache != NULL ? (double)cache->attr->cache.size : 0;
    }
    return bytes > 0 ? bytes : UNKNOWN_CACHE_BYTES;
}
