/* Makes channels: by dialling a rank, and by hearing those that dial this one. */
#ifndef KERNELS_INTERCUBE_SWITCHBOARD_H
#define KERNELS_INTERCUBE_SWITCHBOARD_H

#include "kernels/intercube/state.h"

/* Starts to listen, and fills in the program's card. `interface` may be NULL. */
bool switchboard_open(intercube_program *program, const char *interface);
void switchboard_close(intercube_program *program);

/* A socket to the rank with that card, on which the greeting has been sent; or -1. */
int switchboard_call(const intercube_program *program, const struct card *card, const char *token,
                     const char *transport, double deadline, struct error *error);
/* Gives the peer a channel, or ends it. */
void switchboard_dial(struct peer *peer);
/* Takes new callers, without waiting. Returns whether any was let in. */
bool switchboard_serve(intercube_program *program);
/* Lists the sockets on which callers show up, at most MOST_CALLERS + 2, and returns how many. */
int switchboard_sockets(const intercube_program *program, struct pollfd *sockets);

#endif
