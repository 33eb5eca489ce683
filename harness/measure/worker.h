/* The command `headroom worker`, which the supervisor starts as every rank of a launch. */
#ifndef HARNESS_MEASURE_WORKER_H
#define HARNESS_MEASURE_WORKER_H

#include "harness/api/benchmark.h"

int command_worker(const struct catalog *catalog, int count, char **arguments);

#endif
