/* Prefetching for the tuned fourth-order pass. While one block is worked on, the rows that the next
 * one adds come into the second-level cache at an even pace, so that memory is never idle. */
#ifndef KERNELS_MULTIGRID_FOURTH_FETCH_H
#define KERNELS_MULTIGRID_FOURTH_FETCH_H

#include "kernels/multigrid/restriction.h"

/* Lines for each vector of cells: eight fields' worth, for five and the rows beside the tile. */
#define FETCHES LANES

/* Addresses are integers, since they may run past the fields. */
struct cursor {
    uintptr_t next, stride;
};

/* One run of rows for each field and plane. */
struct fetch {
    struct cursor cursor;
    uintptr_t end; /* of the present run */
    struct {
        uintptr_t first, bytes; /* in plane 0 */
    } runs[FIELD_COUNT];
    uintptr_t stride, plane_bytes;
    int field;
    int64_t plane, last_plane;
};

INLINE void fetch_some(struct cursor *cursor)
{
    UNROLL
    for (uintptr_t k = 0; k < (uintptr_t)FETCHES;
         k++) /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        __builtin_prefetch((const void *)(cursor->next + k * cursor->stride), 0, 2);
    cursor->next += FETCHES * cursor->stride;
}

/* After the last run, the cursor rests on a line that is in the cache. */
INLINE void fetch_next_run(struct fetch *it)
{
    if (it->plane > it->last_plane) {
        it->cursor = (struct cursor){(uintptr_t)it, 0};
        it->end = UINTPTR_MAX;
        return;
    }
    it->cursor = (struct cursor){it->runs[it->field].first + (uintptr_t)it->plane * it->plane_bytes,
                                 it->stride};
    it->end = it->cursor.next + it->runs[it->field].bytes;
    if (++it->field == FIELD_COUNT) {
        it->field = 0;
        it->plane++;
    }
}

/* Takes the cursor back from a row's loop. */
INLINE void fetch_resume(struct fetch *it, struct cursor cursor)
{
    it->cursor.next = cursor.next;
    if (cursor.next >= it->end)
        fetch_next_run(it);
}

INLINE void fetch_planes(struct fetch *it, int64_t first, int64_t count)
{
    it->field = 0;
    it->plane = first;
    it->last_plane = first + count - 1;
    fetch_next_run(it);
}

#endif
