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
    /* These are on the first rank alone. */
    struct survey_map map;
    double median_rate; /* the median of some paths alone */
    int64_t congested, unresolved;
    /* And these on all: the ends of the slowest path, and of one at that median. */
    int slowest[2], median[2];
};

/* Collective: all rounds, then the doubtful paths alone. */
void survey_links(struct links_survey *survey);

/* Each end calls these three. The answer comes once all messages have arrived. */
void survey_prepare_stream(const struct links_survey *survey, const int ends[2]);
void survey_stream(const struct links_survey *survey, const int ends[2], int64_t messages);
void survey_check_stream(struct links_survey *survey, const int ends[2]);

#endif
