/* The smallest levels, down to the conjugate gradients of the coarsest, in one work-group. */
#define TOLERANCE 1e-9 /* as in kernels/multigrid/coarsest.h */
#define MY_ITEM (get_local_id(1) * LANES + get_local_id(0))
#define GROUP_BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

INLINE double group_sum(local double *partial_sums, double own)
{
    partial_sums[MY_ITEM] = own;
    GROUP_BARRIER();
    double sum = 0;
    for (int i = 0; i < LANES && get_local_id(0) == 0; i++)
        sum += partial_sums[MY_ITEM + i];
    if (get_local_id(0) == 0)
        partial_sums[ITEMS + get_local_id(1)] = sum;
    GROUP_BARRIER();
    sum = 0;
    for (int i = 0; i < ROWS; i++)
        sum += partial_sums[ITEMS + i];
    return sum;
}

/* The coarsest level is one box from 0 to n. */
INLINE int numbered(const struct box_entry *box, int x, int y, int z)
{
    return (z * box->n + y) * box->n + x;
}

/* The search direction is kept in u, where the stencil can reach it, also across a periodic wall.
 */
INLINE void turn_direction(global double *block, const struct box_entry *box,
                           const global double *residual, double kept)
{
    global double *const u = block + box->u;
    const int n = box->n;
    FOR_MY_CELLS (box->own, x, y, z) {
        const long cell = cell_at(box, x, y, z);
        const double value = residual[numbered(box, x, y, z)] + (kept != 0 ? kept * u[cell] : 0);
        u[cell] = value;
        if (PERIODIC && x % (n - 1) == 0)
            u[cell_at(box, x == 0 ? n : -1, y, z)] = value;
        if (PERIODIC && y % (n - 1) == 0)
            u[cell_at(box, x, y == 0 ? n : -1, z)] = value;
        if (PERIODIC && z % (n - 1) == 0)
            u[cell_at(box, x, y, z == 0 ? n : -1)] = value;
    }
}

/* Each turn of the loop starts by taking the mean out of a periodic residual, so the first turn
 * needs nothing before it. */
INLINE void solve(global double *block, const struct box_entry *box, global double *scratch,
                  local double *partial_sums)
{
    const int count = box->n * box->n * box->n;
    global double *const solution = scratch, *const residual = scratch + count,
                         *const image = scratch + 2 * count;
    double own = 0, before = 0, goal = 0;
    FOR_MY_CELLS (box->own, x, y, z) {
        solution[numbered(box, x, y, z)] = 0;
        own += residual[numbered(box, x, y, z)] = block[box->f + cell_at(box, x, y, z)];
    }
    for (int turn = 0;; turn++) {
        const double mean = PERIODIC ? group_sum(partial_sums, own) / count : 0;
        own = 0;
        FOR_MY_CELLS (box->own, x, y, z) {
            const double value = residual[numbered(box, x, y, z)] -= mean;
            own += value * value;
        }
        const double norm = group_sum(partial_sums, own);
        goal = turn == 0 ? TOLERANCE * TOLERANCE * norm : goal;
        if (turn == count || !(norm > goal))
            break;
        turn_direction(block, box, residual, turn == 0 ? 0 : norm / before);
        before = norm;
        GROUP_BARRIER();
        own = 0;
        FOR_MY_CELLS (box->own, x, y, z) {
            const double2 sum = stencil(block, box, x, y, z);
            const double direction = block[box->u + cell_at(box, x, y, z)];
            own += direction * (image[numbered(box, x, y, z)] = sum.y * direction - sum.x);
        }
        const double length = norm / group_sum(partial_sums, own);
        own = 0;
        FOR_MY_CELLS (box->own, x, y, z) {
            const int i = numbered(box, x, y, z);
            solution[i] += length * block[box->u + cell_at(box, x, y, z)];
            own += residual[i] -= length * image[i];
        }
    }
    turn_direction(block, box, solution, 0);
}

kernel __attribute__((reqd_work_group_size(LANES, ROWS, 1))) void
small_steps(global double *block, const global struct box_entry *boxes,
            const global struct piece_entry *pieces, long scratch, struct steps steps, double value)
{
    local double partial_sums[ITEMS + ROWS];
    for (int i = 0; i < steps.count; i++) {
        const struct step step = steps.list[i];
        take_step(block, boxes, pieces, scratch, step, value);
        GROUP_BARRIER();
        if (step.kind == STEP_SOLVE) {
            const struct box_entry box = boxes[step.box];
            solve(block, &box, block + scratch, partial_sums);
        }
        GROUP_BARRIER();
    }
}

kernel __attribute__((reqd_work_group_size(LANES, ROWS, 1))) void total(global double *block,
                                                                        long scratch, int count)
{
    local double partial_sums[ITEMS + ROWS];
    double sum = 0;
    for (int i = MY_ITEM; i < count; i += ITEMS)
        sum += block[scratch + i];
    sum = group_sum(partial_sums, sum);
    if (MY_ITEM == 0)
        block[scratch] = sum;
}
