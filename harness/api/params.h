/* The values of one case's keys. Those that every benchmark has are members, and are zero or NULL
 * where they have no value. A benchmark reads its own keys by name. */
#ifndef HARNESS_API_PARAMS_H
#define HARNESS_API_PARAMS_H

#include "harness/api/parameter.h"
#include "harness/machine/binding.h"

/* The enums of keys are in the order of their choices. */
enum backend { BACKEND_NATIVE, BACKEND_TESTBED, BACKEND_SIMGRID, BACKEND_MODEL };
enum job_placement { PLACEMENT_OPEN, PLACEMENT_APART, PLACEMENT_TOGETHER };
enum page_size { PAGES_HUGE, PAGES_NORMAL };
enum scaling { SCALING_UNSAID, SCALING_STRONG, SCALING_WEAK };

extern const char *const BACKEND_NAMES[], *const BIND_POLICIES[], *const SCALING_NAMES[];

#define MAX_LAUNCHES 1000

/* TCP with timestamps on Ethernet, as a shaper counts it. */
#define DEFAULT_PACKET_PAYLOAD 1448
#define DEFAULT_PACKET_HEADER 66
#define MAX_EAGER_LIMIT (64 << 20)

struct stated_rate {
    double value;
    const char *unit; /* as it was typed, such as "B/s"; or NULL */
};

struct params {
    struct settings own;
    struct source *source; /* NULL for a built-in benchmark; see harness/user/source.h */

    int64_t ranks, threads, nodes, ranks_per_node;
    enum job_placement placement;
    enum bind_policy bind;
    enum page_size pages;
    struct named_texts env; /* in the order of the names */
    int64_t launches, priority;
    bool launches_are_auto; /* they were not given as a number; this is not stored */
    double budget, deadline;
    const char *counters;
    struct stated_rate stated_peak, min_rate;
    double min_percent, max_seconds;
    enum scaling scaling;

    enum backend on;
    const char *network, *failed, *slow;
    double link_rate, link_latency, message_overhead;
    int64_t packet_payload, packet_header, cards, eager_limit, rendezvous_trips;
    struct stated_rate compute_rate;
    double node_port_price, switch_port_price, switch_price;

    uint64_t set_to_zero; /* a bit for each key above whose value is zero, and not missing */
};

/* A user's code is not simulated itself, but recorded and replayed. */
static inline bool params_ask_for_forecast(const struct params *params)
{
    return params->source != NULL && params->on == BACKEND_SIMGRID;
}

/* A key that every benchmark takes, and its member. The key's kind gives the member's type. */
struct common_key {
    struct parameter key;
    size_t offset;
    int first_choice; /* the enum's value for the first choice */
};
/* Ends with a NULL name. It is in harness/cases/common_keys.c, since its rows check networks. */
extern const struct common_key COMMON_KEYS[];
/* NULL if there is none. */
const struct common_key *common_key_named(const char *name);
struct value common_key_value(const struct params *params, const struct common_key *common);
/* False if the member cannot hold the value. */
bool common_key_set(struct params *params, const struct common_key *common, struct value value);

/* These take any key, its own or a member. One with no value reads as 0 or NULL, and one that was
 * never declared aborts the program, since a misspelt key must not turn into a wrong number. The
 * key `env` has only param_is_set and param_format. */
struct value param_value(const struct params *params, const char *name);
bool param_is_set(const struct params *params, const char *name);
int64_t param_integer(const struct params *params, const char *name);
double param_number(const struct params *params, const char *name);
const char *param_text(const struct params *params, const char *name);
bool param_is(const struct params *params, const char *name, const char *text);
/* The value's index in `choices`. Aborts if it is not among them. */
int param_choice(const struct params *params, const char *name, const char *const *choices);
/* The key's value as an id spells it. For `env`, that is what follows the first "env.". */
const char *param_format(struct arena *arena, const struct params *params,
                         const struct parameter *key);
/* A text is not copied. */
void param_set(struct params *params, const char *name, struct value value);
/* For a name from a user or a file: whether the case has such a key at all. */
bool param_exists(const struct params *params, const char *name);

/* A copy whose keys can be set without changing the original. */
struct params params_copy(struct arena *arena, const struct params *params);

/* A benchmark's own keys from `keys`, then those that every benchmark takes. NULL past the last. */
const struct parameter *parameter_at(const struct parameter *keys, int index);
/* The same by name, in any letter case. */
const struct parameter *parameter_named(const struct parameter *keys, const char *name);
/* Every key at its default. */
struct params params_defaults(struct arena *arena, const struct parameter *keys);

#endif
