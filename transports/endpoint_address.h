/* A card says where a rank or a gateway listens. These make one, and call one. */
#ifndef TRANSPORTS_ENDPOINT_ADDRESS_H
#define TRANSPORTS_ENDPOINT_ADDRESS_H

#include "kernels/intercube/state.h"

/* Starts to listen, and fills in the card's addresses. `interface` may be NULL. */
bool card_listen(struct card *card, struct doorway *doorway, const char *interface,
                 struct error *error);
bool cards_are_near(const struct card *one, const struct card *other);
/* Where the holder of `own` finds `card`, for that transport. */
bool card_address(const struct card *own, const struct card *card, const char *transport,
                  struct address *address, struct error *error);

struct greeting greeting_from(const intercube_program *program, const char *token,
                              const char *transport);
bool greeting_send(int socket, const struct greeting *greeting);
/* A socket on which the greeting has been sent, or -1. */
int call_card(const struct card *own, const struct card *card, const struct greeting *greeting,
              double deadline, struct error *error);

#endif
