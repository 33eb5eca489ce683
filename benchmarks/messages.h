/* What the benchmarks that send messages share: the key `data`, the room for MPI's windows,
 * and their lines in OSU's layout. */
#ifndef BENCHMARKS_MESSAGES_H
#define BENCHMARKS_MESSAGES_H

#include "harness/api/benchmark.h"
#include "kernels/traffic/data_state.h"

extern const char *const DATA_STATES[];

#define DATA_KEY                                                                                   \
    {                                                                                              \
        "data", KIND_CHOICE, ROLE_WORK,                                                            \
            .choices = DATA_STATES, .quiet_default = true, .words = "# data",                      \
            .help = "the state of the data that is sent: unchanged, just written, or in no cache"  \
    }

enum data_state data_state_of(const struct params *params);
/* The size of one rank's struct cold_pool. */
int64_t cold_pool_bytes(const struct context *context);

/* Whether /dev/shm has room for so many windows of this size from each rank of the node. */
bool windows_fit(const struct context *context, double window_bytes, int windows,
                 struct error *error);

/* A line with only the column of the message size, if the case has one. */
struct osu_line osu_line_of_size(struct arena *arena, const struct entry *entry, const char *title);
/* As osu_latency for a ping-pong, and otherwise as osu_bw. */
struct osu_line osu_line_of_link(struct arena *arena, const struct entry *entry);

#endif
