#include "libintercube/gateway/pair.h"

#include "common/clock.h"
#include "transports/endpoint_address.h"

#include <unistd.h>

static bool open_link(struct pair *pair, int end, int64_t piece_bytes, struct error *error)
{
    const struct link_options options = {.socket = pair->sockets[end],
                                         .creates = true,
                                         .endpoints = pair->endpoints,
                                         .piece_bytes = piece_bytes};
    socket_keep_alive(pair->sockets[end]);
    pair->sockets[end] = -1;
    pair->links[end] = link_open(pair->transports[end], options, error);
    return pair->links[end] != NULL;
}

bool pair_try_open(struct pair *pair, struct error *error)
{
    if (!poll_until(pair->sockets[CALLED], POLLOUT, 0))
        return clock_seconds() < pair->deadline || FAIL(error, "its host does not answer");
    if (!socket_has_connected(pair->sockets[CALLED]) ||
        !greeting_send(pair->sockets[CALLED], &pair->greeting))
        return FAIL_ERRNO(error, "cannot connect");
    const int64_t piece_bytes = INT64_C(1) << pair->greeting.piece_power;
    struct link *const *const links = pair->links;
    return open_link(pair, CALLED, piece_bytes, error) &&
           open_link(pair, CALLER, piece_bytes, error) &&
           relay_open(&pair->relays[CALLER], links[CALLER], links[CALLED], piece_bytes, error) &&
           relay_open(&pair->relays[CALLED], links[CALLED], links[CALLER], piece_bytes, error);
}

int64_t pair_step(struct pair *pair)
{
    int64_t moved = 0;
    for (int end = CALLER; end <= CALLED; end++) {
        moved += relay_step(&pair->relays[end]);
        pair->relays[1 - end].sink_ended |= pair->relays[end].source_ended;
    }
    return moved;
}

int pair_watches(const struct pair *pair, struct watch watches[2])
{
    int count = 0;
    for (int end = CALLER; end <= CALLED; end++) {
        const int wants = (pair->relays[end].wants_input ? WANT_RECEIVE : 0) |
                          (pair->relays[1 - end].wants_room ? WANT_SEND : 0);
        if (wants != 0)
            watches[count++] = (struct watch){pair->links[end], wants};
    }
    return count;
}

void pair_look_for_ends(const struct pair *pair)
{
    for (int end = CALLER; end <= CALLED; end++) {
        socket_break_if_unanswered(pair->links[end]->socket);
        pair->links[end]->transport->disarm(pair->links[end]);
    }
}

/* A link may still be moving a piece into or out of the other's window, so windows go last. */
void pair_close(struct pair *pair)
{
    const bool caller_lends =
        pair->links[CALLER] != NULL && pair->links[CALLER]->transport->lend_full != NULL;
    link_close(pair->links[caller_lends ? CALLED : CALLER]);
    link_close(pair->links[caller_lends ? CALLER : CALLED]);
    for (int end = CALLER; end <= CALLED; end++) {
        relay_close(&pair->relays[end]);
        if (pair->sockets[end] >= 0)
            close(pair->sockets[end]);
    }
}
