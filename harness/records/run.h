/* run.json: what was run, by which build, on what. docs/format.md describes its fields. */
#ifndef HARNESS_RECORDS_RUN_H
#define HARNESS_RECORDS_RUN_H

#include "common/build.h"
#include "harness/api/channel.h"
#include "harness/cases/case.h"

#include <string.h>

/* One arrangement of ranks that was launched. */
struct launch_binding {
    struct rank_bindings ranks;
    const char *mpi_library;
    int threads;
    const char *bind; /* NULL in a run of release 0.1.0 */
};

/* One `--resume`. */
struct resumption {
    const char *time, *host, *job_id;
    struct texts hosts;
    struct named_texts environment;
};

struct imported_file {
    const char *file, *sha256;
};

/* A text is NULL where the run does not have it. An imported run has nothing about the machine. */
struct run {
    int format;
    bool completed;
    const char *started, *finished;
    struct texts command;
    int64_t seed;
    struct resumptions LIST(struct resumption) resumed;
    struct build build;
    const char *mpi_library;
    struct texts launcher;
    const char *host;
    struct texts hosts;
    const char *job_id, *modules;
    const char *kernel, *governor,
        *huge_pages; /* these and `topology`: of the first kind of node */
    struct node_topology *topology;
    struct named_texts environment;
    struct node_kinds node_kinds;
    struct launch_bindings LIST(struct launch_binding) bindings;
    const char *pairing;            /* a token that the two sides of one --against share */
    struct numbers identical_cases; /* of its new side: the places of those whose base is a copy */
    struct named_texts tags;
    struct imported_files LIST(struct imported_file) imported;
    struct case_specs cases;
};

extern const struct codec RUN_CODEC, LAUNCH_BINDING_CODEC;

/* This ends the pairing of runs whose cases were launched until they were decided. Their key
 * `launches` is then only a limit. */
#define OPEN_ENDED_MARK "+auto"

static inline bool run_is_open_ended(const struct run *run)
{
    return run->pairing != NULL && strstr(run->pairing, OPEN_ENDED_MARK) != NULL;
}

static inline int run_node_count(const struct run *run)
{
    return run->hosts.count > 1 ? (int)run->hosts.count : 1;
}

/* Zeroed where the run has none. */
static inline struct node_topology run_topology(const struct run *run)
{
    return run->topology != NULL ? *run->topology : (struct node_topology){0};
}

#endif
