/* A wrapper's end of the notes from the profile's library. It also runs the program's counters,
 * since the notes say which part of the run they are to cover. */
#ifndef HARNESS_USER_PROFILE_LISTENER_H
#define HARNESS_USER_PROFILE_LISTENER_H

#include "harness/measure/counters.h"
#include "harness/user/testbed_rank.h"

#include <sys/types.h>

struct profile_listener {
    struct arena *arena;
    int socket; /* to poll; -1 if the program is not profiled */
    const struct wrapper_orders *orders;
    pid_t process; /* the one that is profiled; or 0 */
    bool is_marked;
    struct counters *counters;
    double start, counting_since; /* the second is 0 while the counters stand still */
    struct wrapper_result *result;
    struct testbed_rank *testbed; /* set it on a testbed */
};

/* Call it just before the program starts, which inherits the counters and the library. */
struct profile_listener profile_listener_open(struct arena *arena,
                                              const struct wrapper_orders *orders,
                                              struct counters *counters,
                                              struct wrapper_result *result);
/* Answers one note, if there is any. */
void profile_listener_serve(struct profile_listener *listener);
/* Stops the counters. */
void profile_listener_close(struct profile_listener *listener);

#endif
