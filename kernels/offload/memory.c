/* The device's copy of the hierarchy, and the tables that describe it. */
#include "kernels/offload/offload.h"
#include "kernels/offload/state.h"

#include "common/numbers.h"
#include "kernels/multigrid/coarsest.h"

#include <stdlib.h>

static int64_t spare_doubles(const struct hierarchy *hierarchy, int levels)
{
    int64_t doubles = 0;
    for (int level = 0; level < levels; level++)
        doubles += round_up(hierarchy->levels[level].boxes->doubles, LINE_BYTES / 8);
    return doubles;
}

int64_t offload_bytes(const struct solver *solver)
{
    const struct hierarchy *const hierarchy = &solver->hierarchy;
    return 8 * (hierarchy->doubles + spare_doubles(hierarchy, hierarchy->count) +
                larger(MAX_SUMS,
                       coarsest_scratch_doubles(hierarchy->levels[hierarchy->count - 1].boxes)));
}

int64_t offload_place(const struct offload *it, const double *in_host_block)
{
    return in_host_block != NULL ? in_host_block - (double *)it->solver->hierarchy.pages.data : 0;
}

unsigned char offload_entry(const struct offload *it, const struct box *box)
{
    const struct level *const levels = it->solver->hierarchy.levels;
    int level = 0;
    while (box != levels[level].boxes &&
           !(levels[level].owns_coarsened && box == levels[level].coarsened))
        level++;
    const int own = it->flipped[level] ? ENTRY_FLIPPED : ENTRY_BOX;
    return (unsigned char)(level * LEVEL_ENTRIES +
                           (box == levels[level].boxes ? own : ENTRY_COARSENED));
}

static struct cells cells_of(const struct region *region)
{
    struct cells cells;
    for (int axis = X; axis < AXES; axis++) {
        cells.low[axis] = (int)region->low[axis];
        cells.high[axis] = (int)region->high[axis];
    }
    return cells;
}

static struct box_entry entry_of(const struct offload *it, const struct box *box)
{
    struct box_entry entry = {.u = offload_place(it, box->fields[FIELD_U]),
                              .f = offload_place(it, box->fields[FIELD_F]),
                              .plane = box->plane,
                              .row = (int)box->row,
                              .half_row = (int)box->half,
                              .n = (int)box->layout.n,
                              .own = cells_of(&box->own)};
    for (int axis = X; axis < AXES; axis++) {
        entry.faces[axis] = offload_place(it, box->fields[FIELD_FACE_X + axis]);
        entry.origin[axis] = (int)box->origin[axis];
    }
    return entry;
}

static struct device_buffer *upload_table(struct offload *it, const void *table, int64_t bytes)
{
    struct device_buffer *const buffer = device_allocate(it->device, larger(bytes, 8));
    device_write(it->device, buffer, 0, table, bytes);
    return buffer;
}

static void upload_boxes(struct offload *it)
{
    const struct hierarchy *const hierarchy = &it->solver->hierarchy;
    for (int index = 0; index < hierarchy->count; index++) {
        const struct level *const level = &hierarchy->levels[index];
        struct box_entry *const entries = &it->boxes[(ptrdiff_t)index * LEVEL_ENTRIES];
        entries[ENTRY_BOX] = entries[ENTRY_FLIPPED] = entry_of(it, level->boxes);
        entries[ENTRY_FLIPPED].u = hierarchy->doubles + spare_doubles(hierarchy, index);
        if (level->owns_coarsened)
            entries[ENTRY_COARSENED] = entry_of(it, level->coarsened);
    }
    it->box_table = upload_table(it, it->boxes, sizeof it->boxes);
}

static void upload_pieces(struct offload *it)
{
    const struct hierarchy *const hierarchy = &it->solver->hierarchy;
    struct piece_entry *table = NULL;
    int count = 0;
    for (int k = 0; k < hierarchy->count * EXCHANGE_COUNT; k++) {
        const struct halo_exchange *const exchange =
            &hierarchy->levels[k / EXCHANGE_COUNT].exchanges[k % EXCHANGE_COUNT];
        const struct halo_pattern *const pattern = &exchange->pattern;
        int64_t buffer_place = offload_place(it, exchange->buffer);
        it->first_piece[k / EXCHANGE_COUNT][k % EXCHANGE_COUNT] = count;
        for (int64_t i = 0; i < pattern->out.count + pattern->in.count; i++) {
            const struct piece *const piece = i < pattern->out.count
                                                  ? &pattern->out.items[i]
                                                  : &pattern->in.items[i - pattern->out.count];
            const bool stays = piece->peer == it->solver->execution.group.rank;
            table = grow(table, count, sizeof *table);
            table[count++] = (struct piece_entry){
                stays ? -1 : buffer_place,
                cells_of(&piece->region),
                {(int)piece->shift[X], (int)piece->shift[Y], (int)piece->shift[Z]},
                0};
            buffer_place += stays ? 0 : region_cells(&piece->region);
        }
    }
    it->piece_table = upload_table(it, table, count * (int64_t)sizeof *table);
    free(table);
}

void offload_upload(struct offload *it)
{
    const struct hierarchy *const hierarchy = &it->solver->hierarchy;
    const int64_t bytes = offload_bytes(it->solver);
    it->scratch = hierarchy->doubles + spare_doubles(hierarchy, hierarchy->count);
    it->block = device_allocate(it->device, bytes);
    device_write(it->device, it->block, 0, hierarchy->pages.data, 8 * hierarchy->doubles);
    device_zero(it->device, it->block, 8 * hierarchy->doubles, bytes - 8 * hierarchy->doubles);
    upload_boxes(it);
    upload_pieces(it);
}
