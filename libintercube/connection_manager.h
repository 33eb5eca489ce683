/* Opens channels, by dialling a rank of a partner or by accepting its call. */
#ifndef LIBINTERCUBE_CONNECTION_MANAGER_H
#define LIBINTERCUBE_CONNECTION_MANAGER_H

#include "libintercube/state.h"

/* Starts to listen, and fills in the program's endpoint address. `interface` may be NULL. */
bool connections_listen(intercube_program *program, const char *interface);
/* Opens a channel to the peer. If that fails, the peer will end with the reason. */
void connections_dial(struct peer *peer);
/* Whether `auto` joins ranks on different hosts by the RDMA provider of both programs. */
bool connections_share_rdma(const intercube_partner *partner);

#endif
