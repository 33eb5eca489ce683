/* Work is the bytes that a rank's passes over its part read and write. Messages are listed by their
 * receiver, which lets the cost model follow their routes together. */
#include "kernels/transpose/matrix.h"

#include "common/memory.h"
#include "common/numbers.h"

#include <stdlib.h>

static void count_passes(const struct matrix *matrix, double passes,
                         const struct plan_reader *reader)
{
    reader->compute(reader->owner, 0,
                    2 * passes * (double)matrix->ranks * (double)matrix_padded_bytes(matrix));
}

static void plan_stages(const struct matrix *matrix, const int sides[MAX_STAGES],
                        const struct plan_reader *reader)
{
    for (int stage = 0; stage < MAX_STAGES && sides[stage] > 1; stage++) {
        const int64_t bytes = matrix->ranks / sides[stage] * matrix_padded_bytes(matrix);
        count_passes(matrix, 1, reader);
        reader->start(reader->owner, 0, (uint64_t)stage);
        for (int rank = 0; rank < matrix->ranks; rank++) {
            const int own = stage_coordinate(sides, stage, rank);
            const int first = stage_peer(sides, stage, rank, 0);
            const int stride = stage_peer(sides, stage, rank, 1) - first;
            for (int step = 1; step < sides[stage]; step++) {
                const int coordinate = own + step - (own + step >= sides[stage] ? sides[stage] : 0);
                reader->message(reader->owner, first + coordinate * stride, rank, bytes);
            }
        }
        reader->finish(reader->owner);
    }
    count_passes(matrix, 1, reader);
}

/* Two runs of steps send the same messages if they go the same distance, and their pieces have the
 * same sizes both in the largest block and in one that is a row and a column smaller. */
static uint64_t kind_of(const struct matrix *matrix, const struct tiling *tiling, int64_t first,
                        int64_t end)
{
    const struct patch largest = {0, divide_up(matrix->rows, matrix->ranks), 0,
                                  divide_up(matrix->cols, matrix->ranks)};
    uint64_t kind = 0;
    for (int64_t step = first; step < end; step++) {
        const struct patch piece = tiling_piece(tiling, largest, step % tiling->pieces);
        const int64_t marks[] = {step / tiling->pieces, piece.rows, piece.cols,
                                 piece.row + piece.rows == largest.rows,
                                 piece.col + piece.cols == largest.cols};
        for (size_t i = 0; i < COUNT_OF(marks); i++) {
            uint64_t state = kind + (uint64_t)marks[i];
            kind = random_next(&state);
        }
    }
    return kind >> 1;
}

/* Whether each rank has a row more than the fewest. The caller frees the list. */
static bool *list_tall_ranks(const struct matrix *matrix)
{
    bool *const is_tall = allocate(matrix->ranks, sizeof *is_tall);
    for (int rank = 0; rank < matrix->ranks; rank++)
        is_tall[rank] = part_size(matrix->rows, matrix->ranks, rank) > matrix->rows / matrix->ranks;
    return is_tall;
}

/* Blocks have one of four shapes, so a step's pieces have one of four sizes. */
static void list_steps(const struct matrix *matrix, const struct tiling *tiling, const int *node_of,
                       int64_t first, int64_t end, const bool *is_tall,
                       const struct plan_reader *reader)
{
    const int64_t narrow = matrix->cols / matrix->ranks;
    int distances[MAX_DEPTH];
    int64_t sizes[MAX_DEPTH][2][2];
    for (int i = 0; i < end - first; i++) {
        distances[i] = (int)(1 + (first + i) / tiling->pieces);
        for (int shape = 0; shape < 4; shape++) {
            const struct patch block = {0, matrix->rows / matrix->ranks + shape / 2, 0,
                                        narrow + shape % 2};
            sizes[i][shape / 2][shape % 2] =
                patch_bytes(matrix, tiling_piece(tiling, block, (first + i) % tiling->pieces));
        }
    }
    for (int to = 0; to < matrix->ranks; to++) {
        const bool is_wide = part_size(matrix->cols, matrix->ranks, to) > narrow;
        for (int i = 0; i < end - first; i++) {
            const int from = to - distances[i] + (to < distances[i] ? matrix->ranks : 0);
            const int64_t bytes = sizes[i][is_tall[from]][is_wide];
            if (bytes > 0 && (node_of == NULL || node_of[from] != node_of[to]))
                reader->message(reader->owner, from, to, bytes);
        }
    }
}

/* The steps that are in flight together are one transfer, and their pieces are packed and
 * transposed meanwhile. */
static void plan_pipeline(const struct matrix *matrix, const int *node_of,
                          const struct plan_reader *reader)
{
    const struct tiling tiling = matrix_tiling(matrix);
    const int64_t steps = (matrix->ranks - 1) * tiling.pieces;
    bool *const is_tall = list_tall_ranks(matrix);
    const double passes = 2 - 1.0 / matrix->ranks;
    for (int64_t first = 0; first < steps; first += tiling.depth) {
        const int64_t end = smaller(first + tiling.depth, steps);
        if (reader->start(reader->owner, 0, kind_of(matrix, &tiling, first, end)))
            list_steps(matrix, &tiling, node_of, first, end, is_tall, reader);
        count_passes(matrix, passes * (double)(end - first) / (double)steps, reader);
        reader->finish(reader->owner);
    }
    count_passes(matrix, steps == 0, reader);
    free(is_tall);
}

void transpose_plan(const struct matrix *matrix, enum algorithm algorithm, const int *node_of,
                    const struct plan_reader *reader)
{
    int sides[MAX_STAGES] = {matrix->ranks, 1, 1};
    if (algorithm == ALGORITHM_STAGED)
        matrix_stages(matrix->ranks, sides);
    if (algorithm == ALGORITHM_PAIRWISE || algorithm == ALGORITHM_SHARED)
        plan_pipeline(matrix, algorithm == ALGORITHM_SHARED ? node_of : NULL, reader);
    else
        plan_stages(matrix, sides, reader);
}

void transpose_min_plan(const struct matrix *matrix, const struct plan_reader *reader)
{
    bool *const is_tall = list_tall_ranks(matrix);
    const int64_t fewest_rows = matrix->rows / matrix->ranks;
    reader->start(reader->owner, 0, 0);
    for (int to = 0; to < matrix->ranks; to++) {
        const int64_t row_bytes = matrix_result_of(matrix, to).cols * matrix->element_bytes;
        for (int from = 0; from < matrix->ranks; from++) {
            const int64_t bytes = row_bytes * (fewest_rows + is_tall[from]);
            if (from != to && bytes > 0)
                reader->message(reader->owner, from, to, bytes);
        }
    }
    reader->finish(reader->owner);
    free(is_tall);
}
