#include "tests/unit/unit.h"

#include "kernels/stream/mix.h"
#include "kernels/stream/stream.h"

#include <sys/auxv.h>

#ifdef __aarch64__
#define SVE_BIT HWCAP_SVE
#else
#define SVE_BIT 0
#endif

static const struct stream_loops *const BUILDS[SIMD_COUNT] = {SIMD_BUILDS(stream_loops)};

static struct stream placed(enum stream_kind kind, struct pages *pages)
{
    struct stream stream = stream_plan(kind, STORES_BEST, 2, 50 * KIBI);
    assert_true(pages_map(pages, stream_memory_bytes(&stream), &(struct error){0}));
    stream_place(&stream, pages->data);
    stream_reset(&stream);
    return stream;
}

static void assert_work(const struct stream_loop *table)
{
    for (const struct stream_loop *loop = table; loop->name != NULL; loop++) {
        struct pages pages;
        struct stream stream = placed(loop->kind, &pages);
        stream.loops[0] = loop;
        stream_run(&stream, 3);
        assert_int_equal(stream_wrong_elements(&stream), 0);
        pages_unmap(&pages);
    }
}

TEST(every_loop_of_every_width_does_the_work_that_it_declares)
{
    for (int simd = 0; simd < SIMD_COUNT; simd++) {
        if (can_test_simd(simd))
            assert_work(BUILDS[simd]->table);
    }
    assert_work(arm_flops_loops());
}

TEST(the_flops_probe_tries_sve_where_there_is_any)
{
    for (int kind = STREAM_FLOPS; kind <= STREAM_SINGLE_FLOPS; kind++)
        assert_int_equal(stream_plan((enum stream_kind)kind, STORES_BEST, 1, 0).loop_count,
                         getauxval(AT_HWCAP) & SVE_BIT ? 2 : 1);
}

TEST(the_check_sees_a_pass_left_out_and_a_changed_element)
{
    for (int kind = STREAM_COPY; kind <= STREAM_FLOPS; kind++) {
        struct pages pages;
        struct stream stream = placed((enum stream_kind)kind, &pages);
        stream.passes = 1;
        assert_true(stream_wrong_elements(&stream) > 0);
        stream_reset(&stream);
        stream_run(&stream, 1);
        stream.a[2 * stream.count - 1] += 1;
        assert_int_equal(stream_wrong_elements(&stream), kind != STREAM_FLOPS);
        pages_unmap(&pages);
    }
}

TEST(bytes_count_each_read_and_each_write_once)
{
    static const double BYTES[] = {
        [STREAM_COPY] = 6144, [STREAM_TRIAD] = 6144, [STREAM_UPDATE] = 12288, [STREAM_LOAD] = 6144};
    for (int kind = STREAM_COPY; kind < STREAM_FLOPS; kind++) {
        const struct stream stream = stream_plan((enum stream_kind)kind, STORES_BEST, 2, 6144);
        assert_near(stream_amount(&stream), BYTES[kind], 0);
    }
}

TEST(the_nearest_mix_is_the_simplest_that_fits)
{
    static const struct {
        struct traffic traffic;
        const char *name;
    } MIXES[] = {{{0, 0, 0}, "any mix"},
                 {{8e9, 8e9, 0}, "1 read, 1 written"},
                 {{64, 0, 16}, "4 read, 1 updated"},
                 {{1000, 1, 0}, "1 read"},
                 {{0.66, 0.34, 0}, "2 read, 1 written"},
                 {{3, 3, 3}, "1 read, 1 written, 1 updated"}};
    for (size_t i = 0; i < COUNT_OF(MIXES); i++) {
        char name[64];
        mix_name(mix_nearest(MIXES[i].traffic), name, sizeof name);
        assert_string_equal(name, MIXES[i].name);
    }
}

/* The stretches have their exact size, so that ASan sees any step past them. */
static void assert_traffic(struct mix_probe *probe, bool is_split)
{
    probe->to_bytes = mix_stretch_bytes(probe, is_split ? STRETCH_TO : STRETCH_LONE);
    probe->from_bytes = mix_stretch_bytes(probe, STRETCH_FROM);
    const size_t bytes = (size_t)probe->to_bytes, from_bytes = (size_t)probe->from_bytes;
    uint64_t *const to = memset(aligned_alloc(4096, bytes), 1, bytes);
    uint64_t *const from = memset(aligned_alloc(4096, from_bytes), 1, from_bytes);
    const uint64_t fresh = UINT64_C(0x0101010101010101);
    probe->to = (char *)to;
    probe->from = is_split ? (char *)from : NULL;
    mix_run(probe, 3);
    const struct mix_way *const way = &probe->ways[probe->chosen];
    const struct mix mix = way->mix;
    double updated = 0;
    double untouched = 0;
    for (size_t i = 0; i < bytes / 8; i++) {
        updated += to[i] == fresh + 3;
        untouched += to[i] == fresh;
    }
    for (size_t i = 0; i < from_bytes / 8; i++)
        assert_true(from[i] == fresh);
    const double array = mix_amount(probe) / 8 / (mix.reads + mix.writes + 2 * mix.updates);
    assert_near(updated, array * mix.updates, 0);
    if (way->method != MIX_LIBRARY || mix.reads == 0) /* a copy of equal words shows nothing */
        assert_near((double)bytes / 8 - updated - untouched, array * mix.writes, 0);
    free(to);
    free(from);
}

TEST(every_way_of_every_mix_moves_the_bytes_that_it_counts)
{
    uint64_t seed = 28;
    for (int trial = 0; trial < 40; trial++) {
        const struct traffic traffic = {(double)random_below(&seed, 5),
                                        (double)random_below(&seed, 3),
                                        (double)random_below(&seed, 3)};
        struct mix_probe probe = mix_plan(mix_nearest(trial > 0 ? traffic : (struct traffic){0}),
                                          1 + trial % 3, random_below(&seed, 200 * KIBI));
        assert_in_range(probe.way_count, 2, MAX_MIX_WAYS);
        for (probe.chosen = 0; probe.chosen < probe.way_count; probe.chosen++)
            assert_traffic(&probe, trial % 2 == 1);
    }
}

int main(void)
{
    return RUN_TESTS(CASE(every_loop_of_every_width_does_the_work_that_it_declares),
                     CASE(the_flops_probe_tries_sve_where_there_is_any),
                     CASE(the_check_sees_a_pass_left_out_and_a_changed_element),
                     CASE(the_nearest_mix_is_the_simplest_that_fits),
                     CASE(every_way_of_every_mix_moves_the_bytes_that_it_counts),
                     CASE(bytes_count_each_read_and_each_write_once));
}
