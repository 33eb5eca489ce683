#include "kernels/intercube/progress.h"

#include "common/clock.h"
#include "kernels/intercube/connection_manager.h"
#include "kernels/intercube/peer.h"

#include <math.h>
#include <sched.h>

#define AWAKE_SECONDS 1e-3
#define NAP_SECONDS 200e-6
#define WATCH_SECONDS 0.2 /* of waiting for a rank that has no channel */

enum {
    ROUNDS_PER_FULL_ROUND = 16, /* the others look at the awaited peer alone */
    ROUNDS_PER_CLOCK_READING = 256,
    FULL_ROUNDS_PER_SERVICE = 256,
};

/* A peer that has lost its channels may have left one last in the listener's backlog. */
static bool settle(struct peer *peer)
{
    if (!peer->ending || peer->gone || peer_has_channel(peer))
        return false;
    doorway_serve(&peer->partner->program->doorway);
    if (!peer_has_channel(peer))
        peer_end(peer, peer->reason.text);
    return true;
}

static void look_for_end(const struct peer *peer, struct link *link)
{
    if (link != NULL && peer->partner->bridged)
        socket_break_if_unanswered(link->socket);
    if (link != NULL)
        link->transport->disarm(link);
}

bool progress_all(intercube_program *program)
{
    const bool serves = program->rounds++ % FULL_ROUNDS_PER_SERVICE == 0;
    bool moved = serves && doorway_serve(&program->doorway);
    struct peer *peer = NULL;
    SLIST_FOREACH (peer, &program->peers, next) {
        for (struct channel *channel = peer->channels; serves && channel < peer->channels + 2;
             channel++) {
            look_for_end(peer, channel->link);
        }
        moved |= peer_progress(peer);
        moved |= settle(peer);
    }
    return moved;
}

void progress_watch(intercube_partner *partner, int rank)
{
    const bool any = rank == INTERCUBE_ANY_RANK;
    for (int other = any ? 0 : rank; other < (any ? partner->directory.size : rank + 1); other++) {
        struct peer *const peer = peer_of(partner, other);
        if (peer != NULL && !peer->gone) {
            if (!peer_has_channel(peer))
                switchboard_dial(peer);
            return;
        }
    }
}

static void sleep_until(intercube_program *program, double until, bool naps)
{
    struct pollfd few[DOORWAY_SOCKETS];
    struct pollfd *const sockets = program->sockets != NULL ? program->sockets : few;
    int count = 0;
    struct peer *peer = NULL;
    SLIST_FOREACH (peer, &program->peers, next) {
        for (struct channel *channel = peer->channels; channel < peer->channels + 2; channel++) {
            const bool sends = channel == peer->out && !STAILQ_EMPTY(&peer->queue);
            if (channel->link != NULL)
                program->watches[count++] =
                    (struct watch){channel->link, WANT_RECEIVE | (sends ? WANT_SEND : 0)};
        }
    }
    sleep_on_links(program->watches, count, sockets, doorway_sockets(&program->doorway, sockets),
                   until);
    doorway_serve(&program->doorway);
    if (clock_seconds() >= until && !naps) /* nothing came: the next round looks for the cause */
        program->rounds = 0;
}

static bool wait_slowly(struct patience *it)
{
    intercube_program *const program = it->program;
    const double now = clock_seconds();
    it->started = it->started > 0 ? it->started : now;
    it->idle_since = it->idle_since > 0 ? it->idle_since : now;
    const double deadline = it->started + program->timeout_seconds + it->grace_seconds;
    if (it->partner != NULL && now - it->started > WATCH_SECONDS)
        progress_watch(it->partner, it->rank);
    if (it->idle_rounds < ROUNDS_PER_CLOCK_READING)
        return now < deadline;
    if (now - it->idle_since < AWAKE_SECONDS)
        sched_yield();
    else if (!progress_all(program))
        sleep_until(program, fmin(deadline, now + (it->naps ? NAP_SECONDS : WATCH_SECONDS)),
                    it->naps);
    else
        it->idle_since = 0;
    return now < deadline;
}

bool progress_wait(struct patience *patience)
{
    struct peer *const awaited = patience->partner != NULL && patience->rank >= 0
                                     ? patience->partner->peers[patience->rank]
                                     : NULL;
    const bool narrow = ++patience->rounds % ROUNDS_PER_FULL_ROUND != 0 && awaited != NULL &&
                        peer_has_channel(awaited);
    const bool moved = narrow ? peer_progress(awaited) : progress_all(patience->program);
    patience->idle_rounds = moved ? 0 : patience->idle_rounds + 1;
    if (moved)
        patience->idle_since = 0;
    else if (patience->partner != NULL && patience->partner->bridged)
        sched_yield(); /* a gateway may need this processor, and no answer comes as fast as a yield
                        */
    return (patience->idle_rounds < ROUNDS_PER_CLOCK_READING &&
            patience->rounds % ROUNDS_PER_CLOCK_READING != 0) ||
           wait_slowly(patience);
}

int progress_await_mpi(intercube_program *program, int started, MPI_Request *request)
{
    /* The rank that is awaited may itself be waiting out the timeout, and then knows more. */
    struct patience patience = {program, .naps = true, .grace_seconds = 5};
    int done = 0;
    int code = started;
    while (code == MPI_SUCCESS &&
           (code = MPI_Test(request, &done, MPI_STATUS_IGNORE)) == MPI_SUCCESS && !done) {
        if (!progress_wait(&patience))
            return REFUSE(program, INTERCUBE_TIMEOUT,
                          "the other ranks of %s did not make the same call within %g s",
                          program->name, program->timeout_seconds);
    }
    if (code == MPI_SUCCESS)
        return INTERCUBE_OK;
    char text[MPI_MAX_ERROR_STRING] = "";
    MPI_Error_string(code, text, &(int){0});
    return REFUSE(program, INTERCUBE_SYSTEM, "MPI failed: %s", text);
}
