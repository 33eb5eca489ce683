/* One fresh start of the jobs of a shape, as the supervisor sees it. */
#ifndef HARNESS_LAUNCH_LAUNCH_H
#define HARNESS_LAUNCH_LAUNCH_H

#include "common/process.h"
#include "harness/cases/cases.h"
#include "harness/launch/launcher.h"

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
    const struct benchmark_case *first; /* of its cases; NULL if it has none */
    int signals;                        /* from signals_open */
    int log;                            /* gets the output of the jobs */

    json_t *program; /* the orders of wrappers, if they start in place of workers; or NULL */
    char *folder;
    json_t *testbed; /* its plan, or NULL */
    struct process holder;
    bool is_unsupported;
    struct error why_unsupported;
    struct launch_job jobs[MAX_JOBS];
    int64_t logged_bytes;
    double trouble_since;
};

enum launch_event {
    LAUNCH_WAITING,     /* nothing has happened yet */
    LAUNCH_MESSAGE,     /* `placed` or `record`; see harness/api/channel.h */
    LAUNCH_BROKEN,      /* a job ended, a worker gave up, or a report was damaged */
    LAUNCH_UNUSABLE,    /* the launcher cannot start this shape, and never will */
    LAUNCH_UNSUPPORTED, /* this machine cannot run this shape, so its cases are skipped */
};

/* The extra time that a job of this size gets to start, and again to finalise. */
double launch_size_seconds(const struct shape *shape);

/* Gives the workers `cases` (see case_json), in a scratch folder made inside `parent_folder`. */
bool launch_start(struct launch *launch, const char *parent_folder, json_t *cases,
                  double start_seconds, struct error *error);
/* Returns by `until`, or as soon as a signal is pending. The caller releases a message. */
enum launch_event launch_next(struct launch *launch, double until, json_t **message,
                              struct error *error);
/* Says which job is missing, for a launch whose jobs have not met in time. */
void launch_explain_delay(const struct launch *launch, double seconds, struct error *error);
/* Ends the jobs and removes the scratch folder. Jobs that are done first get time to finalise. */
void launch_finish(struct launch *launch, bool is_done);

#endif
