/* A user's kernel: a shared library built against headroom.h. */
#ifndef HARNESS_USER_KERNEL_FILE_H
#define HARNESS_USER_KERNEL_FILE_H

#include "harness/api/catalog.h"
#include "harness/user/source.h"

struct headroom_kernel;

/* Loads it into this process for good, after checking its header's version and its MPI library. */
const struct headroom_kernel *kernel_file_load(const char *path, struct error *error);
/* Its source, or NULL. A child process does the loading, since that runs the user's
 * code. */
struct source *kernel_file_read(struct arena *arena, const char *path, struct error *error);
/* That child: `headroom inspect PATH`. */
int command_inspect(const struct catalog *catalog, int count, char **arguments);

/* The file of the MPI library that this process runs on; "" if MPI is linked statically. */
const char *own_mpi_library_path(void);

#endif
