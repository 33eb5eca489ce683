/* `headroom gateway`, and the keys that it shares with the bridge benchmark. */
#ifndef LIBINTERCUBE_GATEWAY_COMMAND_H
#define LIBINTERCUBE_GATEWAY_COMMAND_H

#include "common/status.h"
#include "harness/api/catalog.h"
#include "harness/api/options.h"

extern const char *const NEAR_TRANSPORTS[];
extern const char *const FAR_TRANSPORTS[];

bool piece_is_power_of_two(int64_t bytes, struct error *error);

#define PIECE_KEY                                                                                  \
    {                                                                                              \
        "piece", KIND_BYTES, ROLE_WORK,                                                            \
            .derived = "by the number of pairs", .min = SMALLEST_PIECE, .max = LARGEST_PIECE,      \
            .accept = piece_is_power_of_two, .help = "the most that the gateway forwards at once"  \
    }

int command_gateway(const struct catalog *catalog, int count, char **arguments);

#endif
