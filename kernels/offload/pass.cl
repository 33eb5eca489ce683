/* A whole pass in one crossing of memory: start, both colours of SWEEPS sweeps, and if RESTRICTS
 * the residual and its restriction. The host defines those, with READS_U and INTERPOLATES for the
 * start.
 *
 * A work-item has a column of 2 x 2 cells, the children of one column of coarse cells, and walks up
 * it. At plane z, stage 0 starts the black cells there, and stage s works on the cells below those
 * in plane z - s. What a stage needs from the stage before is in registers for the item's own
 * column, and in local memory for the columns beside it. The outer MARGIN cells of a tile of WIDE x
 * HIGH items are worked on again by the next tile, so u is read from one field and written to
 * another. Items along a row read neighbouring addresses, since a row keeps its colours apart. */
#define LAST (2 * SWEEPS)
#define DEPTH (LAST + RESTRICTS)
#define MARGIN (DEPTH + RESTRICTS)
#define UNROLL _Pragma("unroll")

typedef local double tile[DEPTH][2][HIGH][WIDE];

struct column {
    int x, y;   /* of its first cell */
    int offset; /* of that cell in a plane */
    bool inside, own;
    double last[DEPTH][2], before[DEPTH][2]; /* each stage's results, one and two planes back */
    double coarse[3][2][2];                  /* three coarse planes, interpolated along x and y */
    double residual;
};

struct job {
    global double *block;
    struct box_entry fine, coarse;
    long to;
    struct cells own, held;
};

INLINE long plane_at(const struct job *job, int z)
{
    return (clamp(z, job->held.low[2], job->held.high[2] - 1) - job->fine.origin[2]) *
           job->fine.plane;
}

INLINE bool within(struct cells cells, int axis, int coordinate)
{
    return (coordinate >= cells.low[axis]) & (coordinate < cells.high[axis]);
}

INLINE void load_coarse_plane(const struct job *job, struct column *it, int z)
{
    const int x = it->x >> 1;
    const int plane = clamp(z, (job->held.low[2] >> 1) - 1, job->held.high[2] >> 1);
    const global double *const middle =
        job->block + job->coarse.u + cell_at(&job->coarse, x, it->y >> 1, plane);
    const int left = x & 1 ? -job->coarse.half_row : job->coarse.half_row - 1;
    UNROLL
    for (int odd = 0; odd < 2; odd++) {
        double rows[3];
        UNROLL
        for (int r = 0; r < 3; r++)
            rows[r] = near_weight(&job->fine, it->x + odd) * middle[(r - 1) * job->coarse.row] +
                      0.25 * middle[(r - 1) * job->coarse.row + left + odd];
        UNROLL
        for (int r = 0; r < 2; r++) {
            it->coarse[0][r][odd] = it->coarse[1][r][odd];
            it->coarse[1][r][odd] = it->coarse[2][r][odd];
            it->coarse[2][r][odd] =
                near_weight(&job->fine, it->y + r) * rows[1] + 0.25 * rows[2 * r];
        }
    }
}

/* Row r of the column, at a plane z that is odd or even. */
INLINE void run_stages(const struct job *job, struct column *it, tile shared, int z, int odd_plane,
                       int r, double results[DEPTH + 1])
{
    const struct box_entry *const box = &job->fine;
    const int odd = (1 + r + odd_plane) & 1;
    const int i = get_local_id(0), j = get_local_id(1);
    const int beside = clamp(i + 2 * odd - 1, 0, WIDE - 1),
              across = clamp(j + 2 * r - 1, 0, HIGH - 1);
    const int walls = walls_at(box, it->x + odd) + walls_at(box, it->y + r);
    global double *const column = job->block + it->offset + r * box->row + odd * box->half_row;

    double value = READS_U ? column[box->u + plane_at(job, z)] : 0;
    if (INTERPOLATES)
        value +=
            near_weight(box, z) * it->coarse[1][r][odd] + 0.25 * it->coarse[2 * odd_plane][r][odd];
    results[0] = it->inside & within(job->held, 2, z) ? value : 0;
    UNROLL
    for (int stage = 1; stage <= DEPTH; stage++) {
        global double *const cell = column + plane_at(job, z - stage);
        const double in_x[2] = {it->last[stage - 1][r], shared[stage - 1][r][j][beside]};
        const double in_y[2] = {it->last[stage - 1][1 - r], shared[stage - 1][1 - r][across][i]};
        const double around[3][2] = {{in_x[1 - odd], in_x[odd]},
                                     {in_y[1 - r], in_y[r]},
                                     {it->before[stage - 1][r], results[stage - 1]}};
        const long above[3] = {odd ? 1 - box->half_row : box->half_row, box->row, box->plane};
        const int all_walls = walls + walls_at(box, z - stage);
        double sum = cell[box->f], diagonal = VARIABLE ? 0 : 6 + all_walls;
        UNROLL
        for (int axis = 0; axis < 3; axis++) {
            const double low = VARIABLE ? cell[box->faces[axis]] : 1;
            const double high = VARIABLE ? cell[box->faces[axis] + above[axis]] : 1;
            sum += low * around[axis][0] + high * around[axis][1];
            if (VARIABLE)
                diagonal += low + high;
        }
        if (stage > LAST) { /* a sweep leaves no residual in the black cells */
            it->residual += sum - diagonal * it->before[LAST - 1][r];
            break;
        }
        if (VARIABLE)
            sum /= diagonal;
        else
            sum *= all_walls < 2 ? (all_walls == 0 ? 1.0 / 6 : 1.0 / 7)
                                 : (all_walls == 2 ? 1.0 / 8 : 1.0 / 9);
        results[stage] = it->inside & within(job->held, 2, z - stage) ? sum : 0;
        if (stage >= LAST - 1 && it->own & within(job->own, 2, z - stage))
            cell[job->to] = sum;
    }
}

INLINE void advance(const struct job *job, struct column *it, tile shared, int z, int odd_plane)
{
    double results[2][DEPTH + 1];
    UNROLL
    for (int r = 0; r < 2; r++)
        run_stages(job, it, shared, z, odd_plane, r, results[r]);
    UNROLL
    for (int k = 0; k < 2 * DEPTH; k++) {
        it->before[k / 2][k % 2] = it->last[k / 2][k % 2];
        it->last[k / 2][k % 2] = results[k % 2][k / 2];
    }
    if (RESTRICTS && !odd_plane) {
        if (it->own & within(job->own, 2, z - DEPTH))
            job->block[job->coarse.f + cell_at(&job->coarse, it->x >> 1, it->y >> 1,
                                               (z - DEPTH) >> 1)] = it->residual / 2;
        it->residual = 0;
    }
}

INLINE void share(const struct column *it, tile shared)
{
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL
    for (int k = 0; k < 2 * DEPTH; k++)
        shared[k / 2][k % 2][get_local_id(1)][get_local_id(0)] = it->last[k / 2][k % 2];
    barrier(CLK_LOCAL_MEM_FENCE);
}

/* Each work-group does one tile of `part`, through `planes` planes. All bounds are even. */
kernel __attribute__((reqd_work_group_size(WIDE, HIGH, 1))) void
pass(global double *block, struct box_entry fine, struct box_entry coarse, long to,
     struct cells part, int planes)
{
    tile shared;
    struct job job = {block, fine, coarse, to};
    const int sides[3] = {2 * (WIDE - MARGIN), 2 * (HIGH - MARGIN), planes};
    UNROLL
    for (int axis = 0; axis < 3; axis++) {
        job.own.low[axis] = part.low[axis] + get_group_id(axis) * sides[axis];
        job.own.high[axis] = min(job.own.low[axis] + sides[axis], part.high[axis]);
    }
    job.held = grown(&fine, job.own, MARGIN);
    const int x = job.own.low[0] - MARGIN + 2 * get_local_id(0);
    const int y = job.own.low[1] - MARGIN + 2 * get_local_id(1);
    struct column it = {clamp(x, job.held.low[0], job.held.high[0] - 2),
                        clamp(y, job.held.low[1], job.held.high[1] - 2)};
    it.offset = cell_at(&fine, it.x, it.y, fine.origin[2]);
    it.inside = (x == it.x) & (y == it.y);
    it.own = within(job.own, 0, x) & within(job.own, 1, y);
    UNROLL
    for (int k = -1; k < 1 && INTERPOLATES; k++)
        load_coarse_plane(&job, &it, (job.held.low[2] >> 1) + k);
    for (int z = job.held.low[2]; z < job.own.high[2] + MARGIN; z += 2) {
        share(&it, shared);
        if (INTERPOLATES)
            load_coarse_plane(&job, &it, (z >> 1) + 1);
        advance(&job, &it, shared, z, 0);
        share(&it, shared);
        advance(&job, &it, shared, z + 1, 1);
    }
}
