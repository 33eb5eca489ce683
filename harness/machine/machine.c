#include "harness/machine/machine.h"

#include "common/memory.h"
#include "common/numbers.h"
#include "common/text.h"

#include <hwloc.h>
#include <omp.h>
#include <stdlib.h>

struct machine {
    hwloc_topology_t topology;
    hwloc_bitmap_t allowed;
    int cores;
    int processors;
    hwloc_obj_t *slots; /* the allowed processors, in slot order */
};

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
                     hwloc_topology_get_topology_cpuset(machine->topology));
    const int total = hwloc_bitmap_weight(machine->allowed);
    if (total < 1) {
        error_set(error, "hwloc finds no processor that this process may use");
        machine_close(machine);
        return NULL;
    }
    machine->slots = allocate(total, sizeof(hwloc_obj_t));
    for (int place = 0; machine->processors < total; place++) {
        for (hwloc_obj_t unit = hwloc_get_obj_by_type(machine->topology, HWLOC_OBJ_PU, 0);
             unit != NULL; unit = unit->next_cousin) {
            if (hwloc_bitmap_isset(machine->allowed, unit->os_index) &&
                place_in_core(machine, unit) == place)
                machine->slots[machine->processors++] = unit;
        }
        if (place == 0)
            machine->cores = machine->processors;
    }
    return machine;
}

static struct machine *load(const char *synthetic, struct error *error)
{
    struct machine *const machine = allocate(1, sizeof *machine);
    machine->allowed = hwloc_bitmap_alloc_full();
    if (hwloc_topology_init(&machine->topology) == 0 &&
        (synthetic == NULL || hwloc_topology_set_synthetic(machine->topology, synthetic) == 0) &&
        hwloc_topology_load(machine->topology) == 0)
        return machine;
    error_set_errno(error, "hwloc cannot load the topology");
    machine_close(machine);
    return NULL;
}

/* Under OMP_PROC_BIND or OMP_PLACES the OpenMP runtime has pinned this process to its first place
 * before main, and every child would inherit that. The places together are what is allowed. */
static void undo_openmp_binding(const struct machine *machine)
{
    for (int place = 0; place < omp_get_num_places(); place++) {
        const int count = omp_get_place_num_procs(place);
        int *const numbers = allocate(count, sizeof *numbers);
        omp_get_place_proc_ids(place, numbers);
        for (int i = 0; i < count; i++)
            hwloc_bitmap_set(machine->allowed, (unsigned)numbers[i]);
        free(numbers);
    }
    hwloc_set_cpubind(machine->topology, machine->allowed, HWLOC_CPUBIND_THREAD);
}

struct machine *machine_open(struct error *error)
{
    struct machine *const machine = load(NULL, error);
    if (machine == NULL)
        return NULL;
    hwloc_get_cpubind(machine->topology, machine->allowed, HWLOC_CPUBIND_THREAD);
    if (omp_get_proc_bind() != omp_proc_bind_false)
        undo_openmp_binding(machine);
    return order_slots(machine, error);
}

struct machine *machine_synthetic(const char *description, const char *allowed, struct error *error)
{
    struct machine *const machine = load(description, error);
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
    free(machine->slots);
    free(machine);
}

int machine_cores(const struct machine *machine)
{
    return machine->cores;
}

static int64_t cache_bytes(const struct machine *machine, hwloc_obj_type_t type, int64_t unknown)
{
    for (hwloc_obj_t above = machine->slots[0]; above != NULL; above = above->parent) {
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

double machine_last_cache(const struct machine *machine, int slots)
{
    double bytes = 0;
    hwloc_obj_t previous = NULL;
    for (int slot = 0; slot < smaller(slots, machine->cores); slot++) {
        hwloc_obj_t last = NULL;
        for (hwloc_obj_t above = machine->slots[slot]; above != NULL; above = above->parent)
            last = hwloc_obj_type_is_dcache(above->type) ? above : last;
        if (last != NULL && last != previous)
            bytes += (double)last->attr->cache.size;
        previous = last;
    }
    return bytes > 0 ? bytes : 32 * MEBI; /* some virtual machines hide their caches */
}

uint64_t machine_allowed_hash(const struct machine *machine)
{
    uint64_t hash = 0;
    for (int slot = 0; slot < machine->processors; slot++) {
        uint64_t state = hash + machine->slots[slot]->os_index;
        hash = random_next(&state);
    }
    return hash;
}

int machine_processor_of_slot(const struct machine *machine, int slot)
{
    return (int)machine->slots[slot % machine->processors]->os_index;
}

int machine_processors(const struct machine *machine)
{
    return machine->processors;
}

bool machine_is_oversubscribed(const struct machine *machine, int slots)
{
    return slots > machine->processors;
}

bool machine_bind(const struct machine *machine, int first_slot, int threads,
                  char cpus[CPU_LIST_BYTES], struct error *error)
{
    hwloc_bitmap_t all = hwloc_bitmap_alloc();
    int bound = 0;
    omp_set_dynamic(0);
#pragma omp parallel num_threads(threads) reduction(+ : bound)
    {
        hwloc_const_bitmap_t wanted =
            machine->slots[(first_slot + omp_get_thread_num()) % machine->processors]->cpuset;
        hwloc_bitmap_t read_back = hwloc_bitmap_alloc();
        hwloc_set_cpubind(machine->topology, wanted, HWLOC_CPUBIND_THREAD);
        hwloc_get_cpubind(machine->topology, read_back, HWLOC_CPUBIND_THREAD);
        bound += hwloc_bitmap_isequal(wanted, read_back);
#pragma omp critical
        hwloc_bitmap_or(all, all, read_back);
        hwloc_bitmap_free(read_back);
    }
    hwloc_bitmap_list_snprintf(cpus, CPU_LIST_BYTES, all);
    hwloc_bitmap_free(all);
    return bound == threads ||
           FAIL(error, "only %d of a rank's %d threads could be bound to a core", bound, threads);
}

json_t *machine_json(const struct machine *machine, bool whole)
{
    char allowed[CPU_LIST_BYTES];
    hwloc_bitmap_list_snprintf(allowed, sizeof allowed, machine->allowed);
    const char *model = NULL;
    for (hwloc_obj_t above = machine->slots[0]; above && !model; above = above->parent)
        model = hwloc_obj_get_info_by_name(above, "CPUModel");
    const struct caches caches = machine_caches(machine);
    json_t *const summary =
        json_pack("{s:o, s:i, s:i, s:i, s:i, s:s, s:I, s:I, s:I}", "cpu",
                  text_json(model ? model : "unknown"), "packages",
                  hwloc_get_nbobjs_by_type(machine->topology, HWLOC_OBJ_PACKAGE), "numa_nodes",
                  hwloc_get_nbobjs_by_type(machine->topology, HWLOC_OBJ_NUMANODE), "cores",
                  machine->cores, "processors", machine->processors, "allowed", allowed, "l1_bytes",
                  (json_int_t)caches.level_one, "l2_bytes", (json_int_t)caches.level_two,
                  "last_cache_bytes", (json_int_t)machine_last_cache(machine, machine->cores));
    char *xml = NULL;
    int bytes = 0;
    if (whole && hwloc_topology_export_xmlbuffer(machine->topology, &xml, &bytes, 0) == 0) {
        json_object_set_new(summary, "xml", text_json(xml));
        hwloc_free_xmlbuffer(machine->topology, xml);
    }
    return summary;
}

bool machine_is_near(const char *root, const char *bus, const char *cpus)
{
    char *const path = text_format("%s/sys/bus/pci/devices/%s/local_cpulist", root, bus);
    FILE *const file = fopen(path, "r");
    free(path);
    if (file == NULL)
        return false;
    char list[1024];
    hwloc_bitmap_t local = hwloc_bitmap_alloc();
    hwloc_bitmap_t own = hwloc_bitmap_alloc();
    const bool near =
        fscanf(file, "%1023s", list) == 1 && hwloc_bitmap_list_sscanf(local, list) == 0 &&
        hwloc_bitmap_list_sscanf(own, cpus) == 0 && hwloc_bitmap_intersects(local, own);
    hwloc_bitmap_free(local);
    hwloc_bitmap_free(own);
    fclose(file);
    return near;
}
