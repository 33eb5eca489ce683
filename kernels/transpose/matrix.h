/* How a matrix and its transpose are distributed over ranks, and the messages that each algorithm
 * sends. Both are stored by rows, without padding, and each rank owns a run of the rows of each. */
#ifndef KERNELS_TRANSPOSE_MATRIX_H
#define KERNELS_TRANSPOSE_MATRIX_H

#include "common/phase.h"

#include <stdbool.h>

#define MAX_STAGES 3
#define MAX_DEPTH 16

enum algorithm {
    ALGORITHM_ALLTOALL,
    ALGORITHM_PAIRWISE,
    ALGORITHM_STAGED,
    ALGORITHM_SHARED,
    ALGORITHM_DIRECT
};

struct matrix {
    int64_t rows, cols; /* of the source */
    int64_t element_bytes;
    int ranks;
    int64_t piece_bytes; /* the largest message of a pipeline: the same on every rank */
    bool deep;           /* keep MAX_DEPTH pieces in flight, and not just what fits the cache */
};

/* A rectangle of the source. */
struct patch {
    int64_t row, rows;
    int64_t col, cols;
};

/* The source's rows that a rank owns, and the source's columns that it ends up with. */
struct patch matrix_source_of(const struct matrix *matrix, int rank);
struct patch matrix_result_of(const struct matrix *matrix, int rank);
/* What goes from one rank to another. */
struct patch matrix_block(const struct matrix *matrix, int from, int to);
int64_t patch_bytes(const struct matrix *matrix, struct patch patch);
/* The size of the largest block, to which the collective algorithms pad the others. */
int64_t matrix_padded_bytes(const struct matrix *matrix);

/* A pipeline cuts every block alike, so that all ranks move in step. Step t moves piece
 * t % pieces to the rank that is 1 + t / pieces further on. */
struct tiling {
    int64_t piece_rows, piece_cols;
    int64_t down, pieces; /* in one column of a block's pieces, and in the block */
    int depth;            /* steps in flight */
};

struct tiling matrix_tiling(const struct matrix *matrix);
/* Empty at the edge of a block that is smaller than the largest. */
struct patch tiling_piece(const struct tiling *tiling, struct patch block, int64_t piece);

/* The sides of the process grid of `staged`, as near a cube as the number of ranks allows and
 * largest first. Returns how many are above one. */
int matrix_stages(int ranks, int sides[MAX_STAGES]);
int stage_coordinate(const int sides[MAX_STAGES], int stage, int rank);
/* The rank that differs from `rank` only in having this coordinate along the stage's side. */
int stage_peer(const int sides[MAX_STAGES], int stage, int rank, int coordinate);

/* `node_of` gives each rank's node; only ALGORITHM_SHARED reads it. The collective of
 * ALGORITHM_ALLTOALL is given as the messages of ALGORITHM_DIRECT. */
void transpose_plan(const struct matrix *matrix, enum algorithm algorithm, const int *node_of,
                    const struct plan_reader *reader);
/* Each block, straight to the rank that needs it. */
void transpose_min_plan(const struct matrix *matrix, const struct plan_reader *reader);

#endif
