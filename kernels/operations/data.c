/* The data of an operation, and its check. */
#include "kernels/operations/operations.h"

#include "common/clock.h"
#include "common/numbers.h"

#include <string.h>

#define POISON 0xff /* a NaN, and no byte of the data */
#define LATE_SECONDS 2e-3

int64_t call_bytes(const struct mpi_call *it, bool in)
{
    const enum flow flow = it->operation->flow;
    if (it->operation->messages > 0)
        return it->bytes + (it->operation->messages - 1) * call_stride(it);
    return (int64_t)it->bytes *
           (flow == FLOW_SCATTER || (flow == FLOW_GATHER && in) ? it->group.size : 1);
}

/* One offset serves both buffers, so with a pool both are laid out for the larger one, `in`. */
int64_t call_buffer_bytes(const struct mpi_call *it, bool in)
{
    return cold_buffer_bytes(it->pool.bytes, call_bytes(it, in || it->pool.bytes > 0));
}

bool call_sends(const struct mpi_call *it)
{
    const enum flow flow = it->operation->flow;
    if (flow == FLOW_FROM_ROOT || flow == FLOW_UP || flow == FLOW_DOWN)
        return !call_receives(it);
    return flow != FLOW_NONE;
}

bool call_receives(const struct mpi_call *it)
{
    const bool leads = it->group.rank < it->group.size / 2;
    switch (it->operation->flow) {
    case FLOW_NONE:
        return false;
    case FLOW_FROM_ROOT:
        return it->group.rank > 0;
    case FLOW_UP:
        return !leads;
    case FLOW_DOWN:
        return leads;
    default:
        return true;
    }
}

static unsigned char byte_of(const struct mpi_call *it, int rank, int64_t index)
{
    const uint64_t mixed = ((uint64_t)index + ((uint64_t)rank << 36) + (it->round << 56) + 1) *
                           UINT64_C(0x9e3779b97f4a7c15);
    return (unsigned char)(((mixed ^ mixed >> 29) * UINT64_C(0xbf58476d1ce4e5b9)) >> 57);
}

/* Small whole numbers, so that the sum is exact in any order. */
static float term_of(const struct mpi_call *it, int rank, int64_t index)
{
    return (float)(byte_of(it, 0, index) % 8 + 1 + rank % 7);
}

void call_open(struct mpi_call *it)
{
    if (!it->operation->one_sided)
        return;
    unsigned char *memory = NULL;
    MPI_Win_allocate(call_buffer_bytes(it, true), 1, MPI_INFO_NULL, it->group.comm, &memory,
                     &it->window);
    MPI_Win_lock_all(0, it->window);
    it->has_window = true;
    memset(memory, 0, (size_t)call_buffer_bytes(it, true));
    if (it->group.rank >= it->group.size / 2)
        *(it->operation->flow == FLOW_UP ? &it->in : &it->out) = memory;
}

/* Makes plain loads and stores agree with the window. */
static void sync_window(const struct mpi_call *it)
{
    if (it->has_window)
        MPI_Win_sync(it->window);
}

void call_reset(struct mpi_call *it)
{
    it->round++;
    if (it->operation->flow == FLOW_SUM) {
        for (int64_t i = 0; i < it->bytes / (int)sizeof(float); i++)
            ((float *)it->out)[i] = term_of(it, it->group.rank, i);
    } else {
        for (int64_t i = 0, count = call_bytes(it, false); i < count; i++)
            it->out[i] = byte_of(it, it->group.rank, i);
    }
    memset(it->in, POISON, (size_t)call_bytes(it, true));
    sync_window(it);
}

bool call_runs_apart(const struct mpi_call *it)
{
    return it->operation->flow != FLOW_NONE &&
           (it->operation->messages == 0 || it->data == DATA_FRESH);
}

/* Only the start of each buffer holds the data that is checked, so the last repetition goes there
 * even if the data is cold. */
double call_repeat(struct mpi_call *it, const struct call_runner *runner, int64_t iterations)
{
    const bool apart = call_runs_apart(it);
    const int64_t in_bytes = call_bytes(it, true);
    double seconds = 0;
    for (int64_t i = 0; i < iterations; i++) {
        it->offset = i == iterations - 1 ? 0 : cold_offset(&it->pool, in_bytes);
        if (!apart) {
            runner->run(runner->state);
            continue;
        }
        if (it->data == DATA_FRESH) {
            data_rewrite(runner->out, call_sends(it) ? call_bytes(it, false) : 0);
            sync_window(it);
            group_barrier(&it->group);
        }
        const double start = clock_seconds();
        runner->run(runner->state);
        seconds += clock_seconds() - start;
        group_barrier(&it->group);
    }
    return seconds;
}

static int64_t wrong_sums(const struct mpi_call *it)
{
    float of_ranks = 0;
    int64_t wrong = 0;
    for (int rank = 0; rank < it->group.size; rank++)
        of_ranks += term_of(it, rank, 0) - term_of(it, 0, 0);
    for (int64_t i = 0; i < it->bytes / (int)sizeof(float); i++)
        wrong += ((const float *)it->in)[i] != of_ranks + (float)it->group.size * term_of(it, 0, i);
    return wrong * (int)sizeof(float);
}

/* A barrier has no data to check. Instead, one rank arrives late, and each rank checks that it was
 * held up. The reduction makes sure that every clock has started before the late rank begins to
 * sleep. */
static int64_t left_early(const struct mpi_call *it)
{
    const double start = clock_seconds();
    double nothing = 0;
    group_reduce(&it->group, &nothing, 1, MPI_SUM);
    if (it->round % (uint64_t)it->group.size == (uint64_t)it->group.rank)
        sleep_seconds(LATE_SECONDS);
    it->operation->run(it);
    return clock_seconds() - start < LATE_SECONDS / 2;
}

int64_t call_wrong_bytes(const struct mpi_call *it)
{
    const enum flow flow = it->operation->flow;
    sync_window(it);
    if (flow == FLOW_NONE || flow == FLOW_SUM)
        return flow == FLOW_SUM ? wrong_sums(it) : left_early(it);
    const int only =
        flow == FLOW_FROM_ROOT ? 0 : (it->group.rank + it->group.size / 2) % it->group.size;
    const bool from_all = flow == FLOW_GATHER || flow == FLOW_SCATTER;
    const int64_t offset = flow == FLOW_SCATTER ? (int64_t)it->group.rank * it->bytes : 0;
    const int64_t block_bytes = from_all ? it->bytes : call_bytes(it, true);
    int64_t wrong = 0;
    for (int64_t block = 0; call_receives(it) && block < (from_all ? it->group.size : 1); block++) {
        for (int64_t i = 0; i < block_bytes; i++)
            wrong += it->in[block * it->bytes + i] !=
                     byte_of(it, from_all ? (int)block : only, offset + i);
    }
    return wrong;
}

void call_close(struct mpi_call *it)
{
    if (!it->has_window)
        return;
    MPI_Win_unlock_all(it->window);
    MPI_Win_free(&it->window);
}
