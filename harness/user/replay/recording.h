/* A recording is one run of a user's code on this host, which leaves a trace of each rank. */
#ifndef HARNESS_USER_REPLAY_RECORDING_H
#define HARNESS_USER_REPLAY_RECORDING_H

#include "harness/launch/launch.h"
#include "harness/user/profile/trace_format.h"

struct recording {
    struct arena arena;
    const char *folder;          /* of the traces; or NULL */
    const struct record *record; /* of that run. The rest counts only if it is ok */
    struct placed *placed;       /* or NULL */
    struct trace_header summary; /* see traces_summarise */
    bool is_program;
};

/* `blank` is as for program_launch. Fails after a signal, or with an error if the run must stop.
 * Release the recording either way. */
bool recording_make(struct recording *recording, const struct launch *blank, const char *run_folder,
                    struct error *error);
/* Removes the traces. Accepts a zeroed struct, and leaves one. */
void recording_release(struct recording *recording);

#endif
