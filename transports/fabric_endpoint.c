#include "transports/fabric_endpoint.h"

#include "transports/fabric_device.h"

#include <dlfcn.h>
#include <rdma/fi_cm.h>
#include <rdma/fi_errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define SHM_PREFIX "fi_shm://"
#define API FI_VERSION(1, 9)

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

/* FI_MR_LOCAL is offered only if no provider does without. Offered it, efa and rxm leave
 * registration to us, and turn off the cache that would spare each message its own. */
static bool list_offers(struct endpoint *endpoint, const char *provider, struct error *error)
{
    setenv("IPATH_NO_BACKTRACE", "1", 0); /* or the psm provider's library takes over signals */
    void *const library = dlopen("libfabric.so.1", RTLD_NOW);
    if (library == NULL)
        return FAIL(error, "cannot load libfabric (on Debian and Ubuntu: libfabric1): %s",
                    dlerror());
    __typeof__(fi_dupinfo) *const copy_info = dlsym(library, "fi_dupinfo");
    __typeof__(fi_getinfo) *const get_info = dlsym(library, "fi_getinfo");
    endpoint->free_info = dlsym(library, "fi_freeinfo");
    endpoint->open_fabric = dlsym(library, "fi_fabric");
    endpoint->explain = dlsym(library, "fi_strerror");
    struct fi_info *const hints = copy_info(NULL);
    if (hints == NULL)
        return FAIL(error, "out of memory");
    describe_needs(hints);
    hints->fabric_attr->prov_name = provider != NULL ? strdup(provider) : NULL;
    int code = get_info(API, NULL, NULL, 0, hints, &endpoint->offers);
    hints->domain_attr->mr_mode |= FI_MR_LOCAL;
    if (code != 0)
        code = get_info(API, NULL, NULL, 0, hints, &endpoint->offers);
    endpoint->free_info(hints);
    return code == 0 || FAIL(error,
                             "libfabric has no provider%s%s with reliable tagged endpoints here "
                             "(fi_info lists them)",
                             provider != NULL ? " " : "", provider != NULL ? provider : "");
}

bool endpoint_find(struct endpoint *it, const char *provider, int socket, struct error *error)
{
    if (!list_offers(it, provider, error))
        return false;
    it->info = it->card != NULL ? fabric_device_named(it->offers, it->card)
                                : fabric_device_choose(it->offers, socket);
    return it->info != NULL ? fabric_device_set_key(it->info, error)
                            : FAIL(error, "libfabric offers no card %s", it->card);
}

bool endpoint_open(struct endpoint *it, const char *provider, int socket, struct error *error)
{
    return endpoint_find(it, provider, socket, error) && endpoint_enable(it, error);
}

bool endpoint_enable(struct endpoint *it, struct error *error)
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
    error_set(error, "the fabric link broke or was closed: %s", it->explain(abs(failure.err)));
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
    close_regions(regions, bound ? 0 : count);
    if (it->completions != NULL)
        fi_close(&it->completions->fid);
    if (it->addresses != NULL)
        fi_close(&it->addresses->fid);
    if (it->domain != NULL)
        fi_close(&it->domain->fid);
    if (it->fabric != NULL)
        fi_close(&it->fabric->fid);
    if (it->offers != NULL)
        it->free_info(it->offers);
}
