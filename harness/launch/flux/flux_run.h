/* `flux run` as the launcher. Each launcher command is a job of the instance. */
#ifndef HARNESS_LAUNCH_FLUX_FLUX_RUN_H
#define HARNESS_LAUNCH_FLUX_FLUX_RUN_H

#include "harness/launch/launcher_kinds.h"

/* It states the number of ranks itself. */
extern const struct launcher_kind FLUX_LAUNCHER;

/* The commands to try in turn, counting from 0. The words are empty past the last. */
struct texts flux_candidate(struct arena *arena, int candidate);
/* Whether a launcher's words begin with `flux run`. */
bool flux_is_launcher(struct texts words);
/* A job outlives its `flux run`. This adds an option that names the job after the launch's scratch
 * folder, and returns the command that cancels the job of that name. */
struct texts flux_name_job(struct arena *arena, struct texts *words, const char *folder, int job);
/* Fails if Flux would change one of the words that it is to run. */
bool flux_keeps_words(struct texts words, struct error *error);

#endif
