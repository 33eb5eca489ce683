#include "tests/unit/unit.h"

#include "common/device_choice.h"
#include "common/files.h"
#include "harness/machine/machine.h"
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

TEST(a_device_is_near_the_processors_that_the_kernel_lists)
{
    struct error error;
    struct draft draft = {0};
    char *const root = folder_make_scratch(P_tmpdir, &error);
    char *const folder = text_format("%s/sys/bus/pci/devices/0000:c1:00.0", root);
    assert_true(folder_make(folder, &error) && draft_open(&draft, folder, "local_cpulist", &error));
    fputs("32-63,96-127\n", draft.out);
    assert_true(draft_commit(&draft, &error));
    assert_true(machine_is_near(root, "0000:c1:00.0", "100"));
    assert_false(machine_is_near(root, "0000:c1:00.0", "0,64"));
    assert_false(machine_is_near(root, "", "100"));
    folder_remove_scratch(root);
    free(folder);
    free(root);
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
                     CASE(a_device_is_near_the_processors_that_the_kernel_lists),
                     CASE(a_device_with_tiny_work_groups_is_refused));
}
