/* The launch that asks the compute nodes what they are, before any case is planned. */
#include "harness/launch/launch.h"

#include "common/clock.h"
#include "common/signals.h"

#include <unistd.h>

#define START_SECONDS 60

static const struct placed *survey_once(struct arena *arena, struct launcher *launcher,
                                        const char *folder, struct error *error)
{
    const int nodes = launcher->site.nodes;
    struct launch launch = {
        .launcher = launcher,
        .shape = {.jobs = 1, .ranks = {nodes > 1 ? nodes : 2}, .threads = 1, .nodes = nodes},
        .signals = signals_open(),
        .part.log = -1};
    const double seconds = START_SECONDS + launch_size_seconds(&launch.shape);
    struct report *report = NULL;
    enum launch_event event = LAUNCH_BROKEN;
    if (launch_start(&launch, folder, (struct ordered_cases){0}, seconds, error))
        event = launch_next(arena, &launch, clock_seconds() + seconds, &report, error);
    if (event == LAUNCH_WAITING)
        launch_explain_delay(&launch, seconds, error);
    const struct placed *const placed = event == LAUNCH_MESSAGE ? report->placed : NULL;
    if (placed != NULL && launcher_reaches_other_hosts(launcher))
        launcher_set_node_kinds(launcher, placed->node_kinds);
    launch_finish(&launch, placed != NULL);
    close(launch.signals);
    return placed;
}

const struct placed *survey_nodes(struct arena *arena, struct launcher *launcher,
                                  const char *folder, struct error *error)
{
    const struct placed *placed = survey_once(arena, launcher, folder, error);
    for (int candidate = 1; placed == NULL && signals_pending() == 0 &&
                            launcher_take_candidate(arena, launcher, candidate);
         candidate++)
        placed = survey_once(arena, launcher, folder, &(struct error){0});
    if (placed == NULL && launcher->may_choose)
        error_set(error,
                  "neither srun nor mpiexec starts one MPI job here; name a launcher in MPIEXEC. "
                  "With srun, %s",
                  error->text);
    return placed;
}
