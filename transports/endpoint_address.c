#include "transports/endpoint_address.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

_Static_assert(GREETING_BYTES <= LONGEST_GREETING, "a listener holds a greeting");

/* A local socket can be reached only within one network namespace of one running kernel. */
void endpoint_address_locate(struct endpoint_address *endpoint)
{
    char boot[40] = "";
    FILE *const file = fopen("/proc/sys/kernel/random/boot_id", "re");
    if (file == NULL || fscanf(file, "%36s", boot) != 1)
        gethostname(boot, sizeof boot - 1);
    if (file != NULL)
        fclose(file);
    struct stat space = {0};
    stat("/proc/self/ns/net", &space);
    snprintf(endpoint->place, sizeof endpoint->place, "%s/%llx", boot,
             (unsigned long long)space.st_ino);
}

bool endpoint_address_listen(struct endpoint_address *endpoint, struct listener *listener,
                             const char *interface, struct error *error)
{
    struct address local = {SOCKET_LOCAL, ""};
    endpoint_address_locate(endpoint);
    if (interface == NULL && endpoint->network.host[0] == '\0')
        gethostname(endpoint->network.host, sizeof endpoint->network.host - 1);
    if (interface != NULL && !socket_host_of_interface(interface, &endpoint->network, error))
        return false;
    if (!listener_add(listener, &local, error))
        return false;
    memcpy(endpoint->local, local.port, sizeof endpoint->local);
    return listener_add(listener, &endpoint->network, error);
}

bool endpoint_addresses_are_local(const struct endpoint_address *one,
                                  const struct endpoint_address *other)
{
    return strcmp(one->place, other->place) == 0;
}

bool endpoint_address_select(const struct endpoint_address *own,
                             const struct endpoint_address *endpoint, const char *transport,
                             struct address *address, struct error *error)
{
    *address = endpoint->network;
    if (!endpoint_addresses_are_local(own, endpoint))
        return !transport_stays_on_host(transport) ||
               FAIL(error, "%s cannot reach the host %s", transport, endpoint->network.host);
    if (strcmp(transport, "tcp") != 0) {
        *address = (struct address){SOCKET_LOCAL, ""};
        memcpy(address->port, endpoint->local, sizeof endpoint->local);
    } else if (!socket_is_numeric(address->host)) {
        snprintf(address->host, sizeof address->host, "127.0.0.1");
    }
    return true;
}

bool endpoint_address_resolves(const struct endpoint_address *own,
                               const struct endpoint_address *endpoint, struct error *error)
{
    return endpoint_addresses_are_local(own, endpoint) ||
           socket_resolves(&endpoint->network, error) ||
           FAIL(error,
                "%s; set INTERCUBE_INTERFACE to an interface that both hosts are on, such as ib0",
                error->text);
}

bool greeting_send(int socket, const struct greeting *greeting)
{
    char text[GREETING_BYTES];
    greeting_format(greeting, text);
    return send(socket, text, sizeof text, MSG_NOSIGNAL) == sizeof text;
}

int endpoint_address_dial(const struct endpoint_address *own,
                          const struct endpoint_address *endpoint, const struct greeting *greeting,
                          double deadline, struct error *error)
{
    struct address address;
    if (!endpoint_address_select(own, endpoint, greeting->transport, &address, error))
        return -1;
    const int socket = socket_dial(&address, deadline, error);
    if (socket < 0 || greeting_send(socket, greeting))
        return socket;
    error_set_errno(error, "cannot greet %s", address.host);
    close(socket);
    return -1;
}
