#include "kernels/multigrid/hierarchy.h"

#include "common/numbers.h"
#include "kernels/multigrid/coarsest.h"

#include <stdlib.h>

/* Hands out runs of a block in whole cache lines. Without a block it only counts. */
struct carver {
    double *block;
    int64_t doubles;
};

static double *carve(struct carver *carver, int64_t doubles)
{
    double *const run = carver->block != NULL ? carver->block + carver->doubles : NULL;
    carver->doubles += round_up(doubles, LINE_BYTES / 8);
    return run;
}

static void carve_fields(struct carver *carver, struct box *boxes, int threads, int fields)
{
    for (int field = 0; field < fields; field++) {
        for (struct box *box = boxes; box < boxes + threads; box++)
            box->fields[field] = carve(carver, box->doubles);
    }
}

static int64_t carve_all(struct hierarchy *it, double *block, bool variable, int rank)
{
    struct carver carver = {block, 0};
    for (struct level *level = it->levels; level < it->levels + it->count; level++) {
        carve_fields(&carver, level->boxes, it->threads, variable ? FIELD_COUNT : 2);
        if (level->owns_shadows)
            carve_fields(&carver, level->shadows, it->threads, 2);
        for (struct box *box = level->boxes; box < level->boxes + it->threads; box++) {
            double *const weights = carve(&carver, box_weight_doubles(box));
            if (block != NULL && box->exists)
                box_attach_weights(box, weights);
        }
        /* Only the halo of u is in flight together with another move. */
        double *const apart =
            carve(&carver, transfer_buffer_doubles(&level->moves[MOVE_U_HALO].route, rank));
        int64_t max = 0;
        for (int move = MOVE_U_HALO + 1; move < MOVE_COUNT; move++)
            max = larger(max, transfer_buffer_doubles(&level->moves[move].route, rank));
        double *const common = carve(&carver, max);
        for (int move = 0; move < MOVE_COUNT; move++)
            level->moves[move].buffer = move == MOVE_U_HALO ? apart : common;
    }
    it->scratch = carve(&carver, coarsest_scratch_doubles(it->levels[it->count - 1].boxes));
    return carver.doubles;
}

static struct box *shape_boxes(const struct layout *layout, int rank, int threads)
{
    struct box *const boxes = allocate(threads, sizeof *boxes);
    for (int thread = 0; thread < threads; thread++)
        boxes[thread] = box_shape(layout, rank * threads + thread);
    return boxes;
}

static void plan_moves(struct hierarchy *it, const struct layout *layouts, int index, int rank)
{
    struct level *const level = &it->levels[index];
    const bool coarsest = index == it->count - 1;
    const struct box *const next = coarsest ? NULL : level[1].boxes;
    const struct transfer ends[MOVE_COUNT] = {
        [MOVE_U_HALO] = {.from = level->boxes, .to = level->boxes, .field = FIELD_U},
        [MOVE_F_HALO] = {.from = level->boxes, .to = level->boxes, .field = FIELD_F},
        [MOVE_DOWN] = {.from = level->shadows, .to = next, .field = FIELD_F},
        [MOVE_UP] = {.from = next, .to = level->shadows, .field = FIELD_U}};
    for (int move = 0; move < (coarsest ? MOVE_DOWN : MOVE_COUNT); move++) {
        level->moves[move] = ends[move];
        level->moves[move].route = route_of(layouts, index, (enum move)move, rank, it->threads);
        level->moves[move].level = index;
        level->moves[move].tag = index * MOVE_COUNT + move;
    }
}

void hierarchy_plan(struct hierarchy *hierarchy, const struct decomposition *decomposition,
                    bool variable, int rank)
{
    struct layout layouts[MAX_LEVELS];
    const int threads = decomposition->threads;
    *hierarchy =
        (struct hierarchy){.count = layout_levels(decomposition, layouts), .threads = threads};
    for (int index = hierarchy->count - 1; index >= 0; index--) {
        struct level *const level = &hierarchy->levels[index];
        level->boxes = shape_boxes(&layouts[index], rank, threads);
        if (index < hierarchy->count - 1) {
            const struct layout shadow = layout_shadow(&layouts[index]);
            level->owns_shadows = !layout_same_cuts(&shadow, &layouts[index + 1]);
            level->shadows =
                level->owns_shadows ? shape_boxes(&shadow, rank, threads) : level[1].boxes;
        }
        plan_moves(hierarchy, layouts, index, rank);
    }
    for (int thread = 0; thread < threads; thread++)
        hierarchy->finest_doubles += hierarchy->levels[0].boxes[thread].doubles;
    hierarchy->doubles = carve_all(hierarchy, NULL, variable, rank);
}

bool hierarchy_allocate(struct hierarchy *hierarchy, bool variable, int rank, struct error *error)
{
    if (!pages_map(&hierarchy->pages, 8 * hierarchy->doubles, error))
        return false;
    carve_all(hierarchy, hierarchy->pages.data, variable, rank);
    return true;
}

void hierarchy_release(struct hierarchy *hierarchy)
{
    for (int index = 0; index < hierarchy->count; index++) {
        struct level *const level = &hierarchy->levels[index];
        for (int move = 0; move < MOVE_COUNT; move++)
            transfer_release(&level->moves[move]);
        if (level->owns_shadows)
            free(level->shadows);
        free(level->boxes);
    }
    hierarchy->count = 0;
    pages_unmap(&hierarchy->pages);
}
