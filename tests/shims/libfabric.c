/* Stands in for libfabric.so.1 on a node with four Slingshot cards, and carries the traffic over
 * the real library's tcp provider. It follows fi_getinfo(3), fi_nic(3), fi_mr(3) and fi_cxi(7).
 *
 * CARDS_PROVIDERS lists other providers in place of cxi, in libfabric's order. Those in
 * CARDS_BROKEN fail as ofi_rxm does on Soft-RoCE when it asks for too long a queue. CARDS_INTERFACE
 * names the interface under the cards. CARDS_STRICT makes them need FI_MR_LOCAL; otherwise they
 * adopt that bit when it is offered, as efa does. CARDS_DELAY holds each completion back for so
 * many microseconds. A process can have only one endpoint. Each endpoint and each registration adds
 * a line to the file CARDS_LOG. */
#include <dlfcn.h>
#include <rdma/fabric.h>
#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_tagged.h>
#include <rdma/providers/fi_log.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define REAL(name)                                                                                 \
    ((__typeof__(&name))dlsym(dlopen(REAL_LIBFABRIC, RTLD_NOW), #name)) /* NOLINT                  \
                                                                         */

enum { CARDS = 4, DELAYED = 4096 };

static struct fi_info *carrier; /* the real offer */
static struct fid_nic nics[CARDS];
static struct fi_ops_fabric real_fabric, our_fabric;
static struct fi_ops_domain real_domain, our_domain;
static struct fi_ops_mr real_mr, our_mr;
static struct fi_ops_cq real_cq, our_cq;
static struct fi_ops_tagged real_tagged, our_tagged;
static struct fi_ops real_ep, our_ep;
static int endpoints;
static bool needs_regions;

static const char *setting(const char *name, const char *otherwise)
{
    const char *const value = getenv(name);
    return value != NULL ? value : otherwise;
}

static void note(const char *text)
{
    FILE *const log = fopen(setting("CARDS_LOG", "/dev/null"), "ae");
    if (log != NULL) {
        fprintf(log, "%s\n", text);
        fclose(log);
    }
}

/* The first card is a slow management port. */
static struct fi_info *offer_card(const char *provider, int card)
{
    static struct fi_bus_attr buses[CARDS];
    static struct fi_link_attr links[CARDS];
    buses[card] =
        (struct fi_bus_attr){.bus_type = FI_BUS_PCI, .attr.pci.bus_id = (uint8_t)(0xc1 + card)};
    links[card] =
        (struct fi_link_attr){.speed = card == 0 ? 25000000000 : 200000000000, .state = FI_LINK_UP};
    nics[card] = (struct fid_nic){.bus_attr = &buses[card], .link_attr = &links[card]};
    struct fi_info *const offer = REAL(fi_dupinfo)(carrier);
    free(offer->fabric_attr->prov_name);
    free(offer->domain_attr->name);
    offer->fabric_attr->prov_name = strdup(provider);
    offer->domain_attr->name = strdup((char[]){'c', 'x', 'i', (char)('0' + card), '\0'});
    offer->domain_attr->mr_mode = needs_regions ? FI_MR_LOCAL : 0;
    offer->addr_format = FI_FORMAT_UNSPEC;
    offer->nic = &nics[card];
    return offer;
}

int fi_getinfo(uint32_t version, const char *node, const char *service, uint64_t flags,
               const struct fi_info *hints, struct fi_info **info)
{
    needs_regions = (hints->domain_attr->mr_mode & FI_MR_LOCAL) != 0;
    if (carrier == NULL) {
        struct fi_info *const wanted = REAL(fi_dupinfo)(hints);
        free(wanted->fabric_attr->prov_name);
        wanted->fabric_attr->prov_name = strdup("tcp");
        wanted->domain_attr->name = strdup(setting("CARDS_INTERFACE", "lo"));
        wanted->addr_format = FI_SOCKADDR_IN;
        const int code = REAL(fi_getinfo)(version, node, service, flags, wanted, &carrier);
        REAL(fi_freeinfo)(wanted);
        if (code != 0)
            return code;
    }
    char list[256];
    snprintf(list, sizeof list, "%s", setting("CARDS_PROVIDERS", "cxi"));
    const char *const named = hints->fabric_attr->prov_name;
    struct fi_info **end = info;
    *end = NULL;
    for (char *rest = list; rest != NULL;) {
        const char *const provider = strsep(&rest, ",");
        const bool is_offered =
            (named == NULL || strstr(provider, named) != NULL) &&
            (needs_regions || getenv("CARDS_STRICT") == NULL || strcmp(provider, "cxi") != 0);
        for (int card = 0; is_offered && card < CARDS; card++, end = &(*end)->next)
            *end = offer_card(provider, card);
    }
    return *info != NULL ? 0 : -FI_ENODATA;
}

#if FI_MAJOR_VERSION > 1 || FI_MINOR_VERSION >= 13
int fi_open(uint32_t version, const char *name, void *attr, size_t attr_len, uint64_t flags,
            struct fid **fid, void *context)
{
    return REAL(fi_open)(version, name, attr, attr_len, flags, fid, context);
}
#endif

void fi_freeinfo(struct fi_info *info)
{
    for (struct fi_info *offer = info; offer != NULL; offer = offer->next)
        offer->nic = NULL;
    REAL(fi_freeinfo)(info);
}

struct fi_info *fi_dupinfo(const struct fi_info *info)
{
    return REAL(fi_dupinfo)(info);
}

const char *fi_strerror(int errnum)
{
    return REAL(fi_strerror)(errnum);
}

static ssize_t read_late(struct fid_cq *cq, void *entry, size_t count)
{
    static struct {
        struct fid_cq *cq;
        struct fi_cq_entry entry;
        double due;
    } held[DELAYED];
    static unsigned first, end;
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    const double now = 1e6 * (double)time.tv_sec + 1e-3 * (double)time.tv_nsec;
    (void)count;
    for (unsigned i = first; i != end; i++) {
        if (held[i % DELAYED].cq != cq)
            continue;
        if (held[i % DELAYED].due > now)
            break;
        *(struct fi_cq_entry *)entry = held[i % DELAYED].entry;
        for (held[i % DELAYED].cq = NULL; first != end && held[first % DELAYED].cq == NULL;)
            first++;
        return 1;
    }
    const ssize_t code = real_cq.read(cq, &held[end % DELAYED].entry, 1);
    if (code == 1) {
        held[end % DELAYED].cq = cq;
        held[end++ % DELAYED].due = now + strtod(setting("CARDS_DELAY", "0"), NULL);
    }
    return code == 1 ? -FI_EAGAIN : code;
}

static int open_cq(struct fid_domain *domain, struct fi_cq_attr *attr, struct fid_cq **cq,
                   void *context)
{
    const int code = real_domain.cq_open(domain, attr, cq, context);
    if (code == 0 && getenv("CARDS_DELAY") != NULL) {
        our_cq = real_cq = *(*cq)->ops;
        our_cq.read = read_late;
        (*cq)->ops = &our_cq;
    }
    return code;
}

static ssize_t send_checked(struct fid_ep *ep, const void *data, size_t bytes, void *descriptor,
                            fi_addr_t to, uint64_t tag, void *context)
{
    return needs_regions && descriptor == NULL
               ? -FI_EINVAL
               : real_tagged.send(ep, data, bytes, descriptor, to, tag, context);
}

static ssize_t receive_checked(struct fid_ep *ep, void *data, size_t bytes, void *descriptor,
                               fi_addr_t from, uint64_t tag, uint64_t ignore, void *context)
{
    return needs_regions && descriptor == NULL
               ? -FI_EINVAL
               : real_tagged.recv(ep, data, bytes, descriptor, from, tag, ignore, context);
}

static int close_endpoint(struct fid *fid)
{
    endpoints--;
    return real_ep.close(fid);
}

static int refuse_to_enable(struct fid *fid, int command, void *argument)
{
    static const struct fi_provider VERBS = {.name = "verbs"};
    (void)fid, (void)command, (void)argument;
    if (REAL(fi_log_enabled)(&VERBS, FI_LOG_WARN, FI_LOG_CQ))
        REAL(fi_log)(&VERBS, FI_LOG_WARN, FI_LOG_CQ, __func__, 0, "Unable to create verbs CQ\n");
    return -FI_EINVAL;
}

/* The benchmark's probe has an endpoint of its own, so the limit is lifted along with a delay. */
static int open_endpoint(struct fid_domain *domain, struct fi_info *info, struct fid_ep **ep,
                         void *context)
{
    if (endpoints > 0 && getenv("CARDS_DELAY") == NULL)
        return -FI_ENOSPC;
    struct {
        uint32_t service;
        uint16_t vni;
    } key = {0};
    if (info->domain_attr->auth_key_size == sizeof key)
        memcpy(&key, info->domain_attr->auth_key, sizeof key);
    char text[99];
    snprintf(text, sizeof text, "endpoint %s service %u vni %u of %s", info->domain_attr->name,
             key.service, key.vni, info->fabric_attr->prov_name);
    note(text);
    const int code = real_domain.endpoint(domain, carrier, ep, context);
    if (code != 0)
        return code;
    endpoints++;
    our_tagged = real_tagged = *(*ep)->tagged;
    our_tagged.send = send_checked;
    our_tagged.recv = receive_checked;
    (*ep)->tagged = &our_tagged;
    our_ep = real_ep = *(*ep)->fid.ops;
    our_ep.close = close_endpoint;
    if (strstr(setting("CARDS_BROKEN", ""), info->fabric_attr->prov_name) != NULL)
        our_ep.control = refuse_to_enable;
    (*ep)->fid.ops = &our_ep;
    return 0;
}

static int register_region(struct fid *fid, const void *data, size_t bytes, uint64_t access,
                           uint64_t offset, uint64_t key, uint64_t flags, struct fid_mr **region,
                           void *context)
{
    note("registration");
    return real_mr.reg(fid, data, bytes, access, offset, key, flags, region, context);
}

static int open_domain(struct fid_fabric *fabric, struct fi_info *info, struct fid_domain **domain,
                       void *context)
{
    (void)info;
    const int code = real_fabric.domain(fabric, carrier, domain, context);
    if (code != 0)
        return code;
    our_domain = real_domain = *(*domain)->ops;
    our_domain.endpoint = open_endpoint;
    our_domain.cq_open = open_cq;
    (*domain)->ops = &our_domain;
    our_mr = real_mr = *(*domain)->mr;
    our_mr.reg = register_region;
    (*domain)->mr = needs_regions ? &our_mr : (*domain)->mr;
    return 0;
}

int fi_fabric(struct fi_fabric_attr *attr, struct fid_fabric **fabric, void *context)
{
    (void)attr;
    const int code = REAL(fi_fabric)(carrier->fabric_attr, fabric, context);
    if (code != 0)
        return code;
    our_fabric = real_fabric = *(*fabric)->ops;
    our_fabric.domain = open_domain;
    (*fabric)->ops = &our_fabric;
    return 0;
}
