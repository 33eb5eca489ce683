#include "harness/analysis/tolerance.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const LINK_KEY_NAMES[] = {"link_rate", "link_latency", NULL};
static const char *const TOLERANCE_NAMES[] = {"found", "at_least", "none", "unknown", NULL};

static const struct codec_field TOLERANCE_FIELDS[] = {
    {FIELD_NAMED("label", struct tolerance, sweep.label, &TEXT_CODEC)},
    {FIELD_NAMED("key", struct tolerance, sweep.key, CODEC(ENUM_CODEC(LINK_KEY_NAMES)))},
    {FIELD_AS(struct tolerance, kind, CODEC(ENUM_CODEC(TOLERANCE_NAMES)))},
    {FIELD(struct tolerance, value)},
    {FIELD(struct tolerance, loss)},
    {FIELD(struct tolerance, text)},
    {FIELD_NAMED("cases", struct tolerance, sweep.entries, CODEC(LIST_CODEC(&ENTRY_ID_CODEC)))},
    {0}};
const struct codec TOLERANCES_CODEC =
    LIST_CODEC(CODEC(STRUCT_CODEC(struct tolerance, TOLERANCE_FIELDS)));

double link_key_value(enum link_key key, const struct entry *entry)
{
    return key == LINK_RATE ? entry->spec.params.link_rate : entry->spec.params.link_latency;
}

struct short_text link_key_text(enum link_key key, double value)
{
    if (key == LINK_RATE)
        return format_link_rate(value);
    const bool is_long = value > 0.9999999e-3;
    struct short_text text;
    snprintf(text.text, sizeof text.text, is_long ? "%.9gms" : "%.9gus",
             value * (is_long ? 1e3 : 1e6));
    return text;
}

/* It forgives rounding, so that a loss of exactly 5% is too much. */
static bool is_tolerated(double loss)
{
    return loss < TOLERATED_LOSS - 1e-12;
}

struct short_text loss_text(double loss)
{
    const double percent =
        is_tolerated(loss) ? fmin(100 * loss, 100 * TOLERATED_LOSS - 0.1) : 100 * loss;
    struct short_text text;
    snprintf(text.text, sizeof text.text, "%.*f%%", percent < 9.95,
             fabs(percent) < 0.05 ? 0 : percent);
    return text;
}

/* Only one of the two keys differs within a sweep. */
static int fastest_first(const void *left, const void *right)
{
    const struct params *const a = &(*(const struct entry *const *)left)->spec.params;
    const struct params *const b = &(*(const struct entry *const *)right)->spec.params;
    if (a->link_rate > 0 && b->link_rate > 0 && a->link_rate != b->link_rate)
        return a->link_rate > b->link_rate ? -1 : 1;
    return (a->link_latency > b->link_latency) - (a->link_latency < b->link_latency);
}

/* `text` is the entry's id or label. */
static const char *sweep_name(struct arena *arena, const struct entry *entry, const char *text,
                              enum link_key key)
{
    return arena_format(arena, "%s\n%s", text_or_empty(entry->run),
                        case_text_without(arena, &entry->spec, text, LINK_KEY_NAMES[key]));
}

struct link_sweeps link_sweeps_of(struct arena *arena, struct entries entries, enum link_key key)
{
    struct link_sweeps sweeps = {0};
    struct text_index ids = {0};
    struct text_index labels = {0};
    struct LIST(int64_t) sweep_of_label = {0};
    FOR_EACH_POINTER (const struct entry, entry, entries) {
        if (!entry_is_forecast(entry))
            continue;
        const struct case_spec *const spec = &entry->spec;
        const int64_t place = index_add(arena, &ids, sweep_name(arena, entry, spec->id, key));
        if (place == sweeps.count)
            APPEND(arena, &sweeps,
                   (struct link_sweep){key, .label = case_text_without(arena, spec, spec->label,
                                                                       LINK_KEY_NAMES[key])});
        APPEND(arena, &sweeps.items[place].entries, entry);
        if (index_add(arena, &labels, sweep_name(arena, entry, spec->label, key)) ==
            sweep_of_label.count)
            APPEND(arena, &sweep_of_label, place);
    }
    /* A case that could not be planned has its label for an id. */
    FOR_EACH_POINTER (const struct entry, entry, entries) {
        if (sweeps.count == 0 || entry_is_forecast(entry) || link_key_value(key, entry) == 0)
            continue;
        const char *const name = sweep_name(arena, entry, entry->spec.id, key);
        const int64_t label = index_find(&labels, name);
        const int64_t place = label >= 0 ? sweep_of_label.items[label] : index_find(&ids, name);
        if (place >= 0)
            APPEND(arena, &sweeps.items[place].entries, entry);
    }
    FOR_EACH (const struct link_sweep, sweep, sweeps)
        qsort(sweep->entries.items, (size_t)sweep->entries.count, sizeof(struct entry *),
              fastest_first);
    return sweeps;
}

static const char *outcome_text(struct arena *arena, enum link_key key, const struct entry *entry)
{
    const struct short_text link = link_key_text(key, link_key_value(key, entry));
    if (entry_is_forecast(entry))
        return arena_format(arena, "%s loses %s", link.text, loss_text(entry->loss.value).text);
    return arena_format(arena, "%s %s", link.text,
                        entry->status == STATUS_FAILED ? "failed" : "has no forecast");
}

/* What would be lost on a link without this cost, if the loss fell as it does between the sweep's
 * two fastest links. */
static double other_loss(const struct link_sweep *sweep)
{
    const struct entry *const best = sweep->entries.items[0];
    const struct entry *const second = sweep->entries.items[1];
    if (!entry_is_forecast(second))
        return 0;
    const double ratio = link_key_value(sweep->key, second) / link_key_value(sweep->key, best);
    const double cost_ratio = sweep->key == LINK_RATE ? 1 / ratio : ratio;
    return best->loss.value - (second->loss.value - best->loss.value) / (cost_ratio - 1);
}

/* `next` is the fastest link that is not known to be tolerated, or NULL. */
static const char *tolerance_text(struct arena *arena, const struct tolerance *it,
                                  const struct entry *next)
{
    const enum link_key key = it->sweep.key;
    const enum link_key other = key == LINK_RATE ? LINK_LATENCY : LINK_RATE;
    const char *const name = arena_format(arena, "%g%% tolerance", 100 * TOLERATED_LOSS);
    const char *const outcome = next != NULL ? outcome_text(arena, key, next) : "";
    if (it->kind == TOLERANCE_UNKNOWN)
        return arena_format(arena, "the %s is not known, since %s", name, outcome);
    if (it->kind == TOLERANCE_NONE && other_loss(&it->sweep) < next->loss.value / 2)
        return arena_format(arena, "no %s, since even %s; sweep faster links", name, outcome);
    if (it->kind == TOLERANCE_NONE)
        return arena_format(
            arena, "no %s, since even %s; %s=%s may be why", name, outcome, LINK_KEY_NAMES[other],
            link_key_text(other, link_key_value(other, it->sweep.entries.items[0])).text);
    return arena_format(arena, "the %s is %s%s, which loses %s%s%s", name,
                        it->kind == TOLERANCE_FOUND ? ""
                        : key == LINK_RATE          ? "at or below "
                                                    : "at or above ",
                        link_key_text(key, it->value).text, loss_text(it->loss).text,
                        next != NULL ? "; " : "", outcome);
}

static struct tolerance tolerance_of(struct arena *arena, const struct link_sweep *sweep)
{
    struct tolerance it = {*sweep, .value = NAN, .loss = NAN};
    const struct entry *next = NULL;
    FOR_EACH_POINTER (const struct entry, entry, sweep->entries) {
        if (!entry_is_forecast(entry) || !is_tolerated(entry->loss.value)) {
            next = entry;
            break;
        }
        it.entry = entry;
        it.value = link_key_value(sweep->key, entry);
        it.loss = entry->loss.value;
    }
    const bool is_too_slow = next != NULL && entry_is_forecast(next);
    it.kind = it.entry != NULL ? (is_too_slow ? TOLERANCE_FOUND : TOLERANCE_AT_LEAST)
                               : (is_too_slow ? TOLERANCE_NONE : TOLERANCE_UNKNOWN);
    it.text = tolerance_text(arena, &it, next);
    return it;
}

struct tolerances tolerances_of(struct arena *arena, struct entries entries)
{
    struct tolerances all = {0};
    for (enum link_key key = 0; key < LINK_KEY_COUNT; key++) {
        const struct link_sweeps sweeps = link_sweeps_of(arena, entries, key);
        FOR_EACH (const struct link_sweep, sweep, sweeps) {
            if (sweep->entries.count > 1)
                APPEND(arena, &all, tolerance_of(arena, sweep));
        }
    }
    return all;
}
