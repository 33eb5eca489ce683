#include "libintercube/collective.h"

#include "common/numbers.h"
#include "libintercube/messages.h"
#include "libintercube/progress.h"

#include <stdlib.h>
#include <string.h>

#define EXCHANGE_TAG 0

/* MPI still owns an operation that timed out, so the communicator cannot be used again. */
int collective_await(intercube_program *program, int started, MPI_Request *request)
{
    const int code = progress_await_mpi(program, started, request);
    program->comm_is_lost |= code != INTERCUBE_OK;
    return code;
}

void collective_free(const intercube_program *program, void *buffer)
{
    if (!program->comm_is_lost)
        free(buffer);
}

static int lost(intercube_program *program)
{
    return REFUSE(program, INTERCUBE_TIMEOUT,
                  "the ranks of %s fell out of step in a collective call", program->name);
}

int collective_broadcast(intercube_program *program, void *data, int64_t bytes, int root)
{
    int code = program->comm_is_lost ? lost(program) : INTERCUBE_OK;
    for (int64_t at = 0; code == INTERCUBE_OK && at < bytes; at += GIBI) {
        MPI_Request request;
        code = collective_await(program,
                                MPI_Ibcast((char *)data + at, (int)smaller(GIBI, bytes - at),
                                           MPI_BYTE, root, program->comm, &request),
                                &request);
    }
    return code;
}

int collective_agree(intercube_program *program, int code)
{
    if (program->comm_is_lost)
        return code != INTERCUBE_OK ? code : lost(program);
    struct outcome *const outcome = &program->outcome;
    *outcome = (struct outcome){code != INTERCUBE_OK ? program->rank : program->size, code,
                                program->error};
    MPI_Request request;
    code = collective_await(
        program,
        MPI_Iallreduce(MPI_IN_PLACE, &outcome->rank, 1, MPI_INT, MPI_MIN, program->comm, &request),
        &request);
    if (code != INTERCUBE_OK || outcome->rank == program->size)
        return code;
    code = collective_broadcast(program, outcome, sizeof *outcome, outcome->rank);
    return code != INTERCUBE_OK ? code : REFUSE(program, outcome->code, "%s", outcome->error.text);
}

int collective_range(intercube_program *program, int64_t value, int64_t *min, int64_t *max)
{
    if (program->comm_is_lost)
        return lost(program);
    program->scratch[0] = -value;
    program->scratch[1] = value;
    MPI_Request request;
    const int code = collective_await(program,
                                      MPI_Iallreduce(MPI_IN_PLACE, program->scratch, 2, MPI_INT64_T,
                                                     MPI_MAX, program->comm, &request),
                                      &request);
    *min = -program->scratch[0];
    *max = program->scratch[1];
    return code;
}

int collective_broadcast_copy(intercube_program *program, char **data, int64_t *bytes)
{
    program->scratch[0] = *bytes;
    int code = collective_broadcast(program, program->scratch, sizeof *program->scratch, 0);
    *bytes = program->scratch[0];
    if (code == INTERCUBE_OK && program->rank != 0 &&
        (*data = calloc((size_t)*bytes + 1, 1)) == NULL)
        code = REFUSE(program, INTERCUBE_SYSTEM, "out of memory");
    code = collective_agree(program, code);
    return code != INTERCUBE_OK ? code : collective_broadcast(program, *data, *bytes, 0);
}

static int exchange_exactly(intercube_partner *partner, const void *ours, int64_t bytes,
                            void *theirs, int64_t their_bytes)
{
    const struct envelope envelope = {CONTEXT_COLLECTIVE, 0, EXCHANGE_TAG};
    intercube_request sending;
    intercube_request receiving;
    intercube_status status;
    int code = request_receive(&receiving, partner, theirs, (size_t)their_bytes, envelope);
    if (code != INTERCUBE_OK)
        return code;
    code = request_send(&sending, partner, ours, (size_t)bytes, envelope);
    if (code == INTERCUBE_OK)
        code = request_finish(&sending, NULL);
    if (code == INTERCUBE_OK)
        code = request_finish(&receiving, &status);
    request_abandon(&receiving);
    if (code == INTERCUBE_TRUNCATED ||
        (code == INTERCUBE_OK && status.bytes != (size_t)their_bytes))
        return REFUSE(partner->program, INTERCUBE_INVALID, "%s is in another collective call",
                      partner->name);
    return code;
}

int collective_exchange(intercube_partner *partner, const void *ours, int64_t bytes, int64_t max,
                        char **theirs, int64_t *their_bytes)
{
    const int code =
        exchange_exactly(partner, &bytes, sizeof bytes, their_bytes, sizeof *their_bytes);
    if (code != INTERCUBE_OK)
        return code;
    if (*their_bytes < 0 || *their_bytes > max ||
        (*theirs = calloc((size_t)*their_bytes + 1, 1)) == NULL)
        return REFUSE(partner->program, INTERCUBE_SYSTEM, "there is no room for %lld bytes from %s",
                      (long long)*their_bytes, partner->name);
    return exchange_exactly(partner, ours, bytes, *theirs, *their_bytes);
}

int collective_agree_across(intercube_partner *partner, int code)
{
    intercube_program *const program = partner->program;
    code = collective_agree(program, code);
    if (program->rank == 0) {
        const struct outcome ours = {0, code, program->error};
        struct outcome theirs = {0};
        const int exchanged = exchange_exactly(partner, &ours, sizeof ours, &theirs, sizeof theirs);
        if (code != INTERCUBE_OK)
            program->error = ours.error;
        else if (exchanged != INTERCUBE_OK || theirs.code == INTERCUBE_OK)
            code = exchanged;
        else
            code = REFUSE(program,
                          theirs.code > 0 && theirs.code < INTERCUBE_SYSTEM ? theirs.code
                                                                            : INTERCUBE_SYSTEM,
                          "in %s: %.500s", partner->name, theirs.error.text);
    }
    return collective_agree(program, code);
}

int collective_compare(intercube_partner *partner, int64_t ours, int64_t *theirs)
{
    intercube_program *const program = partner->program;
    if (partner->directory.token[0] != TOKEN_COMPARES)
        return INTERCUBE_OK;
    int code =
        collective_agree(program, program->rank == 0 ? exchange_exactly(partner, &ours, sizeof ours,
                                                                        theirs, sizeof *theirs)
                                                     : INTERCUBE_OK);
    if (code != INTERCUBE_OK)
        return code;
    program->scratch[0] = *theirs;
    code = collective_broadcast(program, program->scratch, sizeof *program->scratch, 0);
    *theirs = program->scratch[0];
    return code;
}

int intercube_barrier(intercube_partner *partner)
{
    return partner == NULL ? INTERCUBE_INVALID : collective_agree_across(partner, INTERCUBE_OK);
}

static int cross(intercube_partner *partner, void *data, size_t bytes, bool sends)
{
    intercube_request request;
    intercube_status status = {.bytes = bytes};
    const struct envelope envelope = {CONTEXT_COLLECTIVE, sends ? 0 : INTERCUBE_ANY_RANK,
                                      EXCHANGE_TAG + 1 + partner->collectives};
    int code = sends ? request_send(&request, partner, data, bytes, envelope)
                     : request_receive(&request, partner, data, bytes, envelope);
    if (code == INTERCUBE_OK)
        code = request_finish(&request, &status);
    if (code == INTERCUBE_TRUNCATED || (code == INTERCUBE_OK && status.bytes != bytes))
        return REFUSE(partner->program, INTERCUBE_INVALID, "%s broadcasts %zu bytes, not %zu",
                      partner->name, status.bytes, bytes);
    return code;
}

static int check_own_root(intercube_program *program, const void *data, size_t bytes, int root)
{
    int64_t min = 0;
    int64_t max = 0;
    const int code = collective_range(program, root, &min, &max);
    if (code != INTERCUBE_OK)
        return code;
    if (min != max)
        return REFUSE(program, INTERCUBE_INVALID,
                      "the ranks of %s pass different roots to a broadcast, from %lld to %lld",
                      program->name, (long long)min, (long long)max);
    if (root != INTERCUBE_FROM_PARTNER && (root < 0 || root >= program->size))
        return REFUSE(program, INTERCUBE_INVALID, "%s has no rank %d to broadcast from",
                      program->name, root);
    return collective_agree(
        program, data != NULL || bytes == 0
                     ? INTERCUBE_OK
                     : REFUSE(program, INTERCUBE_INVALID, "the buffer of a broadcast is NULL"));
}

/* Exactly one of the two programs must have the root. */
static int check_roots(intercube_partner *partner, const void *data, size_t bytes, int root)
{
    enum { RECEIVES, SENDS, REFUSES };
    intercube_program *const program = partner->program;
    const int own = check_own_root(program, data, bytes, root);
    const struct error reason = program->error;
    const int64_t ours = own != INTERCUBE_OK              ? REFUSES
                         : root == INTERCUBE_FROM_PARTNER ? RECEIVES
                                                          : SENDS;
    int64_t theirs = ours == SENDS ? RECEIVES : SENDS;
    const int code = collective_compare(partner, ours, &theirs);
    if (own != INTERCUBE_OK)
        return REFUSE(program, own, "%s", reason.text);
    if (code != INTERCUBE_OK || ours + theirs == RECEIVES + SENDS)
        return code;
    if (theirs != ours)
        return REFUSE(program, INTERCUBE_INVALID, "%s passes a wrong argument to the broadcast",
                      partner->name);
    return REFUSE(program, INTERCUBE_INVALID,
                  "%s and %s both pass %s to a broadcast: one must pass the root's rank, and the "
                  "other INTERCUBE_FROM_PARTNER",
                  program->name, partner->name,
                  ours == SENDS ? "a root" : "INTERCUBE_FROM_PARTNER");
}

int intercube_broadcast(intercube_partner *partner, void *data, size_t bytes, int root)
{
    const int checked =
        partner != NULL ? check_roots(partner, data, bytes, root) : INTERCUBE_INVALID;
    if (checked != INTERCUBE_OK)
        return checked;
    intercube_program *const program = partner->program;
    const bool sends = root != INTERCUBE_FROM_PARTNER;
    partner->collectives = (partner->collectives + 1) % (1 << 30);
    const int source = sends ? root : 0;
    const int code = collective_agree(
        program, program->rank == source ? cross(partner, data, bytes, sends) : INTERCUBE_OK);
    return code != INTERCUBE_OK ? code
                                : collective_broadcast(program, data, (int64_t)bytes, source);
}
