/* From a case's launches to its entry in the summary. */
#ifndef HARNESS_RECORDS_AGGREGATE_H
#define HARNESS_RECORDS_AGGREGATE_H

#include <jansson.h>

/* `item` is the case as run.json has it. Each record has its median as `seconds`. */
json_t *aggregate_case(const json_t *item, const json_t *records);

#endif
