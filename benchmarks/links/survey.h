/* Measures the paths between the ranks of a job, which has one on each node. */
#ifndef BENCHMARKS_LINKS_SURVEY_H
#define BENCHMARKS_LINKS_SURVEY_H

#include "benchmarks/links/probe.h"

/* Only the first rank has it. The caller frees the map's paths. */
struct links_survey {
    struct survey_map map;
    struct retest retest;
};

/* Collective: measures paths in parallel rounds, and then the suspect ones one at a time. A path is
 * slow below `share` of the median. Through a card, only whole nodes are settled. */
struct links_survey survey_links(struct path_probe *probe, int rounds, double share);

#endif
