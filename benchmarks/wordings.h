/* The words in which figures and LaTeX tables name the benchmarks' keys. */
#ifndef BENCHMARKS_WORDINGS_H
#define BENCHMARKS_WORDINGS_H

#include "harness/api/benchmark.h"

extern const struct wording PEAK_WORDINGS[];
extern const struct wording MULTIGRID_WORDINGS[];
extern const struct wording TRANSPOSE_WORDINGS[];
extern const struct wording MESSAGE_WORDINGS[];
extern const struct wording MATCHING_WORDINGS[];
extern const struct wording MPI_WORDINGS[];
extern const struct wording NOISE_WORDINGS[];
extern const struct wording CONGESTION_WORDINGS[];

#endif
