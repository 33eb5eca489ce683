#include "tests/unit/unit.h"

#include "kernels/stream/stream.h"

static const struct stream_loops *const BUILDS[SIMD_COUNT] = {SIMD_BUILDS(stream_loops)};

static struct stream placed(enum stream_kind kind, struct pages *pages)
{
    struct stream stream = stream_plan(kind, STORES_BEST, 2, 50 * KIBI);
    assert_true(pages_map(pages, stream_memory_bytes(&stream), &(struct error){0}));
    stream_place(&stream, pages->data);
    stream_reset(&stream);
    return stream;
}

TEST(every_loop_of_every_width_does_the_work_that_it_declares)
{
    for (int simd = 0; simd < SIMD_COUNT; simd++) {
        for (const struct stream_loop *loop = BUILDS[simd]->table; loop->name != NULL; loop++) {
            struct pages pages;
            struct stream stream = placed(loop->kind, &pages);
            stream.loops[0] = loop;
            stream_run(&stream, 3);
            assert_int_equal(stream_wrong_elements(&stream), 0);
            pages_unmap(&pages);
        }
    }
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

int main(void)
{
    return RUN_TESTS(CASE(every_loop_of_every_width_does_the_work_that_it_declares),
                     CASE(the_check_sees_a_pass_left_out_and_a_changed_element),
                     CASE(bytes_count_each_read_and_each_write_once));
}
