/* The inner loop of the pass in place: all stages at one step z, for an even row and the one after
 * it.
 *
 * Stage 0 starts the black cells of plane z, and stage s works on the cells below those in plane z
 * - s, which it gets handed down in registers. The last stage sums the residual of the red cells,
 * since the black ones have none. Each of the two rows finds a neighbour among the cells that the
 * other loads. */
#ifndef KERNELS_MULTIGRID_PAIR_COLUMN_H
#define KERNELS_MULTIGRID_PAIR_COLUMN_H

#include "kernels/multigrid/pass.h"
#include "kernels/multigrid/restriction.h"

/* Vector k of row r. */
#define FOR_PAIR(k, r)                                                                             \
    UNROLL                                                                                         \
    for (int64_t k = 0; (k) < kind.vectors; (k)++)                                                 \
        UNROLL                                                                                     \
    for (int(r) = 0; (r) < 2; (r)++)

/* The compiler knows all of this. */
struct pair_kind {
    bool variable;
    int vectors; /* of each row at once: two, or one at its end */
};

/* Row 0 is the one of the two whose even half is worked on, and row 1 the one with the odd half.
 * The pointers are to the start of those half rows. */
struct pair_column {
    enum start start; /* START_KEEP if stage 0 is not active */
    int first, last;  /* the active half sweeps */
    int at_wall;      /* the stage whose plane touches a wall, if any */
    bool restricts;
    int64_t half, row, plane, apart;
    int64_t toward;           /* from row 0 to row 1: one row up or down */
    double *u;                /* of row 0, in the plane above stage `first` */
    const double *weights[2]; /* of each row */
    int64_t to_wall_weights;  /* from those to the ones of a plane that touches a wall */
    const double *widened[2]; /* the pair's coarse row, in the nearest coarse plane and the next */
    double along_y[2], along_z; /* the weights of the nearest coarse cells */
    const double *along_x;
    double
        diagonals[2]; /* of the residual with constant coefficients, before ALONG_X is taken off */
    double *coarse_f;
    int64_t coarse_half;
    bool adds; /* in an odd plane, to the sums that the even one left in coarse_f */
};

struct pair {
    doubles of[2][2];
};

/* The places of one stage's cells. Those of the other colour are in `beside` for the same row, and
 * in `beyond` for the row that is not the pair's. */
struct pair_places {
    double *u[2];
    const double *beside[2], *beyond[2];
};

INLINE struct pair_places pair_places_of(const struct pair_column *at, double *u)
{
    const double *const beside = moved(u, at->half);
    return (struct pair_places){{u, (double *)moved(beside, at->toward)},
                                {beside, moved(u, at->toward)},
                                {moved(u, -at->toward), moved(beside, 2 * at->toward)}};
}

/* One vector's equations, without the term of the cells above, whose coefficient is `above`. */
struct terms {
    doubles sum, above, diagonal;
};

INLINE struct terms terms_of(struct pair_kind kind, const struct pair_column *at,
                             const struct pair_places *places, const doubles beside[2], int r,
                             int64_t v)
{
    const double *const u = places->u[r];
    const doubles f = load_doubles(u + v + at->apart);
    const doubles far = load_doubles(places->beside[r] + v + (r ? 1 : -1));
    const doubles around[5] = {r ? beside[r] : far, r ? far : beside[r], beside[!r],
                               load_doubles(places->beyond[r] + v),
                               load_doubles(u + v - at->plane)};
    if (!kind.variable)
        return (struct terms){
            (f + far + around[3]) + (beside[0] + beside[1]) + around[4], (doubles){0} + 1, {0}};
    const double *const x = moved(u, FIELD_FACE_X * at->apart), *const y = moved(x, at->apart),
                        *const z = moved(y, at->apart);
    const int64_t to_other = r ? -at->toward : at->toward;
    const doubles faces[6] = {load_doubles(x + v),
                              load_doubles(x + v + (r ? 1 - at->half : at->half)),
                              load_doubles(y + v + (to_other > 0 ? to_other : 0)),
                              load_doubles(y + v - (to_other > 0 ? 0 : to_other)),
                              load_doubles(z + v),
                              load_doubles(z + v + at->plane)};
    return (struct terms){(f + faces[0] * around[0] + faces[1] * around[1]) +
                              (faces[2] * around[2] + faces[3] * around[3] + faces[4] * around[4]),
                          faces[5],
                          (faces[0] + faces[1]) + (faces[2] + faces[3]) + (faces[4] + faces[5])};
}

INLINE struct pair start_pair(struct pair_kind kind, const struct pair_column *at, int64_t i)
{
    double *const u[2] = {at->u + i, at->u + i + at->toward + at->half};
    struct pair it = {0};
    if (at->start == START_KEEP) {
        FOR_PAIR (k, r)
            it.of[r][k] = load_doubles(u[r] + k * LANES);
        return it;
    }
    if (at->start == START_CORRECT) {
        FOR_PAIR (k, r)
            it.of[r][k] = load_doubles(u[r] + k * LANES);
    }
    if (at->start != START_ZERO) {
        const double *const near = moved(at->widened[0], i), *const far = moved(at->widened[1], i);
        FOR_PAIR (k, r) {
            const int64_t j = r * at->half, outward = j + (r ? at->toward : -at->toward);
            it.of[r][k] = it.of[r][k] + 0.0625 * load_doubles(far + k * LANES + outward) +
                          0.25 * (at->along_z * load_doubles(near + k * LANES + outward) +
                                  at->along_y[r] * load_doubles(far + k * LANES + j)) +
                          at->along_y[r] * at->along_z * load_doubles(near + k * LANES + j);
        }
    }
    FOR_PAIR (k, r)
        store_doubles(u[r] + k * LANES, it.of[r][k]);
    return it;
}

INLINE struct pair weights_of(struct pair_kind kind, const struct pair_column *at, bool at_wall,
                              int64_t i)
{
    struct pair it = {0};
    FOR_PAIR (k, r)
        it.of[r][k] =
            load_doubles(at->weights[r] + i + (at_wall ? at->to_wall_weights : 0) + k * LANES);
    return it;
}

INLINE void relax_pair(struct pair_kind kind, const struct pair_column *at, double *u,
                       const struct pair *weights, struct pair *values)
{
    const struct pair_places places = pair_places_of(at, u);
    doubles beside[2];
    FOR_PAIR (k, r) {
        const int64_t v = k * LANES;
        if (r == 0) {
            beside[0] = load_doubles(places.beside[0] + v);
            beside[1] = load_doubles(places.beside[1] + v);
        }
        const struct terms it = terms_of(kind, at, &places, beside, r, v);
        const doubles weight = weights->of[r][k];
        doubles *const value = &values->of[r][k];
        *value = kind.variable ? (it.sum + it.above * *value) * (weight / it.diagonal)
                               : *value * weight + it.sum * weight;
        store_doubles(places.u[r] + v, *value);
    }
}

INLINE void restrict_pair(struct pair_kind kind, const struct pair_column *at, double *u, int64_t i,
                          const struct pair *above)
{
    const struct pair_places places = pair_places_of(at, u);
    doubles sums[2] = {{0}};
    FOR_PAIR (k, r) {
        const int64_t v = k * LANES;
        const doubles beside[2] = {load_doubles(places.beside[0] + v),
                                   load_doubles(places.beside[1] + v)};
        const struct terms it = terms_of(kind, at, &places, beside, r, v);
        const doubles diagonal =
            kind.variable ? it.diagonal
                          : at->diagonals[r] - load_doubles(at->along_x + r * at->half + i + v);
        const doubles residual =
            it.sum - diagonal * load_doubles(places.u[r] + v) + it.above * above->of[r][k];
        sums[k] = r == 0 ? residual : 0.5 * (sums[k] + residual);
    }
    double *const even = at->coarse_f + i / 2, *const odd = even + at->coarse_half;
    const doubles halves[2] = {SHUFFLE(words, sums[0], sums[1], EVEN_LANES),
                               SHUFFLE(words, sums[0], sums[1], ODD_LANES)};
    store_doubles(even, at->adds ? load_doubles(even) + halves[0] : halves[0]);
    store_doubles(odd, at->adds ? load_doubles(odd) + halves[1] : halves[1]);
}

INLINE void run_pair_column(struct pair_kind kind, const struct pair_column *at, int64_t i)
{
    struct pair values = start_pair(kind, at, i);
    double *u = at->u + i;
    const struct pair weights = weights_of(kind, at, false, i);
    for (int stage = at->first; stage <= at->last; stage++) {
        u = (double *)moved(u, -at->plane);
        if (!kind.variable && __builtin_expect(stage == at->at_wall, false)) {
            const struct pair at_wall = weights_of(kind, at, true, i);
            relax_pair(kind, at, u, &at_wall, &values);
        } else {
            relax_pair(kind, at, u, &weights, &values);
        }
    }
    if (at->restricts)
        restrict_pair(kind, at, (double *)moved(u, -at->plane), i, &values);
}

#endif
