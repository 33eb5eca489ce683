#include "tests/unit/lopsided.h"

#include "kernels/multigrid/fourth_problem.h"

static struct solver settings_of(MPI_Comm comm, int threads, int64_t n)
{
    return (struct solver){.execution = ranks_execution(comm, threads),
                           .n = n,
                           .variable = true,
                           .smoothing = {FOURTH_ORDER_SWEEPS, FOURTH_ORDER_SWEEPS},
                           .fourth_order = true};
}

static void solve(struct solver *solver)
{
    solver_set_u(solver, 1e30);
    solver_full_cycle(solver);
}

TEST(any_ranks_threads_width_and_blocks_give_the_lone_references_answer)
{
    static const int64_t SIZES[] = {8, 12, 28, 32};
    uint64_t seed = 19 + (uint64_t)ranks_sum(1);
    for (size_t i = 0; i < COUNT_OF(SIZES); i++) {
        struct solver lone = settings_of(MPI_COMM_SELF, 1, SIZES[i]);
        lone.reference = true;
        load_lopsided(&lone);
        solve(&lone);
        for (int simd = SIZES[i] < 20 ? -1 : 0; simd < SIMD_COUNT; simd++) {
            struct solver solver =
                settings_of(MPI_COMM_WORLD, 1 + (int)random_below(&seed, 4), SIZES[i]);
            solver.execution.simd = (enum simd)larger(simd, 0);
            solver.reference = simd < 0;
            load_lopsided(&solver);
            solver.tile.rows = 4 + 2 * random_below(&seed, 4);
            solve(&solver);
            assert_int_equal(cells_apart(&solver, &lone), 0);
            assert_near(solver.f_max, lone.f_max, 1e-12);
            assert_near(solver.residual_max, lone.residual_max, 1e-10);
            solver_release(&solver);
        }
        solver_release(&lone);
    }
}

/* These split into passes in every way, and the V-cycle outruns the room in which u drifts. */
TEST(any_number_of_sweeps_gives_the_lone_references_answer)
{
    static const struct smoothing SWEEPS[] = {{1, 2}, {2, 1}, {4, 5}};
    uint64_t seed = 32 + (uint64_t)ranks_sum(1);
    for (size_t i = 0; i < COUNT_OF(SWEEPS); i++) {
        struct solver lone = settings_of(MPI_COMM_SELF, 1, 12);
        struct solver solver = settings_of(MPI_COMM_WORLD, 1 + (int)i, 12);
        lone.reference = true;
        lone.smoothing = solver.smoothing = SWEEPS[i];
        solver.execution.simd = (enum simd)random_below(&seed, SIMD_COUNT);
        load_lopsided(&lone);
        load_lopsided(&solver);
        solver.tile.rows = 4 + 2 * random_below(&seed, 4);
        solve_both_ways(&lone);
        solve_both_ways(&solver);
        assert_int_equal(cells_apart(&solver, &lone), 0);
        assert_near(solver.residual_max, lone.residual_max, 1e-10);
        solver_release(&solver);
        solver_release(&lone);
    }
}

TEST(the_solver_sends_exactly_its_plan)
{
    struct solver solver = settings_of(MPI_COMM_WORLD, 1, 24);
    const int ranks = solver.execution.group.size;
    load_lopsided(&solver);
    uint64_t sent = 0;
    struct planned planned = {.rank = solver.execution.group.rank};
    const struct plan_reader reader = planned_reader(&planned);
    solver.execution.hook = &(struct phase_hook){ignore_phase, log_sent, &sent};
    solver_full_cycle(&solver);
    multigrid_plan(
        &(struct decomposition){.n = 24, .ranks = ranks, .threads = 1, .fourth_order = true},
        solver.smoothing, true, &reader);
    assert_int_equal(ranks_sum(sent != planned.log), 0);
    assert_int_equal(sent != 0, ranks > 1);
    solver_release(&solver);
}

static bool passes(struct solver *solver, struct error *error)
{
    const struct fourth_checks checks = fourth_check(solver);
    return fourth_judge(solver, &checks, error);
}

/* One size has known figures, and the other only limits. */
TEST(the_checks_see_one_wrong_cell_a_wrong_norm_and_a_sweep_left_out)
{
    for (int64_t n = 16; n <= 24; n += 8) {
        struct error error;
        struct solver solver = settings_of(MPI_COMM_WORLD, 1, n);
        build(&solver);
        fourth_problem_load(&solver);
        static const double NUDGES[] = {1e-4, NAN, 0};
        for (size_t i = 0; i < COUNT_OF(NUDGES); i++) {
            solve(&solver);
            nudge(&solver, FIELD_U, NUDGES[i]);
            assert_int_equal(passes(&solver, &error), NUDGES[i] == 0);
        }
        solver.residual_max *= 0.99;
        assert_false(passes(&solver, &error));
        assert_contains(error.text, "the residual's norm");
        solver.smoothing.post = n == 16 ? 2 : 1;
        solve(&solver);
        assert_false(passes(&solver, &error));
        assert_contains(error.text, "residual_max is");
        solver_release(&solver);
    }
}

int main(void)
{
    ranks_start();
    const int failed =
        RUN_TESTS(CASE(any_ranks_threads_width_and_blocks_give_the_lone_references_answer),
                  CASE(any_number_of_sweeps_gives_the_lone_references_answer),
                  CASE(the_solver_sends_exactly_its_plan),
                  CASE(the_checks_see_one_wrong_cell_a_wrong_norm_and_a_sweep_left_out));
    MPI_Finalize();
    return failed;
}
