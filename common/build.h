/* Facts about this build. */
#ifndef COMMON_BUILD_H
#define COMMON_BUILD_H

#include <jansson.h>

const char *build_version(void);
/* The launcher that belongs to the MPI library built against. */
const char *build_mpiexec(void);
/* The first line of the loaded library's own description. Works without MPI_Init. */
json_t *build_mpi_library(void);
/* Returns an object with the version, commit, modified, compiler, mpicc and flags. */
json_t *build_json(void);

#endif
