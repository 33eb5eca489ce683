#include "kernels/traffic/bare.h"

#include "common/clock.h"
#include "common/numbers.h"
#include "transports/socket.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/socket.h>

enum { SPINS_PER_CLOCK_READING = 4096, SECOND_LINE = 32 };

static bool keep_spinning(const struct bare *bare, int64_t spins, struct error *error)
{
    if (bare->like->waiter.backoff.oversubscribed)
        sched_yield();
    return spins % SPINS_PER_CLOCK_READING != 0 || clock_seconds() < bare->like->waiter.deadline ||
           FAIL(error, "the partner did not answer by the deadline");
}

bool bare_hand_off(struct bare *bare, int64_t iterations, struct error *error)
{
    _Atomic uint64_t *const window = bare->window;
    const uint64_t end = bare->handed + 2 * (uint64_t)iterations;
    for (uint64_t turn = bare->handed + 1; turn <= end; turn++) {
        _Atomic uint64_t *const line = &window[bare->two_lines && turn % 2 ? SECOND_LINE : 0];
        if (turn % 2 == bare->like->leads) {
            atomic_store_explicit(line, turn, memory_order_release);
            continue;
        }
        for (int64_t spins = 1; atomic_load_explicit(line, memory_order_acquire) < turn; spins++) {
            if (!keep_spinning(bare, spins, error))
                return false;
        }
    }
    bare->handed = end;
    return true;
}

void bare_copy(const struct bare *bare, int64_t iterations)
{
    for (int64_t i = 0; !bare->like->leads && i < iterations; i++) {
        memcpy(bare->like->in, bare->like->out, (size_t)bare->like->bytes);
        __asm__ volatile("" ::: "memory");
    }
}

/* Switching this on also pushes out what Nagle's rule held back. */
static void send_at_once(const struct bare *bare, int on)
{
    setsockopt(bare->socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
}

/* Moves `total` bytes, going round the first `span` of the buffer. */
static bool move(const struct bare *bare, bool sends, int64_t total, int64_t span,
                 struct error *error)
{
    const bool sleeps = bare->mode == SOCKET_SLEEP || bare->mode == SOCKET_SLEEP_NAGLE;
    for (int64_t done = 0, spins = 1; done < total; spins++) {
        const int64_t at = done % span;
        const size_t bytes = (size_t)smaller(span - at, total - done);
        const ssize_t moved = sends ? send(bare->socket, bare->like->out + at, bytes, MSG_NOSIGNAL)
                                    : recv(bare->socket, bare->like->in + at, bytes, 0);
        if (moved > 0)
            done += moved;
        else if (moved == 0 || (errno != EAGAIN && errno != EINTR))
            return FAIL(error, "the partner closed the bare socket");
        else if (!sleeps && !keep_spinning(bare, spins, error))
            return false;
        else if (sleeps &&
                 !poll_until(bare->socket, sends ? POLLOUT : POLLIN, bare->like->waiter.deadline))
            return FAIL(error, "the partner did not answer by the deadline");
    }
    return true;
}

bool bare_socket_run(const struct bare *bare, enum pattern pattern, int64_t bytes,
                     int64_t iterations, struct error *error)
{
    const bool leads = bare->like->leads;
    if (pattern == PATTERN_PINGPONG) {
        for (int64_t i = 0; i < iterations; i++) {
            if (!move(bare, leads, bytes, bytes, error) || !move(bare, !leads, bytes, bytes, error))
                return false;
        }
        return true;
    }
    const int64_t span = leads ? bytes : larger(bytes, BARE_READ_BYTES);
    send_at_once(bare, bare->mode == SOCKET_SPIN || bare->mode == SOCKET_SLEEP);
    const bool moved = move(bare, leads, iterations * bytes, span, error);
    send_at_once(bare, true);
    return moved && move(bare, !leads, 1, 1, error);
}
