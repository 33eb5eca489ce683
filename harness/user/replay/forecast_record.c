#include "harness/user/replay/forecast_record.h"

#include "common/quantity.h"
#include "harness/user/profiling.h"
#include "harness/user/source.h"

#include <math.h>
#include <string.h>

/* A printed time that is this close to that of the marked part is taken to be of that part. Ranks
 * that share cores pass their marks far apart. */
#define SAME_PART_SHARE 0.2
#define NOTABLE_SHARE 0.01
#define DOUBTFUL_SHARE 0.25

enum part { WHOLE_RUN, PROFILED_PART, OTHER_PART };

static bool is_marked(const struct recording *recording, const struct params *params)
{
    return recording->summary.marking_ranks == params->ranks;
}

/* The part of the run that the case's time is of when it is measured. Only marks can say which part
 * a program has timed: one that is nearly all of the run here may be little of it on slow links. */
static enum part timed_part(const struct recording *recording, const struct params *params)
{
    const struct record *const record = recording->record;
    if (!recording->is_program)
        return PROFILED_PART;
    if (params->source->program->seconds == NULL && params->source->program->rate == NULL)
        return WHOLE_RUN;
    const double printed = record->samples.seconds.items[0];
    const bool is_same = fabs(printed / record->profile->seconds - 1) <= SAME_PART_SHARE;
    return is_marked(recording, params) && is_same ? PROFILED_PART : OTHER_PART;
}

static double seconds_of(const struct recording *recording, enum part part,
                         const struct replay_result *replay)
{
    const struct trace_header *const summary = &recording->summary;
    return part == WHOLE_RUN ? summary->before_seconds + replay->seconds + summary->after_seconds
                             : replay->counted_seconds / summary->operations;
}

static const char *name_of(const struct recording *recording, const struct params *params,
                           enum part part)
{
    return !recording->is_program         ? "one call of run"
           : part == WHOLE_RUN            ? "the whole run, less MPI_Init and MPI_Finalize"
           : is_marked(recording, params) ? "the part that MPI_Pcontrol marks"
                                          : "the run from MPI_Init to MPI_Finalize";
}

static struct replayed_calls calls_of(const struct replay_result *replay, const char *name,
                                      int64_t max_bytes)
{
    FOR_EACH (const struct replayed_calls, calls, replay->calls) {
        if (calls->max_bytes == max_bytes && strcmp(calls->name, name) == 0)
            return *calls;
    }
    return (struct replayed_calls){0};
}

static void set_call_times(struct profiled_function *function, double operations,
                           const struct replay_result *replay,
                           const struct replay_result *free_replay)
{
    function->totals.seconds = function->totals.link_seconds = 0;
    FOR_EACH (struct call_size, size, function->sizes) {
        const struct replayed_calls calls = calls_of(replay, function->name, size->max_bytes);
        const double free_seconds = calls_of(free_replay, function->name, size->max_bytes).seconds;
        size->fastest_seconds = calls.fastest_seconds;
        size->least_seconds = calls.least_seconds / operations;
        function->totals.seconds += size->totals.seconds = calls.seconds / operations;
        function->totals.link_seconds += size->totals.link_seconds =
            fmax(0, calls.seconds - free_seconds) / operations;
    }
}

/* The counts are the recording's, and the times are the replay's. */
static struct profile *profile_of(struct recording *recording, const struct params *params,
                                  const struct replay_result *replay,
                                  const struct replay_result *free_replay)
{
    struct arena *const arena = &recording->arena;
    const double operations = recording->summary.operations;
    struct profile recorded = {0};
    codec_copy(&PROFILE_CODEC, arena, recording->record->profile, &recorded);
    struct profile *const profile =
        NEW(arena, struct profile, .seconds = replay->counted_seconds / operations,
            .free_seconds = free_replay->counted_seconds / operations,
            .busiest_seconds = free_replay->counted_seconds / operations,
            .is_marked = is_marked(recording, params), .nodes = (int)params->nodes,
            .calls = recorded.calls, .traffic = recorded.traffic);
    FOR_EACH (const double, seconds, replay->compute_seconds)
        APPEND(arena, &profile->compute_seconds, *seconds / operations);
    FOR_EACH (struct profiled_function, function, profile->calls)
        set_call_times(function, operations, replay, free_replay);
    profile_sort_calls(profile->calls);
    return profile;
}

static struct texts left_out(struct recording *recording, const struct params *params,
                             double free_seconds)
{
    struct arena *const arena = &recording->arena;
    const struct trace_header *const summary = &recording->summary;
    const bool shared_cores =
        warnings_find(recording->record->warnings, WARNING_OVERSUBSCRIBED) != NULL;
    struct texts texts = {0};
    APPEND(arena, &texts,
           shared_cores
               ? "Each rank computes as fast as it did here, where the ranks took turns on "
                 "the cores, and so lost their caches to each other."
               : "Each rank computes as fast as it did here, beside all the others.");
    APPEND(arena, &texts,
           params->ranks > params->nodes
               ? "Ranks of one node do not compete for its memory, and their messages to each "
                 "other cost nothing. In collectives, they take part as if each had a node."
               : "A node's memory and caches are as the rank found them here, whatever else would "
                 "compete for them.");
    APPEND(arena, &texts,
           "MPI itself takes no processor time, not even to pack data or to reduce it, and "
           "messages move on while a rank computes.");
    texts_add(arena, &texts,
              "A message above %s crosses its route %d times. Where latency matters, set "
              "eager_limit and rendezvous_trips to those of the machine's MPI.",
              format_bytes((double)params->eager_limit).text, (int)params->rendezvous_trips);
    APPEND(arena, &texts, "Loops run as often as they did here, even those that end by the clock.");
    APPEND(arena, &texts,
           "Links lose no packets and carry no other jobs' traffic, and routes do not adapt.");
    if (summary->has_choices)
        APPEND(arena, &texts,
               "Wildcards and waits for any request choose as they did in the recording, so work "
               "that is handed out as ranks become free is not balanced anew.");
    if (summary->has_late_waits)
        APPEND(arena, &texts,
               "The code works between its tests of a request. It is taken to need the message "
               "only at its next call that is no poll.");
    if (summary->polling_seconds > NOTABLE_SHARE * free_seconds)
        texts_add(arena, &texts,
                  "The mean rank spent %s between polls that failed, which counts as waiting and "
                  "not as work.",
                  format_seconds(summary->polling_seconds / summary->operations).text);
    if (summary->sleep_seconds > NOTABLE_SHARE * free_seconds)
        texts_add(arena, &texts,
                  "The mean rank slept for %s, as in waits for files, and sleeps as long on any "
                  "machine.",
                  format_seconds(summary->sleep_seconds / summary->operations).text);
    return texts;
}

static struct link_loads loads_of(struct recording *recording, const struct network *network,
                                  struct numbers link_bytes)
{
    struct link_loads loads =
        network_link_loads(&recording->arena, network, link_bytes.items, NULL);
    FOR_EACH (struct link_load, load, loads)
        load->bytes /= recording->summary.operations;
    return loads;
}

/* Code that takes whatever comes first, or works a little between polls, would do otherwise on
 * another network than in its recording. */
static void warn_of_reactions(struct recording *recording, const struct replay_result *replay,
                              struct record *record)
{
    static const char *const CHOOSING[] = {"MPI_Testany", "MPI_Testsome", "MPI_Waitany",
                                           "MPI_Waitsome"};
    double choosing = 0;
    FOR_EACH (const struct replayed_calls, calls, replay->calls) {
        for (size_t i = 0; i < COUNT_OF(CHOOSING); i++)
            choosing += strcmp(calls->name, CHOOSING[i]) == 0 ? calls->seconds : 0;
    }
    const double share = choosing / (double)replay->compute_seconds.count / replay->counted_seconds;
    if (recording->summary.has_choices && share > DOUBTFUL_SHARE)
        warnings_add(&recording->arena, &record->warnings, WARNING_FROZEN_ORDER,
                     "this may be far too slow: much of it is in waits for any request, which are "
                     "replayed in the order of the recording. Check it with on=testbed");
    if (recording->summary.polling_seconds > DOUBTFUL_SHARE * replay->seconds)
        warnings_add(
            &recording->arena, &record->warnings, WARNING_FROZEN_ORDER,
            "this may be too fast: the mean rank's %s between polls counts as waiting, since it "
            "came in pieces of under 10 us",
            format_seconds(recording->summary.polling_seconds / recording->summary.operations)
                .text);
}

/* A program's declared work belongs to its printed time. */
static void withhold_rate(struct recording *recording, const struct params *params,
                          struct record *record)
{
    struct arena *const arena = &recording->arena;
    const struct record *const recorded = recording->record;
    record->amount = 1;
    record->unit = "runs/s";
    record->stated_peak = record->min_rate = 0;
    warnings_add(arena, &record->warnings, WARNING_OTHER_PART,
                 "this is the time of %s, and has no rate: %s", record->details.forecast->covers,
                 is_marked(recording, params)
                     ? arena_format(arena,
                                    "the time that the program prints was %s of that here. Have it "
                                    "print the time of the whole marked part",
                                    format_percent(100 * recorded->samples.seconds.items[0] /
                                                       recorded->profile->seconds,
                                                   0)
                                        .text)
                     : "it is not known which part the program times. Have every rank call "
                       "MPI_Pcontrol(1) and MPI_Pcontrol(0) around that");
}

const struct record *forecast_record(struct recording *recording, const struct params *params,
                                     const struct mapped_network *mapped,
                                     const struct replay_result *replay,
                                     const struct replay_result *free_replay)
{
    struct arena *const arena = &recording->arena;
    const struct record *const recorded = recording->record;
    const enum part part = timed_part(recording, params);
    struct record *const record = NEW(
        arena, struct record, .status = STATUS_OK, .checks = recorded->checks,
        .kept = recorded->kept, .samples.iterations = 1, .amount = recorded->amount,
        .unit = recorded->unit, .stated_peak = recorded->stated_peak,
        .min_rate = recorded->min_rate, .peak_memory_bytes = recorded->peak_memory_bytes,
        .runtime_memory_bytes = recorded->runtime_memory_bytes,
        .profile =
            profile_is_wanted(params) ? profile_of(recording, params, replay, free_replay) : NULL,
        .details = {
            .network = mapped_network_details(arena, mapped, params, &(struct plan_cost){0}),
            .link_loads = loads_of(recording, &mapped->network, replay->link_bytes),
            .forecast = NEW(arena, struct forecast_details,
                            .free_seconds = seconds_of(recording, part, free_replay),
                            .covers = name_of(recording, params, part),
                            .algorithms = FOLLOWS_MPICH ? "MPICH" : "Open MPI",
                            .record_bytes = trace_bytes(&recording->summary),
                            .leaves_out = left_out(recording, params, free_replay->seconds))});
    APPEND(arena, &record->samples.seconds, seconds_of(recording, part, replay));
    warn_of_reactions(recording, replay, record);
    if (part != OTHER_PART)
        return record;
    withhold_rate(recording, params, record);
    return params->min_rate.value == 0 && params->stated_peak.value == 0
               ? record
               : NEW(arena, struct record, .status = STATUS_SKIPPED,
                     .reason =
                         arena_format(arena, "min_rate and stated_peak cannot apply, since %s",
                                      warnings_find(record->warnings, WARNING_OTHER_PART)));
}
