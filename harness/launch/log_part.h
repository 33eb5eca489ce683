/* launch.log is a series of parts. Each has a heading that names its case and launch. */
#ifndef HARNESS_LAUNCH_LOG_PART_H
#define HARNESS_LAUNCH_LOG_PART_H

#include <stdint.h>

struct log_part {
    int log; /* the open file; or -1 */
    const char *id;
    int launch, repeats; /* as in the case's record */
    const char *step;    /* of the launch; or NULL */
    int64_t bytes;       /* so far */
};

/* The heading comes with the first line, so a part without lines has none. */
void log_part_print(struct log_part *part, const char *line);

#endif
