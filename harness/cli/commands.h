/* The program's commands. Each takes its own name as arguments[0] and returns the exit status. */
#ifndef HARNESS_CLI_COMMANDS_H
#define HARNESS_CLI_COMMANDS_H

#include "harness/api/benchmark.h"

#include <getopt.h>

enum { EXIT_FINE = 0, EXIT_FAILED = 1, EXIT_USAGE = 2, EXIT_UNDECIDED = 3, EXIT_SIGNAL = 128 };

struct command {
    const char *name;
    int (*run)(const struct catalog *catalog, int count, char **arguments);
    const char *usage; /* NULL for one that only headroom itself starts */
    const char *help;
};

int harness_main(const struct catalog *catalog, int count, char **arguments);

int command_run(const struct catalog *catalog, int count, char **arguments);
int command_list(const struct catalog *catalog, int count, char **arguments);
int command_doctor(const struct catalog *catalog, int count, char **arguments);
int command_plot(const struct catalog *catalog, int count, char **arguments);
int command_export(const struct catalog *catalog, int count, char **arguments);
int command_compare(const struct catalog *catalog, int count, char **arguments);
int command_submit(const struct catalog *catalog, int count, char **arguments);
int command_network(const struct catalog *catalog, int count, char **arguments);
int command_testbed(const struct catalog *catalog, int count, char **arguments);
int command_worker(const struct catalog *catalog, int count, char **arguments);

/* Prints one line to standard error, and returns `status`. */
int complain(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* To standard output. Releases the value. */
void json_print_new(json_t *value);

/* As an option's `val`: its value is then a line for each time, for the caller to free. */
enum { OPTION_REPEATS = 1 };

/* Sets values[i] to the argument of options[i], or to "" for a flag, and moves the other arguments
 * to the end, from *first on. */
bool options_parse(int count, char **arguments, const struct option *options, const char **values,
                   int *first, struct error *error);
/* The place of an option's value among `choices`, which end with NULL; 0 if it has none. */
bool option_choice(const char *name, const char *value, const char *const *choices, int *choice,
                   struct error *error);

#endif
