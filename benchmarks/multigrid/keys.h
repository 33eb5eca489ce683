/* What the supervisor needs of multigrid: its keys, and its plan for a model of a network. */
#ifndef BENCHMARKS_MULTIGRID_KEYS_H
#define BENCHMARKS_MULTIGRID_KEYS_H

#include "harness/network/mapped_network.h"
#include "kernels/multigrid/cycle.h"

#define MULTIGRID_TESTBED_N 32 /* its links are slow */

extern const struct parameter MULTIGRID_PARAMETERS[];
extern const struct schedule MULTIGRID_SCHEDULE;

bool multigrid_resolve(json_t *params, const struct site *site, struct error *error);
double multigrid_size(const json_t *params);
bool multigrid_is_offloaded(const json_t *params);
bool multigrid_is_fourth_order(const json_t *params);
struct smoothing multigrid_smoothing(const json_t *params);

#endif
