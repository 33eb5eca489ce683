/* Parting from partners: intercube_disconnect and intercube_leave. */
#ifndef KERNELS_INTERCUBE_DEPARTURE_H
#define KERNELS_INTERCUBE_DEPARTURE_H

#include "kernels/intercube/state.h"

/* Collective: lets a new partner take this one's name. */
int departure_free_name(intercube_partner *partner);

#endif
