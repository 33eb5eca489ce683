/* Sentences about a run as a whole. The caller frees each; it is empty where the run does not tell.
 */
#ifndef HARNESS_OUTPUT_OVERALL_H
#define HARNESS_OUTPUT_OVERALL_H

#include "harness/api/benchmark.h"
#include "harness/records/summary.h"

/* Whether the run passes, how many cases were measured, and whether a fault was found. */
char *overall_outcome(const struct summary *summary);
char *overall_machine(const json_t *run);
/* The first few ways in which some nodes differ from most. */
char *overall_node_differences(const json_t *run, size_t max);
/* The highest rate that was measured under each of the machine's limits. */
char *overall_peaks(const struct catalog *catalog, const json_t *entries);
/* What MPI appears to use, from the first entry that tells. */
char *overall_mpi(const json_t *entries);
/* The same from a record's conditions.mpi. */
char *overall_mpi_paths(const json_t *paths);

#endif
