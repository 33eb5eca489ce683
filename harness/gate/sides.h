/* The two sides of --against, and how each is made to take a turn: one launch of one case, as
 * `run --turn PAIRING:CASE ...`. */
#ifndef HARNESS_GATE_SIDES_H
#define HARNESS_GATE_SIDES_H

#include "harness/launch/turn.h"
#include "harness/records/summary.h"

enum { BASE, NEW, SIDES };

struct side {
    const char *script;  /* for the shell, which gets `program` as $0 and then headroom's words */
    const char *program; /* a headroom */
    const char *working_folder; /* or NULL for ours */
    struct texts arguments;     /* of `run` */
    const char *folder, *notes; /* of its run; and as in struct turn */
    struct summary summary;     /* as of the last sides_read */
    struct side_facts facts;    /* zeroed for an older release */
};

struct sides {
    struct arena *arena;
    struct side of[SIDES];
    const char *pairing;
    /* The base is a folder, or a command that does no more than enter one and start a headroom. */
    bool is_plain;
    int status; /* to exit with after a failure */
};

/* Sets how the sides start. `against` is a folder, or a command for the shell. */
void sides_choose(struct sides *sides, const char *program, const char *against);
bool sides_check_base(struct sides *sides, const char *against, double deadline,
                      struct error *error);
/* Reads both runs as they stand. One that has not begun is left empty. */
bool sides_read(struct sides *sides, struct error *error);
void sides_release(struct sides *sides);

/* Launches the case at `places[side]` on each side where that is not negative, `first` first. With
 * `takes_turns`, the launches run side by side, and it is cleared if that cannot work. `deadline`
 * is the case's. */
bool sides_launch(struct sides *sides, const int64_t places[SIDES], int first, struct turn turn,
                  bool *takes_turns, double deadline, struct error *error);

#endif
