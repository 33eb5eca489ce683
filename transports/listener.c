#include "transports/listener.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

bool doorway_listen(struct doorway *doorway, struct address *address, struct error *error)
{
    const int listener = socket_listen(address, error);
    if (listener < 0)
        return false;
    /* A caller then shows up with its greeting, so a crowd of them cannot push each other out. */
    setsockopt(listener, IPPROTO_TCP, TCP_DEFER_ACCEPT, &(int){1}, sizeof(int));
    doorway->listeners[doorway->listener_count++] = listener;
    return true;
}

static void forget(struct doorway *doorway, int index)
{
    memmove(&doorway->callers[index], &doorway->callers[index + 1],
            (size_t)(--doorway->caller_count - index) * sizeof *doorway->callers);
}

static bool hear(struct doorway *doorway, int index)
{
    struct caller *const caller = &doorway->callers[index];
    const ssize_t bytes = recv(caller->socket, caller->text + caller->heard,
                               doorway->greeting_bytes - caller->heard, 0);
    if ((bytes < 0 && (errno == EAGAIN || errno == EINTR)) ||
        (bytes > 0 && (caller->heard += (size_t)bytes) < doorway->greeting_bytes))
        return false;
    const bool admitted = bytes > 0 && doorway->admit(doorway->owner, caller->socket, caller->text);
    if (!admitted)
        close(caller->socket);
    forget(doorway, index);
    return admitted;
}

int doorway_sockets(const struct doorway *doorway, struct pollfd *sockets)
{
    int count = 0;
    for (int i = 0; i < doorway->listener_count; i++)
        sockets[count++] = (struct pollfd){doorway->listeners[i], POLLIN, 0};
    for (int i = 0; i < doorway->caller_count; i++)
        sockets[count++] = (struct pollfd){doorway->callers[i].socket, POLLIN, 0};
    return count;
}

bool doorway_serve(struct doorway *doorway)
{
    struct pollfd sockets[DOORWAY_SOCKETS] = {{0}};
    if (poll(sockets, (nfds_t)doorway_sockets(doorway, sockets), 0) <= 0)
        return false;
    bool admitted = false;
    for (int i = doorway->caller_count - 1; i >= 0; i--)
        admitted |= hear(doorway, i);
    for (int i = 0; i < doorway->listener_count; i++) {
        for (int taken = 0; sockets[i].revents != 0 && taken < SOMAXCONN; taken++) {
            const int socket =
                accept4(doorway->listeners[i], NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
            if (socket < 0)
                break;
            if (doorway->caller_count == MAX_CALLERS) {
                close(doorway->callers[0].socket);
                forget(doorway, 0);
            }
            doorway->callers[doorway->caller_count++] = (struct caller){.socket = socket};
            admitted |= hear(doorway, doorway->caller_count - 1);
        }
    }
    return admitted;
}

void doorway_close(struct doorway *doorway)
{
    while (doorway->listener_count > 0)
        close(doorway->listeners[--doorway->listener_count]);
    while (doorway->caller_count > 0)
        close(doorway->callers[--doorway->caller_count].socket);
}
