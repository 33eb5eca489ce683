/* Tests each network card of nodes that have several, against the same card of the other nodes. */
#ifndef BENCHMARKS_LINKS_CARDS_H
#define BENCHMARKS_LINKS_CARDS_H

#include "benchmarks/links/probe.h"
#include "harness/api/benchmark.h"

/* Collective. The first rank adds details.cards, and any faults and warnings, to the findings. */
void cards_survey(const struct context *context, struct path_probe *probe,
                  struct findings *findings);

#endif
