#include "benchmarks/matching/matching.h"

#include "common/memory.h"
#include "libintercube/wire.h"

#include <stdlib.h>

struct intercube_mailbox {
    struct mailbox box;
    intercube_program *program;
    intercube_partner *partner;
    intercube_request **requests;
};

static bool went_well(const struct intercube_mailbox *it, int code, struct error *error)
{
    return code == INTERCUBE_OK || FAIL(error, "%s", intercube_error(it->program));
}

static bool post(struct mailbox *box, int slot, void *data, int bytes, int tag, bool any_source,
                 struct error *error)
{
    const struct intercube_mailbox *const it = (struct intercube_mailbox *)box;
    return went_well(it,
                     intercube_ireceive(it->partner, data, (size_t)bytes,
                                        any_source ? INTERCUBE_ANY_RANK : 0, tag,
                                        &it->requests[slot]),
                     error);
}

static bool wait_for(struct mailbox *box, int slot, struct error *error)
{
    const struct intercube_mailbox *const it = (struct intercube_mailbox *)box;
    return went_well(it, intercube_wait(&it->requests[slot], NULL), error);
}

static bool send_one(struct mailbox *box, const void *data, int bytes, int tag, struct error *error)
{
    const struct intercube_mailbox *const it = (struct intercube_mailbox *)box;
    return went_well(it, intercube_send(it->partner, data, (size_t)bytes, 0, tag), error);
}

static void close_box(struct mailbox *box)
{
    struct intercube_mailbox *const it = (struct intercube_mailbox *)box;
    intercube_leave(it->program);
    free(it->requests);
    free(it);
}

/* Up to a quarter of the credit may be on its way back. */
bool intercube_mailbox_holds(int unexpected_entries, struct error *error)
{
    const int64_t max = credit_window(1) * 3 / 4 / credit_cost(8) - INT64_C(4) * WORKLOAD_WINDOW;
    return unexpected_entries <= max ||
           FAIL(error, "libintercube's credit holds a sender back past %lld unexpected messages",
                (long long)max);
}

static const char *chosen_transport(struct mailbox *box)
{
    return intercube_partner_transport(((struct intercube_mailbox *)box)->partner, 0);
}

struct mailbox *intercube_mailbox_open(const struct mailbox_settings *settings,
                                       const intercube_options *options, struct error *error)
{
    static const char *const NAMES[] = {"first", "second"};
    const int rank = settings->group->rank;
    struct intercube_mailbox *const it = allocate(1, sizeof *it);
    *it = (struct intercube_mailbox){{.post = post,
                                      .wait = wait_for,
                                      .send = send_one,
                                      .close = close_box,
                                      .provider = "intercube",
                                      .transport = chosen_transport},
                                     .requests =
                                         allocate(settings->slots, sizeof(intercube_request *))};
    if (went_well(it, intercube_join(NAMES[rank], MPI_COMM_SELF, options, &it->program), error) &&
        went_well(it, intercube_connect(it->program, NAMES[1 - rank], &it->partner), error))
        return &it->box;
    close_box(&it->box);
    return NULL;
}
