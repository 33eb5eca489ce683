#include "harness/machine/ports.h"

#include "common/entry.h"
#include "common/memory.h"
#include "common/text.h"
#include "harness/machine/sysfs.h"

#include <glob.h>
#include <math.h>
#include <net/if_arp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BYTES_IN_RDMA_WORD 4 /* the unit of port_xmit_data */
#define RDMA_PORT_ACTIVE 4

static json_t *port_json(const char *name, const char *kind, double bits_per_second, double sent)
{
    return json_pack("{s:o, s:s, s:o, s:f}", "name", text_json(name), "kind", kind, "rate",
                     bits_per_second > 0 ? json_real(bits_per_second / 8) : json_null(),
                     "sent_bytes", fmax(sent, 0));
}

/* `folder` is /sys/class/infiniband/CARD/ports/NUMBER. Its rate reads "100 Gb/sec (4X EDR)". */
static json_t *rdma_port(const char *folder)
{
    if (sysfs_number(folder, "state") != RDMA_PORT_ACTIVE)
        return NULL;
    const char *const number = strrchr(folder, '/') + 1;
    const char *const card_end = number - strlen("/ports/");
    const char *const card = (const char *)memrchr(folder, '/', (size_t)(card_end - folder)) + 1;
    char *const name = text_format("%.*s:%s", (int)(card_end - card), card, number);
    char *const layer = sysfs_line(folder, "link_layer");
    json_t *const port =
        port_json(name, strcmp(layer, "Ethernet") == 0 ? "roce" : "infiniband",
                  1e9 * sysfs_number(folder, "rate"),
                  BYTES_IN_RDMA_WORD * sysfs_number(folder, "counters/port_xmit_data"));
    free(layer);
    free(name);
    return port;
}

static const char *interface_kind(const char *folder)
{
    const double type = sysfs_number(folder, "type");
    char *const device = text_format("%s/device", folder);
    const bool is_physical = access(device, F_OK) == 0;
    free(device);
    if (type == ARPHRD_LOOPBACK)
        return "loopback";
    if (!is_physical)
        return "virtual";
    return type == ARPHRD_INFINIBAND ? "ipoib" : "ethernet";
}

/* `folder` is /sys/class/net/NAME. The carrier of an interface that is down cannot be read. */
static json_t *interface_port(const char *folder)
{
    if (sysfs_number(folder, "carrier") != 1)
        return NULL;
    return port_json(strrchr(folder, '/') + 1, interface_kind(folder),
                     1e6 * sysfs_number(folder, "speed"),
                     sysfs_number(folder, "statistics/tx_bytes"));
}

static void add_ports(json_t *ports, const char *root, const char *pattern,
                      json_t *(*read_port)(const char *folder))
{
    char *const path = text_format("%s/sys/class/%s", root, pattern);
    glob_t found = {0};
    glob(path, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        json_array_append_new(ports, read_port(found.gl_pathv[i]));
    globfree(&found);
    free(path);
}

json_t *ports_list(const char *root)
{
    json_t *const ports = json_array();
    add_ports(ports, root, "infiniband/*/ports/*", rdma_port);
    add_ports(ports, root, "net/*", interface_port);
    bool has_physical = false;
    for (size_t i = 0; i < json_array_size(ports); i++)
        has_physical |= !entry_is(json_array_get(ports, i), "kind", "virtual") &&
                        !entry_is(json_array_get(ports, i), "kind", "loopback");
    for (size_t i = json_array_size(ports); has_physical && i-- > 0;) {
        if (entry_is(json_array_get(ports, i), "kind", "virtual"))
            json_array_remove(ports, i);
    }
    return ports;
}

void ports_count_since(json_t *ports, const char *root)
{
    json_t *const now = ports_list(root);
    size_t index = 0;
    json_t *port = NULL;
    json_array_foreach (ports, index, port) {
        double sent = 0;
        for (size_t i = 0; i < json_array_size(now); i++) {
            const json_t *const later = json_array_get(now, i);
            if (entry_is(later, "name", entry_text(port, "name")))
                sent = entry_number(later, "sent_bytes") - entry_number(port, "sent_bytes");
        }
        json_object_set_new(port, "sent_bytes", json_real(fmax(sent, 0)));
    }
    json_decref(now);
}

void ports_pci_address(const char *root, const char *interface, char *address, size_t capacity)
{
    char *const link = text_format("%s/sys/class/net/%s/device", root, interface);
    char *const device = realpath(link, NULL);
    snprintf(address, capacity, "%s", device != NULL ? strrchr(device, '/') + 1 : "");
    free(device);
    free(link);
}

const json_t *ports_max(const json_t *ports, const char *member)
{
    const json_t *max = NULL;
    for (size_t i = 0; i < json_array_size(ports); i++) {
        if (entry_number(json_array_get(ports, i), member) > entry_number(max, member))
            max = json_array_get(ports, i);
    }
    return max;
}
