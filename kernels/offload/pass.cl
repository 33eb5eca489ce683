/* A whole pass in one crossing of memory: start, both colours of SWEEPS sweeps, and if RESTRICTS
 * the residual and its restriction. The host defines those, with READS_U and INTERPOLATES for the
 * start.
 *
 * A work-item has a column of 2 x 2 cells, the children of one column of coarse cells, and walks up
 * it. At plane z, stage 0 starts the black cells there, and stage s works on the cells below those
 * in plane z - s. What a stage needs from the stage before is in registers for the item's own
 * column, and in local memory for the columns beside it. The outer MARGIN cells of a tile of WIDE x
 * HIGH columns are worked on again by the next tile, so u is read from one field and written to
 * another. Items along a row read neighbouring addresses, since a row keeps its colours apart.
 *
 * With SINGLE_ITEM, as on a CPU, one work-item has all columns of the tile. */
#define LAST (2 * SWEEPS)
#define DEPTH (LAST + RESTRICTS)
#define MARGIN (DEPTH + RESTRICTS)
#define UNROLL _Pragma("unroll")

// clang-format off
#if SINGLE_ITEM
#define FOR_MY_COLUMNS(job, i, j) \
    for (long j = 0; j < (job)->columns[1]; j++) \
        _Pragma("clang loop vectorize(assume_safety)") \
        for (long i = 0; i < (job)->columns[0]; i++)
#define EACH [HIGH][WIDE]
#define MINE [j][i]
#else
#define FOR_MY_COLUMNS(job, i, j) \
    for (int i = get_local_id(0), j = get_local_id(1), once = 1; \
         once && i < (job)->columns[0] && j < (job)->columns[1]; once = 0)
#define EACH
#define MINE
#endif
// clang-format on

/* Each stage's last results, inside a border of zeros. */
typedef local double tile[DEPTH][2][HIGH + 2][WIDE + 2];

struct columns {
    double last[DEPTH][2] EACH, before[DEPTH][2] EACH; /* results one and two planes back */
    double coarse[3][2][2] EACH; /* three coarse planes, interpolated along x and y */
    double residual EACH;
};

struct job {
    global double *block;
    struct box_entry fine, coarse;
    long to;
    struct cells own, held;
    int columns[2];
};

INLINE long plane_at(const struct job *job, int z)
{
    return (clamp(z, job->held.low[2], job->held.high[2] - 1) - job->fine.origin[2]) *
           job->fine.plane;
}

INLINE bool within(const struct cells *cells, int axis, int coordinate)
{
    return (coordinate >= cells->low[axis]) & (coordinate < cells->high[axis]);
}

INLINE void load_coarse_plane(const struct job *job, struct columns *it, int z)
{
    const int plane = clamp(z, (job->held.low[2] >> 1) - 1, job->held.high[2] >> 1);
    FOR_MY_COLUMNS (job, i, j) {
        const int x = job->held.low[0] + 2 * i, y = job->held.low[1] + 2 * j;
        const global double *const middle =
            job->block + job->coarse.u + cell_at(&job->coarse, x >> 1, y >> 1, plane);
        const int left = x & 2 ? -job->coarse.half_row : job->coarse.half_row - 1;
        UNROLL
        for (int odd = 0; odd < 2; odd++) {
            double rows[3];
            UNROLL
            for (int r = 0; r < 3; r++)
                rows[r] = near_weight(&job->fine, x + odd) * middle[(r - 1) * job->coarse.row] +
                          0.25 * middle[(r - 1) * job->coarse.row + left + odd];
            UNROLL
            for (int r = 0; r < 2; r++) {
                it->coarse[0][r][odd] MINE = it->coarse[1][r][odd] MINE;
                it->coarse[1][r][odd] MINE = it->coarse[2][r][odd] MINE;
                it->coarse[2][r][odd] MINE =
                    near_weight(&job->fine, y + r) * rows[1] + 0.25 * rows[2 * r];
            }
        }
    }
}

INLINE double inverse_diagonal(int walls)
{
    return walls < 2 ? (walls == 0 ? 1.0 / 6 : 1.0 / 7) : (walls == 2 ? 1.0 / 8 : 1.0 / 9);
}

/* Row r of each column, at a plane z that is odd or even. Its results wait in `before`. */
INLINE void run_stages(const struct job *job, struct columns *it, tile shared, int z, int odd_plane,
                       int r)
{
    const struct box_entry *const box = &job->fine;
    const int odd = (1 + r + odd_plane) & 1;
    const long above[3] = {odd ? 1 - box->half_row : box->half_row, box->row, box->plane};
    global double *const corner =
        job->block + cell_at(box, job->held.low[0] + odd, job->held.low[1] + r, box->origin[2]);
    long planes[DEPTH + 1];
    UNROLL
    for (int stage = 0; stage <= DEPTH; stage++)
        planes[stage] = plane_at(job, z - stage);
    FOR_MY_COLUMNS (job, i, j) {
        const int x = job->held.low[0] + 2 * i + odd, y = job->held.low[1] + 2 * j + r;
        const bool own = within(&job->own, 0, x) & within(&job->own, 1, y);
        global double *const column = corner + 2 * j * box->row + i;
        double value = READS_U ? column[box->u + planes[0]] : 0;
        double red = 0;
        if (INTERPOLATES)
            value += near_weight(box, z) * it->coarse[1][r][odd] MINE +
                     0.25 * it->coarse[2 * odd_plane][r][odd] MINE;
        UNROLL
        for (int stage = 1; stage <= DEPTH; stage++) {
            global double *const cell = column + planes[stage];
            const int s = stage - 1;
            value = within(&job->held, 2, z - s) ? value : 0;
            const double in_x[2] = {it->last[s][r] MINE, shared[s][r][j + 1][i + 2 * odd]};
            const double in_y[2] = {it->last[s][1 - r] MINE, shared[s][1 - r][j + 2 * r][i + 1]};
            const double around[3][2] = {
                {in_x[1 - odd], in_x[odd]}, {in_y[1 - r], in_y[r]}, {it->before[s][r] MINE, value}};
            const int walls = walls_at(box, x) + walls_at(box, y) + walls_at(box, z - stage);
            double sum = cell[box->f], diagonal = VARIABLE ? 0 : 6 + walls;
            it->before[s][r] MINE = value;
            UNROLL
            for (int axis = 0; axis < 3; axis++) {
                const double low = VARIABLE ? cell[box->faces[axis]] : 1;
                const double high = VARIABLE ? cell[box->faces[axis] + above[axis]] : 1;
                sum += low * around[axis][0] + high * around[axis][1];
                if (VARIABLE)
                    diagonal += low + high;
            }
            if (stage > LAST) /* a sweep leaves no residual in the black cells */
                it->residual MINE += sum - diagonal * red;
            red = around[2][0];
            value = VARIABLE ? sum / diagonal : sum * inverse_diagonal(walls);
            if ((stage == LAST - 1 || stage == LAST) && own & within(&job->own, 2, z - stage))
                cell[job->to] = value;
        }
    }
}

INLINE void advance(const struct job *job, struct columns *it, tile shared, int z, int odd_plane)
{
    barrier(CLK_LOCAL_MEM_FENCE);
    run_stages(job, it, shared, z, odd_plane, 0);
    run_stages(job, it, shared, z, odd_plane, 1);
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_MY_COLUMNS (job, i, j) {
        UNROLL
        for (int k = 0; k < 2 * DEPTH; k++) {
            const double newest = it->before[k / 2][k % 2] MINE;
            it->before[k / 2][k % 2] MINE = it->last[k / 2][k % 2] MINE;
            shared[k / 2][k % 2][j + 1][i + 1] = it->last[k / 2][k % 2] MINE = newest;
        }
    }
}

INLINE void store_residuals(const struct job *job, struct columns *it, int z)
{
    FOR_MY_COLUMNS (job, i, j) {
        const int x = job->held.low[0] + 2 * i, y = job->held.low[1] + 2 * j;
        if (within(&job->own, 0, x) & within(&job->own, 1, y) & within(&job->own, 2, z))
            job->block[job->coarse.f + cell_at(&job->coarse, x >> 1, y >> 1, z >> 1)] =
                it->residual MINE / 2;
        it->residual MINE = 0;
    }
}

/* Each work-group does one tile of `part`, through `planes` planes. All bounds are even. */
kernel __attribute__((reqd_work_group_size(SINGLE_ITEM ? 1 : WIDE, SINGLE_ITEM ? 1 : HIGH, 1))) void
pass(global double *block, struct box_entry fine, struct box_entry coarse, long to,
     struct cells part, int planes)
{
    tile shared;
    struct columns it = {0};
    struct job job = {block, fine, coarse, to};
    const int sides[3] = {2 * (WIDE - MARGIN), 2 * (HIGH - MARGIN), planes};
    UNROLL
    for (int axis = 0; axis < 3; axis++) {
        job.own.low[axis] = part.low[axis] + get_group_id(axis) * sides[axis];
        job.own.high[axis] = min(job.own.low[axis] + sides[axis], part.high[axis]);
    }
    job.held = grown(&fine, job.own, MARGIN);
    job.columns[0] = (job.held.high[0] - job.held.low[0]) / 2;
    job.columns[1] = (job.held.high[1] - job.held.low[1]) / 2;
    for (int j = get_local_id(1); j < HIGH + 2; j += get_local_size(1)) {
        for (int i = get_local_id(0); i < WIDE + 2; i += get_local_size(0)) {
            for (int k = 0; k < 2 * DEPTH; k++)
                shared[k / 2][k % 2][j][i] = 0;
        }
    }
    UNROLL
    for (int k = -1; k < 1 && INTERPOLATES; k++)
        load_coarse_plane(&job, &it, (job.held.low[2] >> 1) + k);
    for (int z = job.held.low[2]; z < job.own.high[2] + MARGIN; z += 2) {
        if (INTERPOLATES)
            load_coarse_plane(&job, &it, (z >> 1) + 1);
        advance(&job, &it, shared, z, 0);
        if (RESTRICTS)
            store_residuals(&job, &it, z - DEPTH);
        advance(&job, &it, shared, z + 1, 1);
    }
}
