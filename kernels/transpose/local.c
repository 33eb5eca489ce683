#include "kernels/transpose/exchange.h"

#include "common/numbers.h"
#include "kernels/transpose/tiles.h"

#define MIN_THREAD_BYTES (16 * KIBI)
#define SHARE_ELEMENTS 32 /* whole tiles and whole lines, for every type */

static const struct tiles *const BUILDS[SIMD_COUNT] = {SIMD_BUILDS(tiles)};

/* A thread's rows of the destination, where there are enough of them. */
static struct block share_of(struct block block, bool transposes, int threads, int thread)
{
    const int64_t size = block.element_bytes;
    const int64_t plenty = INT64_C(2) * SHARE_ELEMENTS * threads;
    const bool by_cols = transposes ? block.cols >= smaller(plenty, block.rows)
                                    : block.rows < smaller(plenty, block.cols);
    int64_t *const extent = by_cols ? &block.cols : &block.rows;
    const int64_t shares = divide_up(*extent, SHARE_ELEMENTS);
    const int64_t start = smaller(part_start(shares, threads, thread) * SHARE_ELEMENTS, *extent);
    *extent = smaller(part_size(shares, threads, thread) * SHARE_ELEMENTS, *extent - start);
    block.from += start * (by_cols ? size : block.from_stride);
    block.to += start * (by_cols == transposes ? block.to_stride : size);
    return block;
}

static void run_on_threads(const struct transpose *it, const struct block *block, bool transposes)
{
    const struct tiles *const tiles = BUILDS[it->execution.simd];
    void (*const loop)(const struct block *) = transposes ? tiles->transpose : tiles->copy;
    const int threads = it->execution.threads;
    if (threads == 1 ||
        block->rows * block->cols * block->element_bytes < threads * MIN_THREAD_BYTES) {
        loop(block);
        return;
    }
#pragma omp parallel for schedule(static) num_threads(threads)
    for (int thread = 0; thread < threads; thread++) {
        const struct block share = share_of(*block, transposes, threads, thread);
        loop(&share);
    }
}

static const char *in_source(const struct matrix *matrix, struct patch patch, int owner,
                             const char *source)
{
    const int64_t row = patch.row - matrix_source_of(matrix, owner).row;
    return source + (row * matrix->cols + patch.col) * matrix->element_bytes;
}

void local_pack(const struct transpose *it, struct patch patch, char *buffer)
{
    const struct matrix *const matrix = &it->matrix;
    const int64_t size = matrix->element_bytes;
    run_on_threads(
        it,
        &(struct block){.to = buffer,
                        .to_stride = patch.cols * size,
                        .from = in_source(matrix, patch, it->execution.group.rank, it->source),
                        .from_stride = matrix->cols * size,
                        .rows = patch.rows,
                        .cols = patch.cols,
                        .element_bytes = size},
        false);
}

static void into_result(const struct transpose *it, struct patch patch, const char *from,
                        int64_t from_cols)
{
    const struct matrix *const matrix = &it->matrix;
    const int64_t size = matrix->element_bytes;
    const int64_t row = patch.col - matrix_result_of(matrix, it->execution.group.rank).col;
    run_on_threads(it,
                   &(struct block){.to = it->result + (row * matrix->rows + patch.row) * size,
                                   .to_stride = matrix->rows * size,
                                   .from = from,
                                   .from_stride = from_cols * size,
                                   .rows = patch.rows,
                                   .cols = patch.cols,
                                   .element_bytes = size,
                                   .bypass = it->bypass},
                   true);
}

void local_unpack(const struct transpose *it, struct patch patch, const char *buffer)
{
    into_result(it, patch, buffer, patch.cols);
}

void local_transpose(const struct transpose *it, struct patch patch, int owner, const char *source)
{
    into_result(it, patch, in_source(&it->matrix, patch, owner, source), it->matrix.cols);
}
