/* What the gate of --against and each of its sides tell each other, in files. A side that is an
 * older release knows none of them, and then both sides take plain launches. */
#ifndef HARNESS_LAUNCH_TURN_H
#define HARNESS_LAUNCH_TURN_H

#include "harness/api/channel.h"

#define TURN_FILE "turn.json" /* in the side's folder, while the gate runs */

/* The orders for one launch. Zeroed, they ask for a plain one. */
struct turn {
    const char *notes; /* a scratch folder of this side, which lasts as long as the gate */
    const char *baton; /* for taking turns sample by sample; or NULL */
    bool skips_probes;
    bool wants_profile; /* even where that costs a launch or a sample of its own */
};
extern const struct codec TURN_CODEC;

/* What a side notes of itself. */
#define SIDE_FILE "side.json"
struct side_facts {
    const char *program, *working_folder;
    const char *search_paths; /* the variables that decide which files a program loads */
};
extern const struct codec SIDE_FACTS_CODEC;

/* In a side: reads any orders in its folder, and then leaves its facts. */
bool turn_take(struct arena *arena, const char *folder, const char *program, struct turn *turn,
               struct error *error);

#endif
