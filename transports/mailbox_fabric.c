/* libfabric's tagged messages, which real cards match themselves. As in MPI libraries on it, the
 * source is a part of the tag, and a receive from any source ignores those bits. */
#include "transports/mailbox.h"

#include "common/memory.h"
#include "transports/fabric_endpoint.h"
#include "transports/waiter.h"

#include <rdma/fi_errno.h>
#include <rdma/fi_tagged.h>
#include <stdlib.h>
#include <sys/socket.h>

#define SOURCE_BIT (UINT64_C(1) << 32)
#define SPARE_ENTRIES 256 /* for the messages in flight beside the queue */

struct fabric_mailbox {
    struct mailbox box;
    struct mailbox_settings settings;
    struct endpoint endpoint;
    struct fid_mr *region;
    char addresses[2][ADDRESS_BYTES + 1];
    fi_addr_t partner;
    struct fi_context2 *contexts; /* the slots', then the send's */
    bool *done;
    bool heard;      /* a receive has finished */
    int last_posted; /* the slot of the latest receive, or -1 */
    int64_t polls;
};

static bool collect(struct fabric_mailbox *it, struct error *error)
{
    void *context = NULL;
    const int count = endpoint_collect(&it->endpoint, &context, error);
    if (count > 0)
        it->done[(struct fi_context2 *)context - it->contexts] = true;
    if (count == 0 && it->box.spaces_polls)
        backoff_space_polls();
    const struct waiter waiter = {.deadline = it->settings.deadline,
                                  .backoff.oversubscribed = it->settings.group->oversubscribed};
    return count > 0 || (count == 0 && waiter_spin(&waiter, ++it->polls, error));
}

static bool wait_for(struct mailbox *box, int slot, struct error *error)
{
    struct fabric_mailbox *const it = (struct fabric_mailbox *)box;
    while (!it->done[slot]) {
        if (!collect(it, error))
            return false;
    }
    for (int end = 0; end < 2 && !it->heard && slot == it->last_posted; end++)
        endpoint_unlink_name(it->addresses[end]);
    it->heard |= slot == it->last_posted;
    return true;
}

static void *descriptor(const struct fabric_mailbox *it)
{
    return it->region != NULL ? fi_mr_desc(it->region) : NULL;
}

static bool post(struct mailbox *box, int slot, void *data, int bytes, int tag, bool any_source,
                 struct error *error)
{
    struct fabric_mailbox *const it = (struct fabric_mailbox *)box;
    const uint64_t bits = (uint64_t)tag | (it->settings.group->rank == 0 ? SOURCE_BIT : 0);
    it->done[slot] = false;
    it->last_posted = slot;
    for (;;) {
        const ssize_t code =
            fi_trecv(it->endpoint.ep, data, (size_t)bytes, descriptor(it), FI_ADDR_UNSPEC, bits,
                     any_source ? SOURCE_BIT : 0, &it->contexts[slot]);
        if (code != -FI_EAGAIN)
            return endpoint_check(&it->endpoint, code, "receive", error);
        if (!collect(it, error))
            return false;
    }
}

static bool start_send(struct mailbox *box, int slot, const void *data, int bytes, int tag,
                       struct error *error)
{
    struct fabric_mailbox *const it = (struct fabric_mailbox *)box;
    const uint64_t bits = (uint64_t)tag | (it->settings.group->rank == 1 ? SOURCE_BIT : 0);

    const bool injects = (size_t)bytes <= it->endpoint.info->tx_attr->inject_size;
    it->done[slot] = injects;
    for (;;) {
        const ssize_t code =
            injects ? fi_tinject(it->endpoint.ep, data, (size_t)bytes, it->partner, bits)
                    : fi_tsend(it->endpoint.ep, data, (size_t)bytes, descriptor(it), it->partner,
                               bits, &it->contexts[slot]);
        if (code != -FI_EAGAIN)
            return endpoint_check(&it->endpoint, code, "send", error);
        if (!collect(it, error))
            return false;
    }
}

static bool send_one(struct mailbox *box, const void *data, int bytes, int tag, struct error *error)
{
    const int slot = ((const struct fabric_mailbox *)box)->settings.slots;
    return start_send(box, slot, data, bytes, tag, error) && wait_for(box, slot, error);
}

static bool swap_addresses(struct fabric_mailbox *it, struct error *error)
{
    const struct mailbox_settings *const settings = &it->settings;
    const int rank = settings->group->rank;
    if (settings->socket == NULL) {
        for (int end = 0; end < 2; end++)
            group_broadcast(settings->group, it->addresses[end], ADDRESS_BYTES, end);
        return true;
    }
    bool good =
        send(*settings->socket, it->addresses[rank], ADDRESS_BYTES, MSG_NOSIGNAL) == ADDRESS_BYTES;
    for (ssize_t done = 0, bytes = 0; good && done < ADDRESS_BYTES; done += bytes)
        good = poll_until(*settings->socket, POLLIN, settings->deadline) &&
               (bytes = recv(*settings->socket, it->addresses[1 - rank] + done,
                             (size_t)(ADDRESS_BYTES - done), 0)) > 0;
    return good || FAIL(error, "the partner did not send its fabric address");
}

static void close_box(struct mailbox *box)
{
    struct fabric_mailbox *const it = (struct fabric_mailbox *)box;
    endpoint_close(&it->endpoint, &it->region, 1);
    free(it->contexts);
    free(it->done);
    free(it);
}

bool fabric_mailbox_holds(const char *provider, int entries, struct error *error)
{
    struct endpoint endpoint = {0};
    const bool holds =
        endpoint_open(&endpoint, provider, -1, error) &&
        ((size_t)entries + SPARE_ENTRIES <= endpoint.info->rx_attr->size ||
         FAIL(error,
              "libfabric's provider %s queues %zu receives, and this depth needs %d (`fi_info -e` "
              "lists its RX_SIZE setting)",
              endpoint.info->fabric_attr->prov_name, endpoint.info->rx_attr->size,
              entries + SPARE_ENTRIES));
    endpoint_close(&endpoint, NULL, 0);
    return holds;
}

struct mailbox *fabric_mailbox_open(const struct mailbox_settings *settings, const char *provider,
                                    struct error *error)
{
    struct fabric_mailbox *const it = allocate(1, sizeof *it);
    *it = (struct fabric_mailbox){{.post = post,
                                   .wait = wait_for,
                                   .send = send_one,
                                   .start_send = start_send,
                                   .close = close_box,
                                   .provider = NULL},
                                  *settings,
                                  .contexts = allocate(settings->slots + 1, sizeof *it->contexts),
                                  .last_posted = -1,
                                  .done = allocate(settings->slots + 1, sizeof(bool))};
    struct endpoint *const endpoint = &it->endpoint;
    const int rank = settings->group->rank;
    const bool good = endpoint_open(endpoint, provider,
                                    settings->socket != NULL ? *settings->socket : -1, error) &&
                      endpoint_register(endpoint, settings->memory, (size_t)settings->memory_bytes,
                                        &it->region, error) &&
                      endpoint_name(endpoint, it->addresses[rank], error) &&
                      swap_addresses(it, error) &&
                      endpoint_add_peer(endpoint, it->addresses[1 - rank], &it->partner, error);
    if (!good) {
        close_box(&it->box);
        return NULL;
    }
    it->box.provider = endpoint->info->fabric_attr->prov_name;
    return &it->box;
}
