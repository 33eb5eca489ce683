/* Listening at an endpoint address, and connecting to one. */
#ifndef TRANSPORTS_ENDPOINT_ADDRESS_H
#define TRANSPORTS_ENDPOINT_ADDRESS_H

#include "transports/listener.h"
#include "transports/rendezvous_format.h"

/* Sets endpoint->place to that of this process. */
void endpoint_address_locate(struct endpoint_address *endpoint);
/* Opens a local and a TCP listening socket, and fills in the address. The TCP socket is on
 * `interface`. For NULL, it is on every interface, and the address gives the name that
 * endpoint->network.host already holds, or else this host's own. */
bool endpoint_address_listen(struct endpoint_address *endpoint, struct listener *listener,
                             const char *interface, struct error *error);
/* Whether the two can reach each other without the network. */
bool endpoint_addresses_are_local(const struct endpoint_address *one,
                                  const struct endpoint_address *other);
/* Chooses the socket address at which the process at `own` reaches `endpoint` for a transport. */
bool endpoint_address_select(const struct endpoint_address *own,
                             const struct endpoint_address *endpoint, const char *transport,
                             struct address *address, struct error *error);
/* False if `own` needs the endpoint's host name to reach it, and that name does not resolve. */
bool endpoint_address_resolves(const struct endpoint_address *own,
                               const struct endpoint_address *endpoint, struct error *error);

bool greeting_send(int socket, const struct greeting *greeting);
/* Connects and sends the greeting. Returns the socket, or -1. */
int endpoint_address_dial(const struct endpoint_address *own,
                          const struct endpoint_address *endpoint, const struct greeting *greeting,
                          double deadline, struct error *error);

#endif
