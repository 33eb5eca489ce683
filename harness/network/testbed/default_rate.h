/* The rate of a testbed's links, for a case that has a schedule and names no rate. */
#ifndef HARNESS_NETWORK_TESTBED_DEFAULT_RATE_H
#define HARNESS_NETWORK_TESTBED_DEFAULT_RATE_H

#include "harness/network/mapped_network.h"

/* The keys' `link_rate` if two cores can be expected to fill such links, and otherwise a lower
 * one. It depends on the keys alone. */
double testbed_default_rate(const struct benchmark *benchmark, const struct params *params);

#endif
