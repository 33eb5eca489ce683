/* The algorithms that pack everything, exchange it, and then unpack it. */
#include "kernels/transpose/exchange.h"

#include "common/numbers.h"

#include <stdlib.h>
#include <string.h>

static void pack_all(const struct transpose *it, char *buffer)
{
    const struct matrix *const matrix = &it->matrix;
    phase_enter(it->execution.hook, 0, PHASE_COMPUTE);
    for (int peer = 0; peer < matrix->ranks; peer++)
        local_pack(it, matrix_block(matrix, it->execution.group.rank, peer),
                   buffer + peer * matrix_padded_bytes(matrix));
}

/* Blocks are numbered by one digit for each side. A stage turns the leading digit from a
 * coordinate of the receiver into one of the sender; rotating it to the end brings the next side's
 * digit to the front. Once all have gone round, the number is the sender's rank. */
static int64_t before_rotation(const struct matrix *matrix, int side, int64_t block)
{
    return block % side * (matrix->ranks / side) + block / side;
}

/* The last stage's rotation is left to this. */
static void unpack_all(const struct transpose *it, const char *buffer, int last_side)
{
    const struct matrix *const matrix = &it->matrix;
    phase_enter(it->execution.hook, 0, PHASE_COMPUTE);
    for (int peer = 0; peer < matrix->ranks; peer++)
        local_unpack(it, matrix_block(matrix, peer, it->execution.group.rank),
                     buffer +
                         before_rotation(matrix, last_side, peer) * matrix_padded_bytes(matrix));
}

void exchange_by_alltoall(const struct transpose *it)
{
    const struct group *const group = &it->execution.group;
    const int64_t bytes = matrix_padded_bytes(&it->matrix);
    pack_all(it, it->buffers[0]);
    phase_enter(it->execution.hook, 0, PHASE_EXCHANGE);
    for (int step = 1; it->execution.hook != NULL && step < group->size; step++)
        phase_sent(it->execution.hook, 0, (group->rank + step) % group->size, bytes);
    group_alltoall(group, it->buffers[0], it->buffers[1], bytes);
    unpack_all(it, it->buffers[1], group->size);
}

/* Sends part c of the first buffer to the rank with coordinate c, and gets its part for us. */
static void exchange_along(const struct transpose *it, const int sides[MAX_STAGES], int stage)
{
    const struct group *const group = &it->execution.group;
    const int64_t bytes = it->matrix.ranks / sides[stage] * matrix_padded_bytes(&it->matrix);
    MPI_Request *const requests = allocate(INT64_C(2) * sides[stage], sizeof(MPI_Request));
    int count = 0;
    const int own = stage_coordinate(sides, stage, group->rank);
    phase_enter(it->execution.hook, 0, PHASE_EXCHANGE);
    for (int step = 1; step < sides[stage]; step++) { /* so that not all begin with the same rank */
        const int c = (own + step) % sides[stage];
        const int peer = stage_peer(sides, stage, group->rank, c);
        group_receive(group, it->buffers[1] + c * bytes, bytes, peer, TRANSPOSE_TAG,
                      &requests[count++]);
        group_send(group, it->buffers[0] + c * bytes, bytes, peer, TRANSPOSE_TAG,
                   &requests[count++]);
        phase_sent(it->execution.hook, 0, peer, bytes);
    }
    memcpy(it->buffers[1] + own * bytes, it->buffers[0] + own * bytes, (size_t)bytes);
    phase_enter(it->execution.hook, 0, PHASE_WAIT);
    group_wait(group, count, requests);
    free(requests);
}

void exchange_directly(const struct transpose *it)
{
    pack_all(it, it->buffers[0]);
    exchange_along(it, (const int[MAX_STAGES]){it->matrix.ranks, 1, 1}, 0);
    unpack_all(it, it->buffers[1], it->matrix.ranks);
}

static void rotate(const struct transpose *it, int side)
{
    const int64_t bytes = matrix_padded_bytes(&it->matrix);
    phase_enter(it->execution.hook, 0, PHASE_COMPUTE);
#pragma omp parallel for schedule(static) num_threads(it->execution.threads)
    for (int64_t block = 0; block < it->matrix.ranks; block++)
        memcpy(it->buffers[0] + block * bytes,
               it->buffers[1] + before_rotation(&it->matrix, side, block) * bytes, (size_t)bytes);
}

void exchange_in_stages(const struct transpose *it)
{
    const struct matrix *const matrix = &it->matrix;
    int sides[MAX_STAGES];
    const int last = (int)larger(matrix_stages(matrix->ranks, sides), 1) - 1;
    pack_all(it, it->buffers[0]);
    for (int stage = 0; stage <= last; stage++) {
        exchange_along(it, sides, stage);
        if (stage < last)
            rotate(it, sides[stage]);
    }
    unpack_all(it, it->buffers[1], sides[last]);
}
