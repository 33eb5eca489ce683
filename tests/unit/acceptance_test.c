#include "tests/unit/unit.h"

#include "benchmarks/findings.h"
#include "harness/analysis/node_differences.h"
#include "harness/machine/domains.h"
#include "harness/records/faults.h"
#include "kernels/stream/chase.h"

static const struct parameter KEYS[] = {OUTLIERS_KEY("fail", "warn"), {.name = NULL}};

/* Each letter of a launch names a faulty node, and launches end with a comma. Returns the accused.
 */
static const char *accused_after(struct arena *arena, const char *launches, bool must_repeat)
{
    struct launch_records records = {0};
    for (const char *at = launches; *at != '\0'; at++) {
        struct findings found = {.arena = arena};
        outliers_begin(&found);
        for (; *at != ','; at++) {
            const char *const host = arena_format(arena, "%c", *at);
            outliers_add(&found, (struct fault){FAULT_NODE, TEXTS(host), .text = host}, true);
        }
        APPEND(arena, &records,
               NEW(arena, struct record, .launch = (int)records.count, .status = STATUS_OK,
                   .checks = found.checks, .details = found.details));
    }
    struct entry entry = {.spec.params = params_defaults(arena, KEYS),
                          .must_repeat = must_repeat,
                          .checks.outliers = NEW(arena, struct texts, 0)};
    faults_settle(arena, &entry, records);
    return faults_host_list(
        arena, (struct entries){.items = (const struct entry *[]){&entry}, .count = 1});
}

TEST(an_accusation_needs_two_launches_and_half_of_them)
{
    static const char *const CASES[][2] = {{"a,", ""},
                                           {"a,,", ""},
                                           {"ab,bc,", "b"},
                                           {"a,b,a,", "a"},
                                           {"a,a,,,b,b,", ""},
                                           {"ab,ab,a,,,,", "a"},
                                           {"abcdefghij,jihgfedcba,", "a,b,c,d,e,f,g,h,i,j"}};
    struct arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_string_equal(accused_after(&arena, CASES[i][0], true), CASES[i][1]);
    assert_string_equal(accused_after(&arena, "a,", false), "a"); /* as in release 0.1.0 */
    arena_release(&arena);
}

static struct node_kind kind_of(struct arena *arena, struct texts hosts, int gibibytes,
                                const char *kernel, double first_port, double second_port)
{
    struct node_kind kind = {.hosts = hosts, .memory_bytes = gibibytes * GIBI, .kernel = kernel};
    const double rates[] = {first_port, second_port, 0};
    for (size_t i = 0; i < COUNT_OF(rates); i++)
        APPEND(arena, &kind.cards,
               (struct host_port){.name = arena_format(arena, "ib%zu", i), .rate = rates[i]});
    return kind;
}

TEST(nodes_differ_by_a_missing_module_or_a_slow_port_but_not_by_firmware_or_order)
{
    struct arena arena = {0};
    struct node_kind kinds[] = {kind_of(&arena, TEXTS("a"), 472, "6.1", 25e9, 1e9),
                                kind_of(&arena, TEXTS("b", "c"), 504, "6.1", 25e9, 1e9),
                                kind_of(&arena, TEXTS("d"), 503, "6.1", 1e9, 25e9),
                                kind_of(&arena, TEXTS("e"), 504, "6.2", 12.5e9, 1e9)};
    static const char *const EXPECTED[] = {"memory: 472 GiB on a, against 504 GiB on 4",
                                           "kernel: 6.2 on e, against 6.1 on 4",
                                           ("port rates: ib0 at 12.5 GB/s + ib1 at 1.00 GB/s on e, "
                                            "against ib0 at 25.0 GB/s + ib1 at 1.00 GB/s on 4")};
    const struct node_differences differences =
        node_differences_of(&arena, (struct node_kinds){.items = kinds, .count = COUNT_OF(kinds)});
    assert_int_equal(differences.count, COUNT_OF(EXPECTED));
    for (size_t i = 0; i < COUNT_OF(EXPECTED); i++)
        assert_string_equal(differences.items[i].text, EXPECTED[i]);
    arena_release(&arena);
}

TEST(a_chase_visits_every_line_once_in_a_lap_and_its_check_sees_a_wrong_turn)
{
    struct chase chase = chase_plan(2, 2 * INT64_C(100) * LINE_BYTES);
    struct pages pages;
    assert_true(pages_map(&pages, chase_memory_bytes(&chase), &(struct error){0}));
    chase_place(&chase, pages.data);
    bool is_seen[100] = {false};
    for (int load = 0; load < 100; load++) {
        const ptrdiff_t line = chase.lanes[0].at - (struct chase_line *)pages.data;
        assert_false(is_seen[line]);
        is_seen[line] = true;
        chase_run(&chase, 1);
        assert_int_equal(chase_wrong_lanes(&chase), 0);
    }
    chase.lanes[1].at = chase.lanes[1].at->next;
    assert_int_equal(chase_wrong_lanes(&chase), 1);
    pages_unmap(&pages);
}

TEST(remote_memory_lies_in_the_other_package)
{
    struct error error;
    struct machine *const two = machine_synthetic("package:2 numa:2 core:2 pu:1", NULL, &error);
    struct machine *const one = machine_synthetic("package:1 numa:1 core:2 pu:1", NULL, &error);
    assert_int_equal(domain_remote(two, 0), 2);
    assert_int_equal(domain_remote(two, 7), 0);
    assert_int_equal(domain_remote(one, 0), -1);
    machine_close(two);
    machine_close(one);
}

TEST(a_domain_without_cores_is_neither_home_nor_remote)
{
    struct error error;
    /* Domains 1 and 3 stand beside the homes 0 and 2, and domain 4 above both. */
    struct machine *const machine = machine_synthetic(
        "[numa(memory=1GB)] package:2 [numa(memory=1GB)] [numa(memory=1GB)] core:2 pu:1", NULL,
        &error);
    assert_int_equal(domain_home(machine, 3), 2);
    assert_int_equal(domain_remote(machine, 0), 2);
    assert_int_equal(domain_without_cores(machine, 3, 0), 3);
    assert_int_equal(domain_without_cores(machine, 3, 1), 4);
    assert_int_equal(domain_without_cores(machine, 3, 2), -1);
    assert_int_equal(domain_count(machine, true), 2);
    assert_int_equal(domain_count(machine, false), 5);
    machine_close(machine);
}

TEST(every_slow_node_is_named_however_many_of_its_cores_are_slow)
{
    struct arena arena = {0};
    struct findings found = {.arena = &arena};
    outliers_begin(&found);
    for (int core = 0; core < 40 * 128; core++) {
        const char *const host = arena_format(&arena, "n%d", core / 128);
        outliers_add(
            &found,
            (struct fault){FAULT_PART, TEXTS(host), arena_format(&arena, "%d", core % 128), host},
            true);
    }
    const struct record *records[2];
    for (int i = 0; i < 2; i++)
        records[i] = NEW(&arena, struct record, .launch = i, .checks = found.checks,
                         .details = found.details);
    struct entry entry = {.spec.params = params_defaults(&arena, KEYS), .checks = found.checks};
    faults_settle(&arena, &entry, (struct launch_records){.items = records, .count = 2});
    assert_int_equal(entry.checks.outliers->count, 40);
    arena_release(&arena);
}

int main(void)
{
    return RUN_TESTS(
        CASE(an_accusation_needs_two_launches_and_half_of_them),
        CASE(every_slow_node_is_named_however_many_of_its_cores_are_slow),
        CASE(nodes_differ_by_a_missing_module_or_a_slow_port_but_not_by_firmware_or_order),
        CASE(a_chase_visits_every_line_once_in_a_lap_and_its_check_sees_a_wrong_turn),
        CASE(remote_memory_lies_in_the_other_package),
        CASE(a_domain_without_cores_is_neither_home_nor_remote));
}
