/* One launch of a user's program. It takes up to three launcher commands: workers that bind
 * themselves and probe the peak, the program on those same processors, and the workers again. */
#ifndef HARNESS_USER_PROGRAM_LAUNCH_H
#define HARNESS_USER_PROGRAM_LAUNCH_H

#include "harness/launch/launch.h"

/* `blank` has only its first group of members set. Returns what a worker's record would hold, and
 * sets *placed to the workers' message, if they sent one. Returns NULL after a signal, or with an
 * error if `run_folder` cannot be written. */
json_t *program_launch(const struct launch *blank, const char *run_folder, json_t **placed,
                       struct error *error);

#endif
