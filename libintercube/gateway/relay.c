#include "libintercube/gateway/relay.h"

#include "common/memory.h"
#include "common/numbers.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

/* These two take the result of a receive or a send, note why it stopped, and return the bytes
 * moved. The reason for a broken link is dropped, since the other end is only told that it closed.
 */
static int64_t took(struct relay *relay, int64_t count)
{
    relay->wants_input = count == 0;
    relay->source_ended |= count < 0;
    return larger(count, 0);
}

static int64_t gave(struct relay *relay, int64_t count)
{
    relay->wants_room = count == 0;
    relay->sink_ended |= count < 0;
    return larger(count, 0);
}

static int64_t receive_into(struct relay *relay, void *data, int64_t capacity)
{
    struct error ignored;
    return took(relay, relay->from->transport->receive(relay->from, data, capacity, &ignored));
}

static int64_t send_from(struct relay *relay, const void *data, int64_t bytes)
{
    struct error ignored;
    return gave(relay, relay->to->transport->send(relay->to, NULL, 0, data, bytes, &ignored));
}

static int64_t step_into_window(struct relay *relay)
{
    void *slot = NULL;
    struct error ignored;
    const int64_t room = gave(relay, relay->to->transport->lend_empty(relay->to, &slot, &ignored));
    const int64_t bytes = room > 0 ? receive_into(relay, slot, room) : 0;
    if (bytes > 0)
        relay->to->transport->commit(relay->to, bytes);
    return 2 * bytes;
}

static int64_t step_out_of_window(struct relay *relay)
{
    const void *slot = NULL;
    struct error ignored;
    const int64_t ready =
        took(relay, relay->from->transport->lend_full(relay->from, &slot, &ignored));
    const int64_t bytes = ready > 0 ? send_from(relay, slot, ready) : 0;
    if (bytes > 0)
        relay->from->transport->release(relay->from, bytes);
    return 2 * bytes;
}

static int64_t splice_some(int from, int to, int64_t max)
{
    const ssize_t moved = splice(from, NULL, to, NULL, (size_t)max, SPLICE_F_NONBLOCK);
    return moved > 0 ? moved : moved < 0 && (errno == EAGAIN || errno == EINTR) ? 0 : -1;
}

/* A full pipe and an empty socket look alike, so the pipe is filled only when it is empty. The
 * sockets' own buffers keep both links busy meanwhile. */
static int64_t step_by_splice(struct relay *relay)
{
    int64_t in = 0;
    int64_t out = 0;
    if (relay->held == 0)
        in = took(relay, splice_some(relay->from->socket, relay->pipe[1], relay->piece_bytes));
    if (relay->held + in > 0)
        out = gave(relay, splice_some(relay->pipe[0], relay->to->socket, relay->held + in));
    relay->held += in - out;
    return in + out;
}

static char *slot_of(const struct relay *relay, int64_t number)
{
    return relay->slots + number % RELAY_SLOTS * relay->piece_bytes;
}

/* The next piece comes in while the one before goes out. */
static int64_t step_through_slots(struct relay *relay)
{
    int64_t in = 0;
    int64_t out = 0;
    if (!relay->source_ended && relay->filled < relay->emptied + RELAY_SLOTS) {
        in = receive_into(relay, slot_of(relay, relay->filled), relay->piece_bytes);
        relay->lengths[relay->filled % RELAY_SLOTS] = in;
        relay->filled += in > 0;
    }
    if (relay->emptied < relay->filled) {
        const int64_t left = relay->lengths[relay->emptied % RELAY_SLOTS] - relay->sent_of_slot;
        out = send_from(relay, slot_of(relay, relay->emptied) + relay->sent_of_slot, left);
        relay->sent_of_slot = out < left ? relay->sent_of_slot + out : 0;
        relay->emptied += out == left;
    }
    relay->held += in - out;
    return in + out;
}

bool relay_open(struct relay *relay, struct link *from, struct link *to, int64_t piece_bytes,
                struct error *error)
{
    *relay = (struct relay){from, to, .piece_bytes = piece_bytes};
    if (from->transport == &tcp_transport && to->transport == &tcp_transport) {
        if (pipe2(relay->pipe, O_NONBLOCK | O_CLOEXEC) != 0)
            return FAIL_ERRNO(error, "cannot make a pipe");
        fcntl(relay->pipe[0], F_SETPIPE_SZ,
              (int)smaller(piece_bytes, MEBI)); /* or it stays small */
        relay->step = step_by_splice;
    } else if (to->transport->lend_empty != NULL) {
        relay->step = step_into_window;
    } else if (from->transport->lend_full != NULL) {
        relay->step = step_out_of_window;
    } else {
        relay->slots = allocate(RELAY_SLOTS, piece_bytes);
        relay->step = step_through_slots;
    }
    return true;
}

/* After the sink has ended, the source is still read to its end. Closing a socket with unread data
 * would reset it, and lose what the other relay has sent. */
static int64_t step_discarding(struct relay *relay)
{
    if (relay->slots == NULL)
        relay->slots = allocate(1, relay->piece_bytes);
    relay->held = 0;
    return relay->source_ended ? 0 : receive_into(relay, relay->slots, relay->piece_bytes);
}

int64_t relay_step(struct relay *relay)
{
    relay->wants_input = relay->wants_room = false;
    if (relay->closed)
        return 0;
    int64_t moved = relay->sink_ended ? 0 : relay->step(relay);
    if (relay->sink_ended)
        moved += step_discarding(relay);
    if (relay->source_ended && relay->held == 0) {
        shutdown(relay->to->socket, SHUT_WR);
        relay->closed = true;
    }
    return moved;
}

void relay_close(struct relay *relay)
{
    for (int end = 0; end < 2 && relay->step == step_by_splice; end++)
        close(relay->pipe[end]);
    free(relay->slots);
}
