/* What the machine did to a case while it was measured. The diagnosis reads it, and
 * docs/diagnosis.md describes each member. */
#ifndef HARNESS_API_CONDITIONS_H
#define HARNESS_API_CONDITIONS_H

#include "harness/machine/ports.h"
#include "harness/machine/usage.h"

/* Where the rank ran that fared worst. */
struct worst_rank {
    const char *host;
    int cpu;
};

struct lost_time {
    double seconds;
    double quota_cores; /* of a cgroup that throttles */
    struct worst_rank rank;
};

struct page_conditions {
    struct huge_page_usage usage;
    struct worst_rank rank;
};

struct clock_conditions {
    struct processor_clock clock;
    struct worst_rank rank;
};

/* What a few MPI messages from the first rank to one other showed. */
struct mpi_path {
    double latency, rate, bytes, tcp_bytes;
    struct host_port *port; /* that carried the bytes; or NULL */
    bool shares_memory;
    bool uses_psm3; /* false where that cannot be seen */
};

/* Each is NULL unless the MPI world has a rank there. */
struct mpi_paths {
    struct mpi_path *within_node, *between_nodes;
    struct mpi_path *bare_memory; /* in place of `within_node`, where that went through TCP */
};

/* How the ranks of the first host fill its packages. */
struct package_filling {
    const char *host;
    int ranks, packages, max_ranks_on_package;
};

/* A pointer is NULL where that was not recorded. */
struct conditions {
    double seconds;
    const char *widest_simd;
    struct clock_conditions *clock;
    struct lost_time *runqueue, *steal, *throttling;
    struct page_conditions *huge_pages;
    struct host_ports ports; /* of the first member's node, with what they sent meanwhile */
    struct mpi_paths *mpi;
    struct package_filling *binding;
};

extern const struct codec MPI_PATHS_CODEC, CONDITIONS_CODEC;

/* Whether TCP sockets carried the path's messages. */
static inline bool mpi_path_is_tcp(const struct mpi_path *path)
{
    return path->tcp_bytes >= path->bytes / 2;
}

#endif
