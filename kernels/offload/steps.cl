/* Steps that visit each cell by itself. A large one is a launch of its own, and a run of small ones
 * is one launch of one work-group. That has LANES work-items along a row, and ROWS such rows. */
#define ITEMS (LANES * ROWS)

#define FOR_MY_ROWS(cells, y, z)                                                                   \
    for (int rows = (cells).high[1] - (cells).low[1], row = get_global_id(1), y, z;                \
         y = (cells).low[1] + row % rows, z = (cells).low[2] + row / rows, z < (cells).high[2];    \
         row += get_global_size(1))
#define FOR_MY_CELLS(cells, x, y, z)                                                               \
    FOR_MY_ROWS (cells, y, z)                                                                      \
        for (int x = (cells).low[0] + get_local_id(0); x < (cells).high[0]; x += LANES)

/* The weighted neighbours of a cell, and its diagonal. */
INLINE double2 stencil(const global double *block, const struct box_entry *box, int x, int y, int z)
{
    const long cell = cell_at(box, x, y, z);
    const long left = x & 1 ? -box->half_row : box->half_row - 1;
    const long below[3] = {cell + left, cell - box->row, cell - box->plane};
    const long above[3] = {cell + left + 1, cell + box->row, cell + box->plane};
    double2 sum = {0, VARIABLE ? 0 : walls_at(box, x) + walls_at(box, y) + walls_at(box, z)};
#pragma unroll
    for (int axis = 0; axis < 3; axis++) {
        const double low = VARIABLE ? block[box->faces[axis] + cell] : 1;
        const double high = VARIABLE ? block[box->faces[axis] + above[axis]] : 1;
        sum.x += low * block[box->u + below[axis]] + high * block[box->u + above[axis]];
        sum.y += low + high;
    }
    return sum;
}

INLINE void interpolate(global double *block, const struct box_entry *fine,
                        const struct box_entry *coarse, struct step step)
{
    const struct cells cells = grown(fine, fine->own, step.depth);
    FOR_MY_CELLS (cells, x, y, z) {
        global double *const u = block + fine->u + cell_at(fine, x, y, z);
        double value = step.kind == STEP_CORRECT ? *u : 0;
        for (int corner = 0; corner < 8 && step.kind != STEP_ZERO; corner++) {
            const int i = corner & 1, j = corner >> 1 & 1, k = corner >> 2;
            value += (i ? 0.25 : near_weight(fine, x)) * (j ? 0.25 : near_weight(fine, y)) *
                     (k ? 0.25 : near_weight(fine, z)) *
                     block[coarse->u + cell_at(coarse, (x >> 1) + i * (2 * (x & 1) - 1),
                                               (y >> 1) + j * (2 * (y & 1) - 1),
                                               (z >> 1) + k * (2 * (z & 1) - 1))];
        }
        *u = value;
    }
}

INLINE void half_sweep(global double *block, const struct box_entry *box, struct step step)
{
    const struct cells cells = grown(box, box->own, step.depth);
    FOR_MY_ROWS (cells, y, z) {
        const int first = cells.low[0] + ((cells.low[0] + y + z + (step.kind == STEP_BLACK)) & 1);
        for (int x = first + 2 * get_local_id(0); x < cells.high[0]; x += 2 * LANES) {
            const double2 sum = stencil(block, box, x, y, z);
            const long cell = cell_at(box, x, y, z);
            block[box->u + cell] = (block[box->f + cell] + sum.x) / sum.y;
        }
    }
}

INLINE void restrict_to(global double *block, const struct box_entry *fine,
                        const struct box_entry *coarse, bool residual)
{
    FOR_MY_CELLS (coarse->own, x, y, z) {
        double total = 0;
#pragma unroll
        for (int child = 0; child < 8; child++) {
            const int i = 2 * x + (child & 1), j = 2 * y + (child >> 1 & 1),
                      k = 2 * z + (child >> 2);
            const long cell = cell_at(fine, i, j, k);
            total += block[fine->f + cell];
            if (residual) {
                const double2 sum = stencil(block, fine, i, j, k);
                total += sum.x - sum.y * block[fine->u + cell];
            }
        }
        block[coarse->f + cell_at(coarse, x, y, z)] = total / 2;
    }
}

INLINE void copy_pieces(global double *block, const global struct piece_entry *pieces,
                        const struct box_entry *from, const struct box_entry *to, struct step step)
{
    for (int i = step.first; i < step.first + step.count; i++) {
        const struct piece_entry piece = pieces[i];
        const long width = piece.cells.high[0] - piece.cells.low[0];
        FOR_MY_CELLS (piece.cells, x, y, z) {
            const long buffer_place = piece.buffer_place + row * width + x - piece.cells.low[0];
            const long source =
                (step.depth ? from->f : from->u) +
                cell_at(from, x + piece.shift[0], y + piece.shift[1], z + piece.shift[2]);
            if (step.kind == STEP_PACK)
                block[buffer_place] = block[source];
            else
                block[(step.depth ? to->f : to->u) + cell_at(to, x, y, z)] =
                    block[piece.buffer_place < 0 ? source : buffer_place];
        }
    }
}

INLINE void sum_cells(const global double *block, const struct box_entry *box, global double *sums)
{
    double sum = 0;
    FOR_MY_CELLS (box->own, x, y, z)
        sum += block[box->u + cell_at(box, x, y, z)];
    sums[get_global_id(1) * LANES + get_local_id(0)] = sum;
}

/* u = kept * u + value */
INLINE void shift_cells(global double *block, const struct box_entry *box, bool kept, double value)
{
    FOR_MY_CELLS (box->own, x, y, z) {
        global double *const u = block + box->u + cell_at(box, x, y, z);
        *u = kept ? *u + value : value;
    }
}

INLINE void take_step(global double *block, const global struct box_entry *boxes,
                      const global struct piece_entry *pieces, long scratch, struct step step,
                      double value)
{
    const struct box_entry box = boxes[step.box], other = boxes[step.other];
    if (step.kind <= STEP_CORRECT)
        interpolate(block, &box, &other, step);
    else if (step.kind <= STEP_BLACK)
        half_sweep(block, &box, step);
    else if (step.kind == STEP_RESTRICT_RESIDUAL)
        restrict_to(block, &box, &other, true);
    else if (step.kind == STEP_RESTRICT_F)
        restrict_to(block, &box, &other, false);
    else if (step.kind <= STEP_UNPACK)
        copy_pieces(block, pieces, &box, &other, step);
    else if (step.kind == STEP_SET)
        shift_cells(block, &box, false, value);
    else if (step.kind == STEP_SUM)
        sum_cells(block, &box, block + scratch);
    else if (step.kind == STEP_REMOVE_MEAN)
        shift_cells(block, &box, true, -block[scratch] / box.n / box.n / box.n);
}

kernel __attribute__((reqd_work_group_size(LANES, ROWS, 1))) void
large_step(global double *block, const global struct box_entry *boxes,
           const global struct piece_entry *pieces, long scratch, struct step step, double value)
{
    take_step(block, boxes, pieces, scratch, step, value);
}
