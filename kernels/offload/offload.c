/* Carries out the cycle's steps on the device. */
#include "kernels/offload/state.h"

#include <stdlib.h>

/* The device runs behind the host, so a breakdown must wait for it at each phase. */
static void enter(struct offload *it, int level, enum phase phase)
{
    if (it->solver->execution.hook == NULL)
        return;
    offload_flush(it);
    device_finish(it->device);
    phase_enter(it->solver->execution.hook, level, phase);
}

static void move_pieces(struct offload *it, const struct transfer *move, enum step_kind kind)
{
    const struct pieces *const pieces = kind == STEP_PACK ? &move->route.out : &move->route.in;
    const struct transfer *const first = it->solver->hierarchy.levels[move->level].moves;
    if (pieces->count > 0)
        offload_step(it,
                     (struct step){kind, offload_entry(it, move->from), offload_entry(it, move->to),
                                   move->field == FIELD_F,
                                   it->first_piece[move->level][move - first] +
                                       (kind == STEP_PACK ? 0 : (int)move->route.out.count),
                                   (int)pieces->count},
                     pieces_cells(pieces, -1), 0);
}

static void start_move(void *owner, int level, enum move which)
{
    struct offload *const it = owner;
    struct transfer *const move = &it->solver->hierarchy.levels[level].moves[which];
    enter(it, level, PHASE_EXCHANGE);
    move_pieces(it, move, STEP_PACK);
    if (move->route.out.count > 0)
        offload_flush(it);
    device_read(it->device, it->block, 8 * offload_place(it, move->buffer), move->buffer,
                8 * pieces_cells(&move->route.out, -1));
    transfer_post(move, &it->solver->execution);
}

static void take_in(struct offload *it, struct transfer *move)
{
    const struct execution_context *const execution = &it->solver->execution;
    const double *const arrived = move->buffer + pieces_cells(&move->route.out, -1);
    const int64_t cells = pieces_cells(&move->route.in, execution->group.rank);
    enter(it, move->level, PHASE_WAIT);
    group_wait(&execution->group, move->request_count, move->requests);
    enter(it, move->level, PHASE_EXCHANGE);
    if (cells > 0) /* a step that is waiting may still need what the buffer holds */
        offload_flush(it);
    device_write(it->device, it->block, 8 * offload_place(it, arrived), arrived, 8 * cells);
    move_pieces(it, move, STEP_UNPACK);
}

/* A halo from another rank is left to the pass that follows, which can start without it. */
static void finish_move(void *owner, int level, enum move which)
{
    struct offload *const it = owner;
    struct transfer *const move = &it->solver->hierarchy.levels[level].moves[which];
    if (move->from == move->to && move->request_count > 0)
        it->unsettled[it->unsettled_count++] = move;
    else
        take_in(it, move);
}

static void settle(struct offload *it, int level)
{
    for (int i = 0; i < it->unsettled_count; i++)
        take_in(it, it->unsettled[i]);
    it->unsettled_count = 0;
    enter(it, level, PHASE_COMPUTE);
}

static void pass_in_tiles(struct offload *it, int level, struct pass pass)
{
    const struct box *const box = it->solver->hierarchy.levels[level].boxes;
    struct cells rest = it->boxes[offload_entry(it, box)].own;
    struct cells interior = rest;
    const bool split =
        !it->dealing.alone && it->unsettled_count > 0 && offload_interior(it, box, pass, &interior);
    enter(it, level, PHASE_COMPUTE);
    if (split)
        offload_tiles(it, level, pass, interior);
    settle(it, level);
    if (!split)
        offload_tiles(it, level, pass, rest);
    for (int axis = Z; split && axis >= X; axis--) {
        struct cells below = rest;
        struct cells above = rest;
        below.high[axis] = rest.low[axis] = interior.low[axis];
        above.low[axis] = rest.high[axis] = interior.high[axis];
        offload_tiles(it, level, pass, below);
        offload_tiles(it, level, pass, above);
    }
    it->flipped[level] ^= pass_reads_u(pass);
}

static void pass_in_steps(struct offload *it, const struct level *level, struct pass pass)
{
    static const unsigned char STARTS[] = {[START_ZERO] = STEP_ZERO,
                                           [START_INTERPOLATE] = STEP_INTERPOLATE,
                                           [START_CORRECT] = STEP_CORRECT};
    const int64_t cells = region_cells(&level->boxes->own);
    struct step step = {STARTS[pass.start], offload_entry(it, level->boxes),
                        offload_entry(it, level->shadows),
                        .depth = (unsigned char)pass_depth(pass)};
    if (pass.start != START_KEEP)
        offload_step(it, step, cells, 0);
    for (int stage = 0; stage < 2 * pass.sweeps; stage++) {
        step.kind = stage % 2 == 0 ? STEP_RED : STEP_BLACK;
        step.depth--;
        offload_step(it, step, cells, 0);
    }
    step.kind = pass.output == OUTPUT_F ? STEP_RESTRICT_F : STEP_RESTRICT_RESIDUAL;
    if (pass.output != OUTPUT_NONE)
        offload_step(it, step, cells, 0);
}

static void run_pass(void *owner, int index, struct pass pass)
{
    struct offload *const it = owner;
    const struct level *const level = &it->solver->hierarchy.levels[index];
    if (level->boxes->exists && offload_is_tiled(level->boxes, pass)) {
        pass_in_tiles(it, index, pass);
        return;
    }
    settle(it, index);
    if (level->boxes->exists)
        pass_in_steps(it, level, pass);
}

static void solve_coarsest(void *owner)
{
    struct offload *const it = owner;
    const int last = it->solver->hierarchy.count - 1;
    const struct box *const box = it->solver->hierarchy.levels[last].boxes;
    settle(it, last);
    if (box->exists)
        offload_step(it, (struct step){STEP_SOLVE, .box = offload_entry(it, box)}, 0, 0);
}

static void remove_mean(struct offload *it)
{
    const struct group *const group = &it->solver->execution.group;
    const struct box *const box = it->solver->hierarchy.levels[0].boxes;
    enter(it, 0, PHASE_COMPUTE);
    offload_sum(it, box);
    if (group->size > 1) {
        double sum = 0;
        device_read(it->device, it->block, 8 * it->scratch, &sum, sizeof sum);
        enter(it, 0, PHASE_WAIT);
        group_reduce(group, &sum, 1, MPI_SUM);
        enter(it, 0, PHASE_COMPUTE);
        device_write(it->device, it->block, 8 * it->scratch, &sum, sizeof sum);
    }
    if (box->exists)
        offload_step(it, (struct step){STEP_REMOVE_MEAN, .box = offload_entry(it, box)},
                     region_cells(&box->own), 0);
}

static void run_cycle(void *owner, void (*order)(const struct cycle *))
{
    struct offload *const it = owner;
    order(&(struct cycle){it->solver->hierarchy.count, it->solver->smoothing, it, run_pass,
                          start_move, finish_move, solve_coarsest});
    if (it->solver->periodic)
        remove_mean(it);
    offload_flush(it);
    device_finish(it->device);
}

/* The spare field too, where an earlier answer could stand in for one that a pass did not write. */
static void set_u(void *owner, double value)
{
    struct offload *const it = owner;
    const struct box *const box = it->solver->hierarchy.levels[0].boxes;
    for (int entry = ENTRY_BOX; box->exists && entry <= ENTRY_FLIPPED; entry++) {
        device_zero(it->device, it->block, 8 * it->boxes[entry].u, 8 * box->doubles);
        offload_step(it, (struct step){STEP_SET, .box = (unsigned char)entry}, 0, value);
    }
    device_finish(it->device);
}

static void fetch_u(void *owner)
{
    struct offload *const it = owner;
    const struct box *const box = it->solver->hierarchy.levels[0].boxes;
    device_read(it->device, it->block, 8 * it->boxes[offload_entry(it, box)].u,
                box->fields[FIELD_U], 8 * box->doubles);
}

void offload_attach(struct solver *solver, struct device *device, const struct device_facts *facts)
{
    struct offload *const it = allocate(1, sizeof *it);
    *it = (struct offload){solver, device, .dealing = offload_dealing(facts)};
    solver->stand_in = (struct stand_in){it, run_cycle, set_u, fetch_u};
    offload_build(it);
    offload_upload(it);
    /* A pass is built when it is first met, and some drivers compile at the first launch. */
    solver_full_cycle(solver);
    solver_v_cycle(solver);
    solver_set_u(solver, 0);
}
