/* Settles where a case's ranks go, on the nodes that its backend offers. */
#ifndef HARNESS_CASES_PLACING_H
#define HARNESS_CASES_PLACING_H

#include "harness/api/benchmark.h"

/* A benchmark's `plan` calls this once it has stated its needs and its own default ranks. It
 * settles ranks, nodes, ranks_per_node, placement and the network's keys, and refuses what the site
 * cannot run. It does nothing to a plan that is placed already. */
bool place_ranks(struct params *params, const struct site *site, struct job_plan *plan,
                 struct error *error);

#endif
