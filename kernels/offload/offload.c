/* Carries out the cycle's steps on the device. */
#include "kernels/offload/offload.h"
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

static void copy_pieces(struct offload *it, const struct halo_exchange *exchange,
                        enum step_kind kind)
{
    const struct pieces *const pieces =
        kind == STEP_PACK ? &exchange->pattern.out : &exchange->pattern.in;
    const struct halo_exchange *const first =
        it->solver->hierarchy.levels[exchange->level].exchanges;
    if (pieces->count > 0)
        offload_step(
            it,
            (struct step){.kind = kind,
                          .box = offload_entry(it, exchange->from),
                          .other = offload_entry(it, exchange->to),
                          .depth = exchange->field == FIELD_F,
                          .first = it->first_piece[exchange->level][exchange - first] +
                                   (kind == STEP_PACK ? 0 : (int)exchange->pattern.out.count),
                          .count = (int)pieces->count},
            pieces_cells(pieces, -1), 0);
}

static void start_exchange(void *owner, int level, enum exchange_kind which)
{
    struct offload *const it = owner;
    struct halo_exchange *const exchange = &it->solver->hierarchy.levels[level].exchanges[which];
    enter(it, level, PHASE_EXCHANGE);
    copy_pieces(it, exchange, STEP_PACK);
    if (exchange->pattern.out.count > 0)
        offload_flush(it);
    device_read(it->device, it->block, 8 * offload_place(it, exchange->buffer), exchange->buffer,
                8 * pieces_cells(&exchange->pattern.out, -1));
    halo_exchange_post(exchange, &it->solver->execution);
}

static void receive(struct offload *it, struct halo_exchange *exchange)
{
    const struct execution_context *const execution = &it->solver->execution;
    const double *const arrived = exchange->buffer + pieces_cells(&exchange->pattern.out, -1);
    const int64_t cells = pieces_cells(&exchange->pattern.in, execution->group.rank);
    enter(it, exchange->level, PHASE_WAIT);
    group_wait(&execution->group, exchange->request_count, exchange->requests);
    enter(it, exchange->level, PHASE_EXCHANGE);
    if (cells > 0) /* a step that is waiting may still need what the buffer holds */
        offload_flush(it);
    device_write(it->device, it->block, 8 * offload_place(it, arrived), arrived, 8 * cells);
    copy_pieces(it, exchange, STEP_UNPACK);
}

/* A halo from another rank is left to the pass that follows, which can start without it. */
static void finish_exchange(void *owner, int level, enum exchange_kind which)
{
    struct offload *const it = owner;
    struct halo_exchange *const exchange = &it->solver->hierarchy.levels[level].exchanges[which];
    if (exchange->from == exchange->to && exchange->request_count > 0)
        it->pending[it->pending_count++] = exchange;
    else
        receive(it, exchange);
}

static void receive_pending(struct offload *it, int level)
{
    for (int i = 0; i < it->pending_count; i++)
        receive(it, it->pending[i]);
    it->pending_count = 0;
    enter(it, level, PHASE_COMPUTE);
}

static void pass_in_tiles(struct offload *it, int level, struct pass pass)
{
    const struct box *const box = it->solver->hierarchy.levels[level].boxes;
    struct cells rest = it->boxes[offload_entry(it, box)].own;
    struct cells interior = rest;
    const bool split = !it->shape.single_item && it->pending_count > 0 &&
                       offload_interior(it, box, pass, &interior);
    enter(it, level, PHASE_COMPUTE);
    if (split)
        offload_tiles(it, level, pass, interior);
    receive_pending(it, level);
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
                        offload_entry(it, level->coarsened),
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
    receive_pending(it, index);
    if (level->boxes->exists)
        pass_in_steps(it, level, pass);
}

static void solve_coarsest(void *owner)
{
    struct offload *const it = owner;
    const int last = it->solver->hierarchy.count - 1;
    const struct box *const box = it->solver->hierarchy.levels[last].boxes;
    receive_pending(it, last);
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
    order(&(struct cycle){.levels = it->solver->hierarchy.count,
                          .smoothing = it->solver->smoothing,
                          .owner = it,
                          .pass = run_pass,
                          .start_exchange = start_exchange,
                          .finish_exchange = finish_exchange,
                          .solve_coarsest = solve_coarsest});
    if (it->solver->periodic)
        remove_mean(it);
    offload_flush(it);
    device_finish(it->device);
}

/* Sets the spare field too. An earlier answer left there could hide a cell that a pass did not
 * write. */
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
    *it = (struct offload){solver, device, .shape = offload_launch_shape(facts)};
    solver->offload = (struct offload_hooks){
        .owner = it, .run_cycle = run_cycle, .set_u = set_u, .fetch_u = fetch_u};
    offload_build(it);
    offload_upload(it);
    /* A pass is built when it is first met, and some drivers compile at the first launch. */
    solver_full_cycle(solver);
    solver_v_cycle(solver);
    solver_set_u(solver, 0);
}
