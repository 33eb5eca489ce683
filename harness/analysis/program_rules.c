#include "harness/analysis/program_rules.h"

#include "harness/user/source.h"

#include <math.h>

#define NOTABLE_SHARE 0.1     /* of the time that the profile covers */
#define UNREPEATED_SHARE 0.15 /* of waiting, which chance can raise to a tenth in one launch */
/* The links are priced as a bare tree, and a healthy collective also copies and adds. */
#define SLOW_COLLECTIVE_RATIO 5
/* Ranks that take turns within one slice look equally busy, so their waiting lands in the rest. */
#define MIN_SLICES_BETWEEN_CALLS 3
#define DOMINANT_SHARE 0.5 /* MPI_Init and MPI_Finalize alone may take a third of a second */
#define MAX_PRINTED_SHARE 0.25

static double ranks_of(const struct profile *profile)
{
    return (double)profile->compute_seconds.count;
}

static const struct profile *parallel_profile(const struct entry *entry)
{
    return entry->profile != NULL && ranks_of(entry->profile) > 1 ? entry->profile : NULL;
}

/* A kernel's profile is the mean of many calls, so there even a short loss is no accident. */
static bool is_notable(const struct entry *entry, double seconds)
{
    const struct profile *const profile = entry->profile;
    const struct source *const source = entry->spec.params.source;
    const bool is_program = profile_is_forecast(profile) ? source != NULL && source->program != NULL
                                                         : profile->wall_seconds > 0;
    return seconds > NOTABLE_SHARE * profile->seconds &&
           (!is_program || seconds >= MIN_LOST_SECONDS);
}

struct symptom rule_load_imbalance(const struct entry *entry)
{
    const struct profile *const profile = parallel_profile(entry);
    if (profile == NULL || !is_notable(entry, profile->parts[PART_WAITING]) ||
        profile->min_waiting_share <= (profile->launches > 1 ? NOTABLE_SHARE : UNREPEATED_SHARE))
        return NO_SYMPTOM;
    const double waiting = profile->parts[PART_WAITING];
    const double mean = profile->parts[PART_COMPUTING];
    const struct short_text cost = cost_text(waiting, profile->seconds);
    const bool is_forecast = profile_is_forecast(profile);
    const char *const subject = is_forecast ? "In the forecast, waiting" : "Waiting";
    const int64_t busiest = profile_busiest_rank(profile);
    const double longest = profile->compute_seconds.items[busiest];
    if (longest - mean < waiting / 2 || profile->busiest_rank_varies)
        return symptom(
            SEVERITY_WARNING, waiting / profile->seconds,
            "Even out the work of each step, or post messages earlier with MPI_Isend "
            "and MPI_Irecv.",
            "%s for other ranks costs %s, but no rank is slowest throughout. "
            "Either the slowest rank changes between steps or launches, or the ranks work in "
            "turn along a chain of messages.",
            subject, cost.text);
    long long peers = -1;
    FOR_EACH (const double, seconds, profile->compute_seconds)
        peers += longest - *seconds <= (longest - mean) / 4;
    char others[64] = "";
    if (peers > 0)
        snprintf(others, sizeof others, " %lld more took nearly as long.", peers);
    return symptom(
        SEVERITY_WARNING, waiting / profile->seconds,
        is_forecast ? "Move work from the slow ranks to the others. If their work is equal, record "
                      "it again with launches=3."
                    : "Move work from the slow ranks to the others. If their work is equal, check "
                      "their cores.",
        "%s for slower ranks costs %s. Rank %lld is the slowest: it computed for "
        "%s, and the mean rank for %s.%s",
        subject, cost.text, (long long)busiest, format_seconds(longest).text,
        format_seconds(mean).text, others);
}

/* The slowest link that the case's messages may have taken; or NULL. */
static const struct mpi_path *link_of(const struct entry *entry)
{
    const struct mpi_paths *const paths = entry->conditions != NULL ? entry->conditions->mpi : NULL;
    return paths == NULL                  ? NULL
           : paths->between_nodes != NULL ? paths->between_nodes
           : paths->bare_memory != NULL   ? paths->bare_memory
                                          : paths->within_node;
}

/* The sum of the function's sizes whose messages spend more time on latency than on their bytes.
 * One call may start many messages, which then count as calls. */
static struct call_totals small_calls(const struct profiled_function *function,
                                      const struct mpi_path *link)
{
    struct call_totals sum = {0};
    FOR_EACH (const struct call_size, size, function->sizes) {
        if (function->kind == CALL_OTHER ||
            size->messages * link->latency <= size->message_bytes / link->rate)
            continue;
        sum.calls += function->kind == CALL_COLLECTIVE ? size->totals.calls : size->messages;
        sum.bytes += size->totals.bytes;
        sum.link_seconds += size->totals.link_seconds;
    }
    return sum;
}

struct symptom rule_small_messages(const struct entry *entry)
{
    const struct profile *const profile = parallel_profile(entry);
    const struct mpi_path *const link = link_of(entry);
    if (profile == NULL || link == NULL)
        return NO_SYMPTOM;
    const struct profiled_function *worst = NULL;
    struct call_totals most = {0};
    double seconds = 0;
    FOR_EACH (const struct profiled_function, function, profile->calls) {
        const struct call_totals small = small_calls(function, link);
        seconds += small.link_seconds / ranks_of(profile);
        if (small.link_seconds > most.link_seconds) {
            worst = function;
            most = small;
        }
    }
    if (worst == NULL || !is_notable(entry, seconds))
        return NO_SYMPTOM;
    return symptom(SEVERITY_WARNING, seconds / profile->seconds,
                   worst->kind == CALL_COLLECTIVE
                       ? "Call it less often: reduce several values at once, or test for "
                         "convergence every few steps."
                       : "Pack the data for each neighbour into fewer and larger messages.",
                   "Small messages cost %s, as modelled from a latency of %s. Most of that is in "
                   "%.40s, where the mean rank has %.0f %s with %s each.",
                   cost_text(seconds, profile->seconds).text, format_seconds(link->latency).text,
                   worst->name, ceil(most.calls / ranks_of(profile)),
                   worst->kind == CALL_COLLECTIVE ? "calls" : "messages",
                   format_bytes(round(most.bytes / most.calls)).text);
}

/* The mean rank's time in a collective that neither the links nor a late rank can explain. */
static double unexplained_seconds(const struct profile *profile,
                                  const struct profiled_function *function)
{
    const double ranks = ranks_of(profile);
    double seconds = 0;
    double least = 0; /* a rank may also wait for one that is busy in another MPI call */
    FOR_EACH (const struct call_size, size, function->sizes) {
        seconds +=
            fmax(0, size->totals.calls * size->fastest_seconds - size->totals.link_seconds) / ranks;
        least += size->least_seconds;
    }
    const struct call_totals all = function->totals;
    const double interval = profile->seconds / (all.calls / ranks);
    if (profile->slice_seconds > 0 && MIN_SLICES_BETWEEN_CALLS * profile->slice_seconds <= interval)
        seconds = fmax(seconds, fmin(least, all.seconds / ranks - profile->parts[PART_WAITING]) -
                                    all.link_seconds / ranks);
    return fmin(seconds, profile->parts[PART_REST]);
}

struct symptom rule_slow_collective(const struct entry *entry)
{
    const struct profile *const profile = parallel_profile(entry);
    if (profile == NULL || link_of(entry) == NULL)
        return NO_SYMPTOM;
    const struct mpi_path *const within = entry->conditions->mpi->within_node;
    if (within != NULL && mpi_path_is_tcp(within)) /* that is a cause of its own */
        return NO_SYMPTOM;
    const struct profiled_function *worst = NULL;
    double most = 0;
    FOR_EACH (const struct profiled_function, function, profile->calls) {
        const double seconds =
            function->kind == CALL_COLLECTIVE ? unexplained_seconds(profile, function) : 0;
        const double needed = function->totals.link_seconds / ranks_of(profile);
        if (seconds > most && needed + seconds >= SLOW_COLLECTIVE_RATIO * needed) {
            worst = function;
            most = seconds;
        }
    }
    if (worst == NULL || !is_notable(entry, most))
        return NO_SYMPTOM;
    const struct call_totals all = worst->totals;
    return symptom(
        SEVERITY_WARNING, most / profile->seconds,
        "Time it alone with `headroom run mpi`, and try the MPI library's other "
        "algorithms for it.",
        "%.40s costs %s beyond the links and the waiting for slower ranks. Its mean call "
        "took %s, where the modelled links need %s.",
        worst->name, cost_text(most, profile->seconds).text,
        format_seconds(all.seconds / all.calls).text,
        format_seconds(all.link_seconds / all.calls).text);
}

static struct symptom wall_time_is_setup(const struct profile *profile)
{
    const double outside = profile->wall_seconds - profile->seconds;
    if (outside < DOMINANT_SHARE * profile->wall_seconds)
        return NO_SYMPTOM;
    return symptom(SEVERITY_WARNING, outside / profile->wall_seconds,
                   "Give the program more work, or take the time that it prints, with `seconds` in "
                   "a program file.",
                   "The figure is the wall time, and %s lies %s. The start, up to the end of "
                   "MPI_Init, took %s.",
                   cost_text(outside, profile->wall_seconds).text,
                   profile->is_marked ? "outside the part that MPI_Pcontrol marks"
                                      : "before MPI_Init ends or after MPI_Finalize begins",
                   format_seconds(profile->start_seconds).text);
}

struct symptom rule_setup_dominates(const struct entry *entry)
{
    const struct profile *const profile = entry->profile;
    const struct source *const source = entry->spec.params.source;
    if (profile == NULL || profile_is_forecast(profile) || !(profile->wall_seconds > 0) ||
        source == NULL || source->program == NULL)
        return NO_SYMPTOM;
    const struct program *const program = source->program;
    if (program->seconds == NULL && program->rate == NULL)
        return wall_time_is_setup(profile);
    const double outside = profile->wall_seconds - entry->seconds.median;
    if (profile->is_marked || program->runs_for == RUNS_FOR_TIME || outside < MIN_LOST_SECONDS ||
        entry->seconds.median > MAX_PRINTED_SHARE * profile->wall_seconds)
        return NO_SYMPTOM;
    return symptom(SEVERITY_NOTE, outside / profile->wall_seconds,
                   "Put MPI_Pcontrol(1) and MPI_Pcontrol(0) around the timed part, or make that "
                   "part longer.",
                   "The printed time leaves out %s of the run, so the counters and the profile "
                   "mostly describe other work.",
                   cost_text(outside, profile->wall_seconds).text);
}
