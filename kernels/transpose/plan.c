/* Work is the bytes that a rank's passes over its part read and write. */
#include "kernels/transpose/matrix.h"

#include "common/numbers.h"

static void count_passes(const struct matrix *matrix, double passes,
                         const struct plan_reader *reader)
{
    reader->compute(reader->owner, 0,
                    2 * passes * (double)matrix->ranks * (double)matrix_padded_bytes(matrix));
}

static void plan_stages(const struct matrix *matrix, const int sides[MAX_STAGES],
                        const struct plan_reader *reader)
{
    const int64_t padded_bytes = matrix_padded_bytes(matrix);
    for (int stage = 0; stage < MAX_STAGES && sides[stage] > 1; stage++) {
        count_passes(matrix, 1, reader);
        reader->start(reader->owner, 0, (uint64_t)stage);
        for (int rank = 0; rank < matrix->ranks; rank++) {
            const int own = stage_coordinate(sides, stage, rank);
            const int first = stage_peer(sides, stage, rank, 0);
            const int stride = stage_peer(sides, stage, rank, 1) - first;
            for (int step = 1; step < sides[stage]; step++)
                reader->message(reader->owner, rank, first + (own + step) % sides[stage] * stride,
                                matrix->ranks / sides[stage] * padded_bytes);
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

static void list_tick(const struct matrix *matrix, const struct tiling *tiling, const int *node_of,
                      int64_t step, const struct plan_reader *reader)
{
    const int distance = (int)(1 + step / tiling->pieces);
    for (int rank = 0; rank < matrix->ranks; rank++) {
        const int peer = (rank + distance) % matrix->ranks;
        const int64_t bytes = patch_bytes(
            matrix, tiling_piece(tiling, matrix_block(matrix, rank, peer), step % tiling->pieces));
        if (bytes > 0 && (node_of == NULL || node_of[peer] != node_of[rank]))
            reader->message(reader->owner, rank, peer, bytes);
    }
}

/* The steps that are in flight together are one transfer, and their pieces are packed and
 * transposed meanwhile. */
static void plan_pipeline(const struct matrix *matrix, const int *node_of,
                          const struct plan_reader *reader)
{
    const struct tiling tiling = matrix_tiling(matrix);
    const int64_t steps = (matrix->ranks - 1) * tiling.pieces;
    const double passes = 2 - 1.0 / matrix->ranks;
    for (int64_t first = 0; first < steps; first += tiling.depth) {
        const int64_t end = smaller(first + tiling.depth, steps);
        const bool lists = reader->start(reader->owner, 0, kind_of(matrix, &tiling, first, end));
        for (int64_t step = first; lists && step < end; step++)
            list_tick(matrix, &tiling, node_of, step, reader);
        count_passes(matrix, passes * (double)(end - first) / (double)steps, reader);
        reader->finish(reader->owner);
    }
    count_passes(matrix, steps == 0, reader);
}

void transpose_plan(const struct matrix *matrix, enum algorithm algorithm, const int *node_of,
                    const struct plan_reader *reader)
{
    int sides[MAX_STAGES] = {matrix->ranks, 1, 1};
    if (algorithm == ALGORITHM_STAGED)
        matrix_stages(matrix->ranks, sides);
    if (algorithm == ALGORITHM_STAGED || algorithm == ALGORITHM_ALLTOALL)
        plan_stages(matrix, sides, reader);
    else
        plan_pipeline(matrix, algorithm == ALGORITHM_SHARED ? node_of : NULL, reader);
}

void transpose_min_plan(const struct matrix *matrix, const struct plan_reader *reader)
{
    reader->start(reader->owner, 0, 0);
    for (int to = 0; to < matrix->ranks; to++) {
        const int64_t row_bytes = matrix_result_of(matrix, to).cols * matrix->element_bytes;
        for (int from = 0; from < matrix->ranks; from++) {
            const int64_t bytes = row_bytes * part_size(matrix->rows, matrix->ranks, from);
            if (from != to && bytes > 0)
                reader->message(reader->owner, from, to, bytes);
        }
    }
    reader->finish(reader->owner);
}
