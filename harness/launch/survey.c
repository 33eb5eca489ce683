#include "harness/launch/survey.h"

#include "common/clock.h"
#include "common/signals.h"
#include "harness/launch/launch.h"

#include <unistd.h>

#define START_SECONDS 60

static bool survey_once(struct launcher *launcher, const char *folder, json_t **mpi_paths,
                        struct error *error)
{
    const int nodes = launcher->site.nodes;
    struct launch launch = {
        .launcher = launcher,
        .shape = {.jobs = 1, .ranks = {nodes > 1 ? nodes : 2}, .threads = 1, .nodes = nodes},
        .signals = signals_open(),
        .log = -1};
    const double seconds = START_SECONDS + launch_size_seconds(&launch.shape);
    json_t *const no_cases = json_array();
    json_t *placed = NULL;
    enum launch_event event = LAUNCH_BROKEN;
    if (launch_start(&launch, folder, no_cases, seconds, error))
        event = launch_next(&launch, clock_seconds() + seconds, &placed, error);
    if (event == LAUNCH_WAITING)
        launch_explain_delay(&launch, seconds, error);
    if (event == LAUNCH_MESSAGE && launcher_reaches_other_hosts(launcher))
        launcher_set_node_kinds(launcher, json_incref(json_object_get(placed, "node_kinds")));
    if (event == LAUNCH_MESSAGE && mpi_paths != NULL)
        *mpi_paths = json_incref(json_object_get(placed, "mpi_paths"));
    launch_finish(&launch, event == LAUNCH_MESSAGE);
    close(launch.signals);
    json_decref(placed);
    json_decref(no_cases);
    return event == LAUNCH_MESSAGE;
}

bool survey_nodes(struct launcher *launcher, const char *folder, json_t **mpi_paths,
                  struct error *error)
{
    if (survey_once(launcher, folder, mpi_paths, error))
        return true;
    struct error later;
    for (int candidate = 1; signals_pending() == 0 && launcher_take_candidate(launcher, candidate);
         candidate++) {
        if (survey_once(launcher, folder, mpi_paths, &later))
            return true;
    }
    if (launcher->may_choose)
        error_set(error,
                  "neither srun nor mpiexec starts one MPI job here; name a launcher in MPIEXEC. "
                  "With srun, %s",
                  error->text);
    return false;
}
