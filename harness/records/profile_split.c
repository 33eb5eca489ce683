/* Splits a profile's time in MPI. What the links need is modelled from the latency and the rate
 * that the launch measured, and the waiting is measured. Neither may pass what the calls took. A
 * forecast has both from its two replays. */
#include "harness/records/derivation.h"

#include "common/numbers.h"

#include <math.h>

/* The link between two ranks of a node. TCP is no link of the machine there. */
static const struct mpi_path *near_link(const struct mpi_paths *paths)
{
    return paths->bare_memory != NULL   ? paths->bare_memory
           : paths->within_node != NULL ? paths->within_node
                                        : paths->between_nodes;
}

/* A message keeps both its sender and its receiver for its one-way time. */
static double seconds_on(const struct mpi_path *link, const struct call_size *size)
{
    return link != NULL ? 2 * (size->messages * link->latency + size->message_bytes / link->rate)
                        : 0;
}

static double needed_seconds(const struct profile *profile, const struct mpi_paths *paths,
                             enum call_kind kind, const struct call_size *size)
{
    const double far_share = paths->between_nodes == NULL ? 0
                             : kind == CALL_COLLECTIVE || profile->off_node_share == 0
                                 ? profile->nodes > 1
                                 : profile->off_node_share;
    return (1 - far_share) * seconds_on(near_link(paths), size) +
           far_share * seconds_on(paths->between_nodes, size);
}

static void scale_links(struct profile *profile, bool collectives_too, double factor)
{
    FOR_EACH (struct profiled_function, function, profile->calls) {
        function->totals.link_seconds = 0;
        FOR_EACH (struct call_size, size, function->sizes) {
            size->totals.link_seconds *=
                collectives_too || function->kind != CALL_COLLECTIVE ? factor : 1;
            function->totals.link_seconds += size->totals.link_seconds;
        }
    }
}

/* Sums over the ranks. A message is paid for in the call that waits for it, so all calls but the
 * blocking collectives share one limit. */
static double price_links(struct profile *profile, const struct mpi_paths *paths,
                          double max_seconds)
{
    double collectives = 0;
    double needed = 0;
    double taken = 0;
    FOR_EACH (struct profiled_function, function, profile->calls) {
        FOR_EACH (struct call_size, size, function->sizes) {
            struct call_totals *const totals = &size->totals;
            totals->link_seconds = needed_seconds(profile, paths, function->kind, size);
            if (function->kind == CALL_COLLECTIVE) {
                totals->link_seconds = fmin(totals->link_seconds, totals->seconds);
                collectives += totals->link_seconds;
            } else if (function->kind != CALL_OTHER) {
                needed += totals->link_seconds;
                taken += totals->seconds;
            }
        }
    }
    scale_links(profile, false, needed > taken ? taken / needed : 1);
    const double links = collectives + fmin(needed, taken);
    scale_links(profile, true, links > max_seconds ? max_seconds / links : 1);
    return fmin(links, max_seconds);
}

/* The fastest of its kind shows what a collective takes when nobody is late. */
static double unhurried_seconds(const struct profile *profile)
{
    double seconds = 0;
    FOR_EACH (const struct profiled_function, function, profile->calls) {
        FOR_EACH (const struct call_size, size, function->sizes)
            seconds +=
                function->kind == CALL_COLLECTIVE
                    ? fmax(size->totals.calls * size->fastest_seconds, size->totals.link_seconds)
                    : size->totals.link_seconds;
    }
    return seconds;
}

/* On a testbed the links need no model, which would miss their contention. They take all the time
 * in MPI that goes neither to its own work nor to a rank that computes. */
static void split_emulated(struct profile *profile, double longest)
{
    double *const parts = profile->parts;
    const double in_mpi = profile->seconds - parts[PART_COMPUTING];
    parts[PART_WAITING] =
        fmin(in_mpi, fmax(longest, profile->busiest_seconds) - parts[PART_COMPUTING]);
    parts[PART_REST] = fmin(in_mpi - parts[PART_WAITING], profile->software_seconds);
    parts[PART_LINKS] = in_mpi - parts[PART_WAITING] - parts[PART_REST];
    double taken = 0;
    FOR_EACH (struct profiled_function, function, profile->calls) {
        FOR_EACH (struct call_size, size, function->sizes)
            taken += size->totals.link_seconds = size->totals.seconds;
    }
    const double links = parts[PART_LINKS] * (double)profile->compute_seconds.count;
    scale_links(profile, true, taken > links ? links / taken : 1);
}

static void split_forecast(struct profile *profile, double longest)
{
    const double ideal = fmax(longest, fmin(profile->free_seconds, profile->seconds));
    profile->serialisation_efficiency = ideal > 0 ? longest / ideal : 1;
    profile->transfer_efficiency = ideal > 0 ? ideal / profile->seconds : 1;
    profile->parts[PART_WAITING] = fmax(0, ideal - profile->parts[PART_COMPUTING]);
    profile->parts[PART_LINKS] = profile->seconds - ideal;
    profile->parts[PART_REST] = 0;
}

void profile_split(struct profile *profile, const struct mpi_paths *paths)
{
    const double ranks = (double)larger(1, profile->compute_seconds.count);
    const double whole = profile->seconds;
    double mean = 0;
    double longest = 0;
    FOR_EACH (const double, seconds, profile->compute_seconds) {
        mean += fmin(*seconds, whole) / ranks;
        longest = fmax(longest, fmin(*seconds, whole));
    }
    profile->load_balance = longest > 0 ? fmin(1, mean / longest) : 1;
    profile->communication_efficiency = whole > 0 ? longest / whole : 1;
    profile->parallel_efficiency = profile->load_balance * profile->communication_efficiency;

    double *const parts = profile->parts;
    parts[PART_COMPUTING] = mean;
    if (profile->software_seconds > 0) {
        split_emulated(profile, longest);
        return;
    }
    if (profile_is_forecast(profile)) {
        split_forecast(profile, longest);
        return;
    }
    parts[PART_LINKS] =
        price_links(profile, paths != NULL ? paths : &(struct mpi_paths){0},
                    ranks * fmax(0, whole - longest - profile->call_overhead_seconds)) /
        ranks;
    const double free_of_mpi =
        fmin(profile->busiest_seconds, whole - unhurried_seconds(profile) / ranks);
    parts[PART_WAITING] = fmax(0, fmax(longest, free_of_mpi) - mean);
    parts[PART_REST] = fmax(0, whole - mean - parts[PART_LINKS] - parts[PART_WAITING]);
}

static bool counts_differ(const struct profiled_function *function, struct launch_records launches)
{
    bool differ = false;
    FOR_EACH_POINTER (const struct record, record, launches) {
        if (record->profile == NULL)
            continue;
        const struct profiled_function *const other =
            profile_function(record->profile, function->name);
        differ |= other == NULL || other->totals.calls != function->totals.calls ||
                  other->totals.bytes != function->totals.bytes;
    }
    return differ;
}

/* The split without the calls, in which the waiting is an upper bound. */
static struct profile split_of_ranks(const struct profile *profile)
{
    struct profile ranks = {.seconds = profile->seconds,
                            .free_seconds = profile->free_seconds,
                            .compute_seconds = profile->compute_seconds,
                            .busiest_seconds = profile->busiest_seconds};
    profile_split(&ranks, NULL);
    return ranks;
}

/* The cores of a shared host change their speed, so one launch may be uneven by chance. */
static void compare_waiting(struct profile *profile, struct launch_records launches)
{
    const int64_t rank = profile_busiest_rank(profile);
    profile->min_waiting_share = 1;
    FOR_EACH_POINTER (const struct record, record, launches) {
        if (record->profile == NULL || rank >= record->profile->compute_seconds.count)
            continue;
        const struct profile other = split_of_ranks(record->profile);
        profile->launches++;
        const double *const seconds = other.compute_seconds.items;
        profile->min_waiting_share =
            fmin(profile->min_waiting_share, other.parts[PART_WAITING] / other.seconds);
        profile->busiest_rank_varies |=
            2 * seconds[rank] < other.parts[PART_COMPUTING] + seconds[profile_busiest_rank(&other)];
    }
}

struct profile *profile_of(struct arena *arena, struct launch_records launches,
                           const struct record *typical)
{
    const struct record *chosen = typical;
    FOR_EACH_POINTER (const struct record, record, launches)
        chosen = chosen->profile != NULL ? chosen : record;
    if (chosen->profile == NULL)
        return NULL;
    struct profile *const profile = NEW(arena, struct profile, 0);
    codec_copy(&PROFILE_CODEC, arena, chosen->profile, profile);
    profile_split(profile, chosen->conditions != NULL ? chosen->conditions->mpi : NULL);
    FOR_EACH (struct profiled_function, function, profile->calls)
        function->varies = counts_differ(function, launches);
    compare_waiting(profile, launches);
    return profile;
}

struct launch_calls launch_calls_of(struct arena *arena, struct launch_records launches)
{
    struct launch_calls all = {0};
    FOR_EACH_POINTER (const struct record, record, launches) {
        if (record->profile == NULL)
            continue;
        struct profiled_functions calls = {0};
        FOR_EACH (const struct profiled_function, function, record->profile->calls)
            APPEND(arena, &calls,
                   (struct profiled_function){arena_shared_text(arena, function->name),
                                              function->kind, .totals = function->totals});
        APPEND(arena, &all, calls);
    }
    return all;
}

const char *const EFFICIENCY_KEYS[] = {"load_balance", "communication_efficiency",
                                       "parallel_efficiency", "serialisation_efficiency",
                                       "transfer_efficiency"};
const char *const EFFICIENCY_WORDS[] = {"load balance", "communication efficiency",
                                        "parallel efficiency", "serialisation efficiency",
                                        "transfer efficiency"};

static double percent_of(const struct profile *profile, int efficiency)
{
    return 100 * (double[]){profile->load_balance, profile->communication_efficiency,
                            profile->parallel_efficiency, profile->serialisation_efficiency,
                            profile->transfer_efficiency}[efficiency];
}

struct entry_metrics efficiencies_of(struct arena *arena, const struct profile *profile,
                                     struct launch_records launches)
{
    struct entry_metrics all = {0};
    const int count = profile_is_forecast(profile) ? EFFICIENCY_COUNT : MEASURED_EFFICIENCIES;
    for (int i = 0; i < count; i++) {
        const double typical = percent_of(profile, i);
        struct spread spread = {typical, typical, typical, false};
        FOR_EACH_POINTER (const struct record, record, launches) {
            if (record->profile == NULL)
                continue;
            const struct profile other = split_of_ranks(record->profile);
            spread.low = fmin(spread.low, percent_of(&other, i));
            spread.high = fmax(spread.high, percent_of(&other, i));
        }
        APPEND(arena, &all,
               (struct entry_metric){EFFICIENCY_WORDS[i], "%", BETTER_HIGHER, .spread = spread});
    }
    return all;
}
