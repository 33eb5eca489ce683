/* One launch of a user's program. It takes up to three launcher commands: workers that bind
 * themselves and probe the peak, the program on those same processors, and the workers again. */
#ifndef HARNESS_USER_PROGRAM_LAUNCH_H
#define HARNESS_USER_PROGRAM_LAUNCH_H

#include "harness/launch/launch.h"

/* `blank` has only its first group of members set. With `has_profile`, an earlier launch has taken
 * the case's profile, and this one takes none. Returns what a worker's record would hold, and sets
 * *placed to the workers' report, or to NULL if they sent none. Returns NULL after a signal, or
 * with an error if `run_folder` cannot be written. */
struct record *program_launch(struct arena *arena, const struct launch *blank,
                              const char *run_folder, bool has_profile, struct placed **placed,
                              struct error *error);

#endif
