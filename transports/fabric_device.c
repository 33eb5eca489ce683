#include "transports/fabric_device.h"

#include "common/numbers.h"
#include "transports/fabric_provider.h"
#include "transports/socket.h"

#include <ifaddrs.h>
#include <netinet/in.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool has_internet_address(const struct fi_info *offer)
{
    return offer->src_addr != NULL &&
           (offer->addr_format == FI_SOCKADDR_IN || offer->addr_format == FI_SOCKADDR_IN6);
}

static bool is_beside(const struct fi_info *offer, int socket)
{
    return has_internet_address(offer) && socket_has_address(socket, offer->src_addr);
}

bool fabric_device_shares_subnet(const struct fi_info *one, const struct fi_info *other)
{
    struct ifaddrs *all = NULL;
    if (one->addr_format != FI_SOCKADDR_IN || other->addr_format != FI_SOCKADDR_IN)
        return one->addr_format == other->addr_format;
    if (one->src_addr == NULL || other->src_addr == NULL || getifaddrs(&all) != 0)
        return true;
    const in_addr_t own = ((const struct sockaddr_in *)one->src_addr)->sin_addr.s_addr;
    in_addr_t mask = INADDR_NONE;
    for (const struct ifaddrs *it = all; it != NULL; it = it->ifa_next) {
        if (it->ifa_addr != NULL && it->ifa_addr->sa_family == AF_INET &&
            ((const struct sockaddr_in *)it->ifa_addr)->sin_addr.s_addr == own)
            mask = ((const struct sockaddr_in *)it->ifa_netmask)->sin_addr.s_addr;
    }
    freeifaddrs(all);
    return ((own ^ ((const struct sockaddr_in *)other->src_addr)->sin_addr.s_addr) & mask) == 0;
}

static struct fi_info *offer_beside(struct fi_info *offers, int socket)
{
    for (struct fi_info *offer = offers; offer != NULL; offer = offer->next) {
        if (fabric_provider_is_same(offer, offers) && is_beside(offer, socket))
            return offer;
    }
    return offers;
}

static size_t speed_of(const struct fi_info *offer)
{
    const struct fi_link_attr *const link = offer->nic != NULL ? offer->nic->link_attr : NULL;
    return link == NULL ? 1 : link->state == FI_LINK_DOWN ? 0 : 1 + link->speed;
}

/* Gives "" for a card that is not on PCI. */
static void write_pci_address(const struct fi_info *offer, char *text, size_t capacity)
{
    const struct fi_bus_attr *const bus = offer->nic != NULL ? offer->nic->bus_attr : NULL;
    text[0] = '\0';
    if (bus != NULL && bus->bus_type == FI_BUS_PCI)
        snprintf(text, capacity, "%04x:%02x:%02x.%x", bus->attr.pci.domain_id, bus->attr.pci.bus_id,
                 bus->attr.pci.device_id, bus->attr.pci.function_id);
}

/* The kernel lists a PCI device's nearest processors in a text such as "0-15,64-79". */
static bool is_near(const struct fi_info *offer, int processor)
{
    char address[32];
    write_pci_address(offer, address, sizeof address);
    char text[4096];
    snprintf(text, sizeof text, "/sys/bus/pci/devices/%s/local_cpulist", address);
    FILE *const file = fopen(text, "re");
    if (file == NULL)
        return false;
    bool near = false;
    for (char *at = fgets(text, sizeof text, file); at != NULL && !near;
         at = *at == ',' ? at + 1 : NULL) {
        const long first = strtol(at, &at, 10);
        const long last = *at == '-' ? strtol(at + 1, &at, 10) : first;
        near = first <= processor && processor <= last;
    }
    fclose(file);
    return near;
}

/* Cards in different subnets may not reach each other, so both ends of a link must keep to one
 * subnet. It is that of the fastest card, and among equals that of the socket, or of the first. */
static struct fi_info *leading_card(struct fi_info *offers, int socket)
{
    struct fi_info *leader = offers;
    for (struct fi_info *offer = offers; offer != NULL; offer = offer->next) {
        if (fabric_provider_is_same(offer, offers) &&
            2 * speed_of(offer) + is_beside(offer, socket) >
                2 * speed_of(leader) + is_beside(leader, socket))
            leader = offer;
    }
    return leader;
}

/* A provider lists a card several times, with its preferred settings first. Cards that are equally
 * good are shared out by the number of the processor. */
static struct fi_info *best_card(struct fi_info *offers, int socket)
{
    const int processor = (int)larger(sched_getcpu(), 0);
    struct fi_info *const leader = leading_card(offers, socket);
    struct fi_info *best[MAX_CARDS] = {leader};
    int count = 0;
    size_t best_score = 0;
    for (struct fi_info *offer = offers; offer != NULL; offer = offer->next) {
        const size_t score = 2 * speed_of(offer) + is_near(offer, processor);
        if (!fabric_provider_is_same(offer, offers) || score < best_score ||
            !fabric_device_shares_subnet(leader, offer))
            continue;
        count = score > best_score ? 0 : count;
        best_score = score;
        bool is_listed = false;
        for (int i = 0; i < count; i++)
            is_listed |= strcmp(best[i]->domain_attr->name, offer->domain_attr->name) == 0;
        if (!is_listed && count < MAX_CARDS)
            best[count++] = offer;
    }
    return best[processor % larger(count, 1)];
}

struct fi_info *fabric_device_choose(struct fi_info *offers, int socket)
{
    return fabric_provider_is_rdma(offers) ? best_card(offers, socket)
                                           : offer_beside(offers, socket);
}

struct fi_info *fabric_device_named(struct fi_info *offers, const char *card)
{
    struct fi_info *offer = offers;
    while (offer != NULL &&
           !(fabric_provider_is_same(offer, offers) && strcmp(offer->domain_attr->name, card) == 0))
        offer = offer->next;
    return offer;
}

struct card fabric_device_card(const struct fi_info *offer)
{
    struct card card = {0};
    snprintf(card.name, sizeof card.name, "%s", offer->domain_attr->name);
    snprintf(card.transport, sizeof card.transport, "fabric:%s", offer->fabric_attr->prov_name);
    write_pci_address(offer, card.device, sizeof card.device);
    return card;
}

/* psm2 also has a domain such as "hfi1_0;hfi1_1", which stands for any of its cards. */
int fabric_device_list(struct fi_info *offers, struct card cards[MAX_CARDS])
{
    int count = 0;
    for (const struct fi_info *offer = offers; offer != NULL && count < MAX_CARDS;
         offer = offer->next) {
        const char *const name = offer->domain_attr->name;
        if (speed_of(offer) > 0 && strchr(name, ';') == NULL &&
            offer == fabric_device_named(offers, name))
            cards[count++] = fabric_device_card(offer);
    }
    return count;
}

/* Item `index` of a variable that holds a comma list, or NULL. */
static const char *list_item(const char *variable, int index)
{
    const char *item = getenv(variable);
    for (; item != NULL && index > 0; index--)
        item = strchr(item, ',') != NULL ? strchr(item, ',') + 1 : NULL;
    return item != NULL && *item != '\0' ? item : NULL;
}

/* Slurm lists the step's own VNI first, and with --network=job_vni the job's second. */
int fabric_job_vni(void)
{
    const char *const second = list_item("SLINGSHOT_VNIS", 1);
    const char *const vni = second != NULL ? second : list_item("SLINGSHOT_VNIS", 0);
    return vni != NULL ? (int)strtol(vni, NULL, 10) : -1;
}

/* fi_freeinfo frees the key. */
static bool replace_key(uint8_t **key, size_t *key_bytes, const void *value, size_t bytes,
                        struct error *error)
{
    free(*key);
    *key = malloc(bytes);
    *key_bytes = *key != NULL ? bytes : 0;
    if (*key == NULL)
        return FAIL(error, "out of memory");
    memcpy(*key, value, bytes);
    return true;
}

/* The key is fi_cxi(7)'s struct cxi_auth_key. Each card has a service of its own. */
static bool set_cxi_key(struct fi_info *offer, struct error *error)
{
    struct {
        uint32_t service;
        uint16_t vni;
    } key;
    const char *const card = offer->domain_attr->name;
    const char *listed = NULL;
    int index = 0;
    while ((listed = list_item("SLINGSHOT_DEVICES", index)) != NULL &&
           (strcspn(listed, ",") != strlen(card) || strncmp(listed, card, strlen(card)) != 0))
        index++;
    const char *const service = listed != NULL ? list_item("SLINGSHOT_SVC_IDS", index) : NULL;
    if (service == NULL || fabric_job_vni() < 0)
        return true;
    memset(&key, 0, sizeof key);
    key.service = (uint32_t)strtoul(service, NULL, 10);
    key.vni = (uint16_t)fabric_job_vni();
    return replace_key(&offer->domain_attr->auth_key, &offer->domain_attr->auth_key_size, &key,
                       sizeof key, error) &&
           replace_key(&offer->ep_attr->auth_key, &offer->ep_attr->auth_key_size, &key, sizeof key,
                       error);
}

/* PSM would take the key that Open MPI made for this job alone. Ours is the same for all programs
 * of one user. */
static bool set_psm_key(struct fi_info *offer, struct error *error)
{
    const struct {
        char name[12];
        uint32_t user;
    } key = {"intercube", geteuid()};
    return replace_key(&offer->ep_attr->auth_key, &offer->ep_attr->auth_key_size, &key, sizeof key,
                       error);
}

bool fabric_device_set_key(struct fi_info *offer, struct error *error)
{
    if (fabric_provider_is(offer, "cxi"))
        return set_cxi_key(offer, error);
    return (!fabric_provider_is(offer, "psm2") && !fabric_provider_is(offer, "psm3")) ||
           set_psm_key(offer, error);
}
