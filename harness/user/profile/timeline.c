#include "harness/user/profile/timeline.h"

#include <string.h>

#define FIRST_SHIFT 16

void timeline_reset(struct timeline *it, uint64_t origin)
{
    memset(it->slices, 0, (it->latest - it->first + 1) * sizeof *it->slices);
    it->shift = FIRST_SHIFT;
    it->first = it->latest = origin >> FIRST_SHIFT;
    it->in_latest = it->total = 0;
}

static void flush(struct timeline *it)
{
    it->slices[it->latest - it->first] += (float)it->in_latest;
    it->in_latest = 0;
}

static void double_slices(struct timeline *it)
{
    for (uint64_t slice = it->first; slice <= it->latest; slice++) {
        const float ticks = it->slices[slice - it->first];
        it->slices[slice - it->first] = 0;
        it->slices[slice / 2 - it->first / 2] += ticks;
    }
    it->shift++;
    it->first /= 2;
    it->latest /= 2;
}

void timeline_add_across(struct timeline *it, uint64_t start, uint64_t end)
{
    flush(it);
    while ((end >> it->shift) - it->first >= TIMELINE_SLICES)
        double_slices(it);
    for (uint64_t slice = start >> it->shift; start < end; slice++) {
        const uint64_t edge = (slice + 1) << it->shift;
        const uint64_t until = edge < end ? edge : end;
        it->slices[slice - it->first] += (float)(until - start);
        start = until;
    }
    if (end >> it->shift > it->latest)
        it->latest = end >> it->shift;
}

static int cell_at(const struct grid *grid, double place)
{
    return place < 0 ? 0 : place >= grid->count ? grid->count - 1 : (int)place;
}

void timeline_spread(struct timeline *it, const struct grid *grid, double scale)
{
    flush(it);
    const double length = (double)(UINT64_C(1) << it->shift) / grid->width;
    const double origin =
        ((double)(int64_t)((it->first << it->shift) - grid->reference) - grid->start) / grid->width;
    for (uint64_t slice = 0; it->total > 0 && slice <= it->latest - it->first; slice++) {
        const double density = scale * it->slices[slice] / length;
        double from = origin + (double)slice * length;
        const double end = from + length;
        const int last = cell_at(grid, end);
        for (int cell = cell_at(grid, from); cell <= last; cell++) {
            const double until = cell < last ? cell + 1 : end;
            grid->cells[cell] += (float)(density * (until - from));
            from = until;
        }
    }
}
