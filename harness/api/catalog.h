/* Everything that the harness can run. */
#ifndef HARNESS_API_CATALOG_H
#define HARNESS_API_CATALOG_H

#include "harness/api/benchmark.h"

struct suite {
    const char *name;
    const char *summary;
    const char *text;
};

/* The lists end with NULL. */
struct catalog {
    const struct benchmark *const *benchmarks;
    const struct suite *suites;
    const struct suite *programs; /* the program files that headroom ships */
    /* The room at the end of `benchmarks` for users' kernels and programs, and the arena that holds
     * them. See harness/user/user_benchmarks.h. */
    const struct benchmark **added;
    struct arena *arena;
};

/* In any letter case. NULL if there is none. */
const struct benchmark *catalog_benchmark(const struct catalog *catalog, const char *name);
const struct suite *catalog_suite(const struct catalog *catalog, const char *name);
const struct suite *catalog_program(const struct catalog *catalog, const char *name);
/* The name that a mistyped one comes nearest to. */
const char *catalog_nearest(const struct catalog *catalog, const char *typed, bool suites_too);

#endif
