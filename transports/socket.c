#include "transports/socket.h"

#include "common/clock.h"

#include <errno.h>
#include <ifaddrs.h>
#include <netdb.h>
#include <poll.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define SOCKET_KIND (SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC)

struct endpoint {
    union {
        struct sockaddr any;
        struct sockaddr_un local;
        struct sockaddr_in internet;
    };
    socklen_t bytes;
};

static bool is_local(const struct address *address)
{
    return strcmp(address->host, SOCKET_LOCAL) == 0;
}

static bool resolve(const struct address *address, struct endpoint *endpoint, struct error *error)
{
    if (is_local(address)) {
        const size_t length = strlen(address->port);
        endpoint->local.sun_family = AF_UNIX;
        memcpy(endpoint->local.sun_path + 1, address->port, length);
        endpoint->bytes = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + length);
        return true;
    }
    const struct addrinfo hints = {.ai_family = AF_INET, .ai_socktype = SOCK_STREAM};
    struct addrinfo *found = NULL;
    const int status = getaddrinfo(address->host, address->port, &hints, &found);
    if (status != 0)
        return FAIL(error, "cannot resolve %s: %s", address->host, gai_strerror(status));
    memcpy(&endpoint->internet, found->ai_addr, sizeof endpoint->internet);
    endpoint->bytes = sizeof endpoint->internet;
    freeaddrinfo(found);
    return true;
}

static int give_up(int socket, const char *verb, const struct address *address, struct error *error)
{
    error_set_errno(error, "cannot %s %s:%s", verb, address->host, address->port);
    if (socket >= 0)
        close(socket);
    return -1;
}

int socket_listen(struct address *address, struct error *error)
{
    /* A bare family makes the kernel choose a local name. A host's own name often resolves to
     * loopback on that host alone, so any name but loopback's listens on every interface. */
    struct endpoint endpoint = {.local.sun_family = AF_UNIX, .bytes = sizeof(sa_family_t)};
    if (!is_local(address)) {
        const bool loopback =
            strncmp(address->host, "127.", 4) == 0 || strcmp(address->host, "localhost") == 0;
        struct address bound = {"0.0.0.0", "0"};
        if (loopback)
            memcpy(bound.host, address->host, sizeof bound.host);
        if (!resolve(&bound, &endpoint, error))
            return -1;
    }
    const int listener = socket(endpoint.any.sa_family, SOCKET_KIND, 0);
    socklen_t bytes = sizeof endpoint.local;
    if (listener < 0 || bind(listener, &endpoint.any, endpoint.bytes) != 0 ||
        listen(listener, SOMAXCONN) != 0 || getsockname(listener, &endpoint.any, &bytes) != 0)
        return give_up(listener, "listen on", address, error);
    if (is_local(address))
        snprintf(address->port, sizeof address->port, "%.16s", endpoint.local.sun_path + 1);
    else
        snprintf(address->port, sizeof address->port, "%d", ntohs(endpoint.internet.sin_port));
    return listener;
}

int socket_dial(const struct address *address, double deadline, struct error *error)
{
    struct endpoint endpoint = {0};
    if (!resolve(address, &endpoint, error))
        return -1;
    const int dialled = socket(endpoint.any.sa_family, SOCKET_KIND, 0);
    if (dialled < 0 ||
        (connect(dialled, &endpoint.any, endpoint.bytes) != 0 && errno != EINPROGRESS))
        return give_up(dialled, "connect to", address, error);
    int problem = ETIMEDOUT;
    socklen_t bytes = sizeof problem;
    if (socket_await(dialled, POLLOUT, deadline))
        getsockopt(dialled, SOL_SOCKET, SO_ERROR, &problem, &bytes);
    errno = problem;
    return problem == 0 ? dialled : give_up(dialled, "connect to", address, error);
}

bool socket_await(int socket, short events, double deadline)
{
    struct pollfd watched = {.fd = socket, .events = events};
    do {
        if (poll(&watched, 1, milliseconds_until(deadline, 1000)) > 0)
            return true;
    } while (clock_seconds() < deadline);
    return false;
}

static double stated_rate(const char *device)
{
    char text[64];
    snprintf(text, sizeof text, "/sys/class/net/%s/speed", device);
    FILE *const file = fopen(text, "re");
    if (file == NULL)
        return 0;
    const double megabits = fgets(text, sizeof text, file) != NULL ? strtod(text, NULL) : 0;
    fclose(file);
    return megabits > 0 ? megabits * 1e6 / 8 : 0;
}

bool socket_port(int socket, struct port *port)
{
    struct endpoint own = {.bytes = sizeof own.local};
    struct ifaddrs *interfaces = NULL;
    if (getsockname(socket, &own.any, &own.bytes) != 0 || own.any.sa_family != AF_INET ||
        getifaddrs(&interfaces) != 0)
        return false;
    const in_addr_t wanted = own.internet.sin_addr.s_addr;
    *port = (struct port){0};
    for (const struct ifaddrs *entry = interfaces; entry != NULL; entry = entry->ifa_next) {
        if (entry->ifa_addr == NULL || entry->ifa_addr->sa_family != AF_INET)
            continue;
        if (((const struct sockaddr_in *)entry->ifa_addr)->sin_addr.s_addr == wanted)
            snprintf(port->device, sizeof port->device, "%s", entry->ifa_name);
    }
    freeifaddrs(interfaces);
    port->bytes_per_second = stated_rate(port->device);
    return port->device[0] != '\0';
}
