/* `pairwise` and `shared`. Pieces small enough to stay in cache are packed, sent and transposed
 * while others are in flight. Blocks that need no message are transposed between the ticks. */
#include "kernels/transpose/exchange.h"

#include "common/numbers.h"

#define BAND_ROWS 256 /* of a block that needs no message, at one go */

struct pipeline {
    const struct transpose *it;
    struct cutting cutting;
    bool in_place;
    int64_t slot_bytes;
    MPI_Request requests[MAX_DEPTH][2];
    struct patch awaited[MAX_DEPTH];
    int near_distance; /* the next band that needs no message: its owner is this far on */
    int64_t near_row;
};

static int64_t slot_bytes(const struct matrix *matrix, const struct cutting *cutting)
{
    return round_up(cutting->piece_rows * cutting->piece_cols * matrix->element_bytes, LINE_BYTES);
}

int64_t pipeline_buffer_bytes(const struct matrix *matrix)
{
    const struct cutting cutting = matrix_cutting(matrix);
    return cutting.depth * slot_bytes(matrix, &cutting);
}

static const char *near_source(const struct pipeline *line, int rank)
{
    if (line->in_place)
        return line->it->source_of[rank];
    return rank == line->it->execution.group.rank ? line->it->source : NULL;
}

/* Transposes bands until at least `rows` rows are done, and returns how many were. */
static int64_t take_near(struct pipeline *line, int64_t rows)
{
    const struct transpose *const it = line->it;
    const struct group *const group = &it->execution.group;
    int64_t done = 0;
    while (done < rows && line->near_distance < group->size) {
        const int owner = (group->rank + line->near_distance) % group->size;
        struct patch band = matrix_block(&it->matrix, owner, group->rank);
        if (near_source(line, owner) == NULL || line->near_row == band.rows) {
            line->near_distance++;
            line->near_row = 0;
            continue;
        }
        band.row += line->near_row;
        band.rows = smaller(round_up(rows - done, BAND_ROWS), band.rows - line->near_row);
        phase_enter(it->execution.hook, 0, PHASE_COMPUTE);
        local_take(it, band, owner, near_source(line, owner));
        line->near_row += band.rows;
        done += band.rows;
    }
    return done;
}

static struct patch piece_between(const struct pipeline *line, int from, int to, int64_t tick)
{
    if (near_source(line, from) != NULL && near_source(line, to) != NULL)
        return (struct patch){0};
    return cutting_piece(&line->cutting, matrix_block(&line->it->matrix, from, to),
                         tick % line->cutting.pieces);
}

static void start_tick(struct pipeline *line, int64_t tick)
{
    const struct transpose *const it = line->it;
    const struct group *const group = &it->execution.group;
    const int distance = (int)(1 + tick / line->cutting.pieces);
    const int to = (group->rank + distance) % group->size;
    const int from = (group->rank + group->size - distance) % group->size;
    const int64_t slot = tick % line->cutting.depth;
    char *const out = it->buffers[0] + slot * line->slot_bytes;
    MPI_Request *const requests = line->requests[slot];
    requests[0] = requests[1] = MPI_REQUEST_NULL;

    const struct patch piece = piece_between(line, group->rank, to, tick);
    const int64_t bytes = patch_bytes(&it->matrix, piece);
    if (bytes > 0) {
        phase_enter(it->execution.hook, 0, PHASE_COMPUTE);
        local_pack(it, piece, out);
        phase_enter(it->execution.hook, 0, PHASE_EXCHANGE);
        group_send(group, out, bytes, to, TRANSPOSE_TAG, &requests[0]);
        phase_sent(it->execution.hook, 0, to, bytes);
    }
    line->awaited[slot] = piece_between(line, from, group->rank, tick);
    const int64_t awaited_bytes = patch_bytes(&it->matrix, line->awaited[slot]);
    if (awaited_bytes > 0)
        group_receive(group, it->buffers[1] + slot * line->slot_bytes, awaited_bytes, from,
                      TRANSPOSE_TAG, &requests[1]);
}

static void finish_tick(struct pipeline *line, int64_t tick)
{
    const struct transpose *const it = line->it;
    const int64_t slot = tick % line->cutting.depth;
    phase_enter(it->execution.hook, 0, PHASE_WAIT);
    group_wait(&it->execution.group, 2, line->requests[slot]);
    phase_enter(it->execution.hook, 0, PHASE_COMPUTE);
    if (patch_bytes(&it->matrix, line->awaited[slot]) > 0)
        local_unpack(it, line->awaited[slot], it->buffers[1] + slot * line->slot_bytes);
}

static void meet_on_node(const struct transpose *it)
{
    phase_enter(it->execution.hook, 0, PHASE_WAIT);
    MPI_Win_sync(it->window);
    group_barrier(&it->node);
    MPI_Win_sync(it->window);
}

void exchange_in_pipeline(const struct transpose *it, bool in_place)
{
    struct pipeline line = {.it = it, .cutting = matrix_cutting(&it->matrix), .in_place = in_place};
    line.slot_bytes = slot_bytes(&it->matrix, &line.cutting);
    const int ranks = it->matrix.ranks;
    const int near_ranks = in_place ? it->node.size : 1;
    const int64_t ticks = near_ranks < ranks ? (ranks - 1) * line.cutting.pieces : 0;
    const int64_t lag = line.cutting.depth - 1;
    const double near_rows = (double)it->matrix.rows * near_ranks / ranks;
    /* A real program's source is ready only at the first meeting, and free only after the last. */
    if (in_place)
        meet_on_node(it);
    int64_t taken = 0;
    for (int64_t tick = 0; tick < ticks + lag; tick++) {
        if (tick < ticks) {
            start_tick(&line, tick);
            taken +=
                take_near(&line, (int64_t)(near_rows * (double)(tick + 1) / (double)ticks) - taken);
        }
        if (tick >= lag)
            finish_tick(&line, tick - lag);
    }
    take_near(&line, it->matrix.rows);
    if (in_place)
        meet_on_node(it);
}
