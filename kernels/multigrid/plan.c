#include "kernels/multigrid/cycle.h"

struct planner {
    struct layout levels[MOST_LEVELS];
    int rank, threads;
    int64_t step;
    const struct plan_reader *reader;
};

static void list_messages(void *owner, int level, enum move move)
{
    struct planner *const it = owner;
    struct route route = route_of(it->levels, level, move, it->rank, it->threads);
    for (int64_t first = 0; first < route.out.count;) {
        const int peer = route.out.items[first].peer;
        it->reader->message(it->reader->owner, it->step, level, peer,
                            8 * pieces_next_message(&route.out, &first));
    }
    route_release(&route);
}

static void next_step(void *owner, int level, enum move move)
{
    (void)level, (void)move;
    ((struct planner *)owner)->step++;
}

static void skip_pass(void *owner, int level, struct pass pass)
{
    (void)owner, (void)level, (void)pass;
}

static void skip_coarsest(void *owner)
{
    (void)owner;
}

void multigrid_plan(const struct decomposition *decomposition, struct smoothing smoothing,
                    bool full, int rank, const struct plan_reader *reader)
{
    struct planner planner = {.rank = rank, .threads = decomposition->threads, .reader = reader};
    const struct cycle cycle = {layout_levels(decomposition, planner.levels),
                                smoothing,
                                &planner,
                                skip_pass,
                                list_messages,
                                next_step,
                                skip_coarsest};
    (full ? cycle_full : cycle_v)(&cycle);
}
