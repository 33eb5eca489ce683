#include "kernels/multigrid/fourth_ghosts.h"

#include "common/numbers.h"

const struct ghost_rule QUADRATIC_GHOSTS = {.cells = 2, .near = {-2.5, 0.5}};

const struct ghost_rule *ghost_rule_of(const struct box *box)
{
    static const struct ghost_rule QUARTIC = {
        .cells = 4,
        .near = {-77.0 / 12, 43.0 / 12, -17.0 / 12, 3.0 / 12},
        .far = {-505.0 / 12, 335.0 / 12, -145.0 / 12, 27.0 / 12}};
    return box->layout.n >= QUARTIC.cells ? &QUARTIC : &QUADRATIC_GHOSTS;
}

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

void ghosts_fill_x(const struct box *box, const struct ghost_rule *rule, struct coloured u,
                   struct region part)
{
    const struct ghost_rule weights = *rule;
    struct wall walls[2];
    for (int k = walls_of(box, &part, X, walls) - 1; k >= 0; k--) {
        for (int64_t parity = 0; parity < 2; parity++) {
            double *at[2 + GHOST_REACH];
            for (int entry = 0; entry < 2 + GHOST_REACH; entry++) {
                const int64_t x = coordinate_of(walls[k], rule, entry);
                at[entry] =
                    u.of[(x + parity) & 1] + box_index(box, x, box->origin[Y] + 1, box->origin[Z]);
            }
            for (int64_t z = part.low[Z]; z < part.high[Z]; z++) {
                for (int64_t y = part.low[Y] + ((part.low[Y] + z + parity) & 1); y < part.high[Y];
                     y += 2)
                    extrapolate(&weights, at, box_row(box, y - 1, z));
            }
        }
    }
}

/* Fills the rows past a wall of `axis`, which is y or z, at one coordinate along the other. */
static void fill_rows(const struct box *box, const struct ghost_rule *rule, struct coloured u,
                      int axis, struct wall wall, int64_t other)
{
    const struct ghost_rule weights = *rule;
    const int64_t used = box->used;
    for (int64_t odd = 0; odd < 2; odd++) {
        double *at[2 + GHOST_REACH];
        for (int entry = 0; entry < 2 + GHOST_REACH; entry++) {
            const int64_t along = coordinate_of(wall, rule, entry);
            at[entry] = u.of[(odd + along + other) & 1] + odd * box->half +
                        (axis == Y ? box_row(box, along, other) : box_row(box, other, along));
        }
#pragma omp simd
        for (int64_t i = -1; i <= used; i++)
            extrapolate(&weights, at, i);
    }
}

void ghosts_fill_y(const struct box *box, const struct ghost_rule *rule, struct coloured u,
                   struct region part)
{
    struct wall walls[2];
    for (int k = walls_of(box, &part, Y, walls) - 1; k >= 0; k--) {
        for (int64_t z = part.low[Z]; z < part.high[Z]; z++)
            fill_rows(box, rule, u, Y, walls[k], z);
    }
}

void ghosts_fill_z(const struct box *box, const struct ghost_rule *rule, struct coloured u,
                   struct region part)
{
    const int64_t low = part.low[Y] == 0 ? -2 : part.low[Y];
    const int64_t high = part.high[Y] + (part.high[Y] == box->layout.n ? 2 : 0);
    struct wall walls[2];
    for (int k = walls_of(box, &part, Z, walls) - 1; k >= 0; k--) {
        for (int64_t y = low; y < high; y++)
            fill_rows(box, rule, u, Z, walls[k], y);
    }
}

void ghosts_fill(const struct box *box, const struct ghost_rule *rule)
{
    const struct coloured u = coloured_as_one(box->fields[FIELD_U]);
    const struct region held = box_held(box);
    ghosts_fill_x(box, rule, u, held);
    ghosts_fill_y(box, rule, u, held);
    ghosts_fill_z(box, rule, u, held);
}
