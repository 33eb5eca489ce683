#include "transports/socket.h"

#include "common/clock.h"

#include <arpa/inet.h>
#include <errno.h>
#include <ifaddrs.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define MAX_UNANSWERED 5 /* retries in a row, which take about six seconds */
#define SOCKET_KIND (SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC)

struct endpoint {
    union {
        struct sockaddr any;
        struct sockaddr_un local;
        struct sockaddr_in internet;
        struct sockaddr_in6 internet6;
    };
    socklen_t bytes;
};

static bool is_local(const struct address *address)
{
    return strcmp(address->host, SOCKET_LOCAL) == 0;
}

static struct endpoint local_endpoint(const struct address *address)
{
    const size_t length = strlen(address->port);
    struct endpoint endpoint = {
        .local.sun_family = AF_UNIX,
        .bytes = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + length)};
    memcpy(endpoint.local.sun_path + 1, address->port, length);
    return endpoint;
}

/* Prefers IPv4 where a name has both kinds of address. */
static bool resolve(const struct address *address, struct endpoint *endpoint, struct error *error)
{
    if (is_local(address)) {
        *endpoint = local_endpoint(address);
        return true;
    }
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM};
    struct addrinfo *found = NULL;
    const int status = getaddrinfo(address->host, address->port, &hints, &found);
    if (status != 0)
        return FAIL(error, "cannot resolve the host name %s: %s", address->host,
                    gai_strerror(status));
    const struct addrinfo *chosen = found;
    while (chosen->ai_family != AF_INET && chosen->ai_next != NULL)
        chosen = chosen->ai_next;
    memcpy(&endpoint->any, chosen->ai_addr, chosen->ai_addrlen);
    endpoint->bytes = chosen->ai_addrlen;
    freeaddrinfo(found);
    return true;
}

bool socket_resolves(const struct address *address, struct error *error)
{
    return resolve(address, &(struct endpoint){0}, error);
}

bool socket_is_numeric(const char *host)
{
    struct in6_addr unused;
    return inet_pton(AF_INET, host, &unused) == 1 || inet_pton(AF_INET6, host, &unused) == 1;
}

static bool format_address(const struct sockaddr *address, struct address *formatted)
{
    return address != NULL && (address->sa_family == AF_INET || address->sa_family == AF_INET6) &&
           getnameinfo(address,
                       address->sa_family == AF_INET ? sizeof(struct sockaddr_in)
                                                     : sizeof(struct sockaddr_in6),
                       formatted->host, sizeof formatted->host, formatted->port,
                       sizeof formatted->port, NI_NUMERICHOST | NI_NUMERICSERV) == 0;
}

bool socket_host_of_interface(const char *interface, struct address *address, struct error *error)
{
    *address = (struct address){0};
    if (socket_is_numeric(interface)) {
        snprintf(address->host, sizeof address->host, "%s", interface);
        return true;
    }
    struct ifaddrs *interfaces = NULL;
    if (getifaddrs(&interfaces) != 0)
        return FAIL_ERRNO(error, "cannot list the network interfaces");
    for (const struct ifaddrs *entry = interfaces; entry != NULL; entry = entry->ifa_next) {
        struct address formatted;
        /* A link-local address, with its %, means nothing to another host. */
        if (strcmp(entry->ifa_name, interface) == 0 &&
            format_address(entry->ifa_addr, &formatted) && strchr(formatted.host, '%') == NULL &&
            (address->host[0] == '\0' ||
             (entry->ifa_addr->sa_family == AF_INET && strchr(address->host, ':') != NULL)))
            *address = formatted;
    }
    freeifaddrs(interfaces);
    return address->host[0] != '\0' ||
           FAIL(error, "there is no network interface '%s' with an address", interface);
}

static int give_up(int socket, const char *verb, const struct address *address, struct error *error)
{
    error_set_errno(error, "cannot %s %s:%s", verb, address->host, address->port);
    if (socket >= 0)
        close(socket);
    return -1;
}

static int listen_on(struct endpoint *endpoint)
{
    const int listener = socket(endpoint->any.sa_family, SOCKET_KIND, 0);
    setsockopt(listener, IPPROTO_IPV6, IPV6_V6ONLY, &(int){0}, sizeof(int));
    socklen_t bytes = sizeof endpoint->local;
    if (listener < 0 ||
        (bind(listener, &endpoint->any, endpoint->bytes) == 0 && listen(listener, SOMAXCONN) == 0 &&
         getsockname(listener, &endpoint->any, &bytes) == 0))
        return listener;
    const int problem = errno;
    close(listener);
    errno = problem;
    return -1;
}

int socket_listen(struct address *address, struct error *error)
{
    /* A bare family makes the kernel choose a local name. A host's own name often resolves to
     * loopback on that host alone, so a name listens on every interface. */
    struct endpoint endpoint = {.local.sun_family = AF_UNIX, .bytes = sizeof(sa_family_t)};
    const bool exact = socket_is_numeric(address->host) || strcmp(address->host, "localhost") == 0;
    snprintf(address->port, sizeof address->port, "0");
    if (!is_local(address) &&
        !resolve(exact ? address : &(struct address){"::", "0"}, &endpoint, error))
        return -1;
    int listener = listen_on(&endpoint);
    if (listener < 0 && !exact && !is_local(address) &&
        resolve(&(struct address){"0.0.0.0", "0"}, &endpoint, error))
        listener = listen_on(&endpoint);
    if (listener < 0)
        return give_up(listener, "listen on", address, error);
    struct address bound = {0};
    if (!format_address(&endpoint.any, &bound))
        snprintf(bound.port, sizeof bound.port, "%.16s", endpoint.local.sun_path + 1);
    memcpy(address->port, bound.port, sizeof bound.port);
    return listener;
}

bool socket_keep_to(int socket, const char *interface)
{
    return setsockopt(socket, SOL_SOCKET, SO_BINDTODEVICE, interface,
                      (socklen_t)strlen(interface)) == 0;
}

static bool own_host(int socket, struct address *formatted)
{
    struct endpoint own = {.bytes = sizeof own.local};
    if (getsockname(socket, &own.any, &own.bytes) != 0 || !format_address(&own.any, formatted))
        return false;
    if (strncmp(formatted->host, "::ffff:", 7) == 0)
        memmove(formatted->host, formatted->host + 7, sizeof formatted->host - 7);
    return true;
}

/* A socket that dials takes the address of the interface that its route leaves by. */
static bool is_routed_through(int socket, const char *interface)
{
    struct address own;
    struct address wanted;
    return own_host(socket, &own) &&
           socket_host_of_interface(interface, &wanted, &(struct error){0}) &&
           strcmp(own.host, wanted.host) == 0;
}

static int start_dial(const struct address *address, const char *interface, struct error *error)
{
    struct endpoint endpoint = {0};
    if (!resolve(address, &endpoint, error))
        return -1;
    const int dialled = socket(endpoint.any.sa_family, SOCKET_KIND, 0);
    const bool may_stray = interface != NULL && !socket_keep_to(dialled, interface);
    if (dialled < 0 ||
        (connect(dialled, &endpoint.any, endpoint.bytes) != 0 && errno != EINPROGRESS))
        return give_up(dialled, "connect to", address, error);
    if (may_stray && !is_routed_through(dialled, interface)) {
        errno = ENETUNREACH;
        return give_up(dialled, "connect to", address, error);
    }
    return dialled;
}

int socket_start_dial(const struct address *address, struct error *error)
{
    return start_dial(address, NULL, error);
}

bool socket_has_connected(int socket)
{
    int problem = 0;
    getsockopt(socket, SOL_SOCKET, SO_ERROR, &problem, &(socklen_t){sizeof problem});
    errno = problem;
    return problem == 0;
}

int socket_dial(const struct address *address, double deadline, struct error *error)
{
    return socket_dial_through(address, NULL, deadline, error);
}

int socket_dial_through(const struct address *address, const char *interface, double deadline,
                        struct error *error)
{
    const int dialled = start_dial(address, interface, error);
    if (dialled < 0)
        return -1;
    const bool answered = poll_until(dialled, POLLOUT, deadline);
    errno = ETIMEDOUT;
    return answered && socket_has_connected(dialled)
               ? dialled
               : give_up(dialled, "connect to", address, error);
}

bool socket_has_address(int socket, const struct sockaddr *address)
{
    struct address own;
    struct address other;
    return own_host(socket, &own) && format_address(address, &other) &&
           strcmp(own.host, other.host) == 0;
}

void socket_keep_alive(int socket)
{
    setsockopt(socket, SOL_SOCKET, SO_KEEPALIVE, &(int){1}, sizeof(int));
    setsockopt(socket, IPPROTO_TCP, TCP_KEEPIDLE, &(int){2}, sizeof(int));
    setsockopt(socket, IPPROTO_TCP, TCP_KEEPINTVL, &(int){1}, sizeof(int));
    setsockopt(socket, IPPROTO_TCP, TCP_KEEPCNT, &(int){MAX_UNANSWERED}, sizeof(int));
}

/* TCP_USER_TIMEOUT would also break the socket to a receiver that is alive but does not read. */
void socket_break_if_unanswered(int socket)
{
    struct tcp_info info = {0};
    getsockopt(socket, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){sizeof info});
    if (info.tcpi_retransmits >= MAX_UNANSWERED || info.tcpi_probes >= MAX_UNANSWERED)
        shutdown(socket, SHUT_RDWR);
}

/* Within one host there is no congestion, and an algorithm that paces, such as BBR, only slows the
 * link by an amount that changes from one connection to the next. */
void socket_tune(int socket)
{
    struct endpoint ends[2] = {{.bytes = sizeof ends[0].local}, {.bytes = sizeof ends[0].local}};
    struct address own;
    struct address other;
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    if (getsockname(socket, &ends[0].any, &ends[0].bytes) == 0 &&
        format_address(&ends[0].any, &own) &&
        getpeername(socket, &ends[1].any, &ends[1].bytes) == 0 &&
        format_address(&ends[1].any, &other) && strcmp(own.host, other.host) == 0)
        setsockopt(socket, IPPROTO_TCP, TCP_CONGESTION, "reno", 4);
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
    struct address own;
    struct ifaddrs *interfaces = NULL;
    *port = (struct port){0};
    if (!own_host(socket, &own) || getifaddrs(&interfaces) != 0)
        return false;
    for (const struct ifaddrs *entry = interfaces; entry != NULL; entry = entry->ifa_next) {
        struct address formatted;
        if (!format_address(entry->ifa_addr, &formatted))
            continue;
        const double rate = stated_rate(entry->ifa_name);
        if (strcmp(formatted.host, own.host) == 0) {
            snprintf(port->device, sizeof port->device, "%s", entry->ifa_name);
            port->bytes_per_second = rate;
        }
        if (rate > port->fastest_bytes_per_second) {
            snprintf(port->fastest, sizeof port->fastest, "%s", entry->ifa_name);
            port->fastest_bytes_per_second = rate;
        }
    }
    freeifaddrs(interfaces);
    return port->device[0] != '\0';
}
