#include "tests/unit/plans.h"

#include "kernels/multigrid/cycle.h"

TEST(sizes_are_a_power_of_two_times_a_small_odd_number)
{
    assert_true(multigrid_size_works(96) && multigrid_size_works(160) && multigrid_size_works(15));
    assert_false(multigrid_size_works(100) || multigrid_size_works(17) || multigrid_size_works(0));
    assert_int_equal(multigrid_next_size(1000, -1), 960);
    assert_int_equal(multigrid_next_size(1000, 1), 1024);
}

static struct decomposition random_decomposition(uint64_t *seed)
{
    return (struct decomposition){multigrid_next_size(8 + random_below(seed, 300), 1),
                                  random_below(seed, 2), 1 + (int)random_below(seed, 30),
                                  1 + (int)random_below(seed, 3),
                                  .fourth_order = random_below(seed, 2)};
}

TEST(the_boxes_of_every_level_fill_the_domain_and_thin_out)
{
    uint64_t seed = 10;
    for (int i = 0; i < 300; i++) {
        const struct decomposition it = random_decomposition(&seed);
        struct layout levels[MAX_LEVELS];
        const int count = layout_levels(&it, levels);
        int before = it.ranks * it.threads;
        for (const struct layout *level = levels; level < levels + count; level++) {
            int64_t cells = 0;
            int boxes = 0;
            struct region region;
            for (int worker = 0; worker < it.ranks * it.threads; worker++) {
                if (layout_region(level, worker, &region)) {
                    cells += region_cells(&region);
                    boxes++;
                }
            }
            assert_int_equal(cells, level->n * level->n * level->n);
            assert_in_range(boxes, 1, before);
            before = boxes;
        }
        assert_int_equal(before, 1);
    }
}

static uint64_t hash_of_message(const struct pieces *pieces, int peer)
{
    uint64_t hash = 0;
    for (const struct piece *piece = pieces->items;
         piece != NULL && piece < pieces->items + pieces->count; piece++) {
        for (int axis = X; piece->peer == peer && axis < AXES; axis++) {
            uint64_t mixed =
                hash + (uint64_t)(piece->region.low[axis] + 1000 * piece->region.high[axis] +
                                  1000000 * piece->shift[axis]);
            hash = random_next(&mixed);
        }
    }
    return hash;
}

TEST(both_ends_of_every_message_agree_on_its_pieces)
{
    uint64_t seed = 11;
    int messages = 0;
    for (int i = 0; i < 2000; i++) {
        const struct decomposition it = random_decomposition(&seed);
        struct layout levels[MAX_LEVELS];
        const int count = layout_levels(&it, levels);
        const int from = (int)random_below(&seed, it.ranks);
        const int to = (int)random_below(&seed, it.ranks);
        if (count == 1 || from == to)
            continue;
        const int level = (int)random_below(&seed, count - 1);
        struct halo_pattern patterns[2] = {
            halo_pattern_of(levels, level, (enum exchange_kind)(i % EXCHANGE_COUNT), from,
                            it.threads),
            halo_pattern_of(levels, level, (enum exchange_kind)(i % EXCHANGE_COUNT), to,
                            it.threads)};
        assert_int_equal(hash_of_message(&patterns[0].out, to),
                         hash_of_message(&patterns[1].in, from));
        messages += hash_of_message(&patterns[0].out, to) != 0;
        halo_pattern_release(&patterns[0]);
        halo_pattern_release(&patterns[1]);
    }
    assert_true(messages > 200);
}

TEST(indices_hold_past_two_to_the_31_cells)
{
    struct layout levels[MAX_LEVELS];
    layout_levels(&(struct decomposition){.n = 4096, .ranks = 2, .threads = 1}, levels);
    const struct box box = box_shape(levels, 1);
    assert_int_equal(region_cells(&box.own), INT64_C(1) << 35);
    assert_int_equal(box_index(&box, 4095, 4095, 4095),
                     INT64_C(2053) * (4098 * 4112 + 136) + INT64_C(4096) * 4112 + 2056 + 2047);
    assert_true(box_index(&box, 4096, 4096, 4096) < box.doubles);
    layout_levels(&(struct decomposition){.n = MAX_N, .ranks = 2, .threads = 1}, levels);
    struct halo_pattern pattern = halo_pattern_of(levels, 0, EXCHANGE_U_HALO, 0, 1);
    assert_int_equal(pieces_next_message(&pattern.out, &(int64_t){0}), HALO * MAX_N * MAX_N);
    halo_pattern_release(&pattern);
}

struct reach {
    int level, furthest[MAX_LEVELS];
};

static bool note_level(void *owner, int level, uint64_t kind)
{
    (void)kind;
    ((struct reach *)owner)->level = level;
    return true;
}

static void note_furthest(void *owner, int from, int to, int64_t bytes)
{
    struct reach *const it = owner;
    (void)bytes;
    it->furthest[it->level] = (int)larger(it->furthest[it->level], from == 0 ? to % 8 : 0);
}

TEST(coarse_levels_talk_past_the_nearest_neighbour)
{
    struct reach reach = {0};
    const int *const furthest = reach.furthest;
    multigrid_plan(
        &(struct decomposition){.n = 256, .ranks = 512, .threads = 1}, (struct smoothing){2, 2},
        false,
        &(struct plan_reader){note_level, note_furthest, ignore_finish, ignore_work, &reach});
    assert_int_equal(furthest[0], 1);
    assert_int_equal(furthest[3], 4);
}

int main(void)
{
    return RUN_TESTS(CASE(sizes_are_a_power_of_two_times_a_small_odd_number),
                     CASE(the_boxes_of_every_level_fill_the_domain_and_thin_out),
                     CASE(both_ends_of_every_message_agree_on_its_pieces),
                     CASE(indices_hold_past_two_to_the_31_cells),
                     CASE(coarse_levels_talk_past_the_nearest_neighbour));
}
