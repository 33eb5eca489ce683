/* What the benchmarks of separately launched jobs share. */
#ifndef BENCHMARKS_COUPLING_H
#define BENCHMARKS_COUPLING_H

#include "common/memory.h"
#include "harness/api/benchmark.h"
#include "kernels/traffic/traffic.h"
#include "transports/socket.h"

#define LARGEST_PAYLOAD (INT64_C(1) << 40)

struct coupling_buffers {
    struct pages pages;
    struct cold_pool pool;
};

bool coupling_is_pingpong(const struct params *params);
/* For a job plan: libfabric's providers stay loaded, and MPI keeps what a port has connected. */
bool coupling_leaves_traces(const char *transport);
/* The size of one of the two message buffers, and of both. */
int64_t coupling_buffer_bytes(const struct context *context);
double coupling_memory_bytes(const struct context *context);
/* Maps and touches the buffers, and sets all of the traffic but its link and role. */
bool coupling_prepare(const struct context *context, struct coupling_buffers *buffers,
                      struct traffic *traffic, struct error *error);
/* Times traffic, and does nothing in a job whose traffic has neither link nor partner. */
struct operation traffic_operation(const char *name, struct traffic *traffic);

/* Collective: these two join the first `pairs` ranks of jobs `first` and `first + 1`, rank to rank.
 * The others get -1, or NULL. The first job accepts. */
bool coupling_socket(struct team *team, int first, int pairs, const char *transport, int *socket,
                     struct error *error);
bool coupling_link(struct team *team, int first, int pairs, const char *transport,
                   struct link **link, struct error *error);
/* Collective over this job: gives the traffic its libintercube program, partner and rank. */
bool coupling_join(const struct context *context, const char *name, const char *partner,
                   const char *run, const char *transport, struct traffic *traffic,
                   struct error *error);
/* Collective: records the provider, device and port rate of the first link that a member passes,
 * and warns of a faster port that sits unused. Returns the port. */
struct port coupling_describe(struct team *team, const struct link *link, const char *name,
                              struct findings *findings);
/* Collective: records the wrong messages of all jobs, and fails on any. */
bool coupling_verify(struct team *team, int64_t wrong, struct findings *findings,
                     struct error *error);

#endif
