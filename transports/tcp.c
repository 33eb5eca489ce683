/* A TCP socket. Small reads go through a buffer, so that a header and the payload behind it cost
 * one system call. Large reads land in the caller's memory directly. */
#include "transports/transport.h"

#include "common/numbers.h"
#include "transports/socket.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define BUFFER_BYTES (16 * KIBI)
#define JOINED_BYTES 512

struct tcp_link {
    struct link link;
    int64_t buffer_start, buffer_end;
    char buffer[BUFFER_BYTES];
};

static struct link *tcp_open(const struct link_options *options, struct error *error)
{
    socket_tune(options->socket);
    struct tcp_link *const tcp = calloc(1, sizeof *tcp);
    if (tcp == NULL) {
        error_set(error, "out of memory");
        close(options->socket);
        return NULL;
    }
    tcp->link = (struct link){&tcp_transport, options->socket, .provider = "tcp"};
    return &tcp->link;
}

static int64_t outcome(ssize_t moved, struct error *error)
{
    if (moved >= 0)
        return moved;
    if (errno == EAGAIN || errno == EINTR)
        return 0;
    error_set_errno(error, "the tcp link to the partner broke");
    return -1;
}

static int64_t tcp_send(struct link *link, const void *head, int64_t head_bytes, const void *body,
                        int64_t body_bytes, struct error *error)
{
    const int flags = MSG_DONTWAIT | MSG_NOSIGNAL;
    if (head_bytes > 0 && body_bytes > 0 && head_bytes + body_bytes <= JOINED_BYTES) {
        char joined[JOINED_BYTES]; /* a short copy costs less than sendmsg's vector */
        memcpy(joined, head, (size_t)head_bytes);
        memcpy(joined + head_bytes, body, (size_t)body_bytes);
        return outcome(send(link->socket, joined, (size_t)(head_bytes + body_bytes), flags), error);
    }
    struct iovec parts[2] = {{(void *)head, (size_t)head_bytes},
                             {(void *)body, (size_t)body_bytes}};
    const struct msghdr message = {.msg_iov = parts, .msg_iovlen = 2};
    return outcome(sendmsg(link->socket, &message, flags), error);
}

static int64_t read_socket(int socket, void *data, int64_t capacity, struct error *error)
{
    const ssize_t moved = recv(socket, data, (size_t)capacity, MSG_DONTWAIT);
    if (moved != 0)
        return outcome(moved, error);
    error_set(error, "the partner closed the tcp link");
    return -1;
}

static int64_t tcp_receive(struct link *link, void *data, int64_t capacity, struct error *error)
{
    struct tcp_link *const tcp = (struct tcp_link *)link;
    if (tcp->buffer_start == tcp->buffer_end) {
        if (capacity >= BUFFER_BYTES)
            return read_socket(link->socket, data, capacity, error);
        const int64_t buffered = read_socket(link->socket, tcp->buffer, BUFFER_BYTES, error);
        if (buffered <= 0)
            return buffered;
        tcp->buffer_start = 0;
        tcp->buffer_end = buffered;
    }
    const int64_t bytes = smaller(capacity, tcp->buffer_end - tcp->buffer_start);
    memcpy(data, tcp->buffer + tcp->buffer_start, (size_t)bytes);
    tcp->buffer_start += bytes;
    return bytes;
}

static short tcp_arm(struct link *link, int wants)
{
    const struct tcp_link *const tcp = (struct tcp_link *)link;
    if ((wants & WANT_RECEIVE) && tcp->buffer_start < tcp->buffer_end)
        return 0;
    return (short)((wants & WANT_RECEIVE ? POLLIN : 0) | (wants & WANT_SEND ? POLLOUT : 0));
}

static void tcp_disarm(struct link *link)
{
    (void)link;
}

static void tcp_close(struct link *link)
{
    close(link->socket);
    free(link);
}

const struct transport tcp_transport = {
    .name = "tcp",
    .open = tcp_open,
    .send = tcp_send,
    .receive = tcp_receive,
    .arm = tcp_arm,
    .disarm = tcp_disarm,
    .close = tcp_close,
};
