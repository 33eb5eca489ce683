/* The key `data` of the benchmarks that send messages. */
#ifndef BENCHMARKS_DATA_KEY_H
#define BENCHMARKS_DATA_KEY_H

#include "harness/api/benchmark.h"
#include "kernels/traffic/data_state.h"

extern const char *const DATA_STATES[];

#define DATA_PARAMETER                                                                             \
    {                                                                                              \
        "data", KIND_CHOICE, ROLE_WORK,                                                            \
            .choices = DATA_STATES, .quiet_default = true,                                         \
            .help = "the state of the data that is sent: unchanged, just written, or in no cache"  \
    }

enum data_state data_state_of(const json_t *params);
/* The size of one rank's struct cold_pool. */
int64_t cold_pool_bytes(const struct context *context);

#endif
