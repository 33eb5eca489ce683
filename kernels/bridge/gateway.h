/* Joins two libintercube programs that have no route to each other. docs/gateway.md is its manual.
 * The process must ignore SIGPIPE. */
#ifndef KERNELS_BRIDGE_GATEWAY_H
#define KERNELS_BRIDGE_GATEWAY_H

#include "common/error.h"

#include <stdint.h>

struct gateway_side {
    const char *program;
    const char *transport;
    const char *interface; /* these may be NULL, as in intercube_options */
};

struct gateway_settings {
    struct gateway_side sides[2];
    const char *folder, *run;
    int64_t piece_bytes;                /* a power of two, or 0 to choose by the number of pairs */
    void (*complain)(const char *text); /* optional: of a pair that could not be joined */
};

struct gateway_totals {
    int64_t pairs;       /* joined so far */
    int64_t bytes;       /* forwarded, in both directions */
    int64_t piece_bytes; /* of the last pair */
    int64_t refused;     /* callers */
};

struct gateway;

/* Listens, and posts its files. The settings' texts must outlive it. NULL on failure. */
struct gateway *gateway_open(const struct gateway_settings *settings, struct error *error);
/* Forwards until `stop` is readable, which is true, or until the deadline. */
bool gateway_serve(struct gateway *gateway, int stop, double deadline);
struct gateway_totals gateway_totals(const struct gateway *gateway);
/* Accepts NULL. */
void gateway_close(struct gateway *gateway);

#endif
