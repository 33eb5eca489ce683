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

/* Of black cells alone, a row has only one run. */
static struct view view_of_buffer(double *buffer, const struct piece *piece)
{
    const struct region *const region = &piece->region;
    const int64_t width = (region->high[X] - region->low[X]) >> piece->only_black;
    return (struct view){{buffer, buffer + (piece->only_black ? 0 : (width + 1) / 2)},
                         width,
                         width * (region->high[Y] - region->low[Y])};
}

/* `count` doubles in each of so many rows and planes. */
struct runs {
    int64_t count, rows, planes;
};

/* Copies runs of at least `chunk` doubles in pieces of that constant size, of which the last may
 * overlap the one before. The runs are too short to repay a call of memcpy. */
static inline __attribute__((always_inline)) void copy_chunks(struct view to, struct view from,
                                                              struct runs runs, int64_t chunk)
{
    const int64_t last = runs.count - chunk;
    for (int64_t z = 0; z < runs.planes; z++) {
        double *target = to.runs[0] + z * to.plane;
        const double *source = from.runs[0] + z * from.plane;
        for (int64_t y = 0; y < runs.rows; y++, target += to.row, source += from.row) {
            for (int64_t i = 0; i < last && (chunk == 8 || i == 0); i += chunk)
                memcpy(target + i, source + i, (size_t)chunk * sizeof(double));
            memcpy(target + last, source + last, (size_t)chunk * sizeof(double));
        }
    }
}

static void copy_runs(struct view to, struct view from, struct runs runs)
{
    if (runs.count >= 8)
        copy_chunks(to, from, runs, 8);
    else if (runs.count >= 4)
        copy_chunks(to, from, runs, 4);
    else if (runs.count >= 2)
        copy_chunks(to, from, runs, 2);
    else if (runs.count == 1)
        copy_chunks(to, from, runs, 1);
}

/* One of the two runs, in every `step`th row and plane from (y, z) on. */
static struct view part_of(struct view view, int64_t run, int64_t y, int64_t z, int64_t step)
{
    return (struct view){
        {view.runs[run] + y * view.row + z * view.plane}, step * view.row, step * view.plane};
}

static void copy_view(struct view to, struct view from, const struct piece *piece)
{
    const int64_t *const low = piece->region.low, *const high = piece->region.high;
    const int64_t step = 1 + piece->only_black;
    for (int64_t z = 0; z < step; z++) {
        for (int64_t run = 0; run < 2; run++) {
            const int64_t y = piece->only_black ? ~(low[X] + low[Y] + low[Z] + run + z) & 1 : 0;
            copy_runs(part_of(to, run, y, z, step), part_of(from, run, y, z, step),
                      (struct runs){(high[X] - low[X] + 1 - run) / 2,
                                    (high[Y] - low[Y]) >> piece->only_black,
                                    (high[Z] - low[Z]) >> piece->only_black});
        }
    }
}

int64_t halo_exchange_buffer_doubles(const struct halo_pattern *pattern, int rank)
{
    return pieces_cells(&pattern->out, rank) + pieces_cells(&pattern->in, rank);
}

struct copying {
    const struct halo_exchange *exchange;
    const struct execution_context *execution;
};

static double pack(const void *task, int thread)
{
    const struct halo_exchange *const it = ((const struct copying *)task)->exchange;
    const struct execution_context *const execution = ((const struct copying *)task)->execution;
    double *buffer = it->buffer;
    for (int64_t i = 0; i < it->pattern.out.count; i++) {
        const struct piece *const piece = &it->pattern.out.items[i];
        if (piece->from_worker % execution->threads == thread)
            copy_view(view_of_buffer(buffer, piece),
                      view_of_box(&it->from[thread], it->field, piece, true), piece);
        buffer += piece_cells(piece);
    }
    return 0;
}

static double unpack(const void *task, int thread)
{
    const struct halo_exchange *const it = ((const struct copying *)task)->exchange;
    const struct execution_context *const execution = ((const struct copying *)task)->execution;
    double *buffer = it->buffer + pieces_cells(&it->pattern.out, execution->group.rank);
    for (int64_t i = 0; i < it->pattern.in.count; i++) {
        const struct piece *const piece = &it->pattern.in.items[i];
        const bool local = piece->peer == execution->group.rank;
        if (piece->to_worker % execution->threads == thread)
            copy_view(view_of_box(&it->to[thread], it->field, piece, false),
                      local ? view_of_box(&it->from[piece->from_worker % execution->threads],
                                          it->field, piece, true)
                            : view_of_buffer(buffer, piece),
                      piece);
        buffer += local ? 0 : piece_cells(piece);
    }
    return 0;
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
    if (exchange->pattern.out.count > 0)
        execution_on_threads(execution, pack, &(struct copying){exchange, execution});
    halo_exchange_post(exchange, execution);
}

void halo_exchange_finish(struct halo_exchange *exchange, const struct execution_context *execution)
{
    phase_enter(execution->hook, exchange->level, PHASE_WAIT);
    group_wait(&execution->group, exchange->request_count, exchange->requests);
    phase_enter(execution->hook, exchange->level, PHASE_EXCHANGE);
    if (exchange->pattern.in.count > 0)
        execution_on_threads(execution, unpack, &(struct copying){exchange, execution});
}

void halo_exchange_release(struct halo_exchange *exchange)
{
    halo_pattern_release(&exchange->pattern);
    free(exchange->requests);
    exchange->requests = NULL;
}
