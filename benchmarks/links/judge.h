/* Turns the survey through MPI into the record's map and faults. */
#ifndef BENCHMARKS_LINKS_JUDGE_H
#define BENCHMARKS_LINKS_JUDGE_H

#include "benchmarks/links/survey.h"
#include "harness/api/benchmark.h"

#define MIN_JUDGED_NODES 4

/* Adds details.links and details.nodes, and any faults and warnings. Returns the slowest path,
 * leaving out those that were slow only beside other traffic and were not measured alone. */
const struct path *links_judge(const struct links_survey *survey, const struct node_name *names,
                               struct findings *findings);

#endif
