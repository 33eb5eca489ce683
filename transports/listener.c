#include "transports/listener.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

bool listener_add(struct listener *listener, struct address *address, struct error *error)
{
    const int listening = socket_listen(address, error);
    if (listening < 0)
        return false;
    /* A connection is then reported only with its greeting, so that a burst of honest callers does
     * not overflow the list. */
    setsockopt(listening, IPPROTO_TCP, TCP_DEFER_ACCEPT, &(int){1}, sizeof(int));
    listener->sockets[listener->socket_count++] = listening;
    return true;
}

static void drop_caller(struct listener *listener, int index)
{
    memmove(&listener->callers[index], &listener->callers[index + 1],
            (size_t)(--listener->caller_count - index) * sizeof *listener->callers);
}

static bool read_greeting(struct listener *listener, int index)
{
    struct caller *const caller = &listener->callers[index];
    const ssize_t bytes = recv(caller->socket, caller->text + caller->received,
                               listener->greeting_bytes - caller->received, 0);
    if ((bytes < 0 && (errno == EAGAIN || errno == EINTR)) ||
        (bytes > 0 && (caller->received += (size_t)bytes) < listener->greeting_bytes))
        return false;
    const bool admitted =
        bytes > 0 && listener->admit(listener->owner, caller->socket, caller->text);
    if (!admitted)
        close(caller->socket);
    drop_caller(listener, index);
    return admitted;
}

int listener_sockets(const struct listener *listener, struct pollfd *sockets)
{
    int count = 0;
    for (int i = 0; i < listener->socket_count; i++)
        sockets[count++] = (struct pollfd){listener->sockets[i], POLLIN, 0};
    for (int i = 0; i < listener->caller_count; i++)
        sockets[count++] = (struct pollfd){listener->callers[i].socket, POLLIN, 0};
    return count;
}

bool listener_serve(struct listener *listener)
{
    struct pollfd sockets[LISTENER_SOCKETS] = {{0}};
    if (poll(sockets, (nfds_t)listener_sockets(listener, sockets), 0) <= 0)
        return false;
    bool admitted = false;
    for (int i = listener->caller_count - 1; i >= 0; i--)
        admitted |= read_greeting(listener, i);
    for (int i = 0; i < listener->socket_count; i++) {
        for (int taken = 0; sockets[i].revents != 0 && taken < SOMAXCONN; taken++) {
            const int socket =
                accept4(listener->sockets[i], NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
            if (socket < 0)
                break;
            if (listener->caller_count == MAX_CALLERS) {
                close(listener->callers[0].socket);
                drop_caller(listener, 0);
            }
            listener->callers[listener->caller_count++] = (struct caller){.socket = socket};
            admitted |= read_greeting(listener, listener->caller_count - 1);
        }
    }
    return admitted;
}

void listener_close(struct listener *listener)
{
    while (listener->socket_count > 0)
        close(listener->sockets[--listener->socket_count]);
    while (listener->caller_count > 0)
        close(listener->callers[--listener->caller_count].socket);
}
