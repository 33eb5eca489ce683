/* Packets carried by libfabric. Each end of a link sends its endpoint's address over the socket,
 * and the tag on which it receives packets. Long messages use the next tag. */
#include "common/clock.h"
#include "common/numbers.h"
#include "transports/fabric_device.h"
#include "transports/fabric_shared.h"
#include "transports/packets.h"
#include "transports/rdma_cards.h"

#include <errno.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_tagged.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define CANCEL_SECONDS 0.2
#define PROVIDER_BYTES 32

/* libintercube 0.1.0 sends zeros in place of a tag, and ignores ours. It always uses the tags 0 and
 * 1, from an endpoint that serves only this link. */
struct introduction {
    char address[ADDRESS_BYTES - PROVIDER_BYTES - sizeof(uint64_t)];
    char provider[PROVIDER_BYTES]; /* empty up to libintercube 0.2.0, which has no whole_packet */
    uint64_t tag;
};

struct fabric_link {
    union {
        struct packet_link packets;
        struct kept_memory kept; /* after closing, if an operation could not be cancelled */
    };
    struct shared_endpoint *shared;
    struct fid_mr *packet_region;
    struct fabric_operation operations[SLOT_COUNT];
    uint64_t own_tag;
    struct introduction partner;
    size_t introduced_bytes;
    fi_addr_t partner_address;
    bool has_met, received_any;
};

static int read_introduction(struct fabric_link *it, struct error *error)
{
    const ssize_t bytes = recv(it->packets.link.socket, (char *)&it->partner + it->introduced_bytes,
                               sizeof it->partner - it->introduced_bytes, MSG_DONTWAIT);
    if (bytes == 0 || (bytes < 0 && errno != EAGAIN && errno != EINTR)) {
        error_set(error, "the partner closed the fabric link");
        return -1;
    }
    it->introduced_bytes += (size_t)larger(bytes, 0);
    return it->introduced_bytes == sizeof it->partner;
}

static int meet_partner(struct fabric_link *it, struct error *error)
{
    const int heard = it->introduced_bytes == sizeof it->partner ? 1 : read_introduction(it, error);
    if (heard <= 0)
        return heard;
    it->packets.carrier_reads_socket = false;
    it->packets.partner_reads_whole = it->partner.provider[0] != '\0';
    it->partner.address[sizeof it->partner.address - 1] = '\0';
    const char *const provider = it->shared->endpoint.info->fabric_attr->prov_name;
    it->has_met =
        (it->partner.provider[0] == '\0' ||
         strncmp(it->partner.provider, provider, PROVIDER_BYTES - 1) == 0 ||
         FAIL(error, "libfabric opened %s here, and %.*s at the partner: name one provider",
              provider, PROVIDER_BYTES - 1, it->partner.provider)) &&
        endpoint_add_peer(&it->shared->endpoint, (const char *)&it->partner, &it->partner_address,
                          error);
    return it->has_met ? 1 : -1;
}

/* When half of the endpoint's receives are in use, a link gets only one for its packets. */
static bool must_spare_receives(const struct fabric_link *it, int slot)
{
    if (slot_sends(slot) || slot >= SLOT_LONG_SEND ||
        2 * (size_t)it->shared->receives < it->shared->endpoint.info->rx_attr->size)
        return false;
    return it->packets.posted > it->packets.read;
}

static ssize_t start(struct fabric_link *it, int slot, void *data, size_t bytes, bool injects)
{
    struct fid_ep *const ep = it->shared->endpoint.ep;
    struct fabric_operation *const operation = &it->operations[slot];
    const bool is_long = slot >= SLOT_LONG_SEND;
    struct fid_mr *const region = is_long ? operation->region : it->packet_region;
    void *const descriptor = region != NULL ? fi_mr_desc(region) : NULL;
    if (injects)
        return fi_tinject(ep, data, bytes, it->partner_address, it->partner.tag + is_long);
    if (slot_sends(slot))
        return fi_tsend(ep, data, bytes, descriptor, it->partner_address, it->partner.tag + is_long,
                        operation);
    if (it->partner.tag == 0)
        return fi_trecv(ep, data, bytes, descriptor, it->partner_address, is_long, 0, operation);
    return fi_trecv(ep, data, bytes, descriptor, FI_ADDR_UNSPEC, it->own_tag + is_long, 0,
                    operation);
}

static int was_closed(struct error *error)
{
    error_set(error,
              "the fabric endpoint was closed, to stop a message that was given up half way");
    return -1;
}

static int post(struct packet_link *link, int slot, void *data, int64_t bytes, struct error *error)
{
    struct fabric_link *const it = (struct fabric_link *)link;
    struct endpoint *const endpoint = &it->shared->endpoint;
    struct fabric_operation *const operation = &it->operations[slot];
    if (it->shared->closed)
        return was_closed(error);
    const int met = it->has_met ? 1 : meet_partner(it, error);
    if (met <= 0 || must_spare_receives(it, slot))
        return met < 0 ? -1 : 0;
    if (slot >= SLOT_LONG_SEND && operation->region == NULL &&
        !endpoint_register(endpoint, data, (size_t)bytes, &operation->region, error))
        return -1;
    const bool injects =
        slot < SLOT_RECEIVE && (size_t)bytes <= endpoint->info->tx_attr->inject_size;
    const ssize_t code = start(it, slot, data, (size_t)bytes, injects);
    if (code == -FI_EAGAIN) {
        shared_endpoint_poll(it->shared);
        return 0;
    }
    if (!endpoint_check(endpoint, code, slot_sends(slot) ? "send" : "receive", error))
        return -1;
    operation->pending = !injects;
    operation->is_receive = !slot_sends(slot);
    it->shared->receives += operation->is_receive;
    return 1;
}

static int test(struct packet_link *link, int slot, struct error *error)
{
    struct fabric_link *const it = (struct fabric_link *)link;
    const struct fabric_operation *const operation = &it->operations[slot];
    while (operation->pending) {
        if (!shared_endpoint_poll(it->shared))
            return it->shared->closed ? was_closed(error) : 0;
    }
    if (operation->failed) {
        *error = it->shared->failure;
        return -1;
    }
    if (operation->is_receive && !it->received_any) {
        it->received_any = true;
        endpoint_unlink_name(it->shared->address);
        endpoint_unlink_name(it->partner.address);
    }
    return 1;
}

static bool has_pending(const struct fabric_link *it, int first_slot)
{
    bool pending = false;
    for (int slot = first_slot; slot < SLOT_COUNT; slot++)
        pending |= it->operations[slot].pending;
    return pending && !it->shared->closed;
}

static void cancel_all(struct fabric_link *it)
{
    for (int slot = 0; slot < SLOT_COUNT && !it->shared->closed; slot++) {
        if (it->operations[slot].pending)
            fi_cancel(&it->shared->endpoint.ep->fid, &it->operations[slot]);
    }
    for (const double deadline = clock_seconds() + CANCEL_SECONDS;
         has_pending(it, 0) && clock_seconds() < deadline;)
        shared_endpoint_poll(it->shared);
}

static void close_regions(struct fabric_link *it)
{
    for (int slot = 0; slot <= SLOT_COUNT; slot++) {
        struct fid_mr **const region =
            slot < SLOT_COUNT ? &it->operations[slot].region : &it->packet_region;
        if (*region != NULL)
            fi_close(&(*region)->fid);
        *region = NULL;
    }
}

/* A long transfer uses the caller's buffer, which may be freed after this. If it cannot be
 * cancelled while its partner is alive to go on with it, only closing the endpoint stops it. */
static void fabric_close(struct link *link)
{
    struct fabric_link *const it = (struct fabric_link *)link;
    struct shared_endpoint *const shared = it->shared;
    packets_disarm(link);
    packets_finish(&it->packets);
    if (shared->links > 1)
        cancel_all(it);
    const bool closes =
        shared->links == 1 || (has_pending(it, SLOT_LONG_SEND) && it->packets.gone_since == 0);
    if ((shared->endpoint.info->domain_attr->mr_mode & FI_MR_ENDPOINT) != 0)
        close_regions(it); /* those that are bound to the endpoint must go before it */
    if (closes)
        shared_endpoint_close(shared);
    close_regions(it);
    free(it->packets.spill);
    if (has_pending(it, 0))
        shared_endpoint_keep(shared, &it->kept);
    else
        free(it);
    shared_endpoint_release(shared);
}

static bool introduce(struct fabric_link *it, struct error *error)
{
    it->own_tag = it->shared->last_tag += 2;
    struct introduction own = {.tag = it->own_tag};
    memcpy(own.address, it->shared->address, sizeof own.address);
    snprintf(own.provider, sizeof own.provider, "%s",
             it->shared->endpoint.info->fabric_attr->prov_name);
    return send(it->packets.link.socket, &own, sizeof own, MSG_NOSIGNAL) == sizeof own ||
           FAIL_ERRNO(error, "the partner closed the fabric link");
}

static struct link *fabric_open(const struct link_options *options, struct error *error)
{
    static const struct carrier CARRIER = {post, test};
    struct fabric_link *const it = calloc(1, sizeof *it);
    error_set(error, "out of memory");
    if (it == NULL || (it->shared = shared_endpoint_take(options, error)) == NULL) {
        close(options->socket);
        free(it);
        return NULL;
    }
    packets_start(&it->packets, &fabric_transport, &CARRIER, options);
    it->packets.carrier_reads_socket = true;
    if (!endpoint_register(&it->shared->endpoint, it->packets.packets, sizeof it->packets.packets,
                           &it->packet_region, error) ||
        !introduce(it, error)) {
        fabric_close(&it->packets.link);
        return NULL;
    }
    const struct fi_info *const info = it->shared->endpoint.info;
    if (info->ep_attr->max_msg_size < (size_t)it->packets.longest)
        it->packets.longest = (int64_t)info->ep_attr->max_msg_size;
    it->packets.link.provider = info->fabric_attr->prov_name;
    it->packets.link.device = info->domain_attr->name;
    /* Soft-RoCE makes its rate up. */
    if (info->nic != NULL && info->nic->link_attr != NULL && !rdma_cards_are_soft())
        it->packets.link.port_rate = (double)info->nic->link_attr->speed / 8;
    return &it->packets.link;
}

static bool fabric_works(const char *provider, struct error *error)
{
    return fabric_try(provider, &(struct card){0}, error);
}

bool fabric_try(const char *provider, struct card *card, struct error *error)
{
    struct endpoint endpoint = {0};
    const bool works = endpoint_open(&endpoint, provider, -1, error);
    if (works)
        *card = fabric_device_card(endpoint.info);
    endpoint_close(&endpoint, NULL, 0);
    return works;
}

bool fabric_describe_rdma(char *text, size_t capacity, struct error *error)
{
    struct card card;
    if (!fabric_try(NULL, &card, error))
        return false;
    snprintf(text, capacity, "%s/%d", card.transport + strlen("fabric:"), fabric_job_vni());
    return true;
}

bool fabric_list_cards(struct card cards[MAX_CARDS], int *count, struct error *error)
{
    struct endpoint endpoint = {0};
    const bool works = endpoint_open(&endpoint, NULL, -1, error);
    if (works)
        *count = fabric_device_list(endpoint.providers.offers[endpoint.tried - 1], cards);
    endpoint_close(&endpoint, NULL, 0);
    return works;
}

const struct transport fabric_transport = {
    .name = "fabric",
    .works = fabric_works,
    .open = fabric_open,
    .send = packets_send,
    .receive = packets_receive,
    .send_whole = packets_send_whole,
    .peek = packets_peek,
    .take_whole = packets_take_whole,
    .finish_transfers = packets_finish_transfers,
    .arm = packets_arm,
    .disarm = packets_disarm,
    .close = fabric_close,
};
