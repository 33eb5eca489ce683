/* Reads frames from a peer's channels, and hands them to matching.h. */
#ifndef LIBINTERCUBE_CHANNEL_H
#define LIBINTERCUBE_CHANNEL_H

#include "libintercube/state.h"

/* Sends what it can, and reads up to the end of one frame. Returns whether anything moved. */
bool peer_progress(struct peer *peer);

#endif
