/* `on=simgrid` for a user's code. It is recorded once for all cases that differ only in their
 * networks, and the recording is replayed under SimGrid for each. */
#ifndef HARNESS_USER_REPLAY_FORECAST_H
#define HARNESS_USER_REPLAY_FORECAST_H

#include "harness/user/replay/recording.h"
#include "harness/user/replay/replay_files.h"

/* What the cases of one shape share in one launch. It starts zeroed. */
struct forecaster {
    struct recording recording;
    const struct replay_result *free_replay; /* on a network that costs nothing */
};

/* Returns the case's record, as program_launch does. It lasts as long as the forecaster does. */
const struct record *forecast_launch(struct forecaster *forecaster, const struct launch *blank,
                                     const char *run_folder, struct error *error);

#endif
