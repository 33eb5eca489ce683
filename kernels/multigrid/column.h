/* The inner loop of the second-order wavefront: all stages of a pass at one row y and one step z.
 *
 * Stage 0 starts the black cells of plane z, and stage s works on the cells below those in plane
 * z - s. Colours alternate from stage to stage and from plane to plane, so all stages have the same
 * half of their rows, and each hands its result down in a register.
 *
 * A sweep overwrites the red cells without reading them, so only black ones are started. After the
 * first sweep the stages hand on changes in place of values, since a cell's change is the weighted
 * mean of its neighbours' changes, whatever f is. The residual of a red cell is the same sum, and a
 * black cell has none. */
#ifndef KERNELS_MULTIGRID_COLUMN_H
#define KERNELS_MULTIGRID_COLUMN_H

#include "kernels/multigrid/pass.h"
#include "kernels/multigrid/restriction.h"

/* The half row of a slot that keeps the black cells' values after the first sweep. */
#define FIRST_BLACK HALO

/* What a column does. The loop is fastest where the compiler knows all of this. */
struct column_kind {
    bool variable;
    struct pass pass;
    int first, last; /* the stages of this loop; the one after the sweeps sums the residual */
    bool interior;   /* all stages are active, and none is at a wall in z */
};

/* The pointers are to the start of a half row. */
struct column {
    int64_t y, z;
    int64_t odd;     /* which half */
    unsigned active; /* a bit for each stage whose cells are needed */
    bool bypass;
    const double *south, *centre, *north; /* slots of the step before, at y - 1, y and y + 1 */
    const double *below;                  /* the slot of two steps before; it may be `slot` */
    double *slot;
    double *handed;           /* three half rows, from one loop of the column to the next */
    double *u;                /* in plane z */
    const double *near, *far; /* the two nearest coarse rows, in the order of x */
    const double *earlier_sums;
    double *sums;
    const double *next_sums; /* to prefetch */
};

/* The faces of the cells at `u`, and the sum of their neighbours weighted by those. */
struct weighted {
    doubles sum, diagonal;
};

INLINE struct weighted weigh(const struct box *box, const double *u, int64_t odd,
                             const doubles around[6], doubles *face_above)
{
    const int64_t apart = box->fields[FIELD_F] - box->fields[FIELD_U];
    const double *x = u + FIELD_FACE_X * apart;
    const double *y = x + apart;
    OPAQUE(x);
    OPAQUE(y);
    const doubles faces[6] = {
        load_doubles(x),         load_doubles(x + (odd ? 1 - box->half : box->half)),
        load_doubles(y),         load_doubles(y + box->row),
        load_doubles(y + apart), *face_above};
    *face_above = faces[4];
    return (struct weighted){(faces[0] * around[0] + faces[1] * around[1] + faces[2] * around[2]) +
                                 (faces[3] * around[3] + faces[4] * around[4]) +
                                 faces[5] * around[5],
                             (faces[0] + faces[1]) + (faces[2] + faces[3]) + (faces[4] + faces[5])};
}

/* `inside` is zero in the padding, which must stay zero. */
INLINE doubles started(const struct box *box, struct pass pass, const struct column *at, int64_t i,
                       doubles inside)
{
    if (!pass_interpolates(pass))
        return pass.start == START_KEEP ? load_doubles(at->u + i) : (doubles){0};
    const double along_y = box_walls(box, at->y) ? 0.5 : 0.75;
    const int64_t side = 2 * at->odd - 1;
    doubles value = 0.75 * along_y * load_doubles(at->near + i) +
                    0.25 * along_y * load_doubles(at->near + side + i) +
                    0.1875 * load_doubles(at->far + i) + 0.0625 * load_doubles(at->far + side + i);
    if (pass.start == START_CORRECT)
        value += load_doubles(at->u + i);
    return (doubles)((words)value & (words)(inside != 0));
}

/* What the next step's column reads first: a row lower, a plane higher. Rows are fetched in the
 * order of memory, which the processor's own prefetcher then follows. The stages share the work. */
INLINE void prefetch_for(const struct box *box, struct column_kind kind, const struct column *at,
                         int stage, int64_t i)
{
    static const int FIELD_OF_STAGE[] = {FIELD_U, FIELD_F, FIELD_FACE_X, FIELD_FACE_Y,
                                         FIELD_FACE_Z};
    const double *const next = at->u - box->row + box->plane;
    if (stage == 0 && pass_reads_u(kind.pass))
        __builtin_prefetch(next + i);
    if (stage == 0 || stage > (kind.variable ? 4 : 1))
        return;
    const double *const row = next - at->odd * box->half - (stage < 4 ? box->plane : 0) +
                              FIELD_OF_STAGE[stage] * (box->fields[FIELD_F] - box->fields[FIELD_U]);
    __builtin_prefetch(row + 2 * i);
    if (VECTOR_BYTES > 32)
        __builtin_prefetch(row + 2 * i + LANES);
}

INLINE void store_result(double *to, doubles value, bool bypass)
{
    if (bypass)
        stream_words(to, (words)value);
    else
        store_doubles(to, value);
}

INLINE void run_column(const struct box *box, struct column_kind kind, const struct column *at)
{
    const int sweeps = kind.pass.sweeps;
    const int64_t half = box->half, to_f = box->fields[FIELD_F] - box->fields[FIELD_U];
    const double *const inverse =
        box_weights(box, kind.variable ? INSIDE : INVERSE + box_walls(box, at->y)) + at->odd * half;
    const double *const west = at->centre - 1 + at->odd;

    for (int64_t i = 0; i < box->used; i += LANES) {
        OPAQUE(i);
        const doubles weight = load_doubles(inverse + i);
        doubles value = {0}, below = {0}, first_black = {0}, face_above = {0};
        double *u = at->u + i - (kind.first > 0 ? kind.first - 1 : 0) * box->plane;
        int64_t j = i + (kind.first > 0 ? kind.first - 1 : 0) * half;
        if (kind.first > 0) {
            value = load_doubles(at->handed + i);
            first_black = load_doubles(at->handed + half + i);
            if (!kind.pass.red_is_dead)
                below = load_doubles(at->handed + 2 * half + i);
        } else if (kind.interior || (at->active & 1)) {
            prefetch_for(box, kind, at, 0, i);
            value = started(box, kind.pass, at, i, weight);
        }
        if (kind.variable && kind.interior)
            face_above = load_doubles(u + FIELD_FACE_Z * to_f);
        UNROLL
        for (int stage = 1; stage <= HALO; stage++) {
            if (stage < kind.first || stage > kind.last)
                continue;
            u -= box->plane;
            OPAQUE(u);
            OPAQUE(j);
            const doubles before = below; /* these cells as they were two stages ago */
            const doubles above = value;
            below = load_doubles(at->below + j);
            store_doubles(at->slot + j, above);
            value = (doubles){0};
            if (stage == 3) {
                const doubles newer = first_black;
                first_black = load_doubles(at->below + FIRST_BLACK * half + i);
                store_doubles(at->slot + FIRST_BLACK * half + i, newer);
            }
            if (!kind.interior && !(at->active >> stage & 1)) {
                j += half;
                continue;
            }
            prefetch_for(box, kind, at, stage, i);
            const doubles around[6] = {load_doubles(west + j),
                                       load_doubles(west + j + 1),
                                       load_doubles(at->south + j),
                                       load_doubles(at->north + j),
                                       below,
                                       above};
            j += half;
            if (kind.variable && !kind.interior)
                face_above = load_doubles(u + box->plane + FIELD_FACE_Z * to_f);
            struct weighted it = {(around[0] + around[1] + around[2]) + (around[3] + below) + above,
                                  {0}};
            if (kind.variable)
                it = weigh(box, u, at->odd, around, &face_above);
            if (stage > 2 * sweeps) {
                if (i % 8 == 0 && at->sums == at->earlier_sums)
                    __builtin_prefetch(at->next_sums + i);
                store_doubles(at->sums + i, load_doubles(at->earlier_sums + i) + it.sum);
                continue;
            }
            if (stage <= 2)
                it.sum += load_doubles(u + to_f);
            value = it.sum * (kind.variable   ? weight / it.diagonal
                              : kind.interior ? weight
                                              : load_doubles(inverse + i +
                                                             box_walls(box, at->z - stage) *
                                                                 (box->row + WEIGHT_PADDING)));
            const doubles result = stage <= 2   ? value
                                   : stage == 3 ? before + value
                                                : first_black + value;
            if (stage == 2 * sweeps || (stage == 2 * sweeps - 1 && !kind.pass.red_is_dead))
                store_result(u, result, at->bypass);
            if (stage == 2) {
                first_black = value;
                value -= before;
            }
        }
        if (kind.last < pass_depth(kind.pass)) {
            store_doubles(at->handed + i, value);
            store_doubles(at->handed + half + i, first_black);
            if (!kind.pass.red_is_dead)
                store_doubles(at->handed + 2 * half + i, below);
        }
    }
}

#endif
