#include "harness/launch/log_part.h"

#include "common/numbers.h"

#include <stdio.h>

#define MAX_PART_BYTES MEBI

static void print_heading(const struct log_part *part)
{
    dprintf(part->log, "==> launch %d", part->launch);
    if (part->repeats > 0)
        dprintf(part->log, ", repeat %d", part->repeats);
    if (part->step != NULL)
        dprintf(part->log, " (%s)", part->step);
    dprintf(part->log, " of %s\n", part->id);
}

void log_part_print(struct log_part *part, const char *line)
{
    if (part->log < 0 || part->bytes >= MAX_PART_BYTES)
        return;
    if (part->bytes == 0)
        print_heading(part);
    part->bytes += larger(1, dprintf(part->log, "%s\n", line));
    if (part->bytes >= MAX_PART_BYTES)
        dprintf(part->log, "(The rest of this part is left out, since it has reached 1 MiB.)\n");
}
