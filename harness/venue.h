/* Where a case runs: the key `on`, and the keys of the network under it. */
#ifndef HARNESS_VENUE_H
#define HARNESS_VENUE_H

#include "harness/shape.h"

/* What its figures are: measured, emulated, simulated or modelled. */
const char *venue_basis(const json_t *params);

/* As shape_resolve, on the nodes that the venue offers. */
bool venue_resolve(const struct benchmark *benchmark, const struct site *site, json_t *params,
                   struct shape *shape, struct error *error);
/* For a resolved case on the testbed. NULL past its limits. */
json_t *venue_testbed_plan(const struct benchmark *benchmark, const json_t *params,
                           const struct shape *shape, struct error *error);

#endif
