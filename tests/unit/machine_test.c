#include "tests/unit/unit.h"

#include "common/files.h"
#include "harness/machine/resource_limits.h"
#include "harness/measure/placement.h"

#include <ftw.h>

#define TWO_SOCKETS                                                                                \
    "package:2 numa:1 l3:1(size=33554432) l2:4(size=1048576) l1:1(size=49152) core:1 pu:2"

static void assert_slots(const char *allowed, int cores, const int *processors, int count)
{
    struct machine *const machine = machine_synthetic(TWO_SOCKETS, allowed, &(struct error){0});
    assert_non_null(machine);
    assert_int_equal(machine_cores(machine), cores);
    for (int slot = 0; slot < count; slot++)
        assert_int_equal(machine_processor_of_slot(machine, slot), processors[slot]);
    machine_close(machine);
}

TEST(every_core_is_used_before_any_second_hardware_thread)
{
    assert_slots(NULL, 8, (const int[]){0, 2, 4, 6, 8, 10, 12, 14, 1, 3}, 10);
}

TEST(binding_stays_inside_a_partial_cpuset)
{
    assert_slots("3-5,9", 3, (const int[]){3, 4, 9, 5, 3}, 5);
    assert_null(machine_synthetic(TWO_SOCKETS, "40", &(struct error){0}));
}

TEST(caches_are_those_above_the_cores_in_use)
{
    struct machine *const machine = machine_synthetic(TWO_SOCKETS, NULL, &(struct error){0});
    assert_int_equal(machine_caches(machine).level_one, 48 * KIBI);
    assert_int_equal(machine_caches(machine).level_two, MEBI);
    assert_int_equal((int64_t)machine_last_cache(machine, 4), 32 * MEBI);
    assert_int_equal((int64_t)machine_last_cache(machine, 5), 64 * MEBI);
    assert_false(machine_is_oversubscribed(machine, 16));
    assert_true(machine_is_oversubscribed(machine, 17));
    machine_close(machine);
}

TEST(members_of_one_host_never_share_a_slot)
{
    const struct member members[] = {
        {"a", 1, "", false}, {"b", 1, "", false}, {"a", 1, "", false}, {"a", 2, "", false}};
    assert_int_equal(seat_of(members, 4, 0, 3).first_slot, 0);
    assert_int_equal(seat_of(members, 4, 2, 3).first_slot, 3);
    assert_int_equal(seat_of(members, 4, 2, 3).members_on_node, 3);
    assert_int_equal(seat_of(members, 4, 1, 3).node, 1);
    assert_int_equal(seat_of(members, 4, 3, 3).first_slot,
                     0); /* its launcher gave it cores of its own */
}

static void put(const char *root, const char *folder, const char *name, const char *text)
{
    char *const path = text_format("%s/%s", root, folder);
    struct error error;
    struct draft draft;
    assert_true(folder_make(path, &error) && draft_open(&draft, path, name, &error) &&
                fputs(text, draft.out) >= 0 && draft_commit(&draft, &error));
    free(path);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

TEST(the_tightest_cgroup_above_the_process_sets_the_allowance)
{
    char root[] = "/tmp/headroom-test-XXXXXX";
    assert_non_null(mkdtemp(root));
    put(root, "proc", "meminfo", "MemTotal: 9000000 kB\nMemAvailable: 8000000 kB\n");
    assert_near(resource_limits_read(root).memory_bytes, 8192e6, 0);
    put(root, "proc/self", "cgroup", "0::/job/step\n");
    put(root, "sys/fs/cgroup/job/step", "memory.max", "max\n");
    put(root, "sys/fs/cgroup/job", "memory.max", "1000000\n");
    put(root, "sys/fs/cgroup/job", "memory.stat", "anon 250000\nfile 700000\n");
    put(root, "sys/fs/cgroup/job", "cpu.max", "150000 100000\n");
    const struct resource_limits limits = resource_limits_read(root);
    nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    assert_near(limits.memory_bytes, 750000, 0);
    assert_string_equal(limits.memory_source, "its cgroup");
    assert_near(limits.cores, 1.5, 0);
}

int main(void)
{
    return RUN_TESTS(CASE(every_core_is_used_before_any_second_hardware_thread),
                     CASE(binding_stays_inside_a_partial_cpuset),
                     CASE(caches_are_those_above_the_cores_in_use),
                     CASE(members_of_one_host_never_share_a_slot),
                     CASE(the_tightest_cgroup_above_the_process_sets_the_allowance));
}
