/* Sentences about a run as a whole. Each is empty where the run does not tell. */
#ifndef HARNESS_OUTPUT_OVERALL_H
#define HARNESS_OUTPUT_OVERALL_H

#include "harness/records/summary.h"

/* Its verdict, how many cases were measured, and whether a fault was found. */
const char *overall_outcome(struct arena *arena, const struct summary *summary);
/* The first few reasons why it fails or is undecided. */
const char *overall_reasons(struct arena *arena, const struct summary *summary, int64_t max);
const char *overall_machine(struct arena *arena, const struct run *run);
/* The first few ways in which some nodes differ from most. */
const char *overall_node_differences(struct arena *arena, const struct run *run, int64_t max);
/* The highest rate that was measured under each of the machine's limits. */
const char *overall_peaks(struct arena *arena, const struct catalog *catalog,
                          struct entries entries);
/* What MPI appears to use, from the first entry that tells. */
const char *overall_mpi(struct arena *arena, struct entries entries);
/* The same from a record's conditions.mpi, which may be NULL. */
const char *overall_mpi_paths(struct arena *arena, const struct mpi_paths *paths);

#endif
