#include "kernels/bridge/relay.h"

#include "common/memory.h"
#include "common/numbers.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

/* Both take a count as transports give it, note why it stopped, and return the bytes. Why a link
 * ended is of no use here: its other end is told only that it did. */
static int64_t took(struct lane *lane, int64_t count)
{
    lane->wants_input = count == 0;
    lane->source_ended |= count < 0;
    return larger(count, 0);
}

static int64_t gave(struct lane *lane, int64_t count)
{
    lane->wants_room = count == 0;
    lane->sink_ended |= count < 0;
    return larger(count, 0);
}

static int64_t receive_into(struct lane *lane, void *data, int64_t capacity)
{
    struct error unheard;
    return took(lane, lane->from->transport->receive(lane->from, data, capacity, &unheard));
}

static int64_t send_from(struct lane *lane, const void *data, int64_t bytes)
{
    struct error unheard;
    return gave(lane, lane->to->transport->send(lane->to, NULL, 0, data, bytes, &unheard));
}

static int64_t step_into_window(struct lane *lane)
{
    void *slot = NULL;
    struct error unheard;
    const int64_t room = gave(lane, lane->to->transport->lend_empty(lane->to, &slot, &unheard));
    const int64_t bytes = room > 0 ? receive_into(lane, slot, room) : 0;
    if (bytes > 0)
        lane->to->transport->commit(lane->to, bytes);
    return 2 * bytes;
}

static int64_t step_out_of_window(struct lane *lane)
{
    const void *slot = NULL;
    struct error unheard;
    const int64_t ready = took(lane, lane->from->transport->lend_full(lane->from, &slot, &unheard));
    const int64_t bytes = ready > 0 ? send_from(lane, slot, ready) : 0;
    if (bytes > 0)
        lane->from->transport->release(lane->from, bytes);
    return 2 * bytes;
}

static int64_t splice_some(int from, int to, int64_t max)
{
    const ssize_t moved = splice(from, NULL, to, NULL, (size_t)max, SPLICE_F_NONBLOCK);
    return moved > 0 ? moved : moved < 0 && (errno == EAGAIN || errno == EINTR) ? 0 : -1;
}

/* A full pipe and an empty socket look alike, so the pipe is filled only when it is empty. The
 * sockets' own buffers keep both links busy meanwhile. */
static int64_t step_by_splice(struct lane *lane)
{
    int64_t in = 0;
    int64_t out = 0;
    if (lane->held == 0)
        in = took(lane, splice_some(lane->from->socket, lane->pipe[1], lane->piece_bytes));
    if (lane->held + in > 0)
        out = gave(lane, splice_some(lane->pipe[0], lane->to->socket, lane->held + in));
    lane->held += in - out;
    return in + out;
}

static char *slot_of(const struct lane *lane, int64_t number)
{
    return lane->slots + number % LANE_SLOTS * lane->piece_bytes;
}

/* The next piece comes in while the one before goes out. */
static int64_t step_through_slots(struct lane *lane)
{
    int64_t in = 0;
    int64_t out = 0;
    if (!lane->source_ended && lane->filled < lane->emptied + LANE_SLOTS) {
        in = receive_into(lane, slot_of(lane, lane->filled), lane->piece_bytes);
        lane->lengths[lane->filled % LANE_SLOTS] = in;
        lane->filled += in > 0;
    }
    if (lane->emptied < lane->filled) {
        const int64_t left = lane->lengths[lane->emptied % LANE_SLOTS] - lane->sent_of_slot;
        out = send_from(lane, slot_of(lane, lane->emptied) + lane->sent_of_slot, left);
        lane->sent_of_slot = out < left ? lane->sent_of_slot + out : 0;
        lane->emptied += out == left;
    }
    lane->held += in - out;
    return in + out;
}

bool lane_open(struct lane *lane, struct link *from, struct link *to, int64_t piece_bytes,
               struct error *error)
{
    *lane = (struct lane){from, to, .piece_bytes = piece_bytes};
    if (from->transport == &tcp_transport && to->transport == &tcp_transport) {
        if (pipe2(lane->pipe, O_NONBLOCK | O_CLOEXEC) != 0)
            return FAIL_ERRNO(error, "cannot make a pipe");
        fcntl(lane->pipe[0], F_SETPIPE_SZ, (int)smaller(piece_bytes, MEBI)); /* or it stays small */
        lane->step = step_by_splice;
    } else if (to->transport->lend_empty != NULL) {
        lane->step = step_into_window;
    } else if (from->transport->lend_full != NULL) {
        lane->step = step_out_of_window;
    } else {
        lane->slots = allocate(LANE_SLOTS, piece_bytes);
        lane->step = step_through_slots;
    }
    return true;
}

/* The source is heard to its end even so: closing a socket with unread data would reset it, and
 * lose what the other lane has sent. */
static int64_t step_into_void(struct lane *lane)
{
    if (lane->slots == NULL)
        lane->slots = allocate(1, lane->piece_bytes);
    lane->held = 0;
    return lane->source_ended ? 0 : receive_into(lane, lane->slots, lane->piece_bytes);
}

int64_t lane_step(struct lane *lane)
{
    lane->wants_input = lane->wants_room = false;
    if (lane->closed)
        return 0;
    int64_t moved = lane->sink_ended ? 0 : lane->step(lane);
    if (lane->sink_ended)
        moved += step_into_void(lane);
    if (lane->source_ended && lane->held == 0) {
        shutdown(lane->to->socket, SHUT_WR);
        lane->closed = true;
    }
    return moved;
}

void lane_close(struct lane *lane)
{
    for (int end = 0; end < 2 && lane->step == step_by_splice; end++)
        close(lane->pipe[end]);
    free(lane->slots);
}
