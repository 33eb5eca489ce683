#include "libintercube/boxes.h"

#include "common/numbers.h"

#include <string.h>

intercube_box box_widened(const intercube_box *box, int dimensions)
{
    intercube_box wide = {{0}, {1, 1, 1, 1}};
    for (int d = 0; d < dimensions; d++) {
        wide.start[DIMENSIONS - dimensions + d] = box->start[d];
        wide.count[DIMENSIONS - dimensions + d] = box->count[d];
    }
    return wide;
}

bool box_is_inside(const intercube_box *box, const intercube_box *whole)
{
    bool inside = true;
    for (int d = 0; d < DIMENSIONS; d++)
        inside = inside && box->start[d] >= 0 && box->count[d] >= 0 &&
                 box->count[d] <= whole->count[d] - box->start[d];
    return inside;
}

int64_t box_cells(const intercube_box *box)
{
    return box->count[0] * box->count[1] * box->count[2] * box->count[3];
}

bool box_overlap(const intercube_box *a, const intercube_box *b, intercube_box *shared)
{
    for (int d = 0; d < DIMENSIONS; d++) {
        shared->start[d] = larger(a->start[d], b->start[d]);
        shared->count[d] =
            smaller(a->start[d] + a->count[d], b->start[d] + b->count[d]) - shared->start[d];
        if (shared->count[d] <= 0)
            return false;
    }
    return true;
}

struct error box_format(const intercube_box *box, int dimensions)
{
    struct error formatted = {"["};
    for (int d = DIMENSIONS - dimensions; d < DIMENSIONS; d++)
        error_set(&formatted, "%s%lld:%.0f%s", formatted.text, (long long)box->start[d],
                  (double)box->start[d] + (double)box->count[d], d + 1 < DIMENSIONS ? ", " : "]");
    return formatted;
}

int64_t box_offset(const intercube_box *part, const intercube_box *holder)
{
    int64_t offset = 0;
    for (int d = 0; d < DIMENSIONS; d++)
        offset = offset * holder->count[d] + part->start[d] - holder->start[d];
    return offset;
}

/* The first of the last dimensions that make one run together. */
static int run_begins(const intercube_box *part, const intercube_box *holder)
{
    int d = DIMENSIONS - 1;
    while (d > 0 && part->count[d] == holder->count[d])
        d--;
    return d;
}

static int64_t run_count(const intercube_box *part, const intercube_box *holder)
{
    int64_t runs = 1;
    for (int d = 0; d < run_begins(part, holder); d++)
        runs *= part->count[d];
    return runs;
}

bool box_is_run(const intercube_box *part, const intercube_box *holder)
{
    return run_count(part, holder) == 1;
}

void box_copy(const intercube_box *part, const intercube_box *holder, size_t element_bytes,
              char *held, char *packed, bool packs)
{
    const int outer = run_begins(part, holder);
    const int64_t runs = run_count(part, holder);
    const size_t bytes = (size_t)(box_cells(part) / runs) * element_bytes;
    intercube_box at = *part;
    for (int64_t run = 0; run < runs; run++, packed += bytes) {
        char *const place = held + (size_t)box_offset(&at, holder) * element_bytes;
        memcpy(packs ? packed : place, packs ? place : packed, bytes);
        for (int d = outer - 1; d >= 0 && ++at.start[d] == part->start[d] + part->count[d]; d--)
            at.start[d] = part->start[d];
    }
}
