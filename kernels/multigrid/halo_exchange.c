#include "kernels/multigrid/halo_exchange.h"

#include "common/memory.h"
#include "common/numbers.h"

#include <stdlib.h>
#include <string.h>

/* A piece's cells in memory: every other cell of a row, then the rest. */
struct view {
    double *runs[2];
    int64_t row, plane;
};

static struct view view_of_box(const struct box *box, enum field field, const struct piece *piece,
                               bool source)
{
    int64_t at[AXES];
    for (int axis = X; axis < AXES; axis++)
        at[axis] = piece->region.low[axis] + (source ? piece->shift[axis] : 0);
    return (struct view){{box->fields[field] + box_index(box, at[X], at[Y], at[Z]),
                          box->fields[field] + box_index(box, at[X] + 1, at[Y], at[Z])},
                         box->row,
                         box->plane};
}

static struct view view_of_buffer(double *buffer, const struct region *region)
{
    const int64_t width = region->high[X] - region->low[X];
    return (struct view){
        {buffer, buffer + (width + 1) / 2}, width, width * (region->high[Y] - region->low[Y])};
}

static void copy_view(struct view to, struct view from, const struct region *region)
{
    const int64_t width = region->high[X] - region->low[X];
    for (int64_t z = 0; z < region->high[Z] - region->low[Z]; z++) {
        for (int64_t y = 0; y < region->high[Y] - region->low[Y]; y++) {
            for (int run = 0; run < 2; run++)
                memcpy(to.runs[run] + z * to.plane + y * to.row,
                       from.runs[run] + z * from.plane + y * from.row,
                       (size_t)((width + 1 - run) / 2) * sizeof(double));
        }
    }
}

int64_t halo_exchange_buffer_doubles(const struct halo_pattern *pattern, int rank)
{
    return pieces_cells(&pattern->out, rank) + pieces_cells(&pattern->in, rank);
}

static void pack(const struct halo_exchange *it, const struct execution_context *execution,
                 int thread)
{
    double *buffer = it->buffer;
    for (int64_t i = 0; i < it->pattern.out.count; i++) {
        const struct piece *const piece = &it->pattern.out.items[i];
        if (piece->from_worker % execution->threads == thread)
            copy_view(view_of_buffer(buffer, &piece->region),
                      view_of_box(&it->from[thread], it->field, piece, true), &piece->region);
        buffer += region_cells(&piece->region);
    }
}

static void unpack(const struct halo_exchange *it, const struct execution_context *execution,
                   int thread)
{
    double *buffer = it->buffer + pieces_cells(&it->pattern.out, execution->group.rank);
    for (int64_t i = 0; i < it->pattern.in.count; i++) {
        const struct piece *const piece = &it->pattern.in.items[i];
        const bool local = piece->peer == execution->group.rank;
        if (piece->to_worker % execution->threads == thread)
            copy_view(view_of_box(&it->to[thread], it->field, piece, false),
                      local ? view_of_box(&it->from[piece->from_worker % execution->threads],
                                          it->field, piece, true)
                            : view_of_buffer(buffer, &piece->region),
                      &piece->region);
        buffer += local ? 0 : region_cells(&piece->region);
    }
}

/* Returns the end of the part of the buffer that these messages take. */
static double *post(struct halo_exchange *it, const struct execution_context *execution, bool sends,
                    double *buffer)
{
    const struct pieces *const pieces = sends ? &it->pattern.out : &it->pattern.in;
    for (int64_t first = 0; first < pieces->count;) {
        const int peer = pieces->items[first].peer;
        const int64_t cells = pieces_next_message(pieces, &first);
        if (peer == execution->group.rank)
            continue;
        MPI_Request *const request = &it->requests[it->request_count++];
        if (sends) {
            group_send(&execution->group, buffer, 8 * cells, peer, it->tag, request);
            phase_sent(execution->hook, it->level, peer, 8 * cells);
        } else {
            group_receive(&execution->group, buffer, 8 * cells, peer, it->tag, request);
        }
        buffer += cells;
    }
    return buffer;
}

void halo_exchange_post(struct halo_exchange *exchange, const struct execution_context *execution)
{
    if (exchange->requests == NULL)
        exchange->requests =
            allocate(exchange->pattern.out.count + exchange->pattern.in.count, sizeof(MPI_Request));
    exchange->request_count = 0;
    post(exchange, execution, false, post(exchange, execution, true, exchange->buffer));
}

void halo_exchange_start(struct halo_exchange *exchange, const struct execution_context *execution)
{
    phase_enter(execution->hook, exchange->level, PHASE_EXCHANGE);
    if (exchange->pattern.out.count > 0) {
#pragma omp parallel for schedule(static) num_threads(execution->threads)
        for (int thread = 0; thread < execution->threads; thread++)
            pack(exchange, execution, thread);
    }
    halo_exchange_post(exchange, execution);
}

void halo_exchange_finish(struct halo_exchange *exchange, const struct execution_context *execution)
{
    phase_enter(execution->hook, exchange->level, PHASE_WAIT);
    group_wait(&execution->group, exchange->request_count, exchange->requests);
    phase_enter(execution->hook, exchange->level, PHASE_EXCHANGE);
    if (exchange->pattern.in.count > 0) {
#pragma omp parallel for schedule(static) num_threads(execution->threads)
        for (int thread = 0; thread < execution->threads; thread++)
            unpack(exchange, execution, thread);
    }
}

void halo_exchange_release(struct halo_exchange *exchange)
{
    halo_pattern_release(&exchange->pattern);
    free(exchange->requests);
    exchange->requests = NULL;
}
