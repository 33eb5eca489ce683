/* Packets carried by MPI, over a communicator that nothing else uses. */
#ifndef TRANSPORTS_MPI_LINK_H
#define TRANSPORTS_MPI_LINK_H

#include "transports/transport.h"

#include <mpi.h>

/* What link_options.route points to. The link uses this tag and the next. */
struct mpi_route {
    MPI_Comm comm;
    int peer;
    int tag;
};

extern const struct transport mpi_transport;

#endif
