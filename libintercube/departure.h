/* Parting from partners: intercube_disconnect and intercube_leave. */
#ifndef LIBINTERCUBE_DEPARTURE_H
#define LIBINTERCUBE_DEPARTURE_H

#include "libintercube/state.h"

/* Collective: lets a new partner take this one's name. */
int departure_free_name(intercube_partner *partner);

#endif
