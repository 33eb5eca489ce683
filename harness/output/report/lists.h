/* Lists that give each text once, with the cases that have it. */
#ifndef HARNESS_OUTPUT_REPORT_LISTS_H
#define HARNESS_OUTPUT_REPORT_LISTS_H

#include <jansson.h>
#include <stdio.h>

/* Groups the entries by each text of their array `list`, and those with `status` by their reason.
 */
json_t *lists_group_by_texts(const json_t *entries, const char *list, const char *status);
/* Prints at most `max` groups, and nothing if there are none. Releases the groups. */
void lists_print_groups(FILE *out, const char *heading, json_t *groups, size_t max);

#endif
