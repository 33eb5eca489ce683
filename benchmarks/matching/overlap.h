/* Does a posted receive make progress while the host computes and calls no library? */
#ifndef BENCHMARKS_MATCHING_OVERLAP_H
#define BENCHMARKS_MATCHING_OVERLAP_H

#include "harness/api/benchmark.h"
#include "kernels/matching/pingpong.h"

/* Collective, on a ping-pong with no queue: adds `progress` to the details, and returns the
 * overlap. */
double overlap_measure(struct pingpong *pingpong, struct team *team, struct findings *findings);

#endif
