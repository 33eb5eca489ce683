/* From a case's launches to its entry in the summary. */
#ifndef HARNESS_RECORDS_AGGREGATE_H
#define HARNESS_RECORDS_AGGREGATE_H

#include "harness/records/derivation.h"

/* The entry shares the spec's texts, and has copies of all that it needs of the records. */
struct entry aggregate_case(struct arena *arena, const struct case_spec *spec,
                            struct launch_records launches);

#endif
