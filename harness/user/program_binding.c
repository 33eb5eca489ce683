#include "harness/user/program_binding.h"

#include "harness/machine/binding.h"

#include <hwloc.h>
#include <math.h>
#include <sched.h>
#include <string.h>

#define MAX_CPUS 16384
/* Of the busiest thread's time. A shell or a library's idle helper has less. */
#define WORKING_SHARE 0.1

struct numbers thread_cpus(struct arena *arena, int thread)
{
    cpu_set_t mask[MAX_CPUS / CPU_SETSIZE] = {0};
    sched_getaffinity(thread, sizeof mask, mask);
    const int count = CPU_COUNT_S(sizeof mask, mask);
    struct numbers cpus = {0};
    for (int cpu = 0; cpus.count < count; cpu++) {
        if (CPU_ISSET_S(cpu, sizeof mask, mask))
            APPEND(arena, &cpus, cpu);
    }
    return cpus;
}

void thread_note_cpus(struct arena *arena, struct watched_thread *thread, struct numbers cpus)
{
    if (cpus.count == 0) /* it has just ended */
        return;
    if (cpus.count == thread->cpus.count &&
        memcmp(cpus.items, thread->cpus.items, (size_t)cpus.count * sizeof *cpus.items) == 0)
        thread->steady_cpus = thread->cpus;
    else
        thread->cpus =
            (struct numbers){.items = arena_copy(arena, cpus.items, cpus.count, sizeof *cpus.items),
                             .count = cpus.count};
}

static void add_cpus(hwloc_bitmap_t set, struct numbers cpus)
{
    FOR_EACH (const double, cpu, cpus)
        hwloc_bitmap_set(set, (unsigned)*cpu);
}

static struct moved_rank *describe(struct arena *arena, hwloc_const_bitmap_t set)
{
    struct binding binding = {.package = -1, .numa = -1};
    hwloc_bitmap_list_snprintf(binding.cpus, sizeof binding.cpus, set);
    struct machine *const machine = machine_open(MACHINE_AS_BOUND, &(struct error){0});
    if (machine != NULL)
        binding_describe(machine, set, &binding);
    machine_close(machine);
    return NEW(arena, struct moved_rank, arena_text(arena, binding.cpus), binding.package,
               binding.numa);
}

struct moved_rank *threads_moved(struct arena *arena, struct watched_threads threads,
                                 struct numbers given)
{
    double longest = 0;
    FOR_EACH (const struct watched_thread, thread, threads)
        longest = fmax(longest, thread->ran_seconds);
    hwloc_bitmap_t used = hwloc_bitmap_alloc();
    hwloc_bitmap_t allowed = hwloc_bitmap_alloc();
    add_cpus(allowed, given);
    int working = 0;
    FOR_EACH (const struct watched_thread, thread, threads) {
        if (thread->steady_cpus.count > 0 && thread->ran_seconds >= WORKING_SHARE * longest) {
            add_cpus(used, thread->steady_cpus);
            working++;
        }
    }
    const int count = hwloc_bitmap_weight(used);
    const bool has_moved =
        !hwloc_bitmap_isincluded(used, allowed) || (count < working && count < given.count);
    struct moved_rank *const moved = has_moved ? describe(arena, used) : NULL;
    hwloc_bitmap_free(used);
    hwloc_bitmap_free(allowed);
    return moved;
}
