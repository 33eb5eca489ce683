#include "harness/output/profile_text.h"

#include "common/numbers.h"
#include "common/quantity.h"
#include "harness/output/entries.h"
#include "harness/user/profiling.h"
#include "harness/user/source.h"

#include <math.h>
#include <string.h>

#define TOP_FUNCTIONS 3

struct bases {
    bool has_run, has_testbed, has_forecast;
};

static struct bases bases_of(struct entries profiled)
{
    struct bases bases = {0};
    FOR_EACH_POINTER (const struct entry, entry, profiled)
        *(profile_is_forecast(entry->profile)    ? &bases.has_forecast
          : entry->profile->software_seconds > 0 ? &bases.has_testbed
                                                 : &bases.has_run) = true;
    return bases;
}

const char *profile_part_words(struct entries profiled, int part)
{
    static const char *const WORDS[PROFILE_PARTS] = {"computing", NULL, "waiting for slower ranks",
                                                     "rest of MPI"};
    static const char *const LINKS[] = {"links (modelled)",
                                        "links (modelled)",
                                        "links (emulated)",
                                        "links (modelled or emulated)",
                                        "links (simulated)",
                                        "links (modelled or simulated)",
                                        "links (emulated or simulated)",
                                        "links (modelled, emulated or simulated)"};
    const struct bases bases = bases_of(profiled);
    return part != PART_LINKS
               ? WORDS[part]
               : LINKS[bases.has_run + 2 * bases.has_testbed + 4 * bases.has_forecast];
}

static const char *own_part_words(const struct entry *entry, int part)
{
    return profile_part_words((struct entries){.items = &entry, .count = 1}, part);
}

const char *profile_parts_legend(struct arena *arena, struct entries profiled)
{
    const struct bases bases = bases_of(profiled);
    return arena_format(
        arena, "The parts are means over the ranks, and computing is all time outside MPI.%s%s%s",
        bases.has_run ? " The links' part is modelled from the measured latency and rate." : "",
        bases.has_testbed ? " On a testbed, the links' part is measured." : "",
        bases.has_forecast ? " In a forecast, the links' part is what a free network would save, "
                             "and waiting is the time in MPI that would remain."
                           : "");
}

const char *profile_efficiency_legend(struct arena *arena, struct entries profiled)
{
    return arena_format(
        arena,
        "Load balance is the mean rank's computing over the busiest rank's. Communication "
        "efficiency is the busiest rank's computing over the whole time. Parallel efficiency is "
        "their product.%s",
        bases_of(profiled).has_forecast
            ? " A forecast's are simulated, and its communication efficiency has two factors: "
              "serialisation is the busiest rank's computing over the time on a free network, and "
              "transfer is that time over the whole time."
            : "");
}

const char PROFILE_CALLS_LEGEND[] =
    "A function's calls, bytes and times are sums over the ranks, and its share is of the profiled "
    "time. The links' time stands with the call that sent a message, though another may wait for "
    "it. A function is marked `varies` if its calls or bytes differ between the launches.";

bool entry_has_profile(const struct entry *entry)
{
    return entry->profile != NULL && entry->profile->seconds > 0 &&
           entry->profile->compute_seconds.count > 0;
}

/* A share near either end gets a decimal. */
static const char *percent(struct arena *arena, double share)
{
    const bool is_near_end = (share > 1e-9 && share < 0.0995) || (share > 0.99 && share < 0.9995);
    return arena_text(arena, format_percent(100 * share, is_near_end).text);
}

static double ranks_of(const struct profile *profile)
{
    return (double)profile->compute_seconds.count;
}

static const char *span_of(const struct entry *entry)
{
    const struct source *const source = entry->spec.params.source;
    return entry->profile->is_marked                   ? "marked by MPI_Pcontrol"
           : source != NULL && source->program != NULL ? "from MPI_Init to MPI_Finalize"
                                                       : "in one call";
}

static const char *parts_sentence(struct arena *arena, const struct entry *entry)
{
    const struct profile *const profile = entry->profile;
    struct texts parts = {0};
    for (int i = 0; i < (profile_is_forecast(profile) ? PART_REST : PROFILE_PARTS); i++)
        texts_add(arena, &parts, "%s %s", percent(arena, profile->parts[i] / profile->seconds),
                  own_part_words(entry, i));
    return texts_join(arena, parts, ", ");
}

static const char *efficiency_sentence(struct arena *arena, const struct profile *profile)
{
    return arena_format(arena, "parallel efficiency %s = load balance %s x %s",
                        percent(arena, profile->parallel_efficiency),
                        percent(arena, profile->load_balance),
                        profile_is_forecast(profile)
                            ? arena_format(arena, "serialisation %s x transfer %s, simulated",
                                           percent(arena, profile->serialisation_efficiency),
                                           percent(arena, profile->transfer_efficiency))
                            : arena_format(arena, "communication %s",
                                           percent(arena, profile->communication_efficiency)));
}

static const char *calls_sentence(struct arena *arena, const struct profile *profile)
{
    struct texts calls = {0};
    for (int64_t i = 0; i < smaller(profile->calls.count, TOP_FUNCTIONS); i++) {
        const struct profiled_function *const function = &profile->calls.items[i];
        texts_add(arena, &calls, "%s in %s",
                  percent(arena, function->totals.seconds / ranks_of(profile) / profile->seconds),
                  function->name);
    }
    return calls.count > 0 ? texts_join(arena, calls, ", ") : "no calls of MPI";
}

static struct texts main_sentences(struct arena *arena, const struct entry *entry)
{
    const struct profile *const profile = entry->profile;
    struct texts span = {0};
    texts_add(arena, &span, "%s %s on %.0f rank%s%s", format_seconds(profile->seconds).text,
              span_of(entry), ranks_of(profile), ranks_of(profile) > 1 ? "s" : "",
              entry->basis != BASIS_MEASURED
                  ? arena_format(arena, ", %s", BASIS_NAMES[entry->basis])
                  : "");
    if (profile->start_seconds > 0 && !profile_is_forecast(profile))
        texts_add(arena, &span, "start-up %s", format_seconds(profile->start_seconds).text);
    if (entry->peak_memory_bytes > 0)
        texts_add(arena, &span, "largest rank %s", format_bytes(entry->peak_memory_bytes).text);
    struct texts sentences = {0};
    APPEND(arena, &sentences, texts_join(arena, span, "; "));
    APPEND(arena, &sentences, parts_sentence(arena, entry));
    APPEND(arena, &sentences, calls_sentence(arena, profile));
    APPEND(arena, &sentences, efficiency_sentence(arena, profile));
    return sentences;
}

struct texts profile_sentences(struct arena *arena, const struct entry *entry)
{
    const struct profile *const profile = entry->profile;
    struct texts sentences = main_sentences(arena, entry);
    const struct forecast_details *const forecast = entry->details.forecast;
    if (forecast != NULL) {
        texts_add(arena, &sentences, "replayed from a record of %s%s%s",
                  format_bytes((double)forecast->record_bytes).text,
                  forecast->algorithms != NULL ? ", with the collectives of " : "",
                  text_or_empty(forecast->algorithms));
        return sentences;
    }
    texts_add(arena, &sentences,
              profile->has_own_launch
                  ? "profiled in a launch of its own, whose time does not count, since that adds %s"
                  : "profiled in a timed launch, to which that added %s",
              format_seconds(profile->overhead_seconds).text);
    return sentences;
}

static bool is_worth_a_digest(const struct entry *entry)
{
    return entry_has_profile(entry) &&
           (entry->profile->calls.count > 0 || ranks_of(entry->profile) > 1);
}

/* A program that seems to use no MPI lacks nothing. */
static bool misses_profile(const struct entry *entry)
{
    return entry->no_profile != NULL &&
           strncmp(entry->no_profile, NO_SHARED_MPI, strlen(NO_SHARED_MPI)) != 0;
}

/* Of two cases on as many ranks, the longer is nearer to real use. */
static bool says_more(const struct profile *one, const struct profile *other)
{
    return ranks_of(one) != ranks_of(other) ? ranks_of(one) > ranks_of(other)
                                            : one->seconds > other->seconds;
}

struct texts profile_digest(struct arena *arena, struct entries entries)
{
    const struct entries profiled = entries_where(arena, entries, is_worth_a_digest);
    const struct entries missed = entries_where(arena, entries, misses_profile);
    struct texts sentences = {0};
    const struct entry *shown = NULL;
    FOR_EACH_POINTER (const struct entry, entry, profiled)
        shown = shown == NULL || says_more(entry->profile, shown->profile) ? entry : shown;
    if (shown != NULL && entries.count > 1) {
        char label[56];
        utf8_copy(label, sizeof label, shown->spec.label);
        texts_add(arena, &sentences, "of %s%s%s", label,
                  strlen(label) < strlen(shown->spec.label) ? "..." : "",
                  profiled.count > 1 ? "; `headroom explain` has all" : "");
    }
    if (shown != NULL && entries.count > 1 && entry_is_forecast(shown))
        texts_extend(
            arena, &sentences,
            TEXTS(parts_sentence(arena, shown), efficiency_sentence(arena, shown->profile)));
    else if (shown != NULL)
        texts_extend(arena, &sentences, main_sentences(arena, shown));
    else if (missed.count > 0) {
        char reason[240];
        utf8_copy(reason, sizeof reason, missed.items[0]->no_profile);
        texts_add(arena, &sentences, "none: %s", reason);
    }
    return sentences;
}

struct entry_groups profile_reasons(struct arena *arena, struct entries entries)
{
    struct entry_groups reasons = {0};
    FOR_EACH_POINTER (const struct entry, entry, entries) {
        if (entry->profile == NULL && entry->no_profile != NULL)
            entry_groups_add(arena, &reasons, entry->no_profile, entry);
    }
    return reasons;
}

static void add_share(struct arena *arena, struct text_table *table, double share)
{
    text_table_add_cell(arena, table, percent(arena, share), share);
}

struct text_table profile_table_of_cases(struct arena *arena, struct entries entries)
{
    const struct entries profiled = entries_where(arena, entries, entry_has_profile);
    const bool has_forecast = bases_of(profiled).has_forecast;
    struct text_table table = {0};
    texts_extend(arena, &table.headings,
                 TEXTS("case", "profiled", "computing", "links", "waiting", "rest", "balance",
                       "communication", "parallel"));
    if (has_forecast)
        texts_extend(arena, &table.headings, TEXTS("serialisation", "transfer", "basis"));
    FOR_EACH_POINTER (const struct entry, entry, profiled) {
        const struct profile *const profile = entry->profile;
        text_table_add_row(arena, &table, entry_title(arena, entry));
        text_table_add_seconds(arena, &table, profile->seconds);
        for (int i = 0; i < PROFILE_PARTS; i++)
            add_share(arena, &table, profile->parts[i] / profile->seconds);
        add_share(arena, &table, profile->load_balance);
        add_share(arena, &table, profile->communication_efficiency);
        add_share(arena, &table, profile->parallel_efficiency);
        if (profile_is_forecast(profile)) {
            add_share(arena, &table, profile->serialisation_efficiency);
            add_share(arena, &table, profile->transfer_efficiency);
        } else if (has_forecast) {
            text_table_add_cell(arena, &table, "-", NAN);
            text_table_add_cell(arena, &table, "-", NAN);
        }
        if (has_forecast)
            text_table_add_cell(arena, &table, BASIS_NAMES[entry->basis], NAN);
    }
    return table;
}

static void add_totals(struct arena *arena, struct text_table *table, const struct profile *profile,
                       struct call_totals totals)
{
    text_table_add_cell(
        arena, table,
        arena_format(arena, "%.*f", totals.calls == rint(totals.calls) ? 0 : 2, totals.calls),
        totals.calls);
    text_table_add_cell(arena, table, totals.bytes > 0 ? format_bytes(totals.bytes).text : "-",
                        totals.bytes);
    text_table_add_seconds(arena, table, totals.seconds);
    add_share(arena, table, totals.seconds / ranks_of(profile) / profile->seconds);
    text_table_add_seconds(arena, table, totals.link_seconds);
}

struct text_table profile_table_of_calls(struct arena *arena, const struct entry *entry)
{
    const struct profile *const profile = entry->profile;
    struct text_table table = {0};
    texts_extend(arena, &table.headings,
                 TEXTS("function", "size up to", "calls", "sent", "time", "share",
                       own_part_words(entry, PART_LINKS), "fastest"));
    FOR_EACH (const struct profiled_function, function, profile->calls) {
        const char *const name =
            arena_format(arena, function->varies ? "%s (varies)" : "%s", function->name);
        if (function->sizes.count != 1) {
            text_table_add_row(arena, &table, name);
            text_table_add_cell(arena, &table, "all", NAN);
            add_totals(arena, &table, profile, function->totals);
            text_table_add_seconds(arena, &table, 0);
        }
        FOR_EACH (const struct call_size, size, function->sizes) {
            const double bytes = (double)size->max_bytes;
            text_table_add_row(arena, &table, name);
            text_table_add_cell(arena, &table, bytes > 0 ? format_bytes(bytes).text : "-", bytes);
            add_totals(arena, &table, profile, size->totals);
            text_table_add_seconds(arena, &table, size->fastest_seconds);
        }
    }
    return table;
}
