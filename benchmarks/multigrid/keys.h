/* What the supervisor needs of multigrid: its keys, and its plan for a model of a network. */
#ifndef BENCHMARKS_MULTIGRID_KEYS_H
#define BENCHMARKS_MULTIGRID_KEYS_H

#include "harness/network/mapped_network.h"
#include "kernels/multigrid/cycle.h"

#define MULTIGRID_TESTBED_N 32 /* its links are slow */

extern const struct parameter MULTIGRID_KEYS[];
extern const struct schedule MULTIGRID_SCHEDULE;

bool multigrid_plan_case(struct params *params, const struct site *site, struct job_plan *plan,
                         struct error *error);
bool multigrid_is_offloaded(const struct params *params);
bool multigrid_is_fourth_order(const struct params *params);
struct smoothing multigrid_smoothing(const struct params *params);

#endif
