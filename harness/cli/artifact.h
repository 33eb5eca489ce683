/* `export --format artifact`: a folder with what the artifact appendix of a paper asks for. */
#ifndef HARNESS_CLI_ARTIFACT_H
#define HARNESS_CLI_ARTIFACT_H

#include "harness/output/export/export.h"

bool export_artifact(const struct export *export, struct error *error);

#endif
