/* Where some nodes of a run differ from the majority. */
#ifndef HARNESS_ANALYSIS_NODE_DIFFERENCES_H
#define HARNESS_ANALYSIS_NODE_DIFFERENCES_H

#include <jansson.h>

/* From run.json's `node_kinds`. Returns an array of objects with a property's `name`, its `usual`
 * value, another `value`, the `hosts` that have that one, and a `text` that says so. */
json_t *node_differences_of(const json_t *run);

#endif
