#include "transports/transport.h"

#include <stddef.h>
#include <string.h>
#include <unistd.h>

const struct transport *const *transport_list(void)
{
    static const struct transport *const list[] = {&shm_transport, &tcp_transport,
                                                   &fabric_transport, NULL};
    return list;
}

static const struct transport *transport_named(const char *name, const char **provider,
                                               struct error *error)
{
    const bool qualified = strncmp(name, "fabric:", strlen("fabric:")) == 0;
    *provider = qualified ? name + strlen("fabric:") : NULL;
    const struct transport *const *entry = transport_list();
    while (*entry != NULL && strcmp((*entry)->name, qualified ? "fabric" : name) != 0)
        entry++;
    if (*entry == NULL)
        error_set(error, "unknown transport '%.80s': use shm, tcp, fabric or fabric:PROVIDER",
                  name);
    return *entry;
}

bool transport_works(const char *name, struct error *error)
{
    const char *provider = NULL;
    const struct transport *const transport = transport_named(name, &provider, error);
    return transport != NULL && (transport->works == NULL || transport->works(provider, error));
}

bool transport_stays_on_host(const char *name)
{
    return strcmp(name, "shm") == 0 || strcmp(name, "fabric:shm") == 0;
}

struct link *link_open(const char *name, struct link_options options, struct error *error)
{
    const struct transport *const transport = transport_named(name, &options.provider, error);
    if (transport != NULL)
        return transport->open(&options, error);
    close(options.socket);
    return NULL;
}

void link_close(struct link *link)
{
    if (link != NULL)
        link->transport->close(link);
}
