/* One rank's trace, mapped into memory. */
#ifndef HARNESS_USER_REPLAY_TRACE_FILE_H
#define HARNESS_USER_REPLAY_TRACE_FILE_H

#include "common/error.h"
#include "harness/user/profile/trace_format.h"

struct trace_file {
    const struct trace_header *header;
    const struct function_name *names;
    const struct traced_group *groups;
    const struct step *steps;
    const int32_t *numbers;
};

bool trace_file_open(struct trace_file *file, const char *folder, int rank, struct error *error);
void trace_file_close(struct trace_file *file);

/* The headers of all ranks as one. The times before and after MPI are the longest, and those of
 * sleep and polling are means. The counts are sums, and the sizes are the largest. */
bool traces_summarise(const char *folder, int ranks, struct trace_header *all, struct error *error);

#endif
