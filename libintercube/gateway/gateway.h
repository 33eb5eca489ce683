/* Joins two libintercube programs that have no route to each other. docs/gateway.md is its manual.
 * The process must ignore SIGPIPE. */
#ifndef LIBINTERCUBE_GATEWAY_GATEWAY_H
#define LIBINTERCUBE_GATEWAY_GATEWAY_H

#include "common/error.h"
#include "libintercube/gateway/settings.h"

struct gateway;

/* Listens, and posts its files. The settings' texts must outlive it. NULL on failure. */
struct gateway *gateway_open(const struct gateway_settings *settings, struct error *error);
/* Forwards until `stop` is readable, which is true, or until the deadline. */
bool gateway_serve(struct gateway *gateway, int stop, double deadline);
struct gateway_totals gateway_totals(const struct gateway *gateway);
/* Accepts NULL. */
void gateway_close(struct gateway *gateway);

#endif
