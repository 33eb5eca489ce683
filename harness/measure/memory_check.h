/* Whether a case's memory can be had, and whether it came to lie where it should. Both are
 * collective. */
#ifndef HARNESS_MEASURE_MEMORY_CHECK_H
#define HARNESS_MEASURE_MEMORY_CHECK_H

#include "harness/measure/sampling.h"

/* Before the case: fails on all members if a host, a cgroup or a set of memory domains has too
 * little. */
bool memory_check_fit(const struct measurement *measurement, struct error *error);
/* After its samples: warns if a rank's first touch gave it much memory far from its cores. */
void memory_check_domains(struct measurement *measurement);

#endif
