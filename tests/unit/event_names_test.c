#include "tests/unit/unit.h"

#include "harness/measure/event_names.h"

TEST(a_mode_in_a_name_is_spelled_out_for_both)
{
    static const struct {
        const char *given, *spelled;
        bool user, kernel;
    } NAMES[] = {
        {"perf::CYCLES", "perf::CYCLES", true, true}, {"X:u", "X:u=1:k=0", true, false},
        {"X:K:ANY", "X:ANY:u=0:k=1", false, true},    {"X:k=0", "X:u=1:k=0", true, false},
        {"X:u=n", "X:u=0:k=1", false, true},          {"X:k:u", "X:u=1:k=1", true, true},
        {"X:u=0:k=0", "X:u=0:k=0", false, false},     {"X:uops:k=2:", "X:uops:k=2:", true, true}};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        const struct event_modes modes = event_modes(NAMES[i].given, true);
        assert_string_equal(modes.name, NAMES[i].spelled);
        assert_true(modes.user == NAMES[i].user && modes.kernel == NAMES[i].kernel);
    }
    assert_false(event_modes("X", false).kernel);
}

TEST(spelling_a_name_out_again_changes_nothing)
{
    static const char *const PARTS[] = {":u", ":k", ":u=0", ":k=1", ":k=0", ":ANY", ":c=2"};
    uint64_t seed = 31;
    for (int trial = 0; trial < 500; trial++) {
        char name[64] = "pmu::X";
        for (int64_t parts = random_below(&seed, 5); parts > 0; parts--)
            snprintf(name + strlen(name), 8, "%s", PARTS[random_below(&seed, COUNT_OF(PARTS))]);
        const struct event_modes once = event_modes(name, true);
        const struct event_modes twice = event_modes(once.name, true);
        assert_string_equal(once.name, twice.name);
        assert_true(once.user == twice.user && once.kernel == twice.kernel);
    }
}

TEST(papis_energy_is_withheld_where_its_meter_may_have_wrapped)
{
    assert_false(event_may_have_wrapped("rapl:::PACKAGE_ENERGY:PACKAGE0", 60, 1));
    assert_true(event_may_have_wrapped("rapl:::DRAM_ENERGY_CNT:PACKAGE1", 70, 1));
    assert_true(event_may_have_wrapped("powercap:::ENERGY_UJ:ZONE0", 1, -1));
    assert_false(event_may_have_wrapped("rapl::RAPL_ENERGY_PKG:cpu=0", 1000, 1));
    assert_false(event_may_have_wrapped("rapl:::THERMAL_SPEC:PACKAGE0", 1000, 1));
}

int main(void)
{
    return RUN_TESTS(CASE(a_mode_in_a_name_is_spelled_out_for_both),
                     CASE(papis_energy_is_withheld_where_its_meter_may_have_wrapped),
                     CASE(spelling_a_name_out_again_changes_nothing));
}
