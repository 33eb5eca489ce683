/* The parts of the benchmark `matching`. */
#ifndef BENCHMARKS_MATCHING_MATCHING_H
#define BENCHMARKS_MATCHING_MATCHING_H

#include "harness/api/benchmark.h"
#include "kernels/matching/pingpong.h"
#include "libintercube/intercube.h"

/* A mailbox on libintercube, where each of the two ranks is a program of its own. */
bool intercube_mailbox_holds(int unexpected_entries, struct error *error);
struct mailbox *intercube_mailbox_open(const struct mailbox_settings *settings,
                                       const intercube_options *options, struct error *error);

/* Does a posted receive make progress while the host computes and calls no library? Collective, on
 * a ping-pong with no queue: adds `progress` to the details, and returns the overlap. */
double overlap_measure(struct pingpong *pingpong, struct team *team, struct findings *findings);

#endif
