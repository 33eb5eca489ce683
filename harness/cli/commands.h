/* The program's commands. Each takes its own name as arguments[0] and returns the exit status. */
#ifndef HARNESS_CLI_COMMANDS_H
#define HARNESS_CLI_COMMANDS_H

#include "common/files.h"
#include "common/status.h"
#include "harness/api/catalog.h"
#include "harness/api/options.h"

int harness_main(const struct catalog *catalog, int count, char **arguments);

int command_run(const struct catalog *catalog, int count, char **arguments);
int command_list(const struct catalog *catalog, int count, char **arguments);
int command_doctor(const struct catalog *catalog, int count, char **arguments);
int command_plot(const struct catalog *catalog, int count, char **arguments);
int command_explain(const struct catalog *catalog, int count, char **arguments);
int command_export(const struct catalog *catalog, int count, char **arguments);
int command_compare(const struct catalog *catalog, int count, char **arguments);
int command_submit(const struct catalog *catalog, int count, char **arguments);
int command_network(const struct catalog *catalog, int count, char **arguments);
int command_history(const struct catalog *catalog, int count, char **arguments);

struct export;
/* `export --format artifact`: a folder with what the artifact appendix of a paper asks for. */
bool export_artifact(const struct export *export, struct error *error);

#endif
