#include "kernels/multigrid/cycle.h"

#include "common/numbers.h"
#include "kernels/multigrid/coarsest.h"

#include <math.h>

#define CONJUGATE_GRADIENT_PASSES                                                                  \
    20 /* about what the coarsest solve costs, for each cell along a side */

#define MATRIX_ENTRIES_PER_CELL 12 /* a pass over a cell costs about as much as so many */

struct planner {
    struct layout levels[MAX_LEVELS];
    int last;
    const struct decomposition *decomposition;
    const struct plan_reader *reader;
};

static void list_messages(void *owner, int level, enum exchange_kind exchange)
{
    const struct planner *const it = owner;
    const struct plan_reader *const reader = it->reader;
    if (!reader->start(reader->owner, level, (uint64_t)level * EXCHANGE_COUNT + exchange))
        return;
    for (int rank = 0; rank < it->decomposition->ranks; rank++) {
        struct halo_pattern pattern =
            halo_pattern_of_sends(it->levels, level, exchange, rank, it->decomposition->threads);
        for (int64_t first = 0; first < pattern.out.count;) {
            const int peer = pattern.out.items[first].peer;
            reader->message(reader->owner, rank, peer,
                            8 * pieces_next_message(&pattern.out, &first));
        }
        halo_pattern_release(&pattern);
    }
}

static void finish_exchange(void *owner, int level, enum exchange_kind exchange)
{
    const struct planner *const it = owner;
    (void)level, (void)exchange;
    it->reader->finish(it->reader->owner);
}

/* Work counts the cells of the largest box, with the half of its halo that a pass works on too. A
 * second-order pass without sweeps does about a third as much. A fourth-order sweep or residual
 * applies the operator to each cell once, which is some ten times the work of restricting f. */
static void count_pass(void *owner, int level, struct pass pass)
{
    const struct planner *const it = owner;
    const struct layout *const layout = &it->levels[level];
    const double fourth_order_share =
        pass.output == OUTPUT_F ? 0.1 : pass.sweeps + pass_takes_residual(pass);
    double cells = it->decomposition->threads *
                   (layout->fourth_order ? fourth_order_share : (pass.sweeps + 1) / 3.0);
    for (int axis = X; axis < AXES; axis++) {
        const int64_t sides = layout->periodic ? 2 : smaller(layout->boxes[axis] - 1, 2);
        cells *= (double)(divide_up(layout->n, layout->boxes[axis]) + sides * pass.sweeps);
    }
    it->reader->compute(it->reader->owner, level, cells);
}

static void count_coarsest(void *owner)
{
    const struct planner *const it = owner;
    const double n = (double)it->levels[it->last].n;
    it->reader->compute(it->reader->owner, it->last,
                        coarsest_is_inverted((int64_t)n) ? pow(n, 6) / MATRIX_ENTRIES_PER_CELL
                                                         : CONJUGATE_GRADIENT_PASSES * pow(n, 4));
}

void multigrid_plan(const struct decomposition *decomposition, struct smoothing smoothing,
                    bool full, const struct plan_reader *reader)
{
    struct planner planner = {.decomposition = decomposition, .reader = reader};
    planner.last = layout_levels(decomposition, planner.levels) - 1;
    const struct cycle cycle = {.levels = planner.last + 1,
                                .fourth_order = decomposition->fourth_order,
                                .sends_black_halo =
                                    !decomposition->fourth_order && !decomposition->on_device,
                                .smoothing = smoothing,
                                .owner = &planner,
                                .pass = count_pass,
                                .start_exchange = list_messages,
                                .finish_exchange = finish_exchange,
                                .solve_coarsest = count_coarsest};
    (full ? cycle_full : cycle_v)(&cycle);
}

void multigrid_min_plan(const struct decomposition *decomposition, const struct plan_reader *reader)
{
    struct layout levels[MAX_LEVELS];
    layout_levels(decomposition, levels);
    const int *const boxes = levels->boxes;
    const int64_t layers = decomposition->fourth_order ? 2 : 1;
    reader->start(reader->owner, 0, 0);
    for (int64_t face = 0; face < (int64_t)2 * AXES * boxes[X] * boxes[Y] * boxes[Z]; face++) {
        const int axis = (int)(face / 2 % AXES);
        const int number = (int)(face / 2 / AXES);
        int box[AXES] = {number % boxes[X], number / boxes[X] % boxes[Y],
                         number / boxes[X] / boxes[Y]};
        const int worker = layout_worker(levels, box);
        const int beside = box[axis] + (face % 2 == 0 ? 1 : -1);
        struct region own;
        layout_region(levels, worker, &own);
        box[axis] = (beside + boxes[axis]) % boxes[axis];
        const int from = worker / decomposition->threads;
        const int to = layout_worker(levels, box) / decomposition->threads;
        if (from != to && (beside == box[axis] || decomposition->periodic))
            reader->message(reader->owner, from, to,
                            2 * layers * 8 * region_cells(&own) / (own.high[axis] - own.low[axis]));
    }
    reader->finish(reader->owner);
}
