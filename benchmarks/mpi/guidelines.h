/* The ways of doing an operation's work with other operations, none of which should be faster. */
#ifndef BENCHMARKS_MPI_GUIDELINES_H
#define BENCHMARKS_MPI_GUIDELINES_H

#include <jansson.h>

/* Returns a record's `details.guidelines`; see harness/analysis/guidelines.h. */
json_t *guidelines_of(const json_t *params);

#endif
