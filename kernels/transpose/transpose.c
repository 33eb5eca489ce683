#include "kernels/transpose/transpose.h"

#include "common/numbers.h"
#include "kernels/transpose/exchange.h"

#include <stdlib.h>

static int64_t source_bytes(const struct transpose *it)
{
    return patch_bytes(&it->matrix, matrix_source_of(&it->matrix, it->execution.group.rank));
}

static int64_t result_bytes(const struct transpose *it)
{
    return patch_bytes(&it->matrix, matrix_result_of(&it->matrix, it->execution.group.rank));
}

/* The size of each of the two buffers. */
static int64_t buffer_bytes(const struct transpose *it)
{
    const int64_t whole = it->collectives ? it->matrix.ranks * matrix_padded_bytes(&it->matrix) : 0;
    return round_up(larger(whole, pipeline_buffer_bytes(&it->matrix)), 4 * KIBI);
}

double transpose_memory_bytes(const struct transpose *transpose)
{
    return (double)source_bytes(transpose) + (double)result_bytes(transpose) +
           2 * (double)buffer_bytes(transpose);
}

bool transpose_allocate(struct transpose *transpose, struct error *error)
{
    if (!pages_map(&transpose->source_pages, source_bytes(transpose), error) ||
        !pages_map(&transpose->result_pages, result_bytes(transpose), error) ||
        !pages_map(&transpose->buffer_pages, 2 * buffer_bytes(transpose), error))
        return false;
    transpose->source = transpose->source_pages.data;
    transpose->result = transpose->result_pages.data;
    transpose->buffers[0] = transpose->buffer_pages.data;
    transpose->buffers[1] = transpose->buffers[0] + buffer_bytes(transpose);
    return true;
}

/* Every mapping of the window starts on a page, so all ranks round to the same place. */
static char *next_line(char *address)
{
    return address + -(uintptr_t)address % LINE_BYTES;
}

void transpose_share(struct transpose *transpose, int node)
{
    const struct group *const all = &transpose->execution.group;
    MPI_Comm comm;
    MPI_Comm_split(all->comm, node, all->rank, &comm);
    transpose->node = group_of(comm, all->oversubscribed);
    MPI_Info hints;
    MPI_Info_create(&hints);
    MPI_Info_set(hints, "alloc_shared_noncontig", "true");
    char *base = NULL;
    MPI_Win_allocate_shared(source_bytes(transpose) + LINE_BYTES, 1, hints, comm, &base,
                            &transpose->window);
    MPI_Info_free(&hints);
    MPI_Win_lock_all(MPI_MODE_NOCHECK, transpose->window);
    pages_unmap(&transpose->source_pages);
    transpose->source = next_line(base);

    int *const ranks = allocate(transpose->node.size, sizeof *ranks);
    MPI_Allgather(&all->rank, 1, MPI_INT, ranks, 1, MPI_INT, comm);
    transpose->source_of = allocate(all->size, sizeof *transpose->source_of);
    for (int i = 0; i < transpose->node.size; i++) {
        MPI_Aint bytes = 0;
        int unit = 0;
        MPI_Win_shared_query(transpose->window, i, &bytes, &unit, &base);
        transpose->source_of[ranks[i]] = next_line(base);
    }
    free(ranks);
}

void transpose_run(const struct transpose *transpose, enum algorithm algorithm)
{
    if (algorithm == ALGORITHM_ALLTOALL)
        exchange_by_alltoall(transpose);
    else if (algorithm == ALGORITHM_DIRECT)
        exchange_directly(transpose);
    else if (algorithm == ALGORITHM_STAGED)
        exchange_in_stages(transpose);
    else
        exchange_in_pipeline(transpose,
                             algorithm == ALGORITHM_SHARED && transpose->source_of != NULL);
}

void transpose_release(struct transpose *transpose)
{
    if (transpose->source_of != NULL) {
        MPI_Win_unlock_all(transpose->window);
        MPI_Win_free(&transpose->window);
        MPI_Comm_free(&transpose->node.comm);
        free(transpose->source_of);
        transpose->source_of = NULL;
    }
    pages_unmap(&transpose->source_pages);
    pages_unmap(&transpose->result_pages);
    pages_unmap(&transpose->buffer_pages);
}
