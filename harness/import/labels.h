/* What launchers and logs put before each line of a program's output. */
#ifndef HARNESS_IMPORT_LABELS_H
#define HARNESS_IMPORT_LABELS_H

#include "common/arena.h"

struct labelled_line {
    const char *label; /* names the rank or host that printed it; "" if nothing does */
    char *content;
};

/* Changes the line. Colours, times of day and leading spaces belong to neither part. */
struct labelled_line line_unlabel(struct arena *arena, char *line);

#endif
