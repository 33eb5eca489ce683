/* One reliable, tagged libfabric endpoint with everything that it needs. libfabric is loaded only
 * here, on first use: some builds of it take 0.2 s to load, and take over signals as they do. */
#ifndef TRANSPORTS_FABRIC_ENDPOINT_H
#define TRANSPORTS_FABRIC_ENDPOINT_H

#include "common/error.h"
#include "transports/fabric_provider.h"

#include <rdma/fabric.h>
#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>

#define ADDRESS_BYTES 256

struct endpoint {
    __typeof__(fi_freeinfo) *free_info;
    __typeof__(fi_fabric) *open_fabric;
    __typeof__(fi_strerror) *explain;
    void *library;
    struct fi_info *offers, *info;
    struct providers providers;
    int tried;            /* how many of the providers */
    struct error reasons; /* for which those did not open */
    struct fid_fabric *fabric;
    struct fid_domain *domain;
    struct fid_av *addresses;
    struct fid_cq *completions;
    struct fid_ep *ep;
    uint64_t next_key;
    const char *card; /* set before endpoint_find, to name the domain that it must take */
};

/* Starts from a zeroed struct, and lists the providers to try. `provider` may be NULL. */
bool endpoint_find(struct endpoint *endpoint, const char *provider, struct error *error);
/* Sets `info` to the next provider's device, as fabric_device_choose does. When none is left, the
 * error says why each one failed. */
bool endpoint_next(struct endpoint *endpoint, int socket, struct error *error);
/* Opens `info`, or else notes the reason for endpoint_next. */
bool endpoint_enable(struct endpoint *endpoint);
/* Opens the first provider that can be opened. */
bool endpoint_open(struct endpoint *endpoint, const char *provider, int socket,
                   struct error *error);
/* Sets *region to NULL where the provider needs no registration. */
bool endpoint_register(struct endpoint *endpoint, void *data, size_t bytes, struct fid_mr **region,
                       struct error *error);
bool endpoint_name(const struct endpoint *endpoint, char address[ADDRESS_BYTES],
                   struct error *error);
bool endpoint_add_peer(const struct endpoint *endpoint, const char address[ADDRESS_BYTES],
                       fi_addr_t *partner, struct error *error);
/* The shm provider names its memory in /dev/shm, where a kill would leave it. Once a message has
 * arrived, both ends have it mapped, and the name can go. The address ends with a zero. */
void endpoint_unlink_name(const char *address);
/* Returns 1 for an operation that has finished, -1 for one that has failed, and 0 if there is
 * neither. Sets *context to that of the operation, which is NULL for a failure that belongs to
 * none. */
int endpoint_collect(const struct endpoint *endpoint, void **context, struct error *error);
/* False, with an error, for a negative code. */
bool endpoint_check(const struct endpoint *endpoint, ssize_t code, const char *call,
                    struct error *error);
/* Closes the regions too; any of them may be NULL. Accepts a half-built endpoint. */
void endpoint_close(struct endpoint *endpoint, struct fid_mr *const *regions, int count);

#endif
