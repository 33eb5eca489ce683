#include "harness/machine/ports.h"

#include "common/memory.h"
#include "harness/machine/sysfs.h"

#include <glob.h>
#include <math.h>
#include <net/ethernet.h>
#include <net/if_arp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BYTES_IN_RDMA_WORD 4 /* the unit of port_xmit_data */
#define RDMA_PORT_ACTIVE 4

const char *const PORT_KIND_NAMES[] = {"infiniband", "roce",     "ipoib", "ethernet",
                                       "virtual",    "loopback", NULL};

static const struct codec_field PORT_FIELDS[] = {
    {FIELD(struct host_port, sent_bytes)}, /* first, so that a card's fields are the rest */
    {FIELD(struct host_port, name), .is_required = true},
    {FIELD_AS(struct host_port, kind, CODEC(ENUM_CODEC(PORT_KIND_NAMES))), .is_required = true},
    {FIELD(struct host_port, rate), .if_zero = ZERO_IS_NULL},
    {0}};
const struct codec PORT_CODEC = STRUCT_CODEC(struct host_port, PORT_FIELDS);
const struct codec PORTS_CODEC = LIST_CODEC(&PORT_CODEC);
const struct codec CARDS_CODEC = LIST_CODEC(CODEC(STRUCT_CODEC(struct host_port, PORT_FIELDS + 1)));

/* A file that is missing, or that holds -1 for "unknown", reads as 0. */
static double figure(const char *folder, const char *name)
{
    return fmax(sysfs_number(folder, name), 0);
}

/* EFA has only the second counter. */
static double rdma_sent_bytes(const char *folder)
{
    const double words = figure(folder, "counters/port_xmit_data");
    return words > 0 ? BYTES_IN_RDMA_WORD * words : figure(folder, "hw_counters/tx_bytes");
}

/* `folder` is /sys/class/infiniband/CARD/ports/NUMBER. Its rate reads "100 Gb/sec (4X EDR)". */
static struct host_port rdma_port(struct arena *arena, const char *root, const char *folder)
{
    const char *const number = strrchr(folder, '/') + 1;
    const char *const card_end = number - strlen("/ports/");
    const char *const card = (const char *)memrchr(folder, '/', (size_t)(card_end - folder)) + 1;
    const char *const layer = arena_adopt(arena, sysfs_line(folder, "link_layer"));
    struct host_port port = {
        .name = arena_format(arena, "%.*s:%s", (int)(card_end - card), card, number),
        .kind = strcmp(layer, "Ethernet") == 0 ? PORT_ROCE : PORT_INFINIBAND,
        .rate = 1e9 / 8 * figure(folder, "rate"),
        .sent_bytes = rdma_sent_bytes(folder)};
    const char *const parent = arena_adopt(arena, sysfs_line(folder, "../../parent"));
    if (*parent != '\0') { /* Soft-RoCE, which makes up a rate where its interface states none */
        const char *const interface = arena_format(arena, "%s/sys/class/net/%s", root, parent);
        port.is_soft = true;
        port.rate = 1e6 / 8 * figure(interface, "speed");
        port.sent_bytes = figure(interface, "statistics/tx_bytes");
        port.max_sent_bytes =
            figure(folder, "hw_counters/sent_pkts") * (figure(interface, "mtu") + ETH_HLEN);
    }
    return port;
}

/* `folder` is /sys/class/net/NAME. */
static struct host_port interface_port(struct arena *arena, const char *folder)
{
    const double type = figure(folder, "type");
    const bool is_physical = access(arena_format(arena, "%s/device", folder), F_OK) == 0;
    return (struct host_port){.name = arena_text(arena, strrchr(folder, '/') + 1),
                              .kind = type == ARPHRD_LOOPBACK     ? PORT_LOOPBACK
                                      : !is_physical              ? PORT_VIRTUAL
                                      : type == ARPHRD_INFINIBAND ? PORT_IPOIB
                                                                  : PORT_ETHERNET,
                              .rate = 1e6 / 8 * figure(folder, "speed"),
                              .sent_bytes = figure(folder, "statistics/tx_bytes")};
}

/* The folders of a class in which the file `state` holds the number `up`. */
static struct texts folders_up(struct arena *arena, const char *root, const char *pattern,
                               const char *state, int up)
{
    struct texts folders = {0};
    glob_t found = {0};
    glob(arena_format(arena, "%s/sys/class/%s", root, pattern), 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        if (figure(found.gl_pathv[i], state) == up)
            texts_add(arena, &folders, "%s", found.gl_pathv[i]);
    }
    globfree(&found);
    return folders;
}

struct host_ports ports_list(struct arena *arena, const char *root)
{
    const struct texts rdma =
        folders_up(arena, root, "infiniband/*/ports/*", "state", RDMA_PORT_ACTIVE);
    /* The carrier of an interface that is down cannot be read. */
    const struct texts interfaces = folders_up(arena, root, "net/*", "carrier", 1);
    struct host_ports all = {0};
    FOR_EACH_POINTER (const char, folder, rdma)
        APPEND(arena, &all, rdma_port(arena, root, folder));
    FOR_EACH_POINTER (const char, folder, interfaces)
        APPEND(arena, &all, interface_port(arena, folder));
    struct host_ports real = {0};
    bool has_physical = false;
    FOR_EACH (const struct host_port, port, all) {
        if (port->kind != PORT_VIRTUAL)
            APPEND(arena, &real, *port);
        has_physical |= port->kind != PORT_VIRTUAL && port->kind != PORT_LOOPBACK;
    }
    return has_physical ? real : all;
}

void ports_count_since(struct host_ports ports, const char *root)
{
    struct arena scratch = {0};
    const struct host_ports now = ports_list(&scratch, root);
    FOR_EACH (struct host_port, port, ports) {
        double sent = 0;
        FOR_EACH (const struct host_port, later, now) {
            if (strcmp(later->name, port->name) != 0)
                continue;
            sent = later->sent_bytes - port->sent_bytes;
            if (later->is_soft)
                sent = fmin(sent, later->max_sent_bytes - port->max_sent_bytes);
        }
        port->sent_bytes = fmax(sent, 0);
    }
    arena_release(&scratch);
}

struct host_port *ports_carrier(struct host_ports ports, double bytes, bool is_tcp)
{
    struct host_port *busiest[2] = {NULL, NULL}; /* among interfaces, and among RDMA ports */
    FOR_EACH (struct host_port, port, ports) {
        struct host_port **const best = &busiest[port_is_rdma(port)];
        if (port->sent_bytes >= bytes / 2 &&
            (*best == NULL || port->sent_bytes > (*best)->sent_bytes))
            *best = port;
    }
    return is_tcp || busiest[1] == NULL ? busiest[0] : busiest[1];
}

void ports_pci_address(const char *root, const char *interface, char *address, size_t capacity)
{
    char *const link = text_format("%s/sys/class/net/%s/device", root, interface);
    char *const device = realpath(link, NULL);
    snprintf(address, capacity, "%s", device != NULL ? strrchr(device, '/') + 1 : "");
    free(device);
    free(link);
}

const struct host_port *ports_fastest(struct host_ports ports)
{
    const struct host_port *fastest = NULL;
    FOR_EACH (const struct host_port, port, ports) {
        if (port->rate > (fastest != NULL ? fastest->rate : 0))
            fastest = port;
    }
    return fastest;
}
