#include "kernels/transpose/matrix.h"

#include "common/numbers.h"

/* A piece gives each destination row a run this long, so that few lines are written in part. */
#define RUN_BYTES INT64_C(2048)

struct patch matrix_source_of(const struct matrix *matrix, int rank)
{
    return (struct patch){part_start(matrix->rows, matrix->ranks, rank),
                          part_size(matrix->rows, matrix->ranks, rank), 0, matrix->cols};
}

struct patch matrix_result_of(const struct matrix *matrix, int rank)
{
    return (struct patch){0, matrix->rows, part_start(matrix->cols, matrix->ranks, rank),
                          part_size(matrix->cols, matrix->ranks, rank)};
}

struct patch matrix_block(const struct matrix *matrix, int from, int to)
{
    const struct patch source = matrix_source_of(matrix, from);
    const struct patch result = matrix_result_of(matrix, to);
    return (struct patch){source.row, source.rows, result.col, result.cols};
}

int64_t patch_bytes(const struct matrix *matrix, struct patch patch)
{
    return patch.rows * patch.cols * matrix->element_bytes;
}

int64_t matrix_padded_bytes(const struct matrix *matrix)
{
    return divide_up(matrix->rows, matrix->ranks) * divide_up(matrix->cols, matrix->ranks) *
           matrix->element_bytes;
}

struct tiling matrix_tiling(const struct matrix *matrix)
{
    const int64_t rows = divide_up(matrix->rows, matrix->ranks);
    const int64_t cols = divide_up(matrix->cols, matrix->ranks);
    const int64_t elements = larger(1, matrix->piece_bytes / matrix->element_bytes);
    const int64_t run = smaller(RUN_BYTES / matrix->element_bytes, elements);
    struct tiling tiling = {.piece_rows = smaller(rows, larger(1, elements / cols / run) * run)};
    tiling.piece_cols = smaller(cols, elements / tiling.piece_rows);
    tiling.down = divide_up(rows, tiling.piece_rows);
    tiling.pieces = tiling.down * divide_up(cols, tiling.piece_cols);
    tiling.depth = (int)smaller(2 * elements / (tiling.piece_rows * tiling.piece_cols), MAX_DEPTH);
    tiling.depth = matrix->deep ? MAX_DEPTH : tiling.depth;
    return tiling;
}

struct patch tiling_piece(const struct tiling *tiling, struct patch block, int64_t piece)
{
    const int64_t across = tiling->pieces / tiling->down;
    const int64_t row = smaller(piece / across * tiling->piece_rows, block.rows);
    const int64_t col = smaller(piece % across * tiling->piece_cols, block.cols);
    return (struct patch){block.row + row, smaller(tiling->piece_rows, block.rows - row),
                          block.col + col, smaller(tiling->piece_cols, block.cols - col)};
}

int matrix_stages(int ranks, int sides[MAX_STAGES])
{
    sides[0] = ranks;
    sides[1] = sides[2] = 1;
    for (int c = 1; c * c * c <= ranks; c++) {
        for (int b = c; ranks % c == 0 && b * b <= ranks / c; b++) {
            const int a = ranks / c / b;
            if (a * b * c == ranks && a + b + c <= sides[0] + sides[1] + sides[2]) {
                sides[0] = a;
                sides[1] = b;
                sides[2] = c;
            }
        }
    }
    return (sides[0] > 1) + (sides[1] > 1) + (sides[2] > 1);
}

static int stage_stride(const int sides[MAX_STAGES], int stage)
{
    int stride = 1;
    for (int later = stage + 1; later < MAX_STAGES; later++)
        stride *= sides[later];
    return stride;
}

int stage_coordinate(const int sides[MAX_STAGES], int stage, int rank)
{
    return rank / stage_stride(sides, stage) % sides[stage];
}

int stage_peer(const int sides[MAX_STAGES], int stage, int rank, int coordinate)
{
    return rank + (coordinate - stage_coordinate(sides, stage, rank)) * stage_stride(sides, stage);
}
