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
#include "kernels/multigrid/ring.h"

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
};

/* What one vector of a column hands from stage to stage. */
struct carried {
    doubles value;
    doubles below; /* the next stage's cells, as they were two stages before it */
    doubles first_black;
    doubles face_above;
    doubles weight; /* zero in the padding, which must stay zero */
};

/* The places of one stage's cells in the fields. */
struct places {
    double *u;
    const double *f, *x, *east, *y, *z;
};

INLINE struct places places_of(const struct box *box, bool variable, const struct column *at,
                               double *u)
{
    const int64_t apart = box->fields[FIELD_F] - box->fields[FIELD_U];
    struct places it = {.u = u, .f = u + apart};
    if (variable) {
        it.x = moved(u, FIELD_FACE_X * apart);
        it.east = moved(it.x, at->odd ? 1 - box->half : box->half);
        it.y = moved(it.x, apart);
        it.z = moved(it.y, apart);
    }
    return it;
}

INLINE doubles started(const struct box *box, struct pass pass, const struct column *at, int64_t i,
                       doubles inside)
{
    if (!pass_interpolates(pass))
        return pass.start == START_KEEP ? load_doubles(at->u + i) : (doubles){0};
    const double along_y = box_walls(box, at->y) ? 0.5 : 0.75;
    const int64_t side = 2 * at->odd - 1;
    doubles value = 0.75 * along_y * load_doubles(at->near + i);
    if (pass.start == START_CORRECT)
        value += load_doubles(at->u + i);
    value = value + 0.25 * along_y * load_doubles(at->near + side + i) +
            0.1875 * load_doubles(at->far + i) + 0.0625 * load_doubles(at->far + side + i);
    return (doubles)((words)value & (words)(inside != 0));
}

/* Fetches what the next step's column is the first to read, a row lower and a plane higher. Stage s
 * fetches field s, in the order of memory, which the processor's own prefetcher then follows. */
INLINE void prefetch_for(const struct box *box, struct column_kind kind, const struct column *at,
                         int stage, int64_t i)
{
    const double *const next = at->u - box->row + box->plane;
    if (stage == FIELD_U && pass_reads_u(kind.pass))
        __builtin_prefetch(next + i);
    if (stage == FIELD_U || stage > (kind.variable ? FIELD_FACE_Z : FIELD_F))
        return;
    const double *const row = next - at->odd * box->half - (stage < FIELD_FACE_Z ? box->plane : 0) +
                              stage * (box->fields[FIELD_F] - box->fields[FIELD_U]);
    UNROLL
    for (int64_t line = 0; line < 2 * STRIP * LANES; line += 8)
        __builtin_prefetch(row + 2 * i + line);
}

/* The weighted sum of the neighbours. With variable coefficients it also gives the diagonal. `j` is
 * the place in the slots, and `v` the place after `places`. */
INLINE doubles neighbours(const struct box *box, bool variable, const struct column *at,
                          const struct places *places, int64_t j, int64_t v, doubles above,
                          struct carried *it, doubles *diagonal)
{
    const double *const west = at->centre - 1 + at->odd;
    const doubles around[4] = {load_doubles(west + j), load_doubles(west + j + 1),
                               load_doubles(at->south + j), load_doubles(at->north + j)};
    if (!variable)
        return (it->below + around[0] + around[1]) + (around[2] + around[3]) + above;
    const doubles faces[6] = {load_doubles(places->x + v), load_doubles(places->east + v),
                              load_doubles(places->y + v), load_doubles(places->y + box->row + v),
                              load_doubles(places->z + v), it->face_above};
    it->face_above = faces[4];
    *diagonal = (faces[0] + faces[1]) + (faces[2] + faces[3]) + (faces[4] + faces[5]);
    return faces[0] * around[0] + faces[1] * around[1] + faces[2] * around[2] +
           faces[3] * around[3] + faces[4] * it->below + faces[5] * above;
}

/* One stage of one vector. Returns the cells' new values. */
INLINE doubles run_stage(const struct box *box, struct column_kind kind, const struct column *at,
                         const struct places *places, int stage, int64_t i, int64_t v,
                         struct carried *it)
{
    const int64_t stride = kind.interior ? STAGE_DOUBLES : ring_stage_doubles(box);
    const int64_t j = (stage - 1) * stride + i + v;
    const doubles before = it->below, above = it->value;
    it->below = load_doubles(at->below + j);
    store_doubles(at->slot + j, above);
    if (stage == 3) {
        const doubles newer = it->first_black;
        it->first_black = load_doubles(at->below + FIRST_BLACK * stride + i + v);
        store_doubles(at->slot + FIRST_BLACK * stride + i + v, newer);
    }
    it->value = (doubles){0};
    if (!kind.interior && !(at->active >> stage & 1))
        return it->value;
    if (kind.variable && (!kind.interior || stage == kind.first + (kind.first == 0)))
        it->face_above = load_doubles(places->z + box->plane + v);
    doubles diagonal = {0};
    doubles sum = neighbours(box, kind.variable, at, places, j, v, above, it, &diagonal);
    if (stage > 2 * kind.pass.sweeps) {
        store_doubles(at->sums + i + v, load_doubles(at->earlier_sums + i + v) + sum);
        return sum;
    }
    if (stage <= 2)
        sum += load_doubles(places->f + v);
    const int walls = box_walls(box, at->y) + box_walls(box, at->z - stage);
    const doubles value =
        sum * (kind.variable ? it->weight / diagonal
               : kind.interior
                   ? it->weight
                   : load_doubles(box_weights(box, INVERSE + walls) + at->odd * box->half + i + v));
    it->value = stage == 2 ? value - before : value;
    if (stage == 2)
        it->first_black = value;
    return stage <= 2 ? value : value + (stage == 3 ? before : it->first_black);
}

INLINE void store_results(double *to, const doubles results[STRIP], bool bypass)
{
    if (bypass) {
        UNROLL
        for (int64_t k = 0; k < STRIP; k += STREAMED)
            stream_words(to + k * LANES, (words)results[k], (words)results[k + STREAMED - 1]);
    } else {
        FOR_STRIP(k)
        store_doubles(to + k * LANES, results[k]);
    }
}

INLINE void run_strip(const struct box *box, struct column_kind kind, const struct column *at,
                      const double *weights, int64_t i)
{
    const int sweeps = kind.pass.sweeps;
    const bool starts = kind.first == 0 && (kind.interior || (at->active & 1));
    struct carried carried[STRIP] = {0};
    if (starts)
        prefetch_for(box, kind, at, 0, i);
    FOR_STRIP(k)
    {
        const double *const handed = at->handed + 3 * i + k * LANES;
        carried[k].weight = load_doubles(weights + i + k * LANES);
        if (starts)
            carried[k].value = started(box, kind.pass, at, i + k * LANES, carried[k].weight);
        if (kind.first > 0) {
            carried[k].value = load_doubles(handed);
            carried[k].first_black = load_doubles(handed + STRIP * LANES);
            carried[k].below = load_doubles(handed + 2 * STRIP * LANES);
        }
    }
    UNROLL
    for (int stage = 1; stage <= HALO; stage++) {
        if (stage < kind.first || stage > kind.last)
            continue;
        const struct places places =
            places_of(box, kind.variable, at, at->u - stage * box->plane + i);
        doubles results[STRIP];
        prefetch_for(box, kind, at, stage, i);
        FOR_STRIP(k)
        results[k] = run_stage(box, kind, at, &places, stage, i, k * LANES, &carried[k]);
        if ((stage == 2 * sweeps || (stage == 2 * sweeps - 1 && !kind.pass.red_is_dead)) &&
            (kind.interior || (at->active >> stage & 1)))
            store_results(places.u, results, at->bypass);
    }
    if (kind.last == pass_depth(kind.pass))
        return;
    FOR_STRIP(k)
    {
        double *const handed = at->handed + 3 * i + k * LANES;
        store_doubles(handed, carried[k].value);
        store_doubles(handed + STRIP * LANES, carried[k].first_black);
        if (!kind.pass.red_is_dead)
            store_doubles(handed + 2 * STRIP * LANES, carried[k].below);
    }
}

INLINE void run_column(const struct box *box, struct column_kind kind, const struct column *at)
{
    const double *const weights =
        box_weights(box, kind.variable ? INSIDE : INVERSE + box_walls(box, at->y)) +
        at->odd * box->half;
    for (int64_t i = 0; i < box->used; i += STRIP * LANES) {
        OPAQUE(i);
        run_strip(box, kind, at, weights, i);
    }
}

#endif
