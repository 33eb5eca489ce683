#include "kernels/traffic/bare_socket.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

/* A corked socket sends only full segments. Taking the cork out sends the rest. */
static void set_cork(const struct bare_socket *bare, int on)
{
    setsockopt(bare->socket, IPPROTO_TCP, TCP_CORK, &on, sizeof on);
}

static bool move(const struct bare_socket *bare, bool sends, unsigned char *data, int64_t bytes,
                 struct error *error)
{
    const bool sleeps = bare->mode == SOCKET_SLEEP || bare->mode == SOCKET_SLEEP_CORKED;
    for (int64_t done = 0, polls = 1; done < bytes; polls++) {
        const size_t left = (size_t)(bytes - done);
        const ssize_t moved = sends ? send(bare->socket, data + done, left, MSG_NOSIGNAL)
                                    : recv(bare->socket, data + done, left, 0);
        if (moved > 0)
            done += moved;
        else if (moved == 0 || (errno != EAGAIN && errno != EINTR))
            return FAIL(error, "the partner closed the bare socket");
        else if (!sleeps && !waiter_spin(&bare->like->waiter, polls, error))
            return false;
        else if (sleeps &&
                 !poll_until(bare->socket, sends ? POLLOUT : POLLIN, bare->like->waiter.deadline))
            return FAIL(error, "the partner did not answer by the deadline");
    }
    return true;
}

static bool pass(const struct bare_socket *bare, bool sends, int64_t bytes, int64_t number,
                 struct error *error)
{
    const struct traffic *const like = bare->like;
    unsigned char *const data =
        (sends && !traffic_echoes(like) ? like->out : like->in) + cold_offset(like->pool, bytes);
    if (sends)
        traffic_stamp(like, data, bytes, number);
    return move(bare, sends, data, bytes, error);
}

/* A byte stream has no boundaries, so the receiver reads many small messages at once, and the
 * sender writes those that are in flight together. */
static bool stream(const struct bare_socket *bare, int64_t bytes, int64_t messages,
                   struct error *error)
{
    const bool leads = bare->like->leads;
    const int64_t step = larger(
        bytes, leads ? smaller(bytes * bare->like->in_flight, BARE_READ_BYTES) : BARE_READ_BYTES);
    bool good = true;
    set_cork(bare, bare->mode == SOCKET_SPIN_CORKED || bare->mode == SOCKET_SLEEP_CORKED);
    for (int64_t left = messages * bytes, number = 0; good && left > 0; left -= step)
        good = pass(bare, leads, smaller(step, left), number++, error);
    set_cork(bare, false);
    return good && move(bare, !leads, &(unsigned char){0}, 1, error);
}

bool bare_socket_run(const struct bare_socket *bare, int64_t bytes, int64_t iterations,
                     struct error *error)
{
    if (bare->like->pattern == PATTERN_STREAM)
        return stream(bare, bytes, iterations, error);
    for (int64_t i = 0; i < 2 * iterations; i++) {
        if (!pass(bare, bare->like->leads == (i % 2 == 0), bytes, i / 2, error))
            return false;
    }
    return true;
}
