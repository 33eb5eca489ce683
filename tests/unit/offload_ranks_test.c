/* On whatever OpenCL device comes first, with the work dealt as for a CPU and as for two GPUs. */
#include "tests/unit/lopsided.h"

#include "kernels/offload/ceilings.h"
#include "kernels/offload/offload.h"

enum shape { AS_CPU, AS_LARGE_GPU, AS_SMALL_GPU };

static struct device_facts facts_as(enum shape shape)
{
    struct device_facts list[MAX_DEVICES];
    if (device_list(list, &(struct error){0}) == 0)
        skip();
    list->is_cpu = shape == AS_CPU;
    list->units = 2;
    if (shape != AS_CPU) {
        list->max_items = shape == AS_LARGE_GPU ? 1024 : 256;
        list->local_bytes = (shape == AS_LARGE_GPU ? 48 : 32) * KIBI;
    }
    return *list;
}

static void assert_sound(const struct device *device)
{
    struct error error = {""};
    device_is_sound(device, &error);
    assert_string_equal(error.text, "");
}

static void add_sent(void *owner, int level, int peer, int64_t bytes)
{
    (void)level, (void)peer;
    *(int64_t *)owner += bytes;
}

/* A message is read from one device and written to another, and so is a periodic solve's sum. */
static void assert_only_messages_cross(struct solver *solver, const struct device *device)
{
    const int ranks = solver->execution.group.size;
    const int64_t before = device_crossed_bytes(device);
    int64_t sent = 0;
    solver_full_cycle(solver);
    const int64_t crossed = ranks_sum(device_crossed_bytes(device) - before);
    solver->execution.hook = &(struct phase_hook){ignore_phase, add_sent, &sent};
    solver_full_cycle(solver);
    solver->execution.hook = NULL;
    assert_int_equal(crossed,
                     2 * ranks_sum(sent) + (solver->periodic && ranks > 1 ? 16 * ranks : 0));
    assert_int_equal(crossed > 0, ranks > 1 && solver->hierarchy.count > 1);
}

static void assert_matches(enum shape shape, int64_t n, bool periodic, bool variable,
                           struct smoothing smoothing)
{
    const struct device_facts facts = facts_as(shape);
    struct solver lone = {
        ranks_execution(MPI_COMM_SELF, 1), n, periodic, variable, smoothing, .reference = true};
    struct solver solver = lone;
    solver.execution = ranks_execution(MPI_COMM_WORLD, 1);
    load_lopsided(&lone);
    solve_both_ways(&lone);
    load_lopsided(&solver);
    assert_true(offload_suits(&facts, &(struct error){0}));
    struct device *const device = device_open(&facts);
    offload_attach(&solver, device, &facts);
    solve_both_ways(&solver);
    assert_sound(device);
    assert_int_equal(cells_apart(&solver, &lone), 0);
    assert_only_messages_cross(&solver, device);
    solver_release(&lone);
    solver_release(&solver);
    device_close(device);
}

TEST(a_cpu_gives_the_references_answer)
{
    assert_matches(AS_CPU, 40, false, false, (struct smoothing){2, 2});
    assert_matches(AS_CPU, 9, false, false, (struct smoothing){2, 2});
    assert_matches(AS_CPU, 36, true, true, (struct smoothing){0, 1});
    assert_matches(AS_CPU, 8, true, true, (struct smoothing){2, 2});
}

TEST(a_large_gpus_tiles_give_the_references_answer)
{
    assert_matches(AS_LARGE_GPU, 56, false, true, (struct smoothing){2, 2});
}

/* On two ranks, this has an interior along every axis. */
TEST(a_small_gpus_tiles_give_the_references_answer)
{
    assert_matches(AS_SMALL_GPU, 64, true, false, (struct smoothing){1, 3});
}

TEST(the_peaks_do_all_the_work_that_they_count)
{
    const struct device_facts facts = facts_as(AS_CPU);
    struct device *const device = device_open(&facts);
    struct device_ceilings it = ceilings_plan(&facts, 0);
    ceilings_build(&it, device);
    const int64_t half = it.copy_bytes / 2;
    const int64_t sums = ceilings_memory_bytes(&it) - it.copy_bytes - 8 * it.flop_lanes;
    double *const values = allocate(half / 8, sizeof *values);
    for (it.copy_method = 0; it.copy_method < COPY_METHODS; it.copy_method++) {
        for (int64_t i = 0; i < half / 8; i++)
            values[i] = (double)(i + it.copy_method);
        device_write(device, it.halves, 0, values, half);
        ceilings_copy(&it, 1);
        device_read(device, it.halves, half, values, half);
        for (int64_t i = 0; i < half / 8; i++)
            assert_int_equal(values[i], i + it.copy_method);
    }
    for (it.flop_method = 0; it.flop_method < CEILING_WIDTHS; it.flop_method++) {
        double made = 0;
        device_zero(device, it.sums, sums, 8 * it.flop_lanes);
        ceilings_flops(&it, 1);
        device_read(device, it.sums, sums, values, 8 * it.flop_lanes);
        for (int64_t i = 0; i < it.flop_lanes; i++)
            made += 2 * values[i];
        assert_int_equal(made, ceilings_flop_count(&it));
    }
    assert_sound(device);
    free(values);
    device_close(device);
}

int main(void)
{
    ranks_start();
    const int failed = RUN_TESTS(CASE(a_cpu_gives_the_references_answer),
                                 CASE(a_large_gpus_tiles_give_the_references_answer),
                                 CASE(a_small_gpus_tiles_give_the_references_answer),
                                 CASE(the_peaks_do_all_the_work_that_they_count));
    MPI_Finalize();
    return failed;
}
