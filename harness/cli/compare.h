#ifndef HARNESS_CLI_COMPARE_H
#define HARNESS_CLI_COMPARE_H

#include "harness/analysis/comparison.h"
#include "harness/cli/commands.h"

/* The options that `compare` and `run --against` share, in this order. */
enum { GATE_FORMAT, GATE_METRIC, GATE_THRESHOLD, GATE_TOLERANCE, GATE_OPTION_COUNT };

#define GATE_OPTIONS                                                                               \
    {"format", required_argument, NULL, 0}, {"metric", required_argument, NULL, 0},                \
        {"threshold", required_argument, NULL, 0},                                                 \
    {                                                                                              \
        "tolerance", required_argument, NULL, 0                                                    \
    }

struct gate_options {
    struct gate gate;
    void (*print)(FILE *out, const struct comparison *comparison);
};

bool gate_options_parse(const char *const options[GATE_OPTION_COUNT], struct gate_options *gating,
                        struct error *error);
/* Prints the comparison, stores it in any folders of `stored_in`, and returns the exit status. */
int compare_folders(const char *base, const char *candidate, const struct gate_options *gating,
                    struct texts stored_in);

#endif
