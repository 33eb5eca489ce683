/* Builds the kernels, and cuts their work into work-groups. */
#include "kernels/offload/offload.h"
#include "kernels/offload/state.h"

#include "common/embed.h"
#include "common/numbers.h"

#include <stdlib.h>

EMBED_TEXT(tables_source, "kernels/offload/tables.h");
EMBED_TEXT(box_source, "kernels/offload/box.cl");
EMBED_TEXT(steps_source, "kernels/offload/steps.cl");
EMBED_TEXT(small_source, "kernels/offload/small.cl");
EMBED_TEXT(pass_source, "kernels/offload/pass.cl");

enum {
    SMALL_BOX = 16 * 16 * 16,  /* cells */
    SMALL_STEP = 26 * 26 * 26, /* a small box with its halo */
    COLUMN_LOCAL_BYTES = HALO * 2 * 8,
    CPU_WIDE = 70, /* a tile then gives 128 x 32 cells */
    CPU_COLUMNS = CPU_WIDE * 22,
    MIN_TILE_COLUMNS = 16, /* columns; a tile with fewer along y is mostly margin */
    WIDEST_MARGIN = HALO + 1,
    RIM = 8, /* a tile further in than this reads no halo, on its own level or the next */
    MIN_PLANES = 16,
};

struct launch_shape offload_launch_shape(const struct device_facts *facts)
{
    const int64_t columns = facts->local_bytes / COLUMN_LOCAL_BYTES;
    const int64_t items = facts->is_cpu ? CPU_COLUMNS : smaller(facts->max_items, 512);
    int wide = facts->is_cpu ? CPU_WIDE : 32;
    if (items / wide < MIN_TILE_COLUMNS || columns / (wide + 2) - 2 < MIN_TILE_COLUMNS)
        wide = 16;
    const int high = (int)smaller(items / wide, columns / (wide + 2) - 2);
    if (facts->is_cpu)
        return (struct launch_shape){
            .wide = wide, .high = high, .lanes = 1, .rows = 1, .groups = 1, .single_item = true};
    return (struct launch_shape){.wide = wide,
                                 .high = high,
                                 .lanes = 32,
                                 .rows = (int)smaller(items / 32, 8),
                                 .groups = 4 * facts->units};
}

bool offload_suits(const struct device_facts *facts, struct error *error)
{
    return offload_launch_shape(facts).high > WIDEST_MARGIN ||
           FAIL(error, "the work-groups of %s are too small: %d items, %ld bytes of local memory",
                facts->name, facts->max_items, (long)facts->local_bytes);
}

static struct device_program *build(const struct offload *it, const char *first, const char *second,
                                    struct pass pass)
{
    const struct launch_shape *const shape = &it->shape;
    char *const options = text_format(
        "-DPERIODIC=%d -DVARIABLE=%d -DWIDE=%d -DHIGH=%d -DLANES=%d -DROWS=%d -DSWEEPS=%d "
        "-DRESTRICTS=%d -DREADS_U=%d -DINTERPOLATES=%d -DSINGLE_ITEM=%d -w",
        it->solver->periodic, it->solver->variable, shape->wide, shape->high, shape->lanes,
        shape->rows, pass.sweeps, pass.output == OUTPUT_RESIDUAL, pass_reads_u(pass),
        pass.start == START_INTERPOLATE || pass.start == START_CORRECT, shape->single_item);
    struct device_program *const program = device_build(
        it->device, (const char *[]){tables_source, box_source, first, second, NULL}, options);
    free(options);
    return program;
}

void offload_build(struct offload *it)
{
    struct device_program *const program = build(it, steps_source, small_source, (struct pass){0});
    it->large_step = device_kernel(it->device, program, "large_step");
    it->small_steps = device_kernel(it->device, program, "small_steps");
    it->total = device_kernel(it->device, program, "total");
}

static struct device_range step_range(const struct offload *it, int64_t groups)
{
    return (struct device_range){{1, groups, 1}, {it->shape.lanes, it->shape.rows, 1}};
}

static void launch_steps(struct offload *it, struct device_kernel *kernel, int64_t groups,
                         struct device_argument steps, double value)
{
    device_launch(it->device, kernel, step_range(it, groups),
                  (const struct device_argument[]){DEVICE_ARGUMENT(it->block),
                                                   DEVICE_ARGUMENT(it->box_table),
                                                   DEVICE_ARGUMENT(it->piece_table),
                                                   DEVICE_ARGUMENT(it->scratch),
                                                   steps,
                                                   DEVICE_ARGUMENT(value),
                                                   {0}});
}

void offload_flush(struct offload *it)
{
    if (it->waiting.count > 0)
        launch_steps(it, it->small_steps, 1, (struct device_argument)DEVICE_ARGUMENT(it->waiting),
                     0);
    it->waiting.count = 0;
}

static int64_t step_groups(const struct offload *it)
{
    return smaller(INT64_C(2) * it->shape.groups, MAX_SUMS / it->shape.lanes / it->shape.rows);
}

void offload_step(struct offload *it, struct step step, int64_t cells, double value)
{
    const bool small = cells <= SMALL_STEP && step.kind != STEP_SET && step.kind != STEP_SUM;
    if (!small || it->waiting.count == MAX_STEPS)
        offload_flush(it);
    if (small)
        it->waiting.list[it->waiting.count++] = step;
    else
        launch_steps(it, it->large_step, step_groups(it),
                     (struct device_argument)DEVICE_ARGUMENT(step), value);
}

void offload_sum(struct offload *it, const struct box *box)
{
    const int count = box->exists ? (int)step_groups(it) * it->shape.lanes * it->shape.rows : 0;
    offload_flush(it);
    if (box->exists)
        offload_step(it, (struct step){STEP_SUM, .box = offload_entry(it, box)}, 0, 0);
    device_launch(
        it->device, it->total, step_range(it, 1),
        (const struct device_argument[]){
            DEVICE_ARGUMENT(it->block), DEVICE_ARGUMENT(it->scratch), DEVICE_ARGUMENT(count), {0}});
}

bool offload_is_tiled(const struct box *box, struct pass pass)
{
    return pass.sweeps > 0 && region_cells(&box->own) > SMALL_BOX;
}

static int tile_side(const struct offload *it, struct pass pass, int axis)
{
    return 2 * ((axis == X ? it->shape.wide : it->shape.high) - (int)round_up(pass_depth(pass), 2));
}

/* Along x and y the interior is a whole number of tiles, so that no tile is half empty. */
bool offload_interior(const struct offload *it, const struct box *box, struct pass pass,
                      struct cells *part)
{
    const struct region held = layout_grown(&box->layout, box->own, 1);
    bool any = true;
    for (int axis = X; axis < AXES; axis++) {
        const int side = axis == Z ? 2 : tile_side(it, pass, axis);
        const int low = part->low[axis];
        if (held.low[axis] < low)
            part->low[axis] += (int)round_up(RIM, side);
        if (held.high[axis] > part->high[axis])
            part->high[axis] = low + (part->high[axis] - RIM - low) / side * side;
        any &= part->high[axis] - part->low[axis] >= (axis == Z ? MIN_PLANES : 2);
    }
    return any;
}

void offload_tiles(struct offload *it, int level, struct pass pass, struct cells part)
{
    const struct level *const boxes = &it->solver->hierarchy.levels[level];
    struct device_kernel **const kernel = &it->passes[pass.start][pass.sweeps][pass.output];
    if (*kernel == NULL)
        *kernel = device_kernel(it->device, build(it, pass_source, NULL, pass), "pass");
    struct device_range range = {.items = {it->shape.wide, it->shape.high, 1}};
    if (it->shape.single_item)
        range.items[X] = range.items[Y] = 1;
    for (int axis = X; axis < Z; axis++)
        range.groups[axis] = divide_up(part.high[axis] - part.low[axis], tile_side(it, pass, axis));
    const int64_t tiles = range.groups[X] * range.groups[Y];
    const int64_t depth = part.high[Z] - part.low[Z];
    if (tiles * depth == 0)
        return;
    const int planes =
        (int)larger(round_up(divide_up(depth, divide_up(it->shape.groups, tiles)), 2), MIN_PLANES);
    range.groups[Z] = divide_up(depth, planes);
    const int written = it->flipped[level] != pass_reads_u(pass) ? ENTRY_FLIPPED : ENTRY_BOX;
    offload_flush(it);
    device_launch(it->device, *kernel, range,
                  (const struct device_argument[]){
                      DEVICE_ARGUMENT(it->block),
                      DEVICE_ARGUMENT(it->boxes[offload_entry(it, boxes->boxes)]),
                      DEVICE_ARGUMENT(it->boxes[offload_entry(it, boxes->coarsened)]),
                      DEVICE_ARGUMENT(it->boxes[level * LEVEL_ENTRIES + written].u),
                      DEVICE_ARGUMENT(part),
                      DEVICE_ARGUMENT(planes),
                      {0}});
}
