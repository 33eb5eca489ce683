/* What a benchmark gives the harness, and what the harness gives it. */
#ifndef HARNESS_API_BENCHMARK_H
#define HARNESS_API_BENCHMARK_H

#include "common/phase.h"
#include "common/simd.h"
#include "common/text.h"
#include "harness/api/job_plan.h"
#include "harness/api/record.h"

#define MAX_PROBES 10
#define NODE_NAME_BYTES 80

struct node_name {
    char text[NODE_NAME_BYTES];
};

/* One worker's view of one case. */
struct context {
    const struct params *params;
    bool is_one_link;  /* as its plan says */
    struct team *team; /* every rank of every job; team->group is this job's */
    /* In a later launch of --against: the file of harness/measure/baton.h or NULL, and whether no
     * peak is wanted. */
    const char *baton;
    bool skips_probes;
    bool profiles_kernel;
    int threads;
    enum simd simd;
    struct caches caches;
    /* A node is a set of ranks that share memory, as MPI sees it. That is usually a whole host. */
    int nodes;
    int node;                           /* numbered from 0 in the order of the team */
    int members_on_node;                /* ranks of all jobs */
    const struct node_name *node_names; /* by node; no two are equal */
    double cache_on_node; /* its part of the last-level cache above the cores in use */
    /* For sharing out a host's devices. `machine` is NULL in a simulation. */
    const struct machine *machine;
    const struct binding *binding; /* where this member runs */
    int members_on_host, place_on_host;
    const int *processors_on_host;   /* the first processor of each of those members */
    const uint64_t *devices_on_host; /* equal for those of them that see the same GPUs */
};

/* Work that some members of a team of one job do while the others are timed. The timing loop starts
 * the clock once each of them has done a burst, and keeps them going until it has stopped. */
struct background_load {
    const struct group *timed; /* all the members that are timed; NULL on the others */
    /* On the others: a short stretch of load. Returns whether to go on, which it must unless a
     * member that it works with has been given `may_stop`. */
    bool (*burst)(void *state, bool may_stop);
    void *state;
};

/* Something that the one timing loop can time. Every member of the team makes each call. */
struct operation {
    const char *name;
    void *state;
    /* Optional: ways to do the same work. The harness tries each before the samples, keeps the
     * fastest and records the name that `choose` returns. */
    int candidates;
    const char *(*choose)(void *state, int candidate);
    /* Optional, where they do unequal amounts in one iteration: that of the chosen one. */
    double (*amount)(const void *state);
    /* Optional and untimed, before each sample: poisons the output. */
    void (*reset)(void *state);
    /* Timed. A failure ends the launch. */
    bool (*run)(void *state, int64_t iterations, struct error *error);
    /* Operations in one iteration, where that is not one: a round trip is two messages. */
    int operations_per_iteration;
    double min_sample_seconds; /* where the usual samples would be too short to be fair */
    bool is_paired; /* the harness sets it where another build takes samples of the same length */
    bool runs_once; /* a sample is one iteration, since a second would not find what reset left */
    /* Optional, for a `run` in which some of the time only keeps the operations apart. The first
     * gives the seconds of the last run that count. The second does the operations with nothing
     * between them, and is what the counters cover. */
    double (*counted_seconds)(const void *state);
    bool (*run_counted_part)(void *state, int64_t iterations, struct error *error);
    /* Optional: in the samples, each iteration is timed apart, and its time for one operation is
     * added here. */
    struct histogram *times;
    const struct background_load *load; /* optional; `run` is not called on those who make it */
    /* Optional, for the breakdown: has the kernel call the hook, or stop when it is NULL. Where it
     * only shows in the samples whether a kernel marks its phases, `marks_phases` says so. */
    void (*trace)(void *state, const struct phase_hook *hook);
    const bool *marks_phases;
};

/* What the timing loop is to do. */
struct operations {
    /* Optional and collective, once before the samples: measures what no sample could, such as
     * every path between the nodes. It gets the workload's state. */
    void (*survey)(void *state, struct findings *findings);
    /* The thing measured. Without a `run`, only the probes are timed, and the case's one sample is
     * the largest of the members' `known_seconds`; or it has none, if those are 0. */
    struct operation subject;
    double known_seconds;
    struct operation probes[MAX_PROBES]; /* of the machine; they take turns with the subject */
    int probe_count;
};

/* Seconds for one operation, as medians of this launch. */
struct timings {
    double subject;
    double probes[MAX_PROBES];
    double own, own_probes[MAX_PROBES]; /* this member's, where those above are the slowest one's */
};

struct work {
    double amount; /* of one operation, in `unit` times a second */
    const char *unit;
    double min_seconds; /* what the least bytes, flops and messages would take; 0 for no peak */
    enum limit limit;
    enum peak_source source;
    const char *definition; /* of the peak; NULL for FIRST_DEFINITION */
    /* Optional: the least bytes and flops of one operation. They let the user give `min_rate` and
     * `stated_peak` as a bandwidth or a flop rate. */
    double min_bytes, min_flops;
    double link_bytes; /* optional: what one operation must send over a single link */
};

/* A benchmark's part in the workers. The harness calls the functions in this order. */
struct workload {
    size_t state_bytes; /* the harness allocates the state, zeroed */
    /* These two may not communicate: the harness makes the team agree, and skips the case if any
     * member is short of memory or `prepare` refuses. The first is optional. */
    double (*memory_bytes)(const struct context *context);
    bool (*prepare)(const struct context *context, void *state, struct error *error);
    /* The rest are collective. This one finishes the set-up, and lists what to time. A failure ends
     * the launch. */
    bool (*connect)(void *state, struct operations *operations, struct error *error);
    /* After every sample of the subject. All members return the same verdict. */
    bool (*verify)(void *state, struct findings *findings, struct error *error);
    /* Gives the work and its bound, and adds the details that follow from the timings. */
    struct work (*work)(void *state, const struct timings *timings, struct findings *findings);
    /* Optional. Accepts a half-built state. */
    void (*release)(void *state);
};

struct benchmark;
struct entry;
struct plot_context;

/* A case's line in `export --format osu`. */
struct osu_line {
    const char *title;       /* of its block; may be NULL */
    struct settings columns; /* from heading to number */
};

/* A benchmark's part in the commands that read a stored run. Every member is optional. */
struct presentation {
    /* The x axis of its figure. Without these, that is its first key with ROLE_SIZE. */
    const char *size_label;
    bool size_in_bytes;
    double (*size)(const struct params *params);
    bool (*shows_latency)(const struct params *params); /* such cases get a figure of times too */
    bool measures_ceilings; /* its rates are the machine's peaks, which the verdict lists */
    /* Draws its own figures, beside those that every benchmark gets; see output/figures/. */
    bool (*draw_figures)(const struct plot_context *plot, const struct benchmark *benchmark,
                         struct error *error);
    struct osu_line (*osu_line)(struct arena *arena, const struct entry *entry);
    const char *osu_title_key; /* the key whose value heads the block where no key varies */
    /* Whether the case times one message of its size over one link, which `--fit` can use. */
    bool (*times_one_message)(const struct params *params);
};

struct benchmark {
    const char *name, *summary;
    const struct parameter *keys;
    /* Optional, in the supervisor: states what the case needs, calls place_ranks, and settles the
     * keys that depend on the ranks. It refuses a combination that makes no sense, which is then
     * skipped. */
    bool (*plan)(struct params *params, const struct site *site, struct job_plan *plan,
                 struct error *error);
    struct workload workload;
    const struct schedule *schedule; /* optional; see harness/network/mapped_network.h */
    struct presentation presentation;
    struct source *source; /* NULL if it is built in; see harness/user/source.h */
};

/* Where the case stands on the x axis; 0 if it has no size. */
double benchmark_size(const struct benchmark *benchmark, const struct params *params);

/* Calls the operation's `reset`, if it has one. */
void operation_reset(const struct operation *operation);
/* Returns the probe's place in timings.probes. */
int operations_add_probe(struct operations *operations, struct operation probe);
/* NULL for work that has no bound. */
struct peak *work_peak(struct arena *arena, const struct work *work);

#endif
