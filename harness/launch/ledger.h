/* Decides which records of a run are kept, stores them, and counts each case's launches. */
#ifndef HARNESS_LAUNCH_LEDGER_H
#define HARNESS_LAUNCH_LEDGER_H

#include "harness/cases/cases.h"
#include "harness/launch/launcher.h"
#include "harness/launch/progress.h"
#include "harness/launch/turn.h"
#include "harness/records/run.h"
#include "harness/records/store.h"

/* A case's launches so far. */
struct launch_count {
    const struct record *dropped; /* a program's first launch, if it was repeated; or NULL */
    struct record *profiled;      /* the launch of its own that a costly profile got; or NULL */
    bool is_due_again;            /* the latest launch was not kept */
    int done;                     /* -1 if the case has failed or was skipped */
    bool accused;                 /* its first launch named a host, so there must be a second */
    int repeats; /* of the launch that is due, because another process disturbed it */
};

struct supervision {
    struct arena *arena; /* takes what is added to the run */
    struct cases cases;
    const struct launcher *launcher;
    const struct store *store;
    struct run run;                /* is written first, and kept up to date */
    struct launch_count *launched; /* by case */
    struct turn turn;
    int64_t only; /* if not negative, that case gets one launch and the others none */
};

struct ledger {
    struct supervision *task;
    struct progress_line progress;
    struct error last_complaint;
    int max_repeats;
    bool stays_disturbed; /* repeating did not help, and no launch has been quiet since */
    bool broken;          /* the folder cannot be written */
    struct error *error;
};

struct ledger ledger_open(struct supervision *task, struct error *error);
struct launch_count *ledger_launches(const struct ledger *it, const struct planned_case *item);
int ledger_launches_left(const struct ledger *it, const struct planned_case *item);
/* These three set `broken` and the error if the folder cannot be written. */
void ledger_write_run(struct ledger *it, const char *folder);
void ledger_keep_record(struct ledger *it, const struct planned_case *item, struct record record);
void ledger_keep_binding(struct ledger *it, const struct shape *shape, const struct placed *placed);

#endif
