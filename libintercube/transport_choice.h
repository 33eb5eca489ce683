/* Chooses the transport between two programs, and sets up what it needs before the first message.
 */
#ifndef LIBINTERCUBE_TRANSPORT_CHOICE_H
#define LIBINTERCUBE_TRANSPORT_CHOICE_H

#include "libintercube/state.h"

/* Checks a transport's name, and stores it in lower case. */
bool transport_choice_parse(const char *text, char transport[NAME_BYTES], struct error *error);
/* Collective, once the partner's directory is known. */
int transport_choice_agree(intercube_partner *partner);

#endif
