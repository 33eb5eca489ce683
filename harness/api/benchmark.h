/* What a benchmark gives the harness, and what the harness gives it. */
#ifndef HARNESS_API_BENCHMARK_H
#define HARNESS_API_BENCHMARK_H

#include "common/phase.h"
#include "common/simd.h"
#include "common/text.h"
#include "harness/api/parameter.h"
#include "harness/api/team.h"
#include "harness/machine/binding.h"

#define MAX_PROBES 8
#define OSU_TITLE "title"
#define NODE_NAME_BYTES 80

struct node_name {
    char text[NODE_NAME_BYTES];
};

/* One worker's view of one case. */
struct context {
    const json_t *params;
    struct team *team; /* every rank of every job; team->group is this job's */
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
    const int *processors_on_host; /* the first processor of each of those members */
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
    /* Optional and untimed, before each sample: poisons the output. */
    void (*reset)(void *state);
    /* Timed. A failure ends the launch. */
    bool (*run)(void *state, int64_t iterations, struct error *error);
    /* Operations in one iteration, where that is not one: a round trip is two messages. */
    int operations_per_iteration;
    double min_sample_seconds; /* where the usual samples would be too short to be fair */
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
};

/* The thing measured, and the probes of the machine that take turns with it. */
struct operations {
    struct operation subject;
    struct operation probes[MAX_PROBES];
    int probe_count;
};

/* Seconds for one operation, as medians of this launch. */
struct timings {
    double subject;
    double own; /* this member's, where `subject` is the slowest one's */
    double probes[MAX_PROBES];
};

struct work {
    double amount; /* of one operation, in `unit` times a second */
    const char *unit;
    double min_seconds;  /* what the least bytes, flops and messages would take */
    const char *limit;   /* memory, cache, flops, network or latency */
    const char *source;  /* measured, or self where our own code sets the peak */
    const char *warning; /* may be NULL */
    /* Optional: the least bytes and flops of one operation. They let the user give `min_rate` and
     * `stated_peak` as a bandwidth or a flop rate. */
    double min_bytes, min_flops;
};

/* Parts of the record that a benchmark adds to. Those of the team's first member are kept. */
struct findings {
    json_t *checks;   /* object */
    json_t *details;  /* object */
    json_t *warnings; /* array */
};

/* What the supervisor knows when it settles a case's keys. */
struct site {
    int nodes;
    int cores_per_node;
    double cache_per_node;
};

struct network;
struct plot_context;
struct schedule;

/* The words for a setting in a legend or a table: {"cycle=fmg", "full multigrid"}. A setting that
 * is only a key covers the key's other values, and a # in its words stands for the value. */
struct wording {
    const char *setting;
    const char *words;
};

struct benchmark {
    const char *name;
    const char *summary;
    const struct parameter *parameters;
    json_t *source; /* NULL if it is built in; see harness/user/source.h */
    /* The separately launched jobs, where there are several, and the key that gives each its ranks.
     * One that is not set takes the value of `ranks`. */
    const char *jobs[MAX_JOBS];
    const char *rank_keys[MAX_JOBS];

    /* The x axis of its figure. */
    const char *size_label;
    bool size_in_bytes;
    double (*size)(const json_t *params);
    bool (*shows_latency)(
        const json_t *params); /* optional: such cases get a figure of times too */

    /* In the commands that read a stored run, all optional. */
    const struct wording *wordings; /* ends with a NULL setting */
    bool measures_ceilings;         /* its rates are the machine's peaks, which the verdict lists */
    const char *size_per_rank_key;  /* the key that sets the size for weak scaling */
    /* Draws its own figures, beside those that every benchmark gets; see output/figures/. */
    bool (*draw_figures)(const struct plot_context *plot, const struct benchmark *benchmark,
                         struct error *error);
    /* A summary entry's line in `export --format osu`: a new object from heading to number.
     * Its member OSU_TITLE, if there is one, is the title line of the block. */
    json_t *(*osu_columns)(const json_t *entry);
    const char *osu_title_key; /* the key whose value heads the block where no key varies */
    /* Whether the case times one message of `size` bytes over one link, which `--fit` can use. */
    bool (*times_one_message)(const json_t *params);

    /* In the supervisor, all optional. `resolve` sets derived keys once ranks and nodes are known,
     * and refuses a combination that makes no sense, which is then skipped. */
    void (*set_defaults)(json_t *params); /* before that: ranks, nodes or threads of its own */
    bool (*resolve)(json_t *params, const struct site *site, struct error *error);
    bool (*shares_memory_with_previous)(const json_t *params, int job);
    bool (*shares_one_launch)(const json_t *params); /* its jobs are parts of one MPI world */
    /* Its ranks are the two ends of one link, so they are bound side by side unless `bind` is
     * given. That also holds for every benchmark of several jobs. */
    bool (*is_one_link)(const json_t *params);
    bool threads_call_mpi; /* with several threads, MPI starts with MPI_THREAD_MULTIPLE */
    bool (*uses_gpu)(const json_t *params); /* its ranks are then bound near the GPUs */
    const struct schedule *schedule;        /* see harness/network/mapped_network.h */
    /* A testbed of its own, with routes, and the node of each member of the team. */
    void (*wire)(const json_t *params, struct network *network, int *node_of_rank);

    /* In the workers. The first two may not communicate: the harness makes the team agree, and
     * skips the case if any member is short of memory or `prepare` refuses. */
    double (*memory_bytes)(const struct context *context);
    bool (*prepare)(const struct context *context, void *state, struct error *error);
    size_t state_bytes; /* the harness allocates the state, zeroed */
    /* Collective: finishes the set-up and lists what to time. A failure ends the launch. */
    bool (*connect)(void *state, struct operations *operations, struct error *error);
    /* Collective, after every sample. All members return the same verdict. */
    bool (*verify)(void *state, struct findings *findings, struct error *error);
    struct work (*work)(const void *state, const struct timings *timings);
    /* Optional and collective: adds details that follow from the timings. A text under `remark` is
     * shown with the case. */
    void (*describe)(void *state, const struct timings *timings, struct findings *findings);
    /* Optional: has the kernel call the hook, or stop when it is NULL. */
    void (*trace)(void *state, const struct phase_hook *hook);
    /* Optional and collective: false where the kernel turned out never to call the hook. */
    bool (*has_phases)(const void *state);
    /* Collective. Accepts a half-built state. */
    void (*release)(void *state);
};

struct suite {
    const char *name;
    const char *summary;
    const char *text;
};

struct catalog;

/* A command takes its own name as arguments[0], and returns the exit status. */
struct command {
    const char *name;
    int (*run)(const struct catalog *catalog, int count, char **arguments);
    const char *usage; /* NULL for one that only headroom itself starts */
    const char *help;
};

/* Everything that the harness can run. The lists end with NULL. */
struct catalog {
    const struct benchmark *const *benchmarks;
    const struct suite *suites;
    const struct command *commands; /* beside the harness's own */
    const struct suite *programs;   /* the program files that headroom ships */
    /* What a user's kernel or program is run by, and the room at the end of `benchmarks` for them.
     * See harness/user/user_benchmarks.h. */
    const struct benchmark *kernel_adapter, *program_probes;
    const struct benchmark **added;
};

/* In any letter case. NULL if there is none. */
const struct benchmark *catalog_benchmark(const struct catalog *catalog, const char *name);
const struct suite *catalog_suite(const struct catalog *catalog, const char *name);
const struct suite *catalog_program(const struct catalog *catalog, const char *name);
/* The name that a mistyped one comes nearest to. */
const char *catalog_nearest(const struct catalog *catalog, const char *typed, bool suites_too);

int benchmark_job_count(const struct benchmark *benchmark);

/* Calls the operation's `reset`, if it has one. */
void operation_reset(const struct operation *operation);
/* Returns the probe's place in timings.probes. */
int operations_add_probe(struct operations *operations, struct operation probe);
/* JSON's null for work with no limit, and NULL if the peak is not finite. */
json_t *peak_json(const struct work *work);
#endif
