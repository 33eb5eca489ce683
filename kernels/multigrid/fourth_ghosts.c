#include "kernels/multigrid/fourth_ghosts.h"

#include "common/numbers.h"

/* The cell next to a wall, and the way inward from it. */
struct wall {
    int64_t first, inward;
};

static int walls_of(const struct box *box, const struct region *part, int axis, struct wall *walls)
{
    int count = 0;
    if (part->low[axis] == 0)
        walls[count++] = (struct wall){0, 1};
    if (part->high[axis] == box->layout.n)
        walls[count++] = (struct wall){box->layout.n - 1, -1};
    return count;
}

/* Entries 0 and 1 are the far and the near ghost. A cell that the rule does not use repeats one
 * that it does, since it may not exist. */
static int64_t coordinate_of(struct wall wall, const struct ghost_rule *rule, int entry)
{
    return wall.first + wall.inward * smaller(entry - 2, rule->cells - 1);
}

static inline void extrapolate(const struct ghost_rule *rule, double *const at[2 + GHOST_REACH],
                               int64_t i)
{
    const double u[GHOST_REACH] = {at[2][i], at[3][i], at[4][i], at[5][i]};
    at[0][i] =
        rule->far[0] * u[0] + rule->far[1] * u[1] + rule->far[2] * u[2] + rule->far[3] * u[3];
    at[1][i] =
        rule->near[0] * u[0] + rule->near[1] * u[1] + rule->near[2] * u[2] + rule->near[3] * u[3];
}

static void fill_row_ends(const struct box *box, const struct ghost_rule *rule, struct wall wall,
                          const struct region *held)
{
    const struct ghost_rule weights = *rule;
    double *at[2 + GHOST_REACH];
    for (int entry = 0; entry < 2 + GHOST_REACH; entry++)
        at[entry] = box->fields[FIELD_U] + box_index(box, coordinate_of(wall, rule, entry),
                                                     box->origin[Y] + 1, box->origin[Z]);
    for (int64_t z = held->low[Z]; z < held->high[Z]; z++) {
        for (int64_t y = held->low[Y]; y < held->high[Y]; y++)
            extrapolate(&weights, at, box_row(box, y - 1, z));
    }
}

/* Fills the rows past a wall of `axis`, which is y or z, at one coordinate along the other. */
static void fill_rows(const struct box *box, const struct ghost_rule *rule, int axis,
                      struct wall wall, int64_t other)
{
    const struct ghost_rule weights = *rule;
    const int64_t used = box->used;
    for (int64_t odd = 0; odd < 2; odd++) {
        double *at[2 + GHOST_REACH];
        for (int entry = 0; entry < 2 + GHOST_REACH; entry++) {
            const int64_t along = coordinate_of(wall, rule, entry);
            at[entry] = box->fields[FIELD_U] + odd * box->half +
                        (axis == Y ? box_row(box, along, other) : box_row(box, other, along));
        }
#pragma omp simd
        for (int64_t i = -1; i <= used; i++)
            extrapolate(&weights, at, i);
    }
}

/* Each axis takes in the ghosts of those before it, which fills the edges and corners. */
void ghosts_fill(const struct box *box, const struct ghost_rule *rule)
{
    const struct region held = box_held(box);
    const int64_t low = held.low[Y] == 0 ? -2 : held.low[Y];
    const int64_t high = held.high[Y] + (held.high[Y] == box->layout.n ? 2 : 0);
    struct wall walls[2];
    for (int k = walls_of(box, &held, X, walls) - 1; k >= 0; k--)
        fill_row_ends(box, rule, walls[k], &held);
    for (int k = walls_of(box, &held, Y, walls) - 1; k >= 0; k--) {
        for (int64_t z = held.low[Z]; z < held.high[Z]; z++)
            fill_rows(box, rule, Y, walls[k], z);
    }
    for (int k = walls_of(box, &held, Z, walls) - 1; k >= 0; k--) {
        for (int64_t y = low; y < high; y++)
            fill_rows(box, rule, Z, walls[k], y);
    }
}
