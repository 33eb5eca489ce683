#include "tests/unit/unit.h"

#include "common/device_choice.h"
#include "kernels/offload/offload.h"

TEST(an_accelerator_with_doubles_comes_before_a_cpu)
{
    struct error error;
    struct device_facts list[] = {{"cpu", "pocl", .is_cpu = true, .has_doubles = true},
                                  {"display", "other", .has_doubles = false},
                                  {"first", "maker", .has_doubles = true},
                                  {"second", "maker", .has_doubles = true},
                                  {"first again", "pocl", .has_doubles = true}};
    assert_int_equal(devices_keep_usable(&list[1], 1, &error), 0);
    assert_contains(error.text, "no OpenCL device has double precision");
    assert_int_equal(devices_keep_usable(list, 2, &error), 1);
    assert_string_equal(list[0].name, "cpu");
    assert_int_equal(devices_keep_usable(list, 5, &error), 2);
    assert_string_equal(list[0].name, "first");
    assert_string_equal(list[1].name, "second");
}

TEST(ranks_share_devices_evenly_and_take_a_near_one_while_it_has_room)
{
    uint64_t seed = 11;
    for (int trial = 0; trial < 500; trial++) {
        const int ranks = 1 + (int)random_below(&seed, 12);
        const int devices = 1 + (int)random_below(&seed, 6);
        bool near[12 * 6];
        int assigned[12];
        int loads[6] = {0};
        for (int i = 0; i < ranks * devices; i++)
            near[i] = random_below(&seed, 3) == 0;
        devices_deal(ranks, devices, near, assigned);
        for (int rank = 0; rank < ranks; rank++)
            assert_in_range(++loads[assigned[rank]], 1, divide_up(ranks, devices));
        for (int i = 0; i < ranks * devices; i++) {
            if (near[i] && !near[i - i % devices + assigned[i / devices]])
                assert_int_equal(loads[i % devices], divide_up(ranks, devices));
        }
    }
}

TEST(a_device_with_tiny_work_groups_is_refused)
{
    struct error error;
    assert_false(offload_suits(
        &(struct device_facts){"tiny", .max_items = 64, .local_bytes = 32 * KIBI}, &error));
    assert_contains(error.text, "too small");
}

int main(void)
{
    return RUN_TESTS(CASE(an_accelerator_with_doubles_comes_before_a_cpu),
                     CASE(ranks_share_devices_evenly_and_take_a_near_one_while_it_has_room),
                     CASE(a_device_with_tiny_work_groups_is_refused));
}
