#include "kernels/multigrid/fourth_operator.h"

#include "kernels/multigrid/fourth_ghosts.h"
#include "kernels/multigrid/fourth_stencil.h"

/* Fills one layer of the faces of `axis` past a wall of the axis `across`. */
static void extrapolate_faces(const struct box *box, int axis, int across, bool high)
{
    static const double WEIGHTS[3][5] = {{2, -1}, {4, -6, 4, -1}, {5, -10, 10, -5, 1}};
    const int64_t n = box->layout.n;
    const double *const weights = WEIGHTS[(n >= 4) + (n >= 5)];
    double *const faces = box->fields[FIELD_FACE_X + axis];
    struct region layer = box_held(box);
    layer.high[axis]++;
    layer.low[across] = high ? n : -1;
    layer.high[across] = layer.low[across] + 1;
    FOR_EACH_CELL (layer, x, y, z) {
        int64_t at[AXES] = {x, y, z};
        double value = 0;
        for (int k = 0; k < 5 && weights[k] != 0; k++) {
            at[across] += high ? -1 : 1;
            value += weights[k] * faces[box_index(box, at[X], at[Y], at[Z])];
        }
        faces[box_index(box, x, y, z)] = value;
    }
}

/* Along one axis: the values that a 1 in this cell gives the cells and ghosts around it. */
static void impulse_along(const struct box *box, int64_t cell, double values[5])
{
    const struct ghost_rule *const rule = ghost_rule_of(box);
    const int64_t n = box->layout.n;
    for (int i = 0; i < 5; i++) {
        const int64_t at = cell + i - 2;
        const int64_t from_wall = at < 0 ? cell : n - 1 - cell;
        if (at >= 0 && at < n)
            values[i] = at == cell;
        else
            values[i] = (at == -1 || at == n ? rule->near : rule->far)[from_wall];
    }
}

static double diagonal_near_wall(const struct box *box, int64_t x, int64_t y, int64_t z)
{
    double along[AXES][5];
    double values[5 * 5 * 5];
    impulse_along(box, x, along[X]);
    impulse_along(box, y, along[Y]);
    impulse_along(box, z, along[Z]);
    for (int i = 0; i < 5 * 5 * 5; i++)
        values[i] = along[X][i % 5] * along[Y][i / 5 % 5] * along[Z][i / 25];
    const struct neighbourhood impulse = {
        values, {{0, 1, 2, 3, 4}, {0, 5, 10, 15, 20}, {0, 25, 50, 75, 100}}};
    return fourth_apply(box, &impulse, x, y, z);
}

static double usual_diagonal(const struct box *box, int64_t x, int64_t y, int64_t z)
{
    double faces = 0;
    for (int axis = X; axis < AXES; axis++) {
        const double *const field = box->fields[FIELD_FACE_X + axis];
        faces += field[box_index(box, x, y, z)] +
                 field[box_index(box, x + (axis == X), y + (axis == Y), z + (axis == Z))];
    }
    return DIAGONAL_WEIGHT * faces;
}

static bool has_wall_factor(const struct box *box, int64_t x, int64_t y, int64_t z)
{
    return is_near_wall(box, x) || is_near_wall(box, y) || is_near_wall(box, z);
}

static double *wall_factor_at(const struct box *box, int64_t x, int64_t y, int64_t z)
{
    if (is_near_wall(box, y) || is_near_wall(box, z))
        return wall_factors_of_row(box, y, z) + box_index(box, x, box->origin[Y], box->origin[Z]);
    return wall_factors_of_ends(box, box_row(box, y, z) + (x & 1) * box->half) +
           (x >= FOURTH_ORDER_REACH);
}

double fourth_inverse_diagonal(const struct box *box, int64_t x, int64_t y, int64_t z)
{
    const double factor = has_wall_factor(box, x, y, z) ? *wall_factor_at(box, x, y, z) : 1;
    return factor / usual_diagonal(box, x, y, z);
}

void fourth_operator_finish(const struct box *box)
{
    const struct region held = box_held(box);
    for (int axis = X; axis < AXES; axis++) {
        for (int across = X; across < AXES; across++) {
            if (across != axis && held.low[across] == 0)
                extrapolate_faces(box, axis, across, false);
            if (across != axis && held.high[across] == box->layout.n)
                extrapolate_faces(box, axis, across, true);
        }
    }
    const struct region smoothed = layout_grown(&box->layout, box->own, HALO - FOURTH_ORDER_REACH);
    FOR_EACH_CELL (smoothed, x, y, z) {
        if (has_wall_factor(box, x, y, z))
            *wall_factor_at(box, x, y, z) =
                usual_diagonal(box, x, y, z) / diagonal_near_wall(box, x, y, z);
    }
}
