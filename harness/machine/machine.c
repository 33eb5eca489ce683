#include "harness/machine/machine.h"

#include "common/memory.h"
#include "common/numbers.h"
#include "harness/machine/topology.h"

#include <hwloc.h>
#include <omp.h>
#include <stdlib.h>

/* How many allowed processors come before this one in its core. */
static int place_in_core(const struct machine *machine, hwloc_obj_t processor)
{
    hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(machine->topology, HWLOC_OBJ_CORE, processor);
    int place = 0;
    for (hwloc_obj_t other = processor->prev_cousin;
         core != NULL && other != NULL && hwloc_bitmap_isset(core->cpuset, other->os_index);
         other = other->prev_cousin)
        place += hwloc_bitmap_isset(machine->allowed, other->os_index);
    return place;
}

static struct machine *order_slots(struct machine *machine, struct error *error)
{
    hwloc_bitmap_and(machine->allowed, machine->allowed,
                     hwloc_topology_get_allowed_cpuset(machine->topology));
    const int total = hwloc_bitmap_weight(machine->allowed);
    if (total < 1) {
        error_set(error, "hwloc finds no processor that this process may use");
        machine_close(machine);
        return NULL;
    }
    struct slots *const slots = &machine->slots;
    slots->processors = allocate(total, sizeof(hwloc_obj_t));
    for (int place = 0; slots->count < total; place++) {
        for (hwloc_obj_t unit = hwloc_get_obj_by_type(machine->topology, HWLOC_OBJ_PU, 0);
             unit != NULL; unit = unit->next_cousin) {
            if (hwloc_bitmap_isset(machine->allowed, unit->os_index) &&
                place_in_core(machine, unit) == place)
                slots->processors[slots->count++] = unit;
        }
        if (place == 0)
            slots->cores = slots->count;
    }
    return machine;
}

static bool ask_for_devices(hwloc_topology_t topology)
{
    /* These would start each vendor's runtime, only to name devices that PCI lists anyway. */
    static const char *const RUNTIMES[] = {"opencl", "cuda", "nvml", "rsmi", "levelzero"};
    for (size_t i = 0; i < COUNT_OF(RUNTIMES); i++)
        hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST,
                                      RUNTIMES[i]);
    return hwloc_topology_set_type_filter(topology, HWLOC_OBJ_PCI_DEVICE,
                                          HWLOC_TYPE_FILTER_KEEP_IMPORTANT) == 0;
}

/* The disallowed parts are kept, so that ranks in different cgroups number the caches alike. */
static struct machine *load(const char *synthetic, bool with_devices, struct error *error)
{
    struct machine *const machine = allocate(1, sizeof *machine);
    machine->allowed = hwloc_bitmap_alloc_full();
    if (hwloc_topology_init(&machine->topology) == 0 &&
        hwloc_topology_set_flags(machine->topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED) == 0 &&
        (!with_devices || ask_for_devices(machine->topology)) &&
        (synthetic == NULL || hwloc_topology_set_synthetic(machine->topology, synthetic) == 0) &&
        hwloc_topology_load(machine->topology) == 0)
        return machine;
    error_set_errno(error, "hwloc cannot load the topology");
    machine_close(machine);
    return NULL;
}

/* Under OMP_PROC_BIND or OMP_PLACES the OpenMP runtime has pinned this process to its first place
 * before main, and every child would inherit that. The places together are what is allowed. */
static void allow_openmp_places(const struct machine *machine)
{
    for (int place = 0; place < omp_get_num_places(); place++) {
        const int count = omp_get_place_num_procs(place);
        int *const numbers = allocate(count, sizeof *numbers);
        omp_get_place_proc_ids(place, numbers);
        for (int i = 0; i < count; i++)
            hwloc_bitmap_set(machine->allowed, (unsigned)numbers[i]);
        free(numbers);
    }
}

struct machine *machine_open(int options, struct error *error)
{
    struct machine *const machine = load(NULL, (options & MACHINE_WITH_DEVICES) != 0, error);
    if (machine == NULL)
        return NULL;
    if ((options & MACHINE_UNPINNED) == 0)
        hwloc_get_cpubind(machine->topology, machine->allowed, HWLOC_CPUBIND_THREAD);
    if (omp_get_proc_bind() != omp_proc_bind_false) {
        allow_openmp_places(machine);
        if ((options & MACHINE_AS_BOUND) == 0)
            hwloc_set_cpubind(machine->topology, machine->allowed, HWLOC_CPUBIND_THREAD);
    }
    return order_slots(machine, error);
}

struct machine *machine_synthetic(const char *description, const char *allowed, struct error *error)
{
    struct machine *const machine = load(description, false, error);
    if (machine == NULL)
        return NULL;
    if (allowed != NULL)
        hwloc_bitmap_list_sscanf(machine->allowed, allowed);
    return order_slots(machine, error);
}

void machine_close(struct machine *machine)
{
    if (machine == NULL)
        return;
    if (machine->topology != NULL)
        hwloc_topology_destroy(machine->topology);
    hwloc_bitmap_free(machine->allowed);
    free(machine->slots.processors);
    free(machine);
}

int machine_cores(const struct machine *machine)
{
    return machine->slots.cores;
}

int machine_all_cores(const struct machine *machine)
{
    return hwloc_get_nbobjs_by_type(machine->topology, HWLOC_OBJ_CORE);
}

static int64_t cache_bytes(const struct machine *machine, hwloc_obj_type_t type, int64_t unknown)
{
    for (hwloc_obj_t above = machine->slots.processors[0]; above != NULL; above = above->parent) {
        if (above->type == type && above->attr->cache.size > 0)
            return (int64_t)above->attr->cache.size;
    }
    return unknown;
}

struct caches machine_caches(const struct machine *machine)
{
    return (struct caches){cache_bytes(machine, HWLOC_OBJ_L1CACHE, 32 * KIBI),
                           cache_bytes(machine, HWLOC_OBJ_L2CACHE, 512 * KIBI)};
}

double machine_last_cache(const struct machine *machine, int cores)
{
    double bytes = 0;
    hwloc_obj_t previous = NULL;
    for (int core = 0; core < smaller(cores, machine->slots.cores); core++) {
        hwloc_obj_t last = last_cache_above(machine->slots.processors[core]);
        if (last != NULL && last != previous)
            bytes += (double)last->attr->cache.size;
        previous = last;
    }
    return bytes > 0 ? bytes : UNKNOWN_CACHE_BYTES;
}

uint64_t machine_allowed_hash(const struct machine *machine)
{
    uint64_t hash = 0;
    for (int slot = 0; slot < machine->slots.count; slot++) {
        uint64_t state = hash + machine->slots.processors[slot]->os_index;
        hash = random_next(&state);
    }
    return hash;
}

bool machine_is_replayed(const struct machine *machine)
{
    return !hwloc_topology_is_thissystem(machine->topology);
}

bool machine_is_oversubscribed(const struct machine *machine, int threads)
{
    return threads > machine->slots.count;
}

static const struct codec_field TOPOLOGY_FIELDS[] = {
    {FIELD(struct node_topology, cpu), .is_required = true},
    {FIELD(struct node_topology, packages)},
    {FIELD(struct node_topology, numa_nodes)},
    {FIELD(struct node_topology, cores)},
    {FIELD(struct node_topology, processors)},
    {FIELD(struct node_topology, allowed), .is_required = true},
    {FIELD(struct node_topology, l1_bytes)},
    {FIELD(struct node_topology, l2_bytes)},
    {FIELD(struct node_topology, last_cache_bytes)},
    {FIELD(struct node_topology, xml), .if_zero = ZERO_IS_ABSENT},
    {0}};
const struct codec NODE_TOPOLOGY_CODEC = STRUCT_CODEC(struct node_topology, TOPOLOGY_FIELDS);

struct node_topology machine_describe(struct arena *arena, const struct machine *machine,
                                      bool with_xml)
{
    char allowed[CPU_LIST_BYTES];
    hwloc_bitmap_list_snprintf(allowed, sizeof allowed, machine->allowed);
    const char *model = NULL;
    for (hwloc_obj_t above = machine->slots.processors[0]; above && !model; above = above->parent)
        model = hwloc_obj_get_info_by_name(above, "CPUModel");
    const struct caches caches = machine_caches(machine);
    struct node_topology summary = {
        .cpu = arena_text(arena, model != NULL ? model : "unknown"),
        .packages = hwloc_get_nbobjs_by_type(machine->topology, HWLOC_OBJ_PACKAGE),
        .numa_nodes = hwloc_get_nbobjs_by_type(machine->topology, HWLOC_OBJ_NUMANODE),
        .cores = machine->slots.cores,
        .processors = machine->slots.count,
        .allowed = arena_text(arena, allowed),
        .l1_bytes = caches.level_one,
        .l2_bytes = caches.level_two,
        .last_cache_bytes = (int64_t)machine_last_cache(machine, machine->slots.cores)};
    char *xml = NULL;
    int bytes = 0;
    if (with_xml && hwloc_topology_export_xmlbuffer(machine->topology, &xml, &bytes, 0) == 0) {
        summary.xml = arena_text(arena, xml);
        hwloc_free_xmlbuffer(machine->topology, xml);
    }
    return summary;
}

bool machine_is_near(const struct machine *machine, const char *bus, int processor)
{
    hwloc_obj_t device = hwloc_get_pcidev_by_busidstring(machine->topology, bus);
    return device != NULL &&
           hwloc_bitmap_isset(processors_near(machine, device), (unsigned)processor);
}
