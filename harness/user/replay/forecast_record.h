/* Makes an ordinary record from a recording and its replays. */
#ifndef HARNESS_USER_REPLAY_FORECAST_RECORD_H
#define HARNESS_USER_REPLAY_FORECAST_RECORD_H

#include "harness/network/mapped_network.h"
#include "harness/user/replay/recording.h"
#include "harness/user/replay/replay_files.h"

/* The code is recorded only if its MPI library is of the same family as ours. */
#ifdef OPEN_MPI
#define FOLLOWS_MPICH false
#else
#define FOLLOWS_MPICH true
#endif

/* The record is in the recording's arena. */
const struct record *forecast_record(struct recording *recording, const struct params *params,
                                     const struct mapped_network *mapped,
                                     const struct replay_result *replay,
                                     const struct replay_result *free_replay);

#endif
