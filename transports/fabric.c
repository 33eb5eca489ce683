/* Packets carried by libfabric. Each link has an endpoint of its own, and the two ends trade their
 * addresses over the socket. */
#include "common/numbers.h"
#include "transports/fabric_endpoint.h"
#include "transports/packets.h"

#include <errno.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_tagged.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { REGION_PACKETS, REGION_LONG_SEND, REGION_LONG_RECEIVE, REGION_COUNT };

struct fabric_link {
    struct packet_link packets;
    struct endpoint endpoint;
    struct fid_mr *regions[REGION_COUNT];
    struct fi_context2 contexts[SLOT_COUNT];
    bool done[SLOT_COUNT];
    char addresses[2][ADDRESS_BYTES + 1]; /* ours, and the partner's */
    size_t heard;                         /* of the partner's */
    fi_addr_t partner;
    bool received_any;
    char provider[96];
};

static int learn_address(struct fabric_link *it, struct error *error)
{
    const ssize_t bytes = recv(it->packets.link.socket, it->addresses[1] + it->heard,
                               ADDRESS_BYTES - it->heard, MSG_DONTWAIT);
    if (bytes == 0 || (bytes < 0 && errno != EAGAIN && errno != EINTR)) {
        error_set(error, "the partner closed the fabric link");
        return -1;
    }
    it->heard += (size_t)larger(bytes, 0);
    if (it->heard < ADDRESS_BYTES)
        return 0;
    it->packets.carrier_reads_socket = false;
    return endpoint_add_peer(&it->endpoint, it->addresses[1], &it->partner, error) ? 1 : -1;
}

static struct fid_mr **region_of(struct fabric_link *it, int slot)
{
    return &it->regions[slot < SLOT_LONG_SEND ? REGION_PACKETS
                                              : REGION_LONG_SEND + slot - SLOT_LONG_SEND];
}

static int collect(struct fabric_link *it, struct error *error)
{
    void *context = NULL;
    const int count = endpoint_collect(&it->endpoint, &context, error);
    if (count <= 0)
        return count;
    const int slot = (int)((struct fi_context2 *)context - it->contexts);
    it->done[slot] = true;
    if (slot >= SLOT_LONG_SEND && *region_of(it, slot) != NULL) {
        fi_close(&(*region_of(it, slot))->fid);
        *region_of(it, slot) = NULL;
    }
    if (!it->received_any && !slot_sends(slot)) {
        it->received_any = true;
        endpoint_unlink_name(it->addresses[0]);
        endpoint_unlink_name(it->addresses[1]);
    }
    return 1;
}

static int post(struct packet_link *link, int slot, void *data, int64_t bytes, struct error *error)
{
    struct fabric_link *const it = (struct fabric_link *)link;
    const int known = it->heard == ADDRESS_BYTES ? 1 : learn_address(it, error);
    if (known <= 0)
        return known;
    const bool is_long = slot >= SLOT_LONG_SEND;
    struct fid_mr **const region = region_of(it, slot);
    if (is_long && *region == NULL &&
        !endpoint_register(&it->endpoint, data, (size_t)bytes, region, error))
        return -1;
    struct fid_ep *const ep = it->endpoint.ep;
    void *const descriptor = *region != NULL ? fi_mr_desc(*region) : NULL;
    const bool injects =
        slot < SLOT_RECEIVE && (size_t)bytes <= it->endpoint.info->tx_attr->inject_size;
    const ssize_t code = injects ? fi_tinject(ep, data, (size_t)bytes, it->partner, 0)
                         : slot_sends(slot)
                             ? fi_tsend(ep, data, (size_t)bytes, descriptor, it->partner, is_long,
                                        &it->contexts[slot])
                             : fi_trecv(ep, data, (size_t)bytes, descriptor, FI_ADDR_UNSPEC,
                                        is_long, 0, &it->contexts[slot]);
    it->done[slot] = injects;
    if (code == -FI_EAGAIN)
        return collect(it, error) < 0 ? -1 : 0;
    return endpoint_check(&it->endpoint, code, slot_sends(slot) ? "send" : "receive", error) ? 1
                                                                                             : -1;
}

static int test(struct packet_link *link, int slot, struct error *error)
{
    struct fabric_link *const it = (struct fabric_link *)link;
    int outcome = 1;
    while (!it->done[slot] && outcome > 0)
        outcome = collect(it, error);
    return outcome;
}

static void fabric_close(struct link *link)
{
    struct fabric_link *const it = (struct fabric_link *)link;
    packets_finish(&it->packets);
    endpoint_close(&it->endpoint, it->regions, REGION_COUNT);
    free(it->packets.spill);
    free(it);
}

static struct link *fabric_open(const struct link_options *options, struct error *error)
{
    static const struct carrier CARRIER = {post, test};
    struct fabric_link *const it = calloc(1, sizeof *it);
    if (it == NULL) {
        error_set(error, "out of memory");
        close(options->socket);
        return NULL;
    }
    packets_start(&it->packets, &fabric_transport, &CARRIER, options);
    it->packets.link.provider = it->provider;
    it->packets.carrier_reads_socket = true;
    struct endpoint *const endpoint = &it->endpoint;
    if (!endpoint_open(endpoint, options->provider, options->socket, error) ||
        !endpoint_register(endpoint, it->packets.packets, sizeof it->packets.packets,
                           &it->regions[REGION_PACKETS], error) ||
        !endpoint_name(endpoint, it->addresses[0], error) ||
        !(send(options->socket, it->addresses[0], ADDRESS_BYTES, MSG_NOSIGNAL) == ADDRESS_BYTES ||
          FAIL_ERRNO(error, "the partner closed the fabric link"))) {
        fabric_close(&it->packets.link);
        return NULL;
    }
    if (endpoint->info->ep_attr->max_msg_size < (size_t)it->packets.longest)
        it->packets.longest = (int64_t)endpoint->info->ep_attr->max_msg_size;
    snprintf(it->provider, sizeof it->provider, "%s", endpoint->info->fabric_attr->prov_name);
    it->packets.link.device = endpoint->info->domain_attr->name;
    if (endpoint->info->nic != NULL && endpoint->info->nic->link_attr != NULL)
        it->packets.link.port_rate = (double)endpoint->info->nic->link_attr->speed / 8;
    return &it->packets.link;
}

static bool fabric_works(const char *provider, struct error *error)
{
    struct endpoint endpoint = {0};
    const bool works = endpoint_open(&endpoint, provider, -1, error);
    endpoint_close(&endpoint, NULL, 0);
    return works;
}

const struct transport fabric_transport = {
    .name = "fabric",
    .works = fabric_works,
    .open = fabric_open,
    .send = packets_send,
    .receive = packets_receive,
    .arm = packets_arm,
    .disarm = packets_disarm,
    .close = fabric_close,
};
