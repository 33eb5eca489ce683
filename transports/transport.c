#include "transports/transport.h"

#include <stddef.h>
#include <string.h>

const struct transport *const *transport_list(void)
{
    static const struct transport *const list[] = {&shm_transport, &tcp_transport,
                                                   &fabric_transport, NULL};
    return list;
}

const struct transport *transport_named(const char *name)
{
    const struct transport *const *entry = transport_list();
    while (*entry != NULL && strcmp((*entry)->name, name) != 0)
        entry++;
    return *entry;
}

void link_close(struct link *link)
{
    if (link != NULL)
        link->transport->close(link);
}
