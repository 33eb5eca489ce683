/* The second-order pass for small boxes, which cannot repay the wavefront's ring and its set-up of
 * every row. u is updated in place, one plane of one stage at a time, each stage a plane behind the
 * one before. A plane is crossed along y in strips of two vectors, which keep the rows of the other
 * colour in registers. As in the wavefront, only black cells are started and only red ones have a
 * residual. */
#include "kernels/multigrid/pass.h"
#include "kernels/multigrid/restriction.h"

#define EACH(k)                                                                                    \
    UNROLL                                                                                         \
    for (int64_t k = 0; (k) < kind.vectors; (k)++)

enum job { JOB_START, JOB_CORRECT, JOB_RELAX_ZERO, JOB_RELAX, JOB_RESIDUAL };

/* The compiler knows all of this. */
struct kind {
    enum job job;
    bool variable;
    int vectors; /* in the strip: two, or one at the end of a row */
};

struct strip {
    doubles of[2];
};

/* The rows from `low` to `high` of plane z. */
struct rows {
    int64_t low, high, z;
    int odd; /* the half of the first row that is worked on */
};

INLINE struct strip strip_at(struct kind kind, const double *from)
{
    struct strip it = {0};
    EACH (k)
        it.of[k] = load_doubles(from + k * LANES);
    return it;
}

/* Works on the cells at `u`, which are entry i of their half row. `south` and `centre` hold the
 * other colour, and move on by a row. */
INLINE void run_row(struct kind kind, const struct box *box, double *u, int64_t i, int odd,
                    int walls, struct strip *south, struct strip *centre, struct strip *sums)
{
    const int64_t apart = box->fields[FIELD_F] - box->fields[FIELD_U];
    const int64_t across = odd ? 1 - box->half : box->half; /* to the eastern neighbour */
    const int64_t up[AXES] = {across, box->row, box->plane};
    const double *const weights = box_weights(box, kind.variable              ? INSIDE
                                                   : kind.job == JOB_RESIDUAL ? ALONG_X
                                                                              : INVERSE + walls) +
                                  odd * box->half + i;
    const struct strip north = strip_at(kind, u + box->row);
    EACH (k) {
        double *const at = u + k * LANES;
        const doubles far = load_doubles(at + across - !odd);
        const doubles around[6] = {
            odd ? centre->of[k] : far,     odd ? far : centre->of[k],    south->of[k], north.of[k],
            load_doubles(at - box->plane), load_doubles(at + box->plane)};
        const doubles weight = load_doubles(weights + k * LANES);
        doubles sum = load_doubles(at + apart), diagonal = {0};
        if (kind.variable) {
            UNROLL
            for (int side = 0; side < 6; side++) {
                const doubles face =
                    load_doubles(at + (FIELD_FACE_X + side / 2) * apart + side % 2 * up[side / 2]);
                diagonal = side == 0 ? face : diagonal + face;
                if (kind.job != JOB_RELAX_ZERO)
                    sum += face * around[side];
            }
        } else if (kind.job != JOB_RELAX_ZERO) {
            sum = (sum + around[0] + around[1]) + (around[2] + around[3]) + (around[4] + around[5]);
            diagonal = (double)(9 + walls) - 4 * weight; /* ALONG_X is a quarter less at a wall */
        }
        if (kind.job == JOB_RESIDUAL)
            sums->of[k] += sum - diagonal * load_doubles(at);
        else
            store_doubles(at, sum * (kind.variable ? weight / diagonal : weight));
    }
    *south = *centre;
    *centre = north;
}

/* The sums of two fine rows start their coarse row in an even plane, and finish it in an odd one.
 */
INLINE void give_sums(struct strip sums, double *even, int64_t half, bool adds)
{
    const doubles halves[2] = {0.5 * SHUFFLE(words, sums.of[0], sums.of[1], EVEN_LANES),
                               0.5 * SHUFFLE(words, sums.of[0], sums.of[1], ODD_LANES)};
    store_doubles(even, adds ? load_doubles(even) + halves[0] : halves[0]);
    store_doubles(even + half, adds ? load_doubles(even + half) + halves[1] : halves[1]);
}

INLINE void sweep_strip(struct kind kind, const struct box *box, const struct box *coarse,
                        struct rows rows, int64_t i)
{
    const int odd = rows.odd, walls = box_walls(box, rows.z);
    const int64_t coarse_half = coarse->half;
    double *row = box->fields[FIELD_U] + box_row(box, rows.low, rows.z) + i;
    double *sum_row = kind.job != JOB_RESIDUAL
                          ? NULL
                          : coarse->fields[FIELD_F] +
                                box_index(coarse, box->origin[X] / 2, rows.low >> 1, rows.z >> 1) +
                                i / 2;
    struct strip south = strip_at(kind, row - box->row + odd * box->half);
    struct strip centre = strip_at(kind, row + !odd * box->half);
    for (int64_t y = rows.low; y < rows.high; y += 2, row += 2 * box->row) {
        struct strip sums = {0};
        OPAQUE(row);
        run_row(kind, box, row + odd * box->half, i, odd, walls + box_walls(box, y), &south,
                &centre, &sums);
        if (y + 1 == rows.high)
            break;
        run_row(kind, box, row + box->row + !odd * box->half, i, !odd,
                walls + box_walls(box, y + 1), &south, &centre, &sums);
        if (kind.job == JOB_RESIDUAL) {
            give_sums(sums, sum_row, coarse_half, rows.z & 1);
            sum_row += 2 * coarse_half;
        }
    }
}

/* A coarse row, interpolated along z and x to the even and to the odd cells of a strip. A cell past
 * a wall is minus its neighbour. It is stored as zero, so that goes into the neighbour's weight. */
struct blend {
    struct strip halves[2];
};

INLINE struct blend blend_row(struct kind kind, const struct box *box, const double *even,
                              int64_t half, int64_t far, double along_z, int64_t i)
{
    const int64_t places[4] = {half - 1, 0, half, 1}; /* in the order of x */
    doubles cells[4];
    UNROLL
    for (int j = 0; j < 4; j++)
        cells[j] =
            along_z * load_doubles(even + places[j]) + 0.25 * load_doubles(even + far + places[j]);
    struct blend it = {0};
    EACH (k) {
        doubles line[3];
        UNROLL
        for (int j = 0; j < 3; j++)
            line[j] = k ? SHUFFLE(words, cells[j], cells[j + 1], ZIP_HIGH)
                        : SHUFFLE(words, cells[j], cells[j + 1], ZIP_LOW);
        UNROLL
        for (int64_t odd = 0; odd < 2; odd++) {
            const int64_t at = odd * box->half + i + k * LANES;
            it.halves[odd].of[k] =
                load_doubles(box_weights(box, ALONG_X) + at) * line[1] +
                load_doubles(box_weights(box, INSIDE) + at) * (0.25 * line[2 * odd]);
        }
    }
    return it;
}

INLINE void start_row(struct kind kind, const struct box *box, double *u, int64_t y,
                      struct strip near, struct strip far)
{
    const double along_y = box_walls(box, y) ? 0.5 : 0.75;
    EACH (k) {
        const doubles value = along_y * near.of[k] + 0.25 * far.of[k];
        store_doubles(u + k * LANES,
                      kind.job == JOB_CORRECT ? load_doubles(u + k * LANES) + value : value);
    }
}

/* The fine rows y and y + 1, where y is odd, lie between two coarse rows. `odd` is row y's half. */
INLINE void start_strip(struct kind kind, const struct box *box, const struct box *coarse,
                        struct rows rows, int64_t i)
{
    const int odd = rows.odd;
    const int64_t half = coarse->half, far = rows.z & 1 ? coarse->plane : -coarse->plane;
    const double along_z = box_walls(box, rows.z) ? 0.5 : 0.75;
    int64_t y = (rows.low - 1) | 1;
    const double *even = coarse->fields[FIELD_U] +
                         box_index(coarse, box->origin[X] / 2, y >> 1, rows.z >> 1) + i / 2;
    double *row = box->fields[FIELD_U] + box_row(box, y, rows.z) + i;
    struct blend lower = blend_row(kind, box, even, half, far, along_z, i);
    for (; y < rows.high; y += 2, row += 2 * box->row) {
        even += 2 * half;
        const struct blend upper = blend_row(kind, box, even, half, far, along_z, i);
        if (y >= rows.low)
            start_row(kind, box, row + odd * box->half, y, lower.halves[odd], upper.halves[odd]);
        if (y + 1 < rows.high)
            start_row(kind, box, row + box->row + !odd * box->half, y + 1, upper.halves[!odd],
                      lower.halves[!odd]);
        lower = upper;
    }
}

INLINE void run_strips(enum job job, bool variable, const struct box *box, const struct box *coarse,
                       struct rows rows)
{
    int64_t i = 0;
    for (; i + LANES < box->used; i += 2 * LANES)
        (job <= JOB_CORRECT ? start_strip : sweep_strip)((struct kind){job, variable, 2}, box,
                                                         coarse, rows, i);
    if (i < box->used)
        (job <= JOB_CORRECT ? start_strip : sweep_strip)((struct kind){job, variable, 1}, box,
                                                         coarse, rows, i);
}

typedef void plane_loop(const struct box *fine, const struct box *coarse, struct rows rows);

#define PLANE_LOOP(name, job, variable)                                                            \
    static void name(const struct box *fine, const struct box *coarse, struct rows rows)           \
    {                                                                                              \
        const struct box box = *fine; /* a copy, which the compiler knows that no store changes */ \
        if (rows.odd)                                                                              \
            run_strips(job, variable, &box, coarse,                                                \
                       (struct rows){rows.low, rows.high, rows.z, 1});                             \
        else                                                                                       \
            run_strips(job, variable, &box, coarse,                                                \
                       (struct rows){rows.low, rows.high, rows.z, 0});                             \
    }

PLANE_LOOP(start, JOB_START, false)
PLANE_LOOP(correct, JOB_CORRECT, false)
PLANE_LOOP(constant_zero, JOB_RELAX_ZERO, false)
PLANE_LOOP(constant_relax, JOB_RELAX, false)
PLANE_LOOP(constant_residual, JOB_RESIDUAL, false)
PLANE_LOOP(variable_zero, JOB_RELAX_ZERO, true)
PLANE_LOOP(variable_relax, JOB_RELAX, true)
PLANE_LOOP(variable_residual, JOB_RESIDUAL, true)

static enum job job_of(struct pass pass, int stage)
{
    if (stage == 0)
        return pass.start == START_CORRECT ? JOB_CORRECT : JOB_START;
    if (stage > 2 * pass.sweeps)
        return JOB_RESIDUAL;
    return stage == 1 && pass.start == START_ZERO ? JOB_RELAX_ZERO : JOB_RELAX;
}

static double in_place_pass(struct box *fine, const struct box *coarse, struct pass pass,
                            struct tile tile)
{
    static plane_loop *const LOOPS[2][JOB_RESIDUAL + 1] = {
        {start, correct, constant_zero, constant_relax, constant_residual},
        {start, correct, variable_zero, variable_relax, variable_residual}};
    (void)tile;
    const int depth = pass_depth(pass);
    struct region parts[HALO + 1];
    for (int stage = 0; stage <= depth; stage++)
        parts[stage] = layout_grown(&fine->layout, fine->own, depth - stage);
    for (int64_t step = parts[0].low[Z]; step < fine->own.high[Z] + depth; step++) {
        for (int stage = !pass_interpolates(pass); stage <= depth; stage++) {
            const struct region *const part = &parts[stage];
            const int64_t z = step - stage;
            const int64_t odd = (stage == 0 ? z : stage - 1 + part->low[Y] + z) & 1;
            if (z >= part->low[Z] && z < part->high[Z])
                LOOPS[fine->fields[FIELD_FACE_X] != NULL][job_of(pass, stage)](
                    fine, coarse, (struct rows){part->low[Y], part->high[Y], z, (int)odd});
        }
    }
    return 0;
}

const struct smoother SIMD_NAME(in_place) = {in_place_pass};
