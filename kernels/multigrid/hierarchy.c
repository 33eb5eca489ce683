#include "kernels/multigrid/hierarchy.h"

#include "common/numbers.h"
#include "kernels/multigrid/coarsest.h"
#include "kernels/multigrid/fourth_operator.h"
#include "kernels/multigrid/ring.h"

#include <stdlib.h>

/* Hands out runs of a block in whole cache lines. Without a block it only counts. */
struct arena {
    double *block;
    int64_t doubles;
};

static double *arena_take(struct arena *arena, int64_t doubles)
{
    double *const run = arena->block != NULL ? arena->block + arena->doubles : NULL;
    arena->doubles += round_up(doubles, LINE_BYTES / 8);
    return run;
}

static int64_t u_doubles(const struct box *box)
{
    return box->doubles + FOURTH_ORDER_DRIFTS * box_drift(box);
}

/* The fields from f on that lie together for each thread. */
static int given_fields(const struct box *box)
{
    return box->layout.fourth_order ? FIELD_COUNT - FIELD_F : 1;
}

static void place_fields(struct arena *arena, struct box *boxes, int threads, int fields)
{
    for (struct box *box = boxes; box < boxes + threads; box++)
        box->fields[FIELD_U] = box->lowest_u = arena_take(arena, u_doubles(box));
    for (int first = FIELD_F; first < fields; first += given_fields(boxes)) {
        for (struct box *box = boxes; box < boxes + threads; box++) {
            for (int field = first; field < smaller(fields, first + given_fields(box)); field++)
                box->fields[field] = arena_take(arena, box->doubles);
        }
    }
}

static int64_t place_all(struct hierarchy *it, double *block, bool variable, int rank)
{
    struct arena arena = {block, 0};
    for (struct level *level = it->levels; level < it->levels + it->count; level++) {
        place_fields(&arena, level->boxes, it->threads, variable ? FIELD_COUNT : FIELD_FACE_X);
        if (level->owns_coarsened)
            place_fields(&arena, level->coarsened, it->threads, 2);
        for (struct box *box = level->boxes; box < level->boxes + it->threads; box++) {
            double *const weights = arena_take(&arena, box_weight_doubles(box));
            if (block != NULL && box->exists)
                box_attach_weights(box, weights);
            if (box->exists && box->layout.fourth_order) {
                box->ring = arena_take(&arena, (FOURTH_ORDER_REACH + 1) * box->plane);
                box->wall_factors = arena_take(&arena, wall_factor_doubles(box));
            } else if (box->exists) {
                box->ring = arena_take(&arena, ring_doubles(box));
                box->widened = arena_take(&arena, box->plane + 4 * box->row);
            }
        }
        /* Only the halo of u is in flight together with another exchange. */
        double *const apart = arena_take(
            &arena, halo_exchange_buffer_doubles(&level->exchanges[EXCHANGE_U_HALO].pattern, rank));
        int64_t max = 0;
        for (int exchange = EXCHANGE_F_HALO; exchange < EXCHANGE_COUNT; exchange++)
            max = larger(max,
                         halo_exchange_buffer_doubles(&level->exchanges[exchange].pattern, rank));
        double *const common = arena_take(&arena, max);
        for (int exchange = 0; exchange < EXCHANGE_COUNT; exchange++)
            level->exchanges[exchange].buffer = exchange < EXCHANGE_F_HALO ? apart : common;
    }
    it->scratch = arena_take(&arena, coarsest_scratch_doubles(it->levels[it->count - 1].boxes));
    it->inverse = arena_take(&arena, coarsest_inverse_doubles(it->levels[it->count - 1].boxes));
    return arena.doubles;
}

static struct box *shape_boxes(const struct layout *layout, int rank, int threads)
{
    struct box *const boxes = allocate(threads, sizeof *boxes);
    for (int thread = 0; thread < threads; thread++)
        boxes[thread] = box_shape(layout, rank * threads + thread);
    return boxes;
}

static void plan_exchanges(struct hierarchy *it, const struct layout *layouts, int index, int rank)
{
    struct level *const level = &it->levels[index];
    const bool coarsest = index == it->count - 1;
    const struct box *const next = coarsest ? NULL : level[1].boxes;
    const struct halo_exchange ends[EXCHANGE_COUNT] = {
        [EXCHANGE_U_HALO] = {.from = level->boxes, .to = level->boxes, .field = FIELD_U},
        [EXCHANGE_BLACK_HALO] = {.from = level->boxes, .to = level->boxes, .field = FIELD_U},
        [EXCHANGE_F_HALO] = {.from = level->boxes, .to = level->boxes, .field = FIELD_F},
        [EXCHANGE_DOWN] = {.from = level->coarsened, .to = next, .field = FIELD_F},
        [EXCHANGE_UP] = {.from = next, .to = level->coarsened, .field = FIELD_U}};
    for (int exchange = 0; exchange < (coarsest ? EXCHANGE_DOWN : EXCHANGE_COUNT); exchange++) {
        level->exchanges[exchange] = ends[exchange];
        level->exchanges[exchange].pattern =
            halo_pattern_of(layouts, index, (enum exchange_kind)exchange, rank, it->threads);
        level->exchanges[exchange].level = index;
        level->exchanges[exchange].tag = index * EXCHANGE_COUNT + exchange;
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
            const struct layout coarsened = layout_coarsened(&layouts[index]);
            level->owns_coarsened = !layout_same_cuts(&coarsened, &layouts[index + 1]);
            level->coarsened =
                level->owns_coarsened ? shape_boxes(&coarsened, rank, threads) : level[1].boxes;
        }
        plan_exchanges(hierarchy, layouts, index, rank);
    }
    for (int thread = 0; thread < threads; thread++) {
        const struct box *const box = &hierarchy->levels[0].boxes[thread];
        hierarchy->u_doubles += u_doubles(box);
        hierarchy->given_doubles += given_fields(box) * box->doubles;
    }
    hierarchy->doubles = place_all(hierarchy, NULL, variable, rank);
}

bool hierarchy_allocate(struct hierarchy *hierarchy, bool variable, int rank, struct error *error)
{
    if (!pages_map(&hierarchy->pages, 8 * hierarchy->doubles, error))
        return false;
    place_all(hierarchy, hierarchy->pages.data, variable, rank);
    return true;
}

void hierarchy_release(struct hierarchy *hierarchy)
{
    for (int index = 0; index < hierarchy->count; index++) {
        struct level *const level = &hierarchy->levels[index];
        for (int exchange = 0; exchange < EXCHANGE_COUNT; exchange++)
            halo_exchange_release(&level->exchanges[exchange]);
        if (level->owns_coarsened)
            free(level->coarsened);
        free(level->boxes);
    }
    hierarchy->count = 0;
    pages_unmap(&hierarchy->pages);
}
