/* Reads frames from a peer's channels, and hands them to matching.h. */
#ifndef KERNELS_INTERCUBE_CHANNEL_H
#define KERNELS_INTERCUBE_CHANNEL_H

#include "kernels/intercube/state.h"

/* Sends what it can, and reads up to the end of one frame. Returns whether anything moved. */
bool peer_progress(struct peer *peer);

#endif
