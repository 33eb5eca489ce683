/* Makes channels: by dialling a rank, and by hearing those that dial this one. */
#ifndef KERNELS_INTERCUBE_CONNECTION_MANAGER_H
#define KERNELS_INTERCUBE_CONNECTION_MANAGER_H

#include "kernels/intercube/state.h"

/* Opens the program's doorway, and fills in its card. `interface` may be NULL. */
bool connections_listen(intercube_program *program, const char *interface);
/* Gives the peer a channel, or ends it. */
void connections_dial(struct peer *peer);

#endif
