#include "transports/fabric_shared.h"

#include "transports/fabric_device.h"

#include <stdlib.h>
#include <string.h>

/* A rank that is not bound may find another card nearest each time, and keeps to its first. */
static bool can_serve(const struct shared_endpoint *shared, const struct fi_info *wanted)
{
    const struct fi_info *const info = shared->endpoint.info;
    return !shared->closed &&
           strcmp(info->fabric_attr->prov_name, wanted->fabric_attr->prov_name) == 0 &&
           (fabric_provider_is_rdma(info) ||
            (info->src_addrlen == wanted->src_addrlen &&
             strcmp(info->domain_attr->name, wanted->domain_attr->name) == 0));
}

/* The shm provider's endpoints stay private. They cost no card anything, and only a private one can
 * give up its name in /dev/shm. */
struct shared_endpoint *shared_endpoint_take(const struct link_options *options,
                                             struct error *error)
{
    struct shared_endpoint **list = options->endpoints;
    struct shared_endpoint *const fresh = calloc(1, sizeof *fresh);
    if (fresh == NULL) {
        error_set(error, "out of memory");
        return NULL;
    }
    fresh->links = 1;
    fresh->endpoint.card = options->card;
    const bool found = endpoint_find(&fresh->endpoint, options->provider, options->socket, error);
    if (found && strcmp(fresh->endpoint.info->fabric_attr->prov_name, "shm") == 0)
        list = NULL;
    for (struct shared_endpoint *old = found && list != NULL ? *list : NULL; old != NULL;
         old = old->next) {
        if (can_serve(old, fresh->endpoint.info)) {
            shared_endpoint_release(fresh);
            old->links++;
            return old;
        }
    }
    if (!found || !endpoint_enable(&fresh->endpoint, error) ||
        !endpoint_name(&fresh->endpoint, fresh->address, error)) {
        shared_endpoint_release(fresh);
        return NULL;
    }
    if (list != NULL) {
        fresh->list = list;
        fresh->next = *list;
        *list = fresh;
    }
    return fresh;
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
