#include "transports/mpi_link.h"

#include "common/clock.h"
#include "transports/packets.h"

#include <stdlib.h>
#include <unistd.h>

struct mpi_link {
    struct packet_link packets;
    struct mpi_route route;
    MPI_Request requests[SLOT_COUNT];
};

static int broken(int code, struct error *error)
{
    char text[MPI_MAX_ERROR_STRING] = "";
    MPI_Error_string(code, text, &(int){0});
    error_set(error, "the mpi link broke: %s", text);
    return -1;
}

static int post(struct packet_link *link, int slot, void *data, int64_t bytes, struct error *error)
{
    struct mpi_link *const it = (struct mpi_link *)link;
    const struct mpi_route *const route = &it->route;
    const int tag = route->tag + (slot >= SLOT_LONG_SEND);
    const int code = slot_sends(slot) ? MPI_Isend(data, (int)bytes, MPI_BYTE, route->peer, tag,
                                                  route->comm, &it->requests[slot])
                                      : MPI_Irecv(data, (int)bytes, MPI_BYTE, route->peer, tag,
                                                  route->comm, &it->requests[slot]);
    return code == MPI_SUCCESS ? 1 : broken(code, error);
}

static int test(struct packet_link *link, int slot, struct error *error)
{
    int done = 0;
    const int code = MPI_Test(&((struct mpi_link *)link)->requests[slot], &done, MPI_STATUS_IGNORE);
    return code == MPI_SUCCESS ? done != 0 : broken(code, error);
}

static struct link *mpi_open(const struct link_options *options, struct error *error)
{
    static const struct carrier CARRIER = {post, test};
    struct mpi_link *const it = calloc(1, sizeof *it);
    if (it == NULL) {
        error_set(error, "out of memory");
        close(options->socket);
        return NULL;
    }
    packets_start(&it->packets, &mpi_transport, &CARRIER, options);
    it->packets.link.provider = "mpi";
    it->route = *(const struct mpi_route *)options->route;
    return &it->packets.link;
}

/* If MPI will not complete or cancel an operation, the link's memory is not freed. */
static void mpi_close(struct link *link)
{
    struct mpi_link *const it = (struct mpi_link *)link;
    packets_finish(&it->packets);
    const double deadline = clock_seconds() + 1;
    bool settled = true;
    for (int slot = 0; slot < SLOT_COUNT; slot++) {
        if (!it->packets.busy[slot])
            continue;
        if (!slot_sends(slot))
            MPI_Cancel(&it->requests[slot]);
        struct error ignored;
        int done = 0;
        while (done == 0 && clock_seconds() < deadline)
            done = test(&it->packets, slot, &ignored);
        settled &= done != 0;
    }
    if (settled) {
        free(it->packets.spill);
        free(it);
    }
}

const struct transport mpi_transport = {
    .name = "mpi",
    .open = mpi_open,
    .send = packets_send,
    .receive = packets_receive,
    .finish_transfers = packets_finish_transfers,
    .arm = packets_arm,
    .disarm = packets_disarm,
    .close = mpi_close,
};
