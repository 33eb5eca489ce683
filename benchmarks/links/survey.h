/* Measures the paths between the ranks of a job, which has one on each node. */
#ifndef BENCHMARKS_LINKS_SURVEY_H
#define BENCHMARKS_LINKS_SURVEY_H

#include "common/memory.h"
#include "harness/api/benchmark.h"
#include "kernels/links/paths.h"

struct links_survey {
    const struct context *context;
    int64_t bytes;
    struct pages buffers;
    int64_t wrong_messages;
    /* Only the first rank has these. */
    struct survey_map map;
    double median_rate; /* of one path from each node, each measured alone */
    int64_t congested, unresolved;
    /* All ranks have these: the two ends of the slowest path, and of the median one. */
    int slowest[2], median[2];
};

/* Collective: measures all paths in parallel rounds, and then the suspect ones one at a time. */
void survey_links(struct links_survey *survey);

/* Both ends of a path call these three. A stream ends with a one-byte answer from the receiver. */
void survey_prepare_stream(const struct links_survey *survey, const int ends[2]);
void survey_stream(const struct links_survey *survey, const int ends[2], int64_t messages);
void survey_check_stream(struct links_survey *survey, const int ends[2]);

#endif
