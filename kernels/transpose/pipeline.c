/* `pairwise` and `shared`. Pieces small enough to stay in cache are packed, sent and transposed
 * while others are in flight. Blocks that need no message are transposed between the steps. */
#include "kernels/transpose/exchange.h"

#include "common/numbers.h"

#define BAND_ROWS 256 /* of a block that needs no message, at one go */

struct pipeline {
    const struct transpose *it;
    struct tiling tiling;
    bool in_place;
    int64_t slot_bytes;
    MPI_Request requests[MAX_DEPTH][2];
    struct patch awaited[MAX_DEPTH];
    int local_distance; /* the next band that needs no message: its owner is this far on */
    int64_t local_row;
};

static int64_t slot_bytes(const struct matrix *matrix, const struct tiling *tiling)
{
    return round_up(tiling->piece_rows * tiling->piece_cols * matrix->element_bytes, LINE_BYTES);
}

int64_t pipeline_buffer_bytes(const struct matrix *matrix)
{
    const struct tiling tiling = matrix_tiling(matrix);
    return tiling.depth * slot_bytes(matrix, &tiling);
}

static const char *local_source(const struct pipeline *line, int rank)
{
    if (line->in_place)
        return line->it->source_of[rank];
    return rank == line->it->execution.group.rank ? line->it->source : NULL;
}

/* Transposes bands until at least `rows` rows are done, and returns how many were. */
static int64_t transpose_local_bands(struct pipeline *line, int64_t rows)
{
    const struct transpose *const it = line->it;
    const struct group *const group = &it->execution.group;
    int64_t done = 0;
    while (done < rows && line->local_distance < group->size) {
        const int owner = (group->rank + line->local_distance) % group->size;
        struct patch band = matrix_block(&it->matrix, owner, group->rank);
        if (local_source(line, owner) == NULL || line->local_row == band.rows) {
            line->local_distance++;
            line->local_row = 0;
            continue;
        }
        band.row += line->local_row;
        band.rows = smaller(round_up(rows - done, BAND_ROWS), band.rows - line->local_row);
        phase_enter(it->execution.hook, 0, PHASE_COMPUTE);
        local_transpose(it, band, owner, local_source(line, owner));
        line->local_row += band.rows;
        done += band.rows;
    }
    return done;
}

static struct patch piece_between(const struct pipeline *line, int from, int to, int64_t step)
{
    if (local_source(line, from) != NULL && local_source(line, to) != NULL)
        return (struct patch){0};
    return tiling_piece(&line->tiling, matrix_block(&line->it->matrix, from, to),
                        step % line->tiling.pieces);
}

static void start_step(struct pipeline *line, int64_t step)
{
    const struct transpose *const it = line->it;
    const struct group *const group = &it->execution.group;
    const int distance = (int)(1 + step / line->tiling.pieces);
    const int to = (group->rank + distance) % group->size;
    const int from = (group->rank + group->size - distance) % group->size;
    const int64_t slot = step % line->tiling.depth;
    char *const out = it->buffers[0] + slot * line->slot_bytes;
    MPI_Request *const requests = line->requests[slot];
    requests[0] = requests[1] = MPI_REQUEST_NULL;

    const struct patch piece = piece_between(line, group->rank, to, step);
    const int64_t bytes = patch_bytes(&it->matrix, piece);
    if (bytes > 0) {
        phase_enter(it->execution.hook, 0, PHASE_COMPUTE);
        local_pack(it, piece, out);
        phase_enter(it->execution.hook, 0, PHASE_EXCHANGE);
        group_send(group, out, bytes, to, TRANSPOSE_TAG, &requests[0]);
        phase_sent(it->execution.hook, 0, to, bytes);
    }
    line->awaited[slot] = piece_between(line, from, group->rank, step);
    const int64_t awaited_bytes = patch_bytes(&it->matrix, line->awaited[slot]);
    if (awaited_bytes > 0)
        group_receive(group, it->buffers[1] + slot * line->slot_bytes, awaited_bytes, from,
                      TRANSPOSE_TAG, &requests[1]);
}

static void finish_step(struct pipeline *line, int64_t step)
{
    const struct transpose *const it = line->it;
    const int64_t slot = step % line->tiling.depth;
    phase_enter(it->execution.hook, 0, PHASE_WAIT);
    group_wait(&it->execution.group, 2, line->requests[slot]);
    phase_enter(it->execution.hook, 0, PHASE_COMPUTE);
    if (patch_bytes(&it->matrix, line->awaited[slot]) > 0)
        local_unpack(it, line->awaited[slot], it->buffers[1] + slot * line->slot_bytes);
}

static void node_barrier(const struct transpose *it)
{
    phase_enter(it->execution.hook, 0, PHASE_WAIT);
    MPI_Win_sync(it->window);
    group_barrier(&it->node);
    MPI_Win_sync(it->window);
}

void exchange_in_pipeline(const struct transpose *it, bool in_place)
{
    struct pipeline line = {.it = it, .tiling = matrix_tiling(&it->matrix), .in_place = in_place};
    line.slot_bytes = slot_bytes(&it->matrix, &line.tiling);
    const int ranks = it->matrix.ranks;
    const int local_ranks = in_place ? it->node.size : 1;
    const int64_t steps = local_ranks < ranks ? (ranks - 1) * line.tiling.pieces : 0;
    const int64_t lag = line.tiling.depth - 1;
    const double local_rows = (double)it->matrix.rows * local_ranks / ranks;
    /* In a real program the others' sources are ready only after a barrier, and may be overwritten
     * only after a second one. */
    if (in_place)
        node_barrier(it);
    int64_t taken = 0;
    for (int64_t step = 0; step < steps + lag; step++) {
        if (step < steps) {
            start_step(&line, step);
            taken += transpose_local_bands(
                &line, (int64_t)(local_rows * (double)(step + 1) / (double)steps) - taken);
        }
        if (step >= lag)
            finish_step(&line, step - lag);
    }
    transpose_local_bands(&line, it->matrix.rows);
    if (in_place)
        node_barrier(it);
}
