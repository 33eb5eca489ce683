#include "transports/fabric_shared.h"

#include "transports/fabric_device.h"

#include <stdlib.h>
#include <string.h>

/* A rank that is not bound may find another card nearest each time, and keeps to its first. */
static bool can_serve(const struct shared_endpoint *shared, const struct fi_info *wanted)
{
    const struct fi_info *const info = shared->endpoint.info;
    return !shared->closed && fabric_provider_is_same(info, wanted) &&
           (fabric_provider_is_rdma(info)
                ? fabric_device_shares_subnet(info, wanted)
                : info->src_addrlen == wanted->src_addrlen &&
                      strcmp(info->domain_attr->name, wanted->domain_attr->name) == 0);
}

/* The shm provider's endpoints stay private. They cost no card anything, and only a private one can
 * give up its name in /dev/shm. */
struct shared_endpoint *shared_endpoint_take(const struct link_options *options,
                                             struct error *error)
{
    struct shared_endpoint *const fresh = calloc(1, sizeof *fresh);
    if (fresh == NULL) {
        error_set(error, "out of memory");
        return NULL;
    }
    struct endpoint *const endpoint = &fresh->endpoint;
    fresh->links = 1;
    endpoint->card = options->card;
    const bool found = endpoint_find(endpoint, options->provider, error);
    while (found && endpoint_next(endpoint, options->socket, error)) {
        struct shared_endpoint **const list =
            fabric_provider_is(endpoint->info, "shm") ? NULL : options->endpoints;
        for (struct shared_endpoint *old = list != NULL ? *list : NULL; old != NULL;
             old = old->next) {
            if (can_serve(old, endpoint->info)) {
                shared_endpoint_release(fresh);
                old->links++;
                return old;
            }
        }
        if (!endpoint_enable(endpoint))
            continue;
        if (!endpoint_name(endpoint, fresh->address, error))
            break;
        if (list != NULL) {
            fresh->list = list;
            fresh->next = *list;
            *list = fresh;
        }
        return fresh;
    }
    shared_endpoint_release(fresh);
    return NULL;
}

bool shared_endpoint_poll(struct shared_endpoint *shared)
{
    void *context = NULL;
    const int outcome =
        shared->closed ? 0 : endpoint_collect(&shared->endpoint, &context, &shared->failure);
    struct fabric_operation *const operation = context;
    if (outcome == 0 || operation == NULL || !operation->pending)
        return false;
    operation->pending = false;
    operation->failed = outcome < 0;
    shared->receives -= operation->is_receive;
    if (operation->region != NULL)
        fi_close(&operation->region->fid);
    operation->region = NULL;
    return true;
}

void shared_endpoint_close(struct shared_endpoint *shared)
{
    if (!shared->closed && shared->endpoint.ep != NULL)
        fi_close(&shared->endpoint.ep->fid);
    shared->endpoint.ep = NULL;
    shared->closed = true;
}

void shared_endpoint_keep(struct shared_endpoint *shared, struct kept_memory *memory)
{
    memory->next = shared->kept;
    shared->kept = memory;
}

void shared_endpoint_release(struct shared_endpoint *shared)
{
    if (--shared->links > 0)
        return;
    struct shared_endpoint **link = shared->list;
    while (link != NULL && *link != shared)
        link = &(*link)->next;
    if (link != NULL)
        *link = shared->next;
    endpoint_close(&shared->endpoint, NULL, 0);
    for (struct kept_memory *memory = shared->kept, *next = NULL; memory != NULL; memory = next) {
        next = memory->next;
        free(memory);
    }
    free(shared);
}
