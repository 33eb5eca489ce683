/* What a gateway is told, and what it reports. */
#ifndef LIBINTERCUBE_GATEWAY_SETTINGS_H
#define LIBINTERCUBE_GATEWAY_SETTINGS_H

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

#endif
