/* What the workers of a launch find out about their nodes and their MPI, before any case. */
#ifndef HARNESS_MEASURE_SURVEY_H
#define HARNESS_MEASURE_SURVEY_H

#include "harness/api/benchmark.h"

/* Collective, in a launch of one job. Returns the kinds in the order of their first nodes. Only the
 * first member's list names their hosts. */
struct node_kinds node_survey(struct arena *arena, const struct context *context);

/* Collective. Finds out what MPI uses, by sending a few messages from the first rank and watching
 * where the bytes go. No setting of the MPI library is consulted. Only the first member's result
 * counts. A simulation and a testbed, whose paths are made up, get NULL. `prices_profile` asks for
 * `bare_memory` too. */
struct mpi_paths *mpi_paths_measure(struct arena *arena, const struct context *context,
                                    bool prices_profile);

/* Collective: reads the root's value into every other rank's, which starts zeroed. */
void broadcast_value(struct arena *arena, const struct team *team, const struct codec *codec,
                     void *value, int root);

#endif
