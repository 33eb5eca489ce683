#include "tests/unit/unit.h"

#include "common/entry.h"
#include "harness/analysis/node_differences.h"
#include "harness/machine/binding.h"
#include "harness/records/faults.h"
#include "kernels/stream/chase.h"

/* Each letter of a launch names a faulty node, and launches end with a comma. Returns the accused.
 */
static char *accused_after(const char *launches, bool must_repeat)
{
    json_t *const records = json_array();
    for (const char *at = launches; *at != '\0'; at++) {
        json_t *const record =
            json_pack("{s:{s:[]}, s:{s:[]}}", "checks", "outliers", "details", "faults");
        for (; *at != ','; at++) {
            json_array_append_new(entry_get(record, "checks.outliers"), json_stringn(at, 1));
            json_array_append_new(
                entry_get(record, "details.faults"),
                json_pack("{s:s, s:[s#], s:s#}", "kind", "node", "hosts", at, 1, "text", at, 1));
        }
        json_array_append_new(records, record);
    }
    json_t *const entries = json_pack(
        "[{s:{s:[]}, s:{s:s}, s:[], s:[], s:o*}]", "checks", "outliers", "params", "outliers",
        "fail", "warnings", "missed_floors", "must_repeat", must_repeat ? json_true() : NULL);
    faults_settle(json_array_get(entries, 0), records);
    char *const hosts = faults_host_list(entries);
    json_decref(entries);
    json_decref(records);
    return hosts;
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
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        char *const hosts = accused_after(CASES[i][0], true);
        assert_string_equal(hosts, CASES[i][1]);
        free(hosts);
    }
    char *const of_first_release = accused_after("a,", false);
    assert_string_equal(of_first_release, "a");
    free(of_first_release);
}

static json_t *kind_of(json_t *hosts, int gibibytes, const char *kernel, double first_port,
                       double second_port)
{
    return json_pack("{s:o, s:I, s:s, s:[{s:f}, {s:f}, {s:n}]}", "hosts", hosts, "memory_bytes",
                     (json_int_t)(gibibytes * GIBI), "kernel", kernel, "cards", "rate", first_port,
                     "rate", second_port, "rate");
}

TEST(nodes_differ_by_a_missing_module_or_a_slow_port_but_not_by_firmware_or_order)
{
    json_t *const run = json_pack("{s:[o, o, o, o]}", "node_kinds",
                                  kind_of(json_pack("[s]", "a"), 472, "6.1", 25e9, 1e9),
                                  kind_of(json_pack("[s, s]", "b", "c"), 504, "6.1", 25e9, 1e9),
                                  kind_of(json_pack("[s]", "d"), 503, "6.1", 1e9, 25e9),
                                  kind_of(json_pack("[s]", "e"), 504, "6.2", 12.5e9, 1e9));
    static const char *const TEXTS[] = {
        "memory: 472 GiB on a, against 504 GiB on 4", "kernel: 6.2 on e, against 6.1 on 4",
        "port rates: 1.00 GB/s + 12.5 GB/s on e, against 1.00 GB/s + 25.0 GB/s on 4"};
    json_t *const differences = node_differences_of(run);
    assert_int_equal(json_array_size(differences), COUNT_OF(TEXTS));
    for (size_t i = 0; i < COUNT_OF(TEXTS); i++)
        assert_string_equal(entry_text(json_array_get(differences, i), "text"), TEXTS[i]);
    json_decref(differences);
    json_decref(run);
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
    assert_int_equal(binding_remote_domain(two, 0), 2);
    assert_int_equal(binding_remote_domain(two, 7), 0);
    assert_int_equal(binding_remote_domain(one, 0), -1);
    machine_close(two);
    machine_close(one);
}

int main(void)
{
    return RUN_TESTS(
        CASE(an_accusation_needs_two_launches_and_half_of_them),
        CASE(nodes_differ_by_a_missing_module_or_a_slow_port_but_not_by_firmware_or_order),
        CASE(a_chase_visits_every_line_once_in_a_lap_and_its_check_sees_a_wrong_turn),
        CASE(remote_memory_lies_in_the_other_package));
}
