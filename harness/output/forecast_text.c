#include "harness/output/forecast_text.h"

#include "common/numbers.h"
#include "harness/analysis/statistics.h"
#include "harness/output/entries.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define TOP_LINKS 3

const char FORECAST_LEGEND[] =
    "A forecast replays a recording of the code on a simulated network. Its loss is against a free "
    "network, which costs nothing. A sweep's tolerance is its slowest link that loses under 5%, as "
    "all faster ones do.";

/* NULL unless all forecasts have the same. */
static const char *shared_free_time(struct arena *arena, struct entries entries)
{
    struct texts times = {0};
    FOR_EACH_POINTER (const struct entry, entry, entries) {
        if (entry_is_forecast(entry) && times.count < 2)
            texts_add_once(arena, &times, "%s", format_seconds(entry_free_seconds(entry)).text);
    }
    return times.count == 1 ? times.items[0] : NULL;
}

const char *forecast_heading(struct arena *arena, struct entries entries)
{
    struct texts spans = {0};
    FOR_EACH_POINTER (const struct entry, entry, entries) {
        if (entry_is_forecast(entry))
            texts_add_once(arena, &spans, "%s", entry->details.forecast->covers);
    }
    const char *const time = shared_free_time(arena, entries);
    return spans.count == 0
               ? ""
               : arena_format(arena,
                              "simulated time of %s, and its loss against %s%sa free network",
                              texts_join(arena, spans, " or of "), text_or_empty(time),
                              time != NULL ? " on " : "");
}

struct text_table forecast_table_of_cases(struct arena *arena, struct entries entries)
{
    struct text_table table = {0};
    texts_extend(arena, &table.headings, TEXTS("case", "time", "free", "loss"));
    FOR_EACH_POINTER (const struct entry, entry, entries) {
        if (!entry_is_forecast(entry))
            continue;
        text_table_add_row(arena, &table, entry_title(arena, entry));
        text_table_add_seconds(arena, &table, entry->seconds.median);
        text_table_add_seconds(arena, &table, entry_free_seconds(entry));
        text_table_add_cell(arena, &table, loss_text(entry->loss.value).text, entry->loss.value);
    }
    return table;
}

/* The words of its label. A network needs no key, and a latency reads better with a unit. */
static struct texts words_of(struct arena *arena, const struct link_sweep *sweep)
{
    static const char NETWORK[] = "network=", LATENCY[] = "link_latency=";
    const double latency = link_key_value(LINK_LATENCY, sweep->entries.items[0]);
    struct texts words = {0};
    for (char *rest = arena_text(arena, sweep->label); rest != NULL;) {
        const char *const word = strsep(&rest, " ");
        if (strncmp(word, LATENCY, strlen(LATENCY)) == 0)
            texts_add(arena, &words, "%s%s", LATENCY, link_key_text(LINK_LATENCY, latency).text);
        else
            APPEND(arena, &words,
                   word + (strncmp(word, NETWORK, strlen(NETWORK)) == 0 ? strlen(NETWORK) : 0));
    }
    return words;
}

/* Names each sweep by the words that not all of them have, or else by its network. */
static struct texts short_names(struct arena *arena, struct link_sweeps sweeps)
{
    struct entry_groups holders = {0};
    FOR_EACH (const struct link_sweep, sweep, sweeps) {
        const struct texts words = words_of(arena, sweep);
        for (int64_t i = 0; i < words.count; i++) {
            if (texts_find(words, words.items[i]) == i)
                entry_groups_add(arena, &holders, words.items[i], sweep->entries.items[0]);
        }
    }
    struct texts names = {0};
    FOR_EACH (const struct link_sweep, sweep, sweeps) {
        const struct entry *const first = sweep->entries.items[0];
        const struct texts words = words_of(arena, sweep);
        struct texts own = {0};
        FOR_EACH_POINTER (const char, word, words) {
            const int64_t place = index_find(&holders.index, word);
            if (place >= 0 && place < holders.count &&
                holders.items[place].entries.count < sweeps.count)
                APPEND(arena, &own, word);
        }
        APPEND(arena, &names,
               entry_after_run(arena, first,
                               own.count > 0 ? texts_join(arena, own, " ")
                                             : text_or_empty(first->spec.params.network)));
    }
    return names;
}

static void add_forecast(struct arena *arena, struct text_table *table,
                         const struct link_sweep *sweep, const char *link)
{
    const char *text = "-";
    FOR_EACH_POINTER (const struct entry, entry, sweep->entries) {
        if (strcmp(link_key_text(sweep->key, link_key_value(sweep->key, entry)).text, link) == 0)
            text = entry_is_forecast(entry)
                       ? arena_format(arena, "%s %5s", format_seconds(entry->seconds.median).text,
                                      loss_text(entry->loss.value).text)
                       : STATUS_NAMES[entry->status];
    }
    text_table_add_cell(arena, table, text, NAN);
}

static struct texts swept_links(struct arena *arena, struct link_sweeps sweeps)
{
    struct numbers values = {0};
    FOR_EACH (const struct link_sweep, sweep, sweeps) {
        FOR_EACH_POINTER (const struct entry, entry, sweep->entries)
            APPEND(arena, &values, link_key_value(sweep->key, entry));
    }
    struct texts links = {0};
    if (values.count > sweeps.count) {
        sort_ascending(values.items, values.count);
        FOR_EACH (const double, value, values)
            texts_add_once(arena, &links, "%s", link_key_text(sweeps.items->key, *value).text);
    }
    return links;
}

struct text_table forecast_table_of_sweeps(struct arena *arena, struct entries entries)
{
    const struct link_sweeps by_rate = link_sweeps_of(arena, entries, LINK_RATE);
    const struct link_sweeps by_latency = link_sweeps_of(arena, entries, LINK_LATENCY);
    const bool is_by_rate =
        by_rate.count < by_latency.count ||
        (by_rate.count == by_latency.count && swept_links(arena, by_rate).count > 0);
    const struct link_sweeps sweeps = is_by_rate ? by_rate : by_latency;
    const struct texts links = swept_links(arena, sweeps);
    struct text_table table = {0};
    APPEND(arena, &table.headings, LINK_KEY_NAMES[is_by_rate ? LINK_RATE : LINK_LATENCY]);
    texts_extend(arena, &table.headings, short_names(arena, sweeps));
    FOR_EACH_POINTER (const char, link, links) {
        text_table_add_row(arena, &table, link);
        FOR_EACH (const struct link_sweep, sweep, sweeps)
            add_forecast(arena, &table, sweep, link);
    }
    return table;
}

struct texts forecast_tolerance_sentences(struct arena *arena, struct tolerances tolerances)
{
    struct link_sweeps sweeps = {0};
    FOR_EACH (const struct tolerance, it, tolerances)
        APPEND(arena, &sweeps, it->sweep);
    const struct texts names = short_names(arena, sweeps);
    struct texts sentences = {0};
    for (int64_t i = 0; i < smaller(names.count, tolerances.count); i++)
        texts_add(arena, &sentences, "%s: %s", names.items[i], tolerances.items[i].text);
    return sentences;
}

struct entry_groups forecast_omissions(struct arena *arena, struct entries entries)
{
    struct entry_groups omissions = {0};
    FOR_EACH_POINTER (const struct entry, entry, entries) {
        if (!entry_is_forecast(entry))
            continue;
        FOR_EACH_POINTER (const char, sentence, entry->details.forecast->leaves_out)
            entry_groups_add(arena, &omissions, sentence, entry);
    }
    return omissions;
}

static int busiest_first(const void *left, const void *right)
{
    const struct link_load *const a = *(const struct link_load *const *)left;
    const struct link_load *const b = *(const struct link_load *const *)right;
    return a->bytes != b->bytes ? (a->bytes < b->bytes) - (a->bytes > b->bytes) : (a > b) - (a < b);
}

static const char *links_sentence(struct arena *arena, const struct entry *entry)
{
    struct LIST(const struct link_load *) loads = {0};
    double sum = 0;
    FOR_EACH (const struct link_load, load, entry->details.link_loads) {
        APPEND(arena, &loads, load);
        sum += load->bytes;
    }
    if (loads.count == 0)
        return NULL;
    qsort(loads.items, (size_t)loads.count, sizeof(struct link_load *), busiest_first);
    struct texts parts = {0};
    for (int64_t i = 0; i < smaller(loads.count, TOP_LINKS); i++)
        texts_add(arena, &parts, "%s to %s %s", loads.items[i]->from, loads.items[i]->to,
                  format_bytes(loads.items[i]->bytes).text);
    return arena_format(arena, "the busiest of %s (%s): %s; the mean of the %lld in use is %s",
                        text_or_empty(entry->spec.params.network), BASIS_NAMES[entry->basis],
                        texts_join(arena, parts, ", "), (long long)loads.count,
                        format_bytes(sum / (double)loads.count).text);
}

struct entry_groups busiest_links(struct arena *arena, struct entries entries)
{
    struct entry_groups groups = {0};
    FOR_EACH_POINTER (const struct entry, entry, entries) {
        struct arena scratch = {0};
        const char *const sentence = links_sentence(&scratch, entry);
        if (sentence != NULL)
            entry_groups_add(arena, &groups, sentence, entry);
        arena_release(&scratch);
    }
    return groups;
}
