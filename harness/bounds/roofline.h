/* The ceilings over a workload of one job: its own mix of traffic over its working set, the flop
 * peak, a barrier, and across nodes the network. Each is a probe that takes turns with the
 * workload. */
#ifndef HARNESS_BOUNDS_ROOFLINE_H
#define HARNESS_BOUNDS_ROOFLINE_H

#include "harness/bounds/injection.h"
#include "kernels/execution_context.h"
#include "kernels/stream/mix.h"
#include "kernels/stream/stream.h"

/* Two of the workload's own buffers, private and line-aligned, for the memory probe to use between
 * samples. It only reads `from`. Only the sizes count before roofline_connect. */
struct borrowed_buffers {
    void *to;
    void *from;
    int64_t to_bytes, from_bytes;
};

#define NOTHING_BORROWED ((struct borrowed_buffers){0})
#define NO_BUFFERS_NEEDED ((struct borrowed_buffers){NULL, NULL, INT64_MAX, INT64_MAX})

/* The minimum that one operation needs of the machine, however it is coded. */
struct demand {
    double working_bytes; /* of all ranks */
    double amount;
    const char *unit;
    double bytes;       /* read and written, by all ranks */
    struct traffic mix; /* of those bytes; all zeros stand for the fastest mix */
    double flops;
    bool single_precision;
    double bytes_off_node; /* sent by the busiest node */
    int latencies;         /* messages between nodes that must follow each other */
    int synchronisations;  /* the times that every rank and thread must wait for all others */
};

/* The probes of what does the work, and how much one operation of each does on a rank. */
struct ceilings {
    struct operation copy, flops;
    double copy_bytes; /* unless the probe has an `amount` */
    double flop_count;
    bool in_cache;
};

struct roofline {
    const struct context *context;
    struct demand demand;
    struct pages own; /* for the memory probe, where the borrowed buffers are too small */
    struct mix_probe memory;
    struct stream flops;
    struct injection injection;
    struct ceilings ceilings;
    int copy_probe, flops_probe, barrier_probe;
    bool barrier_by_messages;
};

/* A row for a benchmark's table of keys. */
#define MEANT_FOR_KEY                                                                              \
    {                                                                                              \
        "meant_for", KIND_CHOICE, ROLE_SHORTHAND,                                                  \
            .choices = CHOICES("anything", "memory"),                                              \
            .help = "memory picks a default size beyond the cache, and warns if the size fits it"  \
    }

/* A working set, over all nodes, that is much larger than their caches. */
double bytes_past_cache(const struct params *params, const struct site *site);
void warn_if_meant_for_memory(const struct params *params, bool in_cache,
                              struct findings *findings);

/* For a benchmark that keeps to a small size on a testbed, and has done so. */
void warn_of_testbed_size(const struct params *params, struct findings *findings);

struct execution_context execution_of(const struct context *context);
/* Times a stream, with each of its loops as a candidate. */
struct operation stream_operation(const char *name, struct stream *stream);
/* Collective: whether a working set of all ranks fits the caches of their cores. */
bool fits_in_cache(const struct context *context, double working_bytes);

double roofline_memory_bytes(const struct context *context, const struct demand *demand,
                             struct borrowed_buffers borrowed);
bool roofline_prepare(struct roofline *roofline, const struct context *context,
                      const struct demand *demand, struct borrowed_buffers borrowed,
                      struct error *error);
/* Both are collective. The first adds probes of the processors. The second adds the probes that it
 * is given, such as a device's, and borrows no buffers: prepare it with NO_BUFFERS_NEEDED. */
void roofline_connect(struct roofline *roofline, struct borrowed_buffers borrowed,
                      struct operations *operations);
void roofline_connect_to(struct roofline *roofline, const struct ceilings *ceilings,
                         struct operations *operations);
/* Also adds the demand and its ceilings to the details, and warns if a case meant for memory is
 * not. On a named network nothing is probed, and the work has no bound. */
struct work roofline_work(const struct roofline *roofline, const struct timings *timings,
                          struct findings *findings);
void roofline_release(struct roofline *roofline);

#endif
