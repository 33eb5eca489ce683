/* One fresh start of the jobs of a shape, seen from the supervisor. */
#ifndef HARNESS_LAUNCH_LAUNCH_H
#define HARNESS_LAUNCH_LAUNCH_H

#include "harness/cases/cases.h"
#include "harness/launch/launcher.h"

struct launch_job {
    struct process process;
    bool greeted;
    struct error abort_reason; /* these are empty until there is something to say */
    struct error clue;         /* the most telling line of other output */
    int clue_weight;
};

/* Set the first group of members, and leave the rest zero. */
struct launch {
    const struct launcher *launcher;
    struct shape shape;
    const struct benchmark_case *first; /* of its cases; NULL if it has none */
    int signals;                        /* from signals_open */
    int log;                            /* gets all other output of the jobs */

    char *folder;
    json_t *testbed; /* its plan, or NULL */
    struct process holder;
    bool lacks_backend;
    struct error lack;
    struct launch_job jobs[MAX_JOBS];
    int64_t logged_bytes;
    double trouble_since;
};

enum news {
    NEWS_NONE,
    NEWS_MESSAGE,  /* `placed` or `record` */
    NEWS_BROKEN,   /* a job ended, or a worker gave up */
    NEWS_UNUSABLE, /* the launcher cannot start this shape, and never will */
    NEWS_LACKING,  /* this machine cannot run this shape */
};

/* Gives the workers `cases` (see case_json), in a scratch folder made inside `parent_folder`. */
bool launch_start(struct launch *launch, const char *parent_folder, json_t *cases,
                  double start_seconds, struct error *error);
/* Returns by `until`, or as soon as a signal is pending. The caller releases a message. */
enum news launch_next(struct launch *launch, double until, json_t **message, struct error *error);
/* Says who is missing, for a launch that is late before its jobs have met. */
void launch_explain_delay(const struct launch *launch, double seconds, struct error *error);
/* Gives the jobs `grace_seconds` to end by themselves, ends them, and removes the scratch folder.
 */
void launch_finish(struct launch *launch, double grace_seconds);

#endif
