/* The formats of `headroom export`. Adding one is a function here and a line in
 * harness/cli/export.c. */
#ifndef HARNESS_OUTPUT_EXPORT_EXPORT_H
#define HARNESS_OUTPUT_EXPORT_EXPORT_H

#include "harness/api/benchmark.h"
#include "harness/records/summary.h"

#include <stdio.h>

#define MAX_EXPORTED_RUNS 4

struct export
{
    const struct catalog *catalog;
    const struct summary *summary; /* of each run; only LaTeX takes more than one */
    int run_count;
    const json_t *labels;
    const char *folder;    /* of the first run */
    const char *figures;   /* the folder that `plot` wrote, or NULL for that of the run */
    const char *out;       /* for a format that is a folder */
    const json_t *aliases; /* for host and user names, with --anonymous; else NULL */
};

bool export_osu(const struct export *export, struct error *error);
bool export_bencher(const struct export *export, struct error *error);
bool export_github(const struct export *export, struct error *error);
bool export_latex(const struct export *export, struct error *error);

#endif
