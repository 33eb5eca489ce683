#include "libintercube/progress.h"

#include "common/clock.h"
#include "libintercube/channel.h"
#include "libintercube/connection_manager.h"
#include "libintercube/peer.h"
#include "libintercube/send_queue.h"

#include <math.h>
#include <sched.h>
#include <unistd.h>

#define NAP_SECONDS 200e-6
#define WATCH_SECONDS 0.2    /* after which a waiting rank dials the awaited one */
#define QUESTION_SECONDS 0.1 /* between two questions whether the caller was interrupted */

enum {
    ROUNDS_PER_FULL_ROUND = 16, /* the other rounds poll only the awaited peer */
    ROUNDS_PER_CLOCK_READING = 256,
    FULL_ROUNDS_PER_SERVICE = 256,
};

/* Ends a peer that has lost its channels, unless one more waits in the listener's backlog. */
static bool end_if_unreachable(struct peer *peer)
{
    if (!peer->ending || peer->gone || peer_has_channel(peer))
        return false;
    listener_serve(&peer->partner->program->listener);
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

void progress_notice_departures(intercube_program *program)
{
    intercube_partner *partner = NULL;
    SLIST_FOREACH (partner, &program->partners, next) {
        if (partner->connected && partner->control_socket >= 0 &&
            poll_until(partner->control_socket, POLLRDHUP, 0)) {
            close(partner->control_socket);
            partner->control_socket = -1;
            partner->has_left = true;
        }
    }
    peers_drop_ended(program);
}

bool progress_all(intercube_program *program)
{
    const bool serves = program->rounds++ % FULL_ROUNDS_PER_SERVICE == 0;
    send_queue_push(program);
    if (serves)
        progress_notice_departures(program);
    bool moved = serves && listener_serve(&program->listener);
    struct peer *peer = NULL;
    SLIST_FOREACH (peer, &program->peers, next) {
        for (struct channel *channel = peer->channels; serves && channel < peer->channels + 2;
             channel++) {
            look_for_end(peer, channel->link);
        }
        moved |= peer_progress(peer);
        moved |= end_if_unreachable(peer);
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
                connections_dial(peer);
            return;
        }
    }
}

static void sleep_until(intercube_program *program, double until, bool naps)
{
    struct pollfd few[LISTENER_SOCKETS];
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
    sleep_on_links(program->watches, count, sockets, listener_sockets(&program->listener, sockets),
                   until);
    listener_serve(&program->listener);
    if (clock_seconds() >= until && !naps) /* nothing came, so check for dead peers next */
        program->rounds = 0;
}

static bool is_interrupted(const struct progress_wait *wait, double now)
{
    intercube_program *const program = wait->program;
    if (program->interrupted == NULL ||
        now < fmax(program->next_question, wait->started + QUESTION_SECONDS))
        return false;
    program->next_question = now + QUESTION_SECONDS;
    return program->interrupted() != 0;
}

static bool sleep_or_time_out(struct progress_wait *wait, bool sleeps)
{
    intercube_program *const program = wait->program;
    const double now = clock_seconds();
    wait->started = wait->started > 0 ? wait->started : now;
    const double deadline = wait->started + program->timeout_seconds + wait->grace_seconds;
    if (wait->partner != NULL && now - wait->started > WATCH_SECONDS)
        progress_watch(wait->partner, wait->rank);
    if (sleeps && progress_all(program))
        backoff_reset(&wait->backoff);
    else if (sleeps)
        sleep_until(program, fmin(deadline, now + (wait->naps ? NAP_SECONDS : WATCH_SECONDS)),
                    wait->naps);
    return now < deadline && !is_interrupted(wait, now);
}

bool progress_wait(struct progress_wait *wait)
{
    send_queue_push(wait->program);
    struct peer *const awaited =
        wait->partner != NULL && wait->rank >= 0 ? wait->partner->peers[wait->rank] : NULL;
    const bool narrow =
        ++wait->rounds % ROUNDS_PER_FULL_ROUND != 0 && awaited != NULL && peer_has_channel(awaited);
    const bool moved = narrow ? peer_progress(awaited) : progress_all(wait->program);
    if (moved)
        backoff_reset(&wait->backoff);
    else if (wait->partner != NULL && wait->partner->bridged)
        sched_yield(); /* a gateway may need this processor, and its answer takes longer anyway */
    const bool sleeps = !moved && backoff_should_sleep(&wait->backoff);
    return (backoff_is_spinning(&wait->backoff) && wait->rounds % ROUNDS_PER_CLOCK_READING != 0) ||
           sleep_or_time_out(wait, sleeps);
}

int progress_await_mpi(intercube_program *program, int started, MPI_Request *request)
{
    /* The awaited rank may itself be about to time out, and its error would say more than ours. */
    struct progress_wait wait = {program, .naps = true, .grace_seconds = 5};
    int done = 0;
    int code = started;
    while (code == MPI_SUCCESS &&
           (code = MPI_Test(request, &done, MPI_STATUS_IGNORE)) == MPI_SUCCESS && !done) {
        if (!progress_wait(&wait))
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
