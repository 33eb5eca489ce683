#include "tests/unit/fake_root.h"

#include "benchmarks/benchmarks.h"
#include "harness/analysis/diagnosis.h"
#include "harness/machine/ports.h"
#include "harness/machine/resource_limits.h"
#include "harness/machine/usage.h"
#include "harness/output/last_screen.h"
#include "harness/records/aggregate.h"

/* Reads JSON that has ' for ". */
static json_t *parse(const char *text)
{
    char *const copy = text_format("%s", text);
    for (char *quote = strchr(copy, '\''); quote != NULL; quote = strchr(quote, '\''))
        *quote = '"';
    json_t *const value = json_loads(copy, 0, NULL);
    assert_non_null(value);
    free(copy);
    return value;
}

/* A record. `slowest` is the time of its case's third launch, and `pages` is that key. */
static const char HEALTHY[] =
    "{'id': 'x', 'status': 'ok', 'basis': 'measured', 'simd': 'avx2', 'samples': [1], 'amount': 40,"
    " 'unit': 'B/s', 'peak': {'value': 100, 'limit': 'memory', 'source': 'measured'},"
    " 'breakdown': [{'compute_seconds': 1, 'busiest_compute_seconds': 1.2, 'exchange_seconds': 0.1,"
    " 'wait_seconds': 0.4},"
    " {'compute_seconds': 0.2, 'busiest_compute_seconds': 0.3, 'exchange_seconds': 0.3}],"
    " 'slowest': 1.24, 'conditions': {'seconds': 1, "
    "'widest_simd': 'avx2',"
    " 'runqueue': {'seconds': 0.1}, 'throttling': {'seconds': 0.1, 'quota_cores': 8},"
    " 'huge_pages': {'asked_bytes': 1e9, 'obtained_bytes': 6e8},"
    " 'clock': {'governor': 'powersave', 'hertz': 2.4e9, 'min_hertz': 8e8, 'max_hertz': 3.8e9},"
    " 'binding': {'ranks': 7, 'packages': 2, 'max_ranks_on_package': 4},"
    " 'ports': [{'kind': 'infiniband', 'name': 'mlx5_0:1', 'rate': 25e9}, {'kind': 'infiniband', "
    "'name': 'mlx5_1:1', 'rate': 25e9}, {'kind': 'ethernet', 'name': 'eth0', 'rate': 125e6}],"
    " 'mpi': {'within_node': {'bytes': 1e6, 'tcp_bytes': 900, 'shares_memory': true},"
    " 'between_nodes': {'rate': 2e10, 'bytes': 1e6, 'port': {'kind': 'infiniband', 'name': "
    "'mlx5_0:1', 'rate': 25e9}}}}}";

/* A change to the healthy case, and all that the diagnosis must then say. */
static const char *const CHANGES[][2] = {
    {"{}", ""},
    {"{'conditions': {'mpi': {'within_node': {'tcp_bytes': 1e6}}}}", "fault mpi-no-shared-memory"},
    {"{'conditions': {'mpi': {'within_node': {'shares_memory': false}}}}",
     "warning mpi-no-shared-memory"},
    {"{'conditions': {'mpi': {'between_nodes': {'rate': 117e6, 'port': {'kind': 'ethernet', "
     "'name': 'eth0', 'rate': "
     "125e6}}}}}",
     "fault mpi-slow-network"},
    {"{'conditions': {'mpi': {'between_nodes': {'rate': 2e9}}}}", "warning mpi-slow-network"},
    {"{'conditions': {'mpi': {'between_nodes': {'rate': 2e9}}, 'ports': [{'kind': 'ethernet', "
     "'name': 'eth0', 'rate': "
     "null}]}}",
     ""},
    {"{'conditions': {'mpi': {'between_nodes': {'tcp_bytes': 1e6, 'port': {'kind': 'ipoib', "
     "'name': 'ib0'}}}}}",
     "fault mpi-slow-network"},
    {"{'conditions': {'mpi': {'between_nodes': {'uses_psm3': true}}}}", "warning mpi-slow-network"},
    {"{'conditions': {'mpi': {'between_nodes': {'tcp_bytes': 1e6}}, 'ports': [{'kind': 'roce', "
     "'name': 'rxe0:1'}]}}",
     "warning mpi-slow-network"},
    {"{'conditions': {'mpi': {'between_nodes': {'uses_psm3': true}}, 'ports': [{'kind': 'roce', "
     "'name': 'irdma0:1'}]}}",
     ""},
    {"{'conditions': {'runqueue': {'seconds': 0.5}}}", "fault cpu-contended"},
    {"{'conditions': {'steal': {'seconds': 0.5}}}", "fault cpu-contended"},
    {"{'conditions': {'steal': {'seconds': 0.1}}}", ""},
    {"{'conditions': {'runqueue': {'seconds': 0.2}}}", "warning cpu-contended"},
    {"{'conditions': {'seconds': 0.1, 'runqueue': {'seconds': 0.05}, 'throttling': null}}",
     "warning cpu-contended"},
    {"{'conditions': {'seconds': 0.02, 'runqueue': {'seconds': 0.01}, 'throttling': null}}", ""},
    {"{'conditions': {'runqueue': {'seconds': 0.5}, 'throttling': {'seconds': 0.5}}}",
     "fault cpu-quota"},
    {"{'conditions': {'huge_pages': {'obtained_bytes': 0}}}", "warning no-huge-pages"},
    {"{'conditions': {'huge_pages': {'obtained_bytes': 0}}, 'pages': 'normal'}", ""},
    {"{'conditions': {'huge_pages': {'asked_bytes': 1e6, 'obtained_bytes': 0}}}", ""},
    {"{'simd': 'portable'}", "warning narrow-vectors"},
    {"{'conditions': {'binding': {'max_ranks_on_package': 7}}}", "warning unbalanced-binding"},
    {"{'conditions': {'binding': {'max_ranks_on_package': 7}}, 'peak': {'limit': 'latency'}}", ""},
    {"{'conditions': {'clock': {'hertz': 8e8}}}", "warning slow-governor"},
    {"{'conditions': {'clock': {'hertz': 8e8, 'governor': 'performance'}}}", ""},
    {"{'warnings': ['more busy processes than cores: 3 processes share 2 cores']}",
     "warning oversubscribed"},
    {"{'warnings': ['more busy processes than cores: a cgroup allows 1']}", "warning cpu-quota"},
    {"{'warnings': ['too many'], 'warning_codes': ['oversubscribed']}", "warning oversubscribed"},
    {"{'warnings': ['too many'], 'warning_codes': ['of_a_later_release']}", ""},
    {"{'slowest': 1.26}", "warning unstable"},
    {"{'slowest': 2, 'conditions': {'runqueue': {'seconds': 0.5}}}",
     "fault cpu-contended, warning unstable"},
    {"{'status': 'failed', 'simd': 'portable'}", ""},
};

static struct arena arena;

static struct entry *changed(const char *change)
{
    json_t *const json = arena_hold_json(&arena, parse(HEALTHY));
    json_object_update_recursive(json, arena_hold_json(&arena, parse(change)));
    struct record record;
    assert_true(codec_read(&RECORD_CODEC, &arena, json, &record, &(struct error){0}));
    struct record slowest = record;
    slowest.samples.seconds.items = &(double){json_number_value(json_object_get(json, "slowest"))};
    struct case_spec spec = {"x", "x n=1", "x", .params.launches = 3};
    spec.params.pages = json_object_get(json, "pages") != NULL ? PAGES_NORMAL : PAGES_HUGE;
    const struct entry entry = aggregate_case(
        &arena, &spec,
        (struct launch_records){.items = (const struct record *[]){&record, &record, &slowest},
                                .count = 3});
    return arena_copy(&arena, &entry, 1, sizeof entry);
}

TEST(each_rule_names_its_cause_and_no_other)
{
    for (size_t i = 0; i < COUNT_OF(CHANGES); i++) {
        const struct entry *entry = changed(CHANGES[i][0]);
        const struct diagnosis diagnosis =
            diagnosis_of(&arena, (struct entries){.items = &entry, .count = 1});
        struct texts names = {0};
        FOR_EACH (const struct finding, finding, diagnosis)
            texts_add(&arena, &names, "%s %s", SEVERITY_NAMES[finding->severity],
                      CAUSE_NAMES[finding->cause]);
        const char *const text = texts_join(&arena, names, ", ");
        if (strcmp(text, CHANGES[i][1]) != 0)
            fail_msg("%s gives '%s'", CHANGES[i][0], text);
    }
    arena_release(&arena);
}

TEST(the_verdict_keeps_to_one_screen_and_names_every_cause)
{
    uint64_t seed = 17;
    for (int trial = 0; trial < 100; trial++) {
        struct summary summary = {
            .run = {.completed = true, .topology = &(struct node_topology){"A", .cores = 4}}};
        for (int64_t i = 1 + random_below(&seed, 60); i > 0; i--) {
            struct entry *const entry =
                changed(CHANGES[random_below(&seed, COUNT_OF(CHANGES) - 1)][0]);
            entry->spec.benchmark =
                arena_format(&arena, "b%d", (int)random_below(&seed, 1 + trial / 4));
            entry->spec.label = arena_format(&arena, "b n=%0*d", (int)random_below(&seed, 200), 1);
            APPEND(&arena, &summary.entries, entry);
        }
        char *text = NULL;
        size_t bytes = 0;
        FILE *const out = open_memstream(&text, &bytes);
        last_screen_print(out, &headroom_catalog, &summary);
        fclose(out);
        int lines = 0;
        for (const char *line = text; *line != '\0'; line = strchr(line, '\n') + 1, lines++)
            assert_in_range(strcspn(line, "\n"), 1, 100);
        assert_in_range(lines, 4, 24);
        const struct diagnosis diagnosis = diagnosis_of(&arena, summary.entries);
        FOR_EACH (const struct finding, finding, diagnosis)
            assert_contains(text, CAUSE_NAMES[finding->cause]);
        free(text);
        arena_release(&arena);
    }
}

static void assert_split(const char *change, const double expected[TIME_SPLIT_PARTS])
{
    const struct time_split *const split = changed(change)->time_split;
    for (int i = 0; i < TIME_SPLIT_PARTS; i++)
        assert_near(split->seconds[i], expected[i], 1e-12);
    arena_release(&arena);
}

TEST(the_bound_is_taken_from_the_phase_that_it_limits)
{
    assert_split("{}", (double[]){0.4, 0.2, 0.25, 0.15});
    assert_split("{'peak': {'limit': 'network'}, 'amount': 20}", (double[]){0.2, 0.6, 0.05, 0.15});
    assert_split("{'amount': 70}", (double[]){0.7, 0, 0.15, 0.15});
    assert_split("{'amount': 130}", (double[]){1, 0, 0, 0});
}

#define RDMA "sys/class/infiniband/"
#define NET "sys/class/net/"

static void ports_that_are_up_are_listed_with_their_rates_and_bytes(void **state)
{
    put_files(*state, RDMA
              "mlx5_0/ports/1/state=4: ACTIVE;" RDMA "mlx5_0/ports/1/rate=200 Gb/sec (4X HDR);" RDMA
              "mlx5_0/ports/1/link_layer=InfiniBand;" RDMA
              "mlx5_0/ports/1/counters/port_xmit_data=100;" RDMA
              "mlx5_1/ports/1/state=1: DOWN;" RDMA "mlx5_1/ports/1/rate=400 Gb/sec (4X NDR);" NET
              "eth0/carrier=1;" NET "eth0/speed=1000;" NET "eth0/type=1;" NET
              "eth0/device/vendor=0x8086;" NET "eth1/carrier=0;" NET
              "eth1/device/vendor=0x8086;" NET "veth0/carrier=1;" NET "veth0/speed=10000");
    const struct host_ports ports = ports_list(&arena, *state);
    put_files(*state, RDMA "mlx5_0/ports/1/counters/port_xmit_data=350");
    ports_count_since(ports, *state);
    json_t *const expected =
        parse("[{'name': 'mlx5_0:1', 'kind': 'infiniband', 'rate': 25e9, 'sent_bytes': 1e3}, "
              "{'name': 'eth0', 'kind': 'ethernet', 'rate': 125e6, 'sent_bytes': 0.0}]");
    assert_true(json_equal(arena_hold_json(&arena, codec_write(&PORTS_CODEC, &ports)), expected));
    json_decref(expected);
    arena_release(&arena);
}

#define RXE RDMA "rxe0/ports/1/"
#define EFA RDMA "efa_0/ports/1/"

/* Soft-RoCE's files are as in the guests of tests/lab/verbs.bats. */
static void a_port_without_the_usual_counter_is_still_found_to_carry_bytes(void **state)
{
    put_files(*state,
              RXE "state=4: ACTIVE;" RXE "rate=2.5 Gb/sec (1X SDR);" RXE "link_layer=Ethernet;" RXE
                  "hw_counters/sent_pkts=7;" RDMA "rxe0/parent=eth0;" EFA "state=4: ACTIVE;" EFA
                  "hw_counters/tx_bytes=5;" NET "eth0/carrier=1;" NET "eth0/speed=-1;" NET
                  "eth0/mtu=1500;" NET "eth0/device/vendor=0x1af4");
    static const struct {
        const char *change, *carrier;
        bool is_tcp;
        double soft_bytes;
    } STEPS[] = {
        {NET "eth0/statistics/tx_bytes=10000", "eth0", true, 0},
        {NET "eth0/statistics/tx_bytes=20000;" RXE "hw_counters/sent_pkts=17", "rxe0:1", false,
         1e4},
        {NET "eth0/statistics/tx_bytes=30000;" RXE "hw_counters/sent_pkts=27", "eth0", true, 1e4},
        {EFA "hw_counters/tx_bytes=10005", "efa_0:1", false, 0}};
    for (size_t i = 0; i < COUNT_OF(STEPS); i++) {
        const struct host_ports ports = ports_list(&arena, *state);
        put_files(*state, STEPS[i].change);
        ports_count_since(ports, *state);
        assert_string_equal(ports_carrier(ports, 1e4, STEPS[i].is_tcp)->name, STEPS[i].carrier);
        assert_near(ports.items[1].sent_bytes, STEPS[i].soft_bytes, 0);
        assert_null(ports_fastest(ports));
    }
    arena_release(&arena);
}

#define CLOCK "sys/devices/system/cpu/cpu3/cpufreq/"

static void the_kernels_counts_are_read_in_their_units(void **state)
{
    put_files(*state,
              "proc/self/cgroup=0::/job/step;sys/fs/cgroup/job/cpu.stat=nr_throttled "
              "9\nthrottled_usec 2500000;"
              "proc/self/smaps=200000-600000 rw-p\nAnonymous: 4096 kB\nAnonHugePages: 2048 "
              "kB\nVmFlags: rd wr "
              "hg\n600000-a00000 rw-p\nAnonymous: 64 kB\nAnonHugePages: 0 kB\nVmFlags: rd wr;" CLOCK
              "scaling_governor=powersave;" CLOCK "scaling_cur_freq=800000;" CLOCK
              "cpuinfo_min_freq=800000;" CLOCK "cpuinfo_max_freq=3500000");
    assert_near(resource_limits_read(*state).throttled_seconds, 2.5, 1e-12);
    assert_near(usage_huge_pages(*state).asked_bytes, 4 * MEBI, 0);
    assert_near(usage_huge_pages(*state).obtained_bytes, 2 * MEBI, 0);
    put_files(*state, "proc/stat=cpu  9 9 9 9 9 9 9 900 0 0\ncpu1 1 2 3 4 5 6 7 250 0 0\ncpu12 1 2 "
                      "3 4 5 6 7 650 0 0");
    assert_near(usage_steal_seconds(*state, 1), 2.5, 1e-12);
    assert_near(usage_steal_seconds(*state, 2), 0, 0);
    put_files(*state, "proc/self/maps=7f00-7f10 r-xp 0 08:01 7 /usr/lib/libfabric/libpsm3-fi.so");
    assert_false(usage_has_psm3(*state));
    put_files(*state,
              "proc/self/maps=7f00-7f10 rw-s 0 00:1a 9 /dev/shm/psm3_shm.1000.1a.0 (deleted)");
    assert_true(usage_has_psm3(*state));
    struct processor_clock clock;
    assert_true(usage_clock(&arena, *state, 3, &clock));
    assert_string_equal(clock.governor, "powersave");
    assert_near(clock.max_hertz, 3.5e9, 0);
    assert_false(usage_clock(&arena, *state, 4, &clock));
    arena_release(&arena);
}

int main(void)
{
    return RUN_TESTS(CASE(each_rule_names_its_cause_and_no_other),
                     CASE(the_verdict_keeps_to_one_screen_and_names_every_cause),
                     CASE(the_bound_is_taken_from_the_phase_that_it_limits),
                     CASE_WITH_ROOT(ports_that_are_up_are_listed_with_their_rates_and_bytes),
                     CASE_WITH_ROOT(a_port_without_the_usual_counter_is_still_found_to_carry_bytes),
                     CASE_WITH_ROOT(the_kernels_counts_are_read_in_their_units));
}
