/* One fresh start of the jobs of a shape, as the supervisor sees it. */
#ifndef HARNESS_LAUNCH_LAUNCH_H
#define HARNESS_LAUNCH_LAUNCH_H

#include "common/process.h"
#include "harness/api/channel.h"
#include "harness/cases/cases.h"
#include "harness/launch/launcher.h"
#include "harness/launch/log_part.h"
#include "harness/launch/turn.h"
#include "harness/measure/worker.h"

/* One launcher command and the ranks that it starts. */
struct launch_job {
    struct process process;
    struct report_channel channel;
    bool has_started;
    bool has_given_up;
    struct error reason_given;
    struct error clue; /* the most telling line of its output, or empty */
    int clue_weight;
};

/* Set the first group of members, and leave the rest zero. */
struct launch {
    const struct launcher *launcher;
    struct shape shape;
    const struct planned_case *first; /* of its cases; NULL if it has none */
    struct turn turn;
    bool records;         /* the ranks of a case of on=simgrid really run, to leave their traces */
    int signals;          /* from signals_open */
    struct log_part part; /* gets the output of the jobs */

    const struct wrapper_orders *program; /* if wrappers start in place of workers; or NULL */
    struct arena arena;
    char *folder;
    struct testbed_plan *testbed; /* or NULL */
    struct process holder;
    bool is_unsupported;
    struct error why_unsupported;
    struct launch_job jobs[MAX_JOBS];
    double trouble_since;
};

enum launch_event {
    LAUNCH_WAITING,     /* nothing has happened yet */
    LAUNCH_MESSAGE,     /* a report with `placed` or `record` */
    LAUNCH_BROKEN,      /* a job ended, a worker gave up, or a report was damaged */
    LAUNCH_UNUSABLE,    /* the launcher cannot start this shape, and never will */
    LAUNCH_UNSUPPORTED, /* this machine cannot run this shape, so its cases are skipped */
};

/* The extra time that a job of this size gets to start, and again to finalise. */
double launch_size_seconds(const struct shape *shape);

/* Gives the workers their orders for `cases`, in a scratch folder made inside `parent_folder`. */
bool launch_start(struct launch *launch, const char *parent_folder, struct ordered_cases cases,
                  double start_seconds, struct error *error);
/* Returns by `until`, or as soon as a signal is pending. With LAUNCH_MESSAGE, *report is in the
 * arena. */
enum launch_event launch_next(struct arena *arena, struct launch *launch, double until,
                              struct report **report, struct error *error);
/* Says which job is missing, for a launch whose jobs have not met in time. */
void launch_explain_delay(const struct launch *launch, double seconds, struct error *error);
/* For a launch of one case: its record, with *placed set on the way. Without one, it sets the
 * case's status and the reason. */
const struct record *launch_await_record(struct arena *arena, struct launch *launch, double seconds,
                                         struct placed **placed, enum status *status,
                                         struct error *error);
/* Ends the jobs and removes the scratch folder. Jobs that are done first get time to finalise. */
void launch_finish(struct launch *launch, bool is_done);

/* Tries the launcher, and asks the compute nodes what they are. It starts one MPI world with a rank
 * on each node, or two ranks on a single node. In a Slurm job it keeps the first launcher that can:
 * srun with each PMI in turn, then mpiexec. The workers' report sets the launcher's `node_kinds`
 * and `site`. Every node must see `folder`. Returns that report, or NULL. */
const struct placed *survey_nodes(struct arena *arena, struct launcher *launcher,
                                  const char *folder, struct error *error);

#endif
