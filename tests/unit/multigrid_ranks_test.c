#include "tests/unit/lopsided.h"

#include "kernels/multigrid/check.h"
#include "kernels/multigrid/problem.h"

TEST(any_ranks_threads_and_width_give_the_lone_references_answer)
{
    static const int64_t SIZES[] = {32, 36, 20, 9, 24, 28, 8, 40};
    uint64_t seed = 12 + (uint64_t)ranks_sum(1);
    for (int i = 0; i < 8; i++) {
        const int pre = i < 4 ? 2 : (int)random_below(&seed, 4);
        struct solver lone = {ranks_execution(MPI_COMM_SELF, 1),
                              SIZES[i],
                              i % 2,
                              random_below(&seed, 2),
                              {pre, i < 4 ? 2 : (int)random_below(&seed, 4) + (pre == 0)},
                              .reference = true};
        const struct solver settings = lone;
        load_lopsided(&lone);
        solve_both_ways(&lone);
        for (int turn = -1; turn < 2 * SIMD_COUNT; turn++) {
            const int simd = turn % SIMD_COUNT;
            struct solver solver = settings;
            solver.execution = ranks_execution(MPI_COMM_WORLD, 1 + (int)random_below(&seed, 4));
            solver.execution.simd = (enum simd)larger(simd, 0);
            solver.reference = simd < 0;
            load_lopsided(&solver);
            solver.tile.rows = 4 + 2 * random_below(&seed, 20);
            solver.tile.in_place_from = turn < SIMD_COUNT ? 0 : 1 + (int)random_below(&seed, 3);
            solver.uncached_levels = (int)random_below(&seed, 3);
            solve_both_ways(&solver);
            assert_int_equal(cells_apart(&solver, &lone), 0);
            solver_release(&solver);
        }
        solver_release(&lone);
    }
}

TEST(the_solver_sends_exactly_its_plan)
{
    for (int i = 0; i < 4; i++) {
        struct solver solver = {ranks_execution(MPI_COMM_WORLD, 1 + i / 2),
                                72,
                                i / 2,
                                false,
                                {3, 1},
                                .reference = false};
        build(&solver);
        uint64_t sent = 0;
        struct planned planned = {.rank = solver.execution.group.rank};
        const struct plan_reader reader = planned_reader(&planned);
        solver.execution.hook = &(struct phase_hook){ignore_phase, log_sent, &sent};
        (i % 2 ? solver_full_cycle : solver_v_cycle)(&solver);
        multigrid_plan(&(struct decomposition){72, solver.periodic, solver.execution.group.size,
                                               .threads = solver.execution.threads},
                       solver.smoothing, i % 2, &reader);
        assert_int_equal(ranks_sum(sent != planned.log), 0);
        assert_int_equal(sent != 0, solver.execution.group.size > 1);
        solver_release(&solver);
    }
}

static double plain_residual(const struct solver *solver)
{
    double squares = 0;
    for (int thread = 0; thread < solver->execution.threads; thread++) {
        const struct box *const box = &solver->hierarchy.levels[0].boxes[thread];
        if (!box->exists)
            continue;
        FOR_EACH_CELL (box->own, x, y, z)
            squares += pow(residual_at(box, x, y, z), 2);
    }
    group_reduce(&solver->execution.group, &squares, 1, MPI_SUM);
    return sqrt(squares);
}

/* Whether the boxes' own cells hold the value, and everything else is zero. */
static bool is_u_set_to(const struct solver *solver, double value)
{
    int64_t wrong = 0;
    for (int thread = 0; thread < solver->execution.threads; thread++) {
        const struct box *const box = &solver->hierarchy.levels[0].boxes[thread];
        if (!box->exists)
            continue;
        for (int64_t i = 0; i < box->doubles; i++)
            wrong += box->fields[FIELD_U][i] != 0;
        FOR_EACH_CELL (box->own, x, y, z)
            wrong -= box->fields[FIELD_U][box_index(box, x, y, z)] == value;
    }
    return ranks_sum(wrong != 0) == 0;
}

TEST(the_reset_and_the_residual_reach_every_cell_once_in_boxes_of_any_shape)
{
    static const int64_t SIZES[] = {8, 9, 10, 20};
    for (int i = 0; i < 16; i++) {
        struct solver solver = {ranks_execution(MPI_COMM_WORLD, 1 + i % 3),
                                SIZES[i / 4],
                                i % 2,
                                i / 2 % 2,
                                {2, 2},
                                .reference = true};
        load_lopsided(&solver);
        solver_v_cycle(&solver);
        solver_set_u(&solver, 1e-3);
        assert_true(is_u_set_to(&solver, 1e-3));
        for (int thread = 0; thread < solver.execution.threads; thread++) {
            const struct box *const box = &solver.hierarchy.levels[0].boxes[thread];
            if (!box->exists)
                continue;
            FOR_EACH_CELL (box->own, x, y, z)
                box->fields[FIELD_U][box_index(box, x, y, z)] *=
                    sin((double)(x * x + 3 * y * z + z));
        }
        const double residual = check_residual(&solver);
        assert_near(residual / plain_residual(&solver), 1, 1e-12);
        solver_release(&solver);
    }
}

static struct solver model(bool variable, struct study *study)
{
    struct solver solver = {
        ranks_execution(MPI_COMM_WORLD, 1), 32, false, variable, {2, 2}, .reference = false};
    build(&solver);
    problem_load(&solver);
    check_study(&solver, study);
    return solver;
}

TEST(the_model_problem_converges_to_the_known_error)
{
    for (int variable = 0; variable < 2; variable++) {
        struct study study;
        struct solver solver = model(variable, &study);
        assert_near(study.error_converged, variable ? 2.001966e-06 : 1.984227e-06, 2e-12);
        assert_true(study.factor < 0.12);
        solver_full_cycle(&solver);
        assert_true(check_error(&solver) < 1.15 * study.error_converged);
        solver_release(&solver);
    }
}

TEST(the_checks_see_one_wrong_cell_and_a_cycle_left_out)
{
    struct study study;
    struct error warning;
    struct error error;
    struct solver solver = model(false, &study);
    static const double NUDGES[] = {0, 1e-5, NAN};
    for (size_t i = 0; i < COUNT_OF(NUDGES); i++) {
        solver_set_u(&solver, 1e30);
        solver_full_cycle(&solver);
        nudge(&solver, FIELD_U, NUDGES[i]);
        assert_int_equal(judge_full_cycle(&solver, &study, check_error(&solver), &warning, &error),
                         i == 0);
    }
    solver_set_u(&solver, 0);
    solver_v_cycle(&solver);
    assert_true(judge_v_cycles(&study, 1, check_residual(&solver), &error));
    assert_false(judge_v_cycles(&study, 2, check_residual(&solver), &error));
    solver_release(&solver);
}

TEST(the_checks_see_a_wrong_problem_and_a_weak_cycle)
{
    struct study study;
    struct error warning;
    struct error error;
    struct solver solver = model(false, &study);
    assert_true(judge_study(&solver, &study, &warning, &error));
    solver.smoothing = (struct smoothing){1, 1};
    check_study(&solver, &study);
    assert_true(judge_study(&solver, &study, &warning, &error));
    assert_contains(warning.text, "falls by only");
    solver.smoothing = (struct smoothing){2, 2};
    assert_false(judge_study(&solver, &study, &warning, &error));
    nudge(&solver, FIELD_F, 1e-4);
    solver_exchange(&solver, EXCHANGE_F_HALO);
    check_study(&solver, &study);
    assert_false(judge_study(&solver, &study, &warning, &error));
    assert_contains(error.text, "converged error");
    solver_release(&solver);
}

int main(void)
{
    ranks_start();
    const int failed =
        RUN_TESTS(CASE(any_ranks_threads_and_width_give_the_lone_references_answer),
                  CASE(the_solver_sends_exactly_its_plan),
                  CASE(the_reset_and_the_residual_reach_every_cell_once_in_boxes_of_any_shape),
                  CASE(the_model_problem_converges_to_the_known_error),
                  CASE(the_checks_see_one_wrong_cell_and_a_cycle_left_out),
                  CASE(the_checks_see_a_wrong_problem_and_a_weak_cycle));
    MPI_Finalize();
    return failed;
}
