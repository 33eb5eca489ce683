/* What a benchmark adds to its record beside the times: checks, details and warnings. */
#ifndef HARNESS_API_FINDINGS_H
#define HARNESS_API_FINDINGS_H

#include "common/value.h"
#include "harness/api/warning.h"

struct checks {
    struct settings figures; /* for each, more is worse */
    struct texts *outliers;  /* the hosts that it names; NULL unless the benchmark judges hosts */
};

enum fault_kind { FAULT_NODE, FAULT_PART, FAULT_NOISE, FAULT_PATH };

/* The harness accuses a host only of a fault that repeats; see harness/records/faults.h. */
struct fault {
    enum fault_kind kind;
    struct texts hosts; /* a path has two */
    const char *part;   /* such as "card eth1"; or NULL */
    const char *text;
};
struct faults LIST(struct fault);

/* A case's least work, and the ceilings that were measured for it. */
struct roofline_details {
    double flops, bytes, flop_rate;
    double copy_rate; /* of the memory probe, whatever its mix */
    bool in_cache, single_precision;
};

/* A network's parts, as built. */
struct network_parts {
    int nodes, switches, ports_per_switch, switch_ports, ports_per_node, cables;
};

struct level_hops {
    double mean;
    int most;
};

struct network_details {
    struct network_parts parts;
    double cost; /* 0 where no price was given */
    struct hops LIST(struct level_hops) hops;
};

/* What one link carried in one direction, while a user's code ran once. */
struct link_load {
    const char *from, *to; /* such as node0 and switch1 */
    double bytes;          /* of MPI's messages with their envelopes */
    double wire_bytes;     /* on a testbed, the same with the packets' headers; else 0 */
};
struct link_loads LIST(struct link_load);

/* Of a user's code that was recorded here, and replayed on the case's network. */
struct forecast_details {
    double free_seconds; /* the case's time on a network that costs nothing */
    const char *covers;  /* the part of the program that the time is of, such as "the whole run" */
    const char *algorithms; /* the MPI library whose collectives were followed */
    int64_t record_bytes;
    struct texts leaves_out; /* whole sentences */
};

struct device_details {
    const char *name;
    struct carried other;
};

struct host_parts {
    const char *host;
    struct numbers rates;
};

struct card_rates {
    const char *name, *transport;
    double median_rate;
    struct named_numbers nodes; /* each host's rate; NaN where it has none */
    struct carried cpus;
};

/* The smallest measured case that has the `equal` keys and the size `at_least`, and is otherwise
 * the same as the record's own. Stored as {"equal": {"op": "bcast"}, "at_least": {"bytes": 64}}. */
struct guideline_part {
    struct named_texts equal;
    struct settings at_least;
};
/* Another way to do a case's work, which should be no faster. The times of its parts add up. */
struct guideline LIST(struct guideline_part);

/* The members are those that the harness reads. Each is zero where the case has none. */
struct details {
    const char *remark; /* is shown with the case */
    struct roofline_details *roofline;
    struct network_details *network;
    struct link_loads link_loads; /* those that carried anything */
    struct forecast_details *forecast;
    struct device_details *device;
    struct guidelines LIST(struct guideline) guidelines;

    /* Of a benchmark that judges hosts. */
    struct faults faults;
    struct named_numbers nodes; /* each host's rate */
    struct parts_of_hosts LIST(struct host_parts) parts;
    const char *part_name;
    struct cards_rates LIST(struct card_rates) cards;

    double working_bytes; /* of a user's code: the data of all ranks that its probe stands for */
    /* Only in the record of a program's probes: what an MPI process holds before it has data. */
    double idle_anonymous_bytes, idle_mapped_bytes;
    /* Of a user's program, whose peak is probed before and after it. */
    double wall_seconds, peak_before, peak_after;
    const char *peak_timing;
    const char *files_written; /* a few of those that it left in the working folder */

    struct carried testbed;
    struct carried own; /* an object with all other members */
};

extern const struct codec CHECKS_CODEC, FAULTS_CODEC, DETAILS_CODEC;

/* Every member of the team fills one in, and the first member's is kept. */
struct findings {
    struct arena *arena; /* lasts until the record has been sent */
    struct checks checks;
    struct text_index named_hosts; /* the outliers */
    struct details details;
    json_t *own_details; /* an object, which becomes details.own */
    struct warnings warnings;
    const char *refusal; /* why the time must not count, so that the case is skipped; or NULL */
    /* As in struct record. */
    struct profile *profile;
    const char *no_profile;
    double peak_memory_bytes, runtime_memory_bytes;
};

/* Sets a check that counts what was wrong, or one that measures an error. The name is not copied.
 */
void findings_count(struct findings *findings, const char *check, int64_t count);
void findings_measure(struct findings *findings, const char *check, double value);
#define findings_warn(findings, ...)                                                               \
    warnings_add((findings)->arena, &(findings)->warnings, __VA_ARGS__)

/* A benchmark that judges hosts has this key. The choices are "fail" and "warn", the default first.
 */
#define OUTLIERS_KEY(usual, other)                                                                 \
    {                                                                                              \
        "outliers", KIND_CHOICE, ROLE_CONTROL,                                                     \
            .choices = CHOICES(usual, other),                                                      \
            .help = "whether a named node fails the run or only warns"                             \
    }

struct params;
/* False for a case without that key. */
bool outliers_fail_run(const struct params *params);

#endif
