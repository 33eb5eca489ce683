#include "kernels/multigrid/halo_pattern.h"

#include "common/memory.h"
#include "common/numbers.h"
#include "kernels/multigrid/box.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_WRAPS = 2 }; /* a halo is less than twice as deep as the smallest level is wide */

struct ends {
    struct layout from, to;
    int64_t depth;
    bool same_boxes; /* so a box's own cells are in place already */
    bool only_black;
};

/* One axis of a piece. `index` numbers the other end's box along that axis. */
struct segment {
    int index;
    int64_t low, high, shift;
};

struct segments {
    struct segment *items;
    int64_t count;
};

static struct segments overlaps(const struct ends *ends, const struct region *own, bool sends,
                                int axis)
{
    const struct layout *const other = sends ? &ends->to : &ends->from;
    const int wraps = other->periodic ? MAX_WRAPS : 0;
    struct segments found = {0};
    for (int index = 0; index < other->boxes[axis]; index++) {
        const int64_t theirs[2] = {layout_cut(other, axis, index),
                                   layout_cut(other, axis, index + 1)};
        const int64_t ours[2] = {own->low[axis], own->high[axis]};
        const int64_t *const from = sends ? ours : theirs;
        const int64_t *const to = sends ? theirs : ours;
        for (int64_t shift = -wraps * other->n; shift <= wraps * other->n; shift += other->n) {
            const struct segment segment = {index, larger(from[0] - shift, to[0] - ends->depth),
                                            smaller(from[1] - shift, to[1] + ends->depth), shift};
            if (segment.low >= segment.high)
                continue;
            found.items = grow(found.items, found.count, sizeof segment);
            found.items[found.count++] = segment;
        }
    }
    return found;
}

static void add_pieces(const struct ends *ends, int worker, int threads, bool sends,
                       struct pieces *pieces)
{
    struct region own;
    if (!layout_region(sends ? &ends->from : &ends->to, worker, &own))
        return;
    struct segments along[AXES];
    for (int axis = X; axis < AXES; axis++)
        along[axis] = overlaps(ends, &own, sends, axis);
    for (int64_t k = 0; k < along[X].count * along[Y].count * along[Z].count; k++) {
        struct piece piece = {.only_black = ends->only_black};
        int box[AXES];
        bool wrapped = false;
        for (int64_t axis = X, rest = k; axis < AXES; rest /= along[axis++].count) {
            const struct segment *const segment = &along[axis].items[rest % along[axis].count];
            box[axis] = segment->index;
            piece.region.low[axis] = segment->low;
            piece.region.high[axis] = segment->high;
            piece.shift[axis] = segment->shift;
            wrapped |= segment->shift != 0;
        }
        const int other = layout_worker(sends ? &ends->to : &ends->from, box);
        piece.peer = other / threads;
        piece.from_worker = sends ? worker : other;
        piece.to_worker = sends ? other : worker;
        if (sends ? piece.peer == worker / threads
                  : ends->same_boxes && other == worker && !wrapped)
            continue;
        pieces->items = grow(pieces->items, pieces->count, sizeof piece);
        pieces->items[pieces->count++] = piece;
    }
    for (int axis = X; axis < AXES; axis++)
        free(along[axis].items);
}

static int in_message_order(const void *left, const void *right)
{
    const struct piece *const a = left;
    const struct piece *const b = right;
    const int64_t differences[] = {
        a->peer - b->peer,         a->to_worker - b->to_worker, a->from_worker - b->from_worker,
        a->shift[Z] - b->shift[Z], a->shift[Y] - b->shift[Y],   a->shift[X] - b->shift[X]};
    for (size_t i = 0; i < COUNT_OF(differences); i++) {
        if (differences[i] != 0)
            return differences[i] < 0 ? -1 : 1;
    }
    return 0;
}

/* The layers of halo that each kind of exchange fills. */
static int64_t depth_of(const struct layout *layout, enum exchange_kind kind)
{
    static const int64_t SECOND[EXCHANGE_COUNT] = {[EXCHANGE_U_HALO] = HALO,
                                                   [EXCHANGE_BLACK_HALO] = HALO - 1,
                                                   [EXCHANGE_F_HALO] = HALO - 1,
                                                   [EXCHANGE_DOWN] = HALO - 1,
                                                   [EXCHANGE_UP] = (HALO + 1) / 2};
    static const int64_t FOURTH[EXCHANGE_COUNT] = {[EXCHANGE_U_HALO] = HALO,
                                                   [EXCHANGE_F_HALO] = HALO - FOURTH_ORDER_REACH,
                                                   [EXCHANGE_DOWN] = HALO - FOURTH_ORDER_REACH,
                                                   [EXCHANGE_UP] = (HALO + 1) / 2 + 2};
    return (layout->fourth_order ? FOURTH : SECOND)[kind];
}

static struct ends ends_of(const struct layout *levels, int level, enum exchange_kind kind)
{
    const int64_t depth = depth_of(levels, kind);
    if (kind < EXCHANGE_DOWN)
        return (struct ends){levels[level], levels[level], depth, true,
                             kind == EXCHANGE_BLACK_HALO};
    const struct layout coarsened = layout_coarsened(&levels[level]);
    const struct layout *const next = &levels[level + 1];
    const bool same = layout_same_cuts(&coarsened, next);
    return kind == EXCHANGE_DOWN ? (struct ends){coarsened, *next, depth, same, false}
                                 : (struct ends){*next, coarsened, depth, same, false};
}

static struct pieces list_pieces(const struct ends *ends, int rank, int threads, bool sends)
{
    struct pieces pieces = {0};
    for (int worker = rank * threads; worker < (rank + 1) * threads; worker++)
        add_pieces(ends, worker, threads, sends, &pieces);
    if (pieces.count > 0)
        qsort(pieces.items, (size_t)pieces.count, sizeof *pieces.items, in_message_order);
    return pieces;
}

struct halo_pattern halo_pattern_of(const struct layout *levels, int level,
                                    enum exchange_kind exchange, int rank, int threads)
{
    const struct ends ends = ends_of(levels, level, exchange);
    return (struct halo_pattern){list_pieces(&ends, rank, threads, true),
                                 list_pieces(&ends, rank, threads, false)};
}

struct halo_pattern halo_pattern_of_sends(const struct layout *levels, int level,
                                          enum exchange_kind exchange, int rank, int threads)
{
    const struct ends ends = ends_of(levels, level, exchange);
    return (struct halo_pattern){.out = list_pieces(&ends, rank, threads, true)};
}

void halo_pattern_release(struct halo_pattern *pattern)
{
    free(pattern->out.items);
    free(pattern->in.items);
    *pattern = (struct halo_pattern){0};
}

int64_t pieces_next_message(const struct pieces *pieces, int64_t *first)
{
    const int peer = pieces->items[*first].peer;
    int64_t cells = 0;
    for (; *first < pieces->count && pieces->items[*first].peer == peer; ++*first)
        cells += piece_cells(&pieces->items[*first]);
    return cells;
}

int64_t pieces_cells(const struct pieces *pieces, int except_peer)
{
    int64_t cells = 0;
    for (int64_t i = 0; i < pieces->count; i++)
        cells += pieces->items[i].peer != except_peer ? piece_cells(&pieces->items[i]) : 0;
    return cells;
}
