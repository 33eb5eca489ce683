#include "tests/unit/fake_root.h"

#include "common/files.h"
#include "harness/machine/domains.h"
#include "harness/machine/resource_limits.h"
#include "harness/measure/placement.h"

#define TWO_SOCKETS                                                                                \
    "package:2 numa:1 l3:1(size=33554432) l2:4(size=1048576) l1:1(size=49152) core:1 pu:2"

#define CHIPLETS "package:2 numa:4 l3:2(size=33554432) core:8 pu:2"

static void assert_processors(struct machine *machine, struct binding_request request,
                              const int *processors)
{
    assert_non_null(machine);
    for (request.rank = 0; request.rank < request.ranks; request.rank++) {
        for (int thread = 0; thread < request.threads; thread++)
            assert_int_equal(binding_processor(machine, &request, thread), *processors++);
    }
}

static void assert_slots(const char *allowed, int cores, const int *processors, int count)
{
    struct machine *const machine = machine_synthetic(TWO_SOCKETS, allowed, &(struct error){0});
    assert_processors(
        machine, (struct binding_request){.policy = BIND_COMPACT, .ranks = count, .threads = 1},
        processors);
    assert_int_equal(machine_cores(machine), cores);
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

TEST(spread_ranks_balance_packages_memory_domains_and_caches)
{
    struct machine *const machine = machine_synthetic(CHIPLETS, NULL, &(struct error){0});
    assert_processors(machine, (struct binding_request){.ranks = 8, .threads = 1},
                      (const int[]){0, 32, 64, 96, 128, 160, 192, 224});
    uint64_t seed = 16;
    for (int round = 0; round < 40; round++) {
        struct binding_request request = {.threads = 1 + (int)random_below(&seed, 4)};
        request.ranks = 1 + (int)random_below(&seed, 256 / request.threads);
        const int all = request.ranks * request.threads;
        int loads[256] = {0};
        for (int i = 0; i < all; i++) {
            request.rank = i / request.threads;
            assert_int_equal(++loads[binding_processor(machine, &request, i % request.threads)], 1);
        }
        for (int width = 2; width <= 128;
             width *= 2) { /* a core, ..., a cache, a domain, a package */
            for (int first = 0, load = 0; first < 256; first += width, load = 0) {
                for (int i = first; i < first + width; i++)
                    load += loads[i];
                assert_in_range(load, all * width / 256, divide_up((int64_t)all * width, 256));
            }
        }
    }
    machine_close(machine);
}

TEST(ranks_that_a_launcher_pinned_add_up_their_caches)
{
    bool used[16] = {false};
    double bytes = 0;
    for (int rank = 0; rank < 4; rank++) {
        char allowed[16];
        snprintf(allowed, sizeof allowed, "%d", 64 * rank);
        struct machine *const machine = machine_synthetic(CHIPLETS, allowed, &(struct error){0});
        struct binding binding;
        assert_true(binding_apply(
            machine, &(struct binding_request){.policy = BIND_LAUNCHER, .ranks = 1, .threads = 1},
            &binding, &(struct error){0}));
        assert_string_equal(binding.cpus, allowed);
        assert_int_equal(binding.package, rank / 2);
        assert_int_equal(binding.numa, 2 * rank);
        used[binding.first_cache] = true;
        bytes = binding_cache_bytes(machine, used, 16);
        machine_close(machine);
    }
    assert_near(bytes, 128 * MEBI, 0);
}

#define PCI_DEVICE(bus, class, speed)                                                              \
    "<object type=\"PCIDev\" pci_busid=\"0000:" bus                                                \
    ":00.0\" pci_type=\"" class " [15b3:101b] [0000:0000] 00\" pci_link_speed=\"" speed "\"/>"

/* Four memory domains of four cores. The first has a management port and the management chip's VGA,
 * the second a GPU, and the last two a fast card each. */
static struct machine *machine_with_devices(void)
{
    static const char *const DEVICES[] = {
        PCI_DEVICE("01", "0200", "0.5") PCI_DEVICE("02", "0300", "0.25"),
        PCI_DEVICE("41", "0302", "32"), PCI_DEVICE("81", "0207", "32"),
        PCI_DEVICE("c1", "0207", "32")};
    struct machine *const bare =
        machine_synthetic("package:4 numa:1 core:4 pu:1", NULL, &(struct error){0});
    struct arena arena = {0};
    char path[] = "/tmp/headroom-test-XXXXXX";
    FILE *const file = fdopen(mkstemp(path), "w");
    const char *rest = machine_describe(&arena, bare, true).xml;
    for (size_t i = 0; i < COUNT_OF(DEVICES); i++) {
        const char *const next = strchr(strstr(rest, "type=\"Package\""), '>') + 1;
        fprintf(file, "%.*s%s", (int)(next - rest), rest, DEVICES[i]);
        rest = next;
    }
    fputs(rest, file);
    fclose(file);
    setenv("HWLOC_XMLFILE", path, 1);
    struct machine *const machine = machine_open(MACHINE_WITH_DEVICES, &(struct error){0});
    unsetenv("HWLOC_XMLFILE");
    remove(path);
    arena_release(&arena);
    machine_close(bare);
    return machine;
}

TEST(a_rank_sits_near_its_network_card_or_gpu)
{
    struct machine *const machine = machine_with_devices();
    struct binding_request request = {.near = NEAR_NETWORK_CARD, .ranks = 2, .threads = 1};
    assert_processors(machine, request, (const int[]){8, 12});
    request.ranks = 4; /* more ranks than cards keep the whole node's memory */
    assert_processors(machine, request, (const int[]){0, 4, 8, 12});
    request.policy = BIND_COMPACT;
    assert_processors(machine, request, (const int[]){8, 9, 10, 11});
    request = (struct binding_request){.near = NEAR_GPU, .ranks = 2, .threads = 2};
    assert_processors(machine, request, (const int[]){4, 5, 6, 7});
    request.threads = 4; /* they no longer fit there */
    assert_processors(machine, request, (const int[]){0, 2, 4, 6, 8, 10, 12, 14});
    assert_true(machine_is_near(machine, "0000:c1:00.0", 13));
    assert_false(machine_is_near(machine, "0000:c1:00.0", 0));
    assert_false(machine_is_near(machine, "", 13));
    machine_close(machine);
}

TEST(members_of_one_host_never_share_a_slot)
{
    const struct member members[] = {{.host = 7, .node = 9, .allowed = 1},
                                     {.host = 3, .node = 2, .allowed = 1},
                                     {.host = 7, .node = 9, .allowed = 1},
                                     {.host = 7, .node = 9, .allowed = 2}};
    assert_int_equal(rank_mapping_of(members, 4, 0).place_among_sharers, 0);
    assert_int_equal(rank_mapping_of(members, 4, 2).place_among_sharers, 1);
    assert_int_equal(rank_mapping_of(members, 4, 2).members_on_node, 3);
    assert_int_equal(rank_mapping_of(members, 4, 1).node, 1);
    /* Its launcher gave the last one cores of its own. */
    assert_int_equal(rank_mapping_of(members, 4, 3).place_among_sharers, 0);
}

TEST(a_rank_of_131072_finds_its_node_from_32_bytes_a_rank)
{
    enum { RANKS = 131072 };
    struct member *const members = allocate(RANKS, sizeof *members);
    for (int i = 0; i < RANKS; i++) /* MPI sees two nodes on each host */
        members[i] = (struct member){.host = random_next(&(uint64_t){(uint64_t)i / 128}),
                                     .node = (uint64_t)(i - i % 64)};
    const struct rank_mapping mapping = rank_mapping_of(members, RANKS, 1000 * 128 + 70);
    assert_int_equal(sizeof *members, 32);
    assert_int_equal(mapping.hosts, 1024);
    assert_int_equal(mapping.host, 1000);
    assert_int_equal(mapping.place_on_host, 70);
    assert_int_equal(mapping.nodes, 2048);
    assert_int_equal(mapping.node, 2001);
    assert_int_equal(mapping.members_on_node, 64);
    free(members);
}

TEST(the_tightest_cgroup_above_the_process_sets_the_limits)
{
    put_files(*state, "proc/meminfo=MemTotal: 9000000 kB\nMemAvailable: 8000000 kB");
    assert_near(resource_limits_read(*state).memory_bytes, 8192e6, 0);
    put_files(*state,
              "proc/self/cgroup=0::/job/step;sys/fs/cgroup/job/step/memory.max=max;"
              "sys/fs/cgroup/job/memory.max=1000000;sys/fs/cgroup/job/cpu.max=150000 100000;"
              "sys/fs/cgroup/job/memory.stat=anon 200000\nfile 700000\nshmem 50000");
    const struct resource_limits limits = resource_limits_read(*state);
    assert_near(limits.memory_bytes, 750000, 0);
    assert_string_equal(limits.memory_source, "its cgroup");
    assert_near(limits.cores, 1.5, 0);
}

TEST(a_memory_domain_can_give_its_free_pages_and_its_cached_files)
{
    put_files(
        *state,
        "sys/devices/system/node/node1/meminfo=Node 1 MemTotal: 2000 kB\nNode 1 MemFree: 300 kB\n"
        "Node 1 Active(anon): 900 kB\nNode 1 Active(file): 200 kB\nNode 1 Inactive(file): 600 kB");
    assert_near(resource_limits_of_domain(*state, 1), 1024e3, 0);
    assert_true(resource_limits_of_domain(*state, 2) > 1e300);
}

static bool is_at_d000(unsigned long address)
{
    return address == 0xd000;
}

TEST(memory_is_remote_under_any_policy_unless_it_was_placed_on_purpose)
{
    char text[] = "1000 bind:1 file=/bin/x anon=90000 N1=90000\n"
                  "a000 default heap anon=10000 dirty=10000 N0=10000 kernelpagesize_kB=4\n"
                  "b000 bind:1 anon=20000 N1=20000\n"
                  "c000 prefer (many):1 anon=10000 N1=10000\n"
                  "d000 bind:1 anon=90000 N1=90000\n";
    struct machine *const machine = machine_synthetic(TWO_SOCKETS, NULL, &(struct error){0});
    FILE *const file = fmemopen(text, strlen(text), "r");
    assert_near(domain_remote_share_in(machine, "0", file, is_at_d000), 0.75, 0);
    fclose(file);
    machine_close(machine);
}

int main(void)
{
    return RUN_TESTS(CASE(every_core_is_used_before_any_second_hardware_thread),
                     CASE(memory_is_remote_under_any_policy_unless_it_was_placed_on_purpose),
                     CASE(binding_stays_inside_a_partial_cpuset),
                     CASE(caches_are_those_above_the_cores_in_use),
                     CASE(spread_ranks_balance_packages_memory_domains_and_caches),
                     CASE(ranks_that_a_launcher_pinned_add_up_their_caches),
                     CASE(a_rank_sits_near_its_network_card_or_gpu),
                     CASE(a_rank_of_131072_finds_its_node_from_32_bytes_a_rank),
                     CASE(members_of_one_host_never_share_a_slot),
                     CASE_WITH_ROOT(the_tightest_cgroup_above_the_process_sets_the_limits),
                     CASE_WITH_ROOT(a_memory_domain_can_give_its_free_pages_and_its_cached_files));
}
