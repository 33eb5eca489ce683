#include "kernels/stream/stream.h"

#include "common/numbers.h"

#include <math.h>
#include <stddef.h>
#include <string.h>

#define FLOP_STEPS 4096
#define PAGE_DOUBLES 512

static const struct stream_loops *const BUILDS[SIMD_COUNT] = {SIMD_BUILDS(stream_loops)};

int stream_array_count(enum stream_kind kind)
{
    static const int COUNTS[] = {[STREAM_COPY] = 2, [STREAM_TRIAD] = 3, [STREAM_UPDATE] = 1,
                                 [STREAM_LOAD] = 1, [STREAM_FLOPS] = 0, [STREAM_SINGLE_FLOPS] = 0};
    return COUNTS[kind];
}

static void add_loops(struct stream *stream, const struct stream_loop *table, enum stores stores)
{
    for (const struct stream_loop *loop = table; loop->name != NULL; loop++) {
        if (loop->kind == stream->kind && (stores == STORES_BEST || stores == loop->stores))
            stream->loops[stream->loop_count++] = loop;
    }
}

struct stream stream_plan(enum stream_kind kind, enum stores stores, int threads, int64_t bytes)
{
    struct stream stream = {.kind = kind, .threads = threads, .count = FLOP_STEPS};
    const int64_t block_bytes = STREAM_BLOCK * 8 * stream_array_count(kind) * threads;
    if (block_bytes > 0)
        stream.count = larger(bytes / block_bytes, 1) * STREAM_BLOCK;
    add_loops(&stream, BUILDS[simd_widest()]->table, stores);
    add_loops(&stream, arm_flops_loops(), stores);
    return stream;
}

/* Arrays start at the same place in a page: a load then never looks like a store just made. */
static int64_t array_spacing(const struct stream *stream)
{
    return round_up(stream->count * stream->threads, PAGE_DOUBLES);
}

int64_t stream_memory_bytes(const struct stream *stream)
{
    return array_spacing(stream) * 8 * stream_array_count(stream->kind);
}

/* Whole numbers, so that every result is exact. */
static double input(int64_t index)
{
    return (double)(index + 1);
}

static double expected(const struct stream *stream, int64_t index)
{
    switch (stream->kind) {
    case STREAM_TRIAD:
        return input(index) + TRIAD_FACTOR * input(2 * index);
    case STREAM_UPDATE:
        return input(index) + (double)stream->passes;
    default:
        return input(index);
    }
}

void stream_place(struct stream *stream, void *memory)
{
    const int arrays = stream_array_count(stream->kind);
    stream->a = memory;
    stream->b = arrays > 1 ? stream->a + array_spacing(stream) : NULL;
    stream->c = arrays > 2 ? stream->a + 2 * array_spacing(stream) : NULL;
#pragma omp parallel for schedule(static) num_threads(stream->threads)
    for (int64_t i = 0; i < (arrays > 0 ? stream->count * stream->threads : 0); i++) {
        stream->a[i] = input(i);
        if (arrays > 1)
            stream->b[i] = input(i);
        if (arrays > 2)
            stream->c[i] = input(2 * i);
    }
}

double stream_amount(const struct stream *stream)
{
    const int each = stream->kind == STREAM_FLOPS          ? FLOPS_PER_STEP
                     : stream->kind == STREAM_SINGLE_FLOPS ? 2 * FLOPS_PER_STEP
                     : stream->kind == STREAM_UPDATE       ? 16
                                                           : 8 * stream_array_count(stream->kind);
    return (double)(stream->count * stream->threads) * each;
}

void stream_reset(struct stream *stream)
{
    stream->passes = 0;
    stream->result = 0;
    if (stream->kind == STREAM_LOAD || stream_array_count(stream->kind) == 0)
        return;
#pragma omp parallel for schedule(static) num_threads(stream->threads)
    for (int64_t i = 0; i < stream->count * stream->threads; i++)
        stream->a[i] = stream->kind == STREAM_UPDATE ? input(i) : NAN;
}

static double *part_of(const struct stream *stream, double *array, int thread)
{
    return array != NULL ? array + thread * stream->count : NULL;
}

void stream_run(struct stream *stream, int64_t passes)
{
    const struct stream_loop *const loop = stream->loops[stream->chosen];
    uint64_t result = 0;
#pragma omp parallel for schedule(static) num_threads(stream->threads) reduction(+ : result)
    for (int thread = 0; thread < stream->threads; thread++) {
        double *const a = part_of(stream, stream->a, thread);
        const double *const b = part_of(stream, stream->b, thread);
        const double *const c = part_of(stream, stream->c, thread);
        const int64_t count = stream->count;
        for (int64_t pass = 0; pass < passes; pass++)
            result += loop->run(a, b, c, count);
    }
    stream->result += result;
    stream->passes += passes;
}

int64_t stream_wrong_elements(const struct stream *stream)
{
    const int64_t count = stream->count * stream->threads;
    if (stream_array_count(stream->kind) == 0)
        return stream->result != (uint64_t)stream->passes * (uint64_t)stream_amount(stream);
    int64_t wrong = 0;
    uint64_t sum = 0;
#pragma omp parallel for schedule(static) num_threads(stream->threads) reduction(+ : wrong, sum)
    for (int64_t i = 0; i < count; i++) {
        const double value = expected(stream, i);
        uint64_t bits = 0;
        memcpy(&bits, &value, sizeof bits);
        sum += bits;
        wrong += stream->a[i] != value;
    }
    return wrong +
           (stream->kind == STREAM_LOAD && stream->result != sum * (uint64_t)stream->passes);
}
