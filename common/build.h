/* Facts about this build. */
#ifndef COMMON_BUILD_H
#define COMMON_BUILD_H

#include "common/codec.h"

struct build {
    const char *version;
    const char *commit; /* NULL outside a git checkout */
    bool modified;      /* since that commit */
    const char *compiler, *mpicc, *flags;
    const char *digest; /* of the executable, in a run that it measured; else NULL */
};

extern const struct codec BUILD_CODEC;

/* With no digest. */
struct build build_describe(struct arena *arena);
const char *build_version(void);
/* The launcher that belongs to the MPI library built against. */
const char *build_mpiexec(void);
/* The path of a file that was built or installed with the running executable; or NULL. */
const char *build_companion(struct arena *arena, const char *name);
/* The first line of the loaded library's own description. Works without MPI_Init. */
const char *build_mpi_library(struct arena *arena);

#endif
