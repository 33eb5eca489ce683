#include "libintercube/departure.h"

#include "libintercube/collective.h"
#include "libintercube/peer.h"
#include "libintercube/progress.h"
#include "libintercube/send_queue.h"
#include "transports/rendezvous_file.h"

#include <stdlib.h>
#include <string.h>

/* The first rank does this last, since a successor that it admits may at once call the others. */
int departure_free_name(intercube_partner *partner)
{
    partner->replaced = partner->program->rank != 0;
    const int code = collective_agree(partner->program, INTERCUBE_OK);
    partner->replaced = true;
    return code;
}

/* Waits until each rank of `only`, or of all partners if that is NULL, has answered our goodbye. */
static int say_goodbyes(intercube_program *program, const intercube_partner *only)
{
    struct progress_wait wait = {.program = program};
    listener_serve(&program->listener);
    for (bool waiting = true; waiting;) {
        waiting = false;
        struct peer *peer = NULL;
        SLIST_FOREACH (peer, &program->peers, next) {
            if (peer_has_channel(peer) && (only == NULL || peer->partner == only)) {
                send_queue_goodbye(peer);
                waiting = true;
            }
        }
        if (waiting && !progress_wait(&wait))
            return REFUSE(program, INTERCUBE_TIMEOUT,
                          "a partner did not take what was sent to it within %g s",
                          program->timeout_seconds);
    }
    return INTERCUBE_OK;
}

static void release_partner(intercube_partner *partner)
{
    while (!LIST_EMPTY(&partner->interfaces))
        intercube_interface_free(LIST_FIRST(&partner->interfaces));
    MPI_Comm intercomm = partner->intercomm;
    partner_free(partner);
    if (intercomm != MPI_COMM_NULL)
        MPI_Comm_free(&intercomm);
}

int intercube_disconnect(intercube_partner *partner)
{
    if (partner == NULL)
        return INTERCUBE_OK;
    intercube_program *const program = partner->program;
    int code = say_goodbyes(program, partner);
    if (!partner->replaced) {
        struct former_partner *const former =
            &program->former[program->disconnections++ % REMEMBERED_PARTNERS];
        memcpy(former->name, partner->name, NAME_BYTES);
        memcpy(former->token, partner->directory.token, TOKEN_BYTES);
        const int freed = departure_free_name(partner);
        code = code != INTERCUBE_OK ? code : freed;
    }
    release_partner(partner);
    return code;
}

int intercube_leave(intercube_program *program)
{
    if (program == NULL)
        return INTERCUBE_OK;
    rendezvous_file_remove(program->prefix, program->name, &program->file);
    const int code = program->joined ? say_goodbyes(program, NULL) : INTERCUBE_OK;
    listener_close(&program->listener);
    while (!SLIST_EMPTY(&program->partners))
        release_partner(SLIST_FIRST(&program->partners));
    if (program->comm != MPI_COMM_NULL && !program->comm_is_lost)
        MPI_Comm_free(&program->comm);
    free(program->watches);
    free(program->sockets);
    collective_free(program, program);
    return code;
}
