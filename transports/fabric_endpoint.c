#include "transports/fabric_endpoint.h"

#include "transports/fabric_device.h"
#include "transports/fabric_log.h"
#include "transports/rdma_cards.h"

#include <dlfcn.h>
#include <rdma/fi_cm.h>
#include <rdma/fi_errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define SHM_PREFIX "fi_shm://"
#define API FI_VERSION(1, 9)
/* ofi_rxm asks for 256 completions for each of 1,024 peers, and Soft-RoCE's queue holds 32,767. */
#define SOFT_ROCE_PEERS "127"

bool endpoint_check(const struct endpoint *endpoint, ssize_t code, const char *call,
                    struct error *error)
{
    return code >= 0 ||
           FAIL(error, "libfabric's %s failed: %s", call, endpoint->explain((int)-code));
}

/* The mode bits list the duties that we take on. Those of keys and addresses concern only remote
 * access, which is not used. */
static void describe_needs(struct fi_info *hints)
{
    hints->caps = FI_TAGGED | FI_DIRECTED_RECV;
    hints->mode = FI_CONTEXT | FI_CONTEXT2;
    hints->ep_attr->type = FI_EP_RDM;
    hints->tx_attr->msg_order = hints->rx_attr->msg_order = FI_ORDER_SAS;
    hints->domain_attr->threading = FI_THREAD_DOMAIN;
    hints->domain_attr->resource_mgmt = FI_RM_ENABLED;
    hints->domain_attr->mr_mode =
        FI_MR_ENDPOINT | FI_MR_ALLOCATED | FI_MR_VIRT_ADDR | FI_MR_PROV_KEY;
}

/* libfabric reads its variables once, in the first call. */
static bool load_library(struct endpoint *it, struct error *error)
{
    setenv("IPATH_NO_BACKTRACE", "1", 0); /* or the psm provider's library takes over signals */
    if (rdma_cards_are_soft())
        setenv("FI_UNIVERSE_SIZE", SOFT_ROCE_PEERS, 0);
    it->library = dlopen("libfabric.so.1", RTLD_NOW);
    if (it->library == NULL)
        return FAIL(error, "cannot load libfabric (on Debian and Ubuntu: libfabric1): %s",
                    dlerror());
    it->free_info = dlsym(it->library, "fi_freeinfo");
    it->open_fabric = dlsym(it->library, "fi_fabric");
    it->explain = dlsym(it->library, "fi_strerror");
    return true;
}

static bool refuse_offers(const struct endpoint *it, const char *provider, const char *card,
                          bool is_up, struct error *error)
{
    const char *const filter = getenv("FI_PROVIDER");
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    if (card != NULL && !is_up && (provider == NULL || it->offers != NULL))
        error_set(error,
                  "the RDMA card %s of %s is down, and no other is up. To do without RDMA, name a "
                  "provider, as in fabric:tcp",
                  card, host);
    else if (card == NULL || (it->offers == NULL && provider != NULL))
        error_set(error,
                  "libfabric has no provider%s%s with reliable tagged endpoints here "
                  "(fi_info lists them)",
                  provider != NULL ? " " : "", provider != NULL ? provider : "");
    else
        error_set(error,
                  "libfabric offers no RDMA provider for the card %s: it needs one such as "
                  "verbs;ofi_rxm (fi_info lists them), and verbs needs an IP address on the card. "
                  "To do without RDMA, name a provider, as in fabric:%s",
                  card, it->offers != NULL ? it->offers->fabric_attr->prov_name : "tcp");
    return filter != NULL ? FAIL(error, "%s; FI_PROVIDER is set to %s", error->text, filter)
                          : false;
}

/* FI_MR_LOCAL is offered only if no provider does without. Offered it, efa and rxm leave
 * registration to us, and turn off the cache that would spare each message its own. */
bool endpoint_find(struct endpoint *it, const char *provider, struct error *error)
{
    if (!load_library(it, error))
        return false;
    __typeof__(fi_dupinfo) *const copy_info = dlsym(it->library, "fi_dupinfo");
    __typeof__(fi_getinfo) *const get_info = dlsym(it->library, "fi_getinfo");
    struct fi_info *const hints = copy_info(NULL);
    if (hints == NULL)
        return FAIL(error, "out of memory");
    describe_needs(hints);
    hints->fabric_attr->prov_name = provider != NULL ? strdup(provider) : NULL;
    struct card cards[MAX_CARDS];
    const bool is_up = rdma_cards_up(cards) > 0;
    const bool has_card = is_up || rdma_cards_down(cards) > 0;
    for (int attempt = 0; attempt < 2 && it->providers.count == 0; attempt++) {
        if (it->offers != NULL)
            it->free_info(it->offers);
        if (get_info(API, NULL, NULL, 0, hints, &it->offers) != 0)
            it->offers = NULL;
        it->providers = fabric_providers_to_try(it->offers, provider, has_card);
        hints->domain_attr->mr_mode |= FI_MR_LOCAL;
    }
    it->free_info(hints);
    return it->providers.count > 0 ||
           refuse_offers(it, provider, has_card ? cards[0].name : NULL, is_up, error);
}

static void add_reason(struct endpoint *it, const char *card, const char *reason,
                       const char *warning)
{
    error_set(&it->reasons, "%s%s%s cannot open %s: %s%s%s%s", it->reasons.text,
              it->reasons.text[0] != '\0' ? "; " : "",
              it->providers.offers[it->tried - 1]->fabric_attr->prov_name, card, reason,
              *warning != '\0' ? " (" : "", warning, *warning != '\0' ? ")" : "");
}

bool endpoint_next(struct endpoint *it, int socket, struct error *error)
{
    while (it->tried < it->providers.count) {
        struct fi_info *const offers = it->providers.offers[it->tried++];
        it->info = it->card != NULL ? fabric_device_named(offers, it->card)
                                    : fabric_device_choose(offers, socket);
        if (it->info != NULL)
            return fabric_device_set_key(it->info, error);
        add_reason(it, it->card, "it offers no such card", "");
    }
    *error = it->reasons;
    return false;
}

bool endpoint_open(struct endpoint *it, const char *provider, int socket, struct error *error)
{
    if (!endpoint_find(it, provider, error))
        return false;
    while (endpoint_next(it, socket, error)) {
        if (endpoint_enable(it))
            return true;
    }
    return false;
}

static bool open_parts(struct endpoint *it, struct error *error)
{
    struct fi_av_attr addresses = {0};
    struct fi_cq_attr completions = {.format = FI_CQ_FORMAT_CONTEXT,
                                     .size = it->info->tx_attr->size + it->info->rx_attr->size};
    return endpoint_check(it, it->open_fabric(it->info->fabric_attr, &it->fabric, NULL),
                          "fi_fabric", error) &&
           endpoint_check(it, fi_domain(it->fabric, it->info, &it->domain, NULL), "fi_domain",
                          error) &&
           endpoint_check(it, fi_av_open(it->domain, &addresses, &it->addresses, NULL),
                          "fi_av_open", error) &&
           endpoint_check(it, fi_cq_open(it->domain, &completions, &it->completions, NULL),
                          "fi_cq_open", error) &&
           endpoint_check(it, fi_endpoint(it->domain, it->info, &it->ep, NULL), "fi_endpoint",
                          error) &&
           endpoint_check(it, fi_ep_bind(it->ep, &it->addresses->fid, 0), "fi_ep_bind", error) &&
           endpoint_check(it, fi_ep_bind(it->ep, &it->completions->fid, FI_TRANSMIT | FI_RECV),
                          "fi_ep_bind", error) &&
           endpoint_check(it, fi_enable(it->ep), "fi_enable", error);
}

static void close_parts(struct endpoint *it)
{
    if (it->ep != NULL)
        fi_close(&it->ep->fid);
    if (it->completions != NULL)
        fi_close(&it->completions->fid);
    if (it->addresses != NULL)
        fi_close(&it->addresses->fid);
    if (it->domain != NULL)
        fi_close(&it->domain->fid);
    if (it->fabric != NULL)
        fi_close(&it->fabric->fid);
    it->ep = NULL;
    it->completions = NULL;
    it->addresses = NULL;
    it->domain = NULL;
    it->fabric = NULL;
}

bool endpoint_enable(struct endpoint *it)
{
    struct error error;
    fabric_log_start(it->library);
    const bool opened = open_parts(it, &error);
    const char *const warning = fabric_log_stop();
    if (!opened) {
        add_reason(it, it->info->domain_attr->name, error.text, warning);
        close_parts(it);
    }
    return opened;
}

bool endpoint_register(struct endpoint *it, void *data, size_t bytes, struct fid_mr **region,
                       struct error *error)
{
    const int mode = it->info->domain_attr->mr_mode;
    *region = NULL;
    if ((mode & FI_MR_LOCAL) == 0)
        return true;
    if (!endpoint_check(it,
                        fi_mr_reg(it->domain, data, bytes, FI_SEND | FI_RECV, 0, ++it->next_key, 0,
                                  region, NULL),
                        "fi_mr_reg", error))
        return false;
    return (mode & FI_MR_ENDPOINT) == 0 ||
           (endpoint_check(it, fi_mr_bind(*region, &it->ep->fid, 0), "fi_mr_bind", error) &&
            endpoint_check(it, fi_mr_enable(*region), "fi_mr_enable", error));
}

bool endpoint_name(const struct endpoint *it, char address[ADDRESS_BYTES], struct error *error)
{
    return endpoint_check(it, fi_getname(&it->ep->fid, address, &(size_t){ADDRESS_BYTES}),
                          "fi_getname", error);
}

bool endpoint_add_peer(const struct endpoint *it, const char address[ADDRESS_BYTES],
                       fi_addr_t *partner, struct error *error)
{
    return fi_av_insert(it->addresses, address, 1, partner, 0, NULL) == 1 ||
           FAIL(error, "libfabric's provider %s cannot reach the partner's address",
                it->info->fabric_attr->prov_name);
}

void endpoint_unlink_name(const char *address)
{
    if (strncmp(address, SHM_PREFIX, strlen(SHM_PREFIX)) == 0)
        shm_unlink(address + strlen(SHM_PREFIX));
}

int endpoint_collect(const struct endpoint *it, void **context, struct error *error)
{
    struct fi_cq_entry entry = {NULL};
    const ssize_t count = fi_cq_read(it->completions, &entry, 1);
    *context = entry.op_context;
    if (count >= 0 || count == -FI_EAGAIN)
        return count > 0;
    struct fi_cq_err_entry failure = {.err = (int)-count};
    if (count == -FI_EAVAIL)
        fi_cq_readerr(it->completions, &failure, 0);
    *context = failure.op_context;
    error_set(error, "the fabric link on %s broke or was closed: %s", it->info->domain_attr->name,
              it->explain(abs(failure.err)));
    return -1;
}

static void close_regions(struct fid_mr *const *regions, int count)
{
    for (int i = 0; i < count; i++) {
        if (regions[i] != NULL)
            fi_close(&regions[i]->fid);
    }
}

void endpoint_close(struct endpoint *it, struct fid_mr *const *regions, int count)
{
    /* Regions that are bound to the endpoint must go before it; others may be in use until it goes.
     */
    const bool bound = it->ep != NULL && (it->info->domain_attr->mr_mode & FI_MR_ENDPOINT) != 0;
    close_regions(regions, bound ? count : 0);
    if (it->ep != NULL)
        fi_close(&it->ep->fid);
    it->ep = NULL;
    close_regions(regions, bound ? 0 : count);
    close_parts(it);
    if (it->offers != NULL)
        it->free_info(it->offers);
}
