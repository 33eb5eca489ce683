/* Groups the nodes of a launch into kinds, for run.json's `node_kinds`. */
#ifndef HARNESS_MEASURE_NODE_SURVEY_H
#define HARNESS_MEASURE_NODE_SURVEY_H

#include "harness/api/benchmark.h"

/* Collective, in a launch of one job. Returns the kinds in the order of their first nodes. Only the
 * first member's list names their hosts. */
json_t *node_survey(const struct context *context);

/* Collective: gives every rank of the group the root's value. Releases `value`, which may be NULL.
 */
json_t *json_broadcast(const struct group *group, json_t *value, int root);

#endif
