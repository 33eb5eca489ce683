#include "harness/measure/counter_groups.h"

#include "common/numbers.h"

#include <stdlib.h>
#include <strings.h>

/* A default counter keeps its name on every machine. Where PAPI has no preset for a processor,
 * the kernel's own event stands in. */
static const struct {
    const char *name;
    const char *stand_in;
} DEFAULTS[] = {
    {"perf::TASK-CLOCK", NULL},
    {"perf::PAGE-FAULTS", NULL},
    {"perf::CONTEXT-SWITCHES", NULL},
    {"PAPI_TOT_CYC", "perf::CYCLES"},
    {"PAPI_TOT_INS", "perf::INSTRUCTIONS"},
    {"perf::CACHE-MISSES", NULL},
    {"PAPI_BR_MSP", "perf::BRANCH-MISSES"},
};

static void list_counter(struct counters *counters, const char *name, bool is_optional)
{
    for (struct counter *item = counters->items; item < counters->items + counters->count; item++) {
        if (strcasecmp(item->name, name) == 0) {
            item->is_optional &= is_optional;
            return;
        }
    }
    if (counters->count < MAX_EVENTS)
        counters->items[counters->count++] =
            (struct counter){.name = name, .is_optional = is_optional, .group = -1};
}

static void list_counters(struct counters *counters)
{
    for (char *rest = counters->names; rest != NULL;) {
        const char *const name = strsep(&rest, ",");
        if (strcasecmp(name, "default") == 0) {
            for (size_t i = 0; i < COUNT_OF(DEFAULTS); i++)
                list_counter(counters, DEFAULTS[i].name, false);
            list_counter(counters, ENERGY_EVENT, true);
        } else if (strcasecmp(name, "none") != 0) {
            list_counter(counters, strcasecmp(name, ENERGY_EVENT) == 0 ? ENERGY_EVENT : name,
                         false);
        }
    }
}

const char *counters_stand_in(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(DEFAULTS); i++) {
        if (strcasecmp(DEFAULTS[i].name, name) == 0)
            return DEFAULTS[i].stand_in;
    }
    return NULL;
}

static const struct event_source *find_source(struct counter *counter)
{
    counter->scope = SCOPE_HOST;
    return counter_is_energy(counter)
               ? &ENERGY_EVENTS
               : events_find(counter->name, &counter->scope, &counter->reason);
}

/* A program runs once, so its groups cannot take turns. */
static bool has_no_turn(const struct counters *counters, const struct counter *counter)
{
    bool has_group = false;
    for (int group = 0; group < counters->groups; group++)
        has_group |= counters->facts[group].scope == SCOPE_THREAD;
    return has_group && counters->is_inherited && counter->scope == SCOPE_THREAD;
}

/* Puts the event into the first group that takes it, or else a new one. */
static bool place_event(struct counters *counters, struct counter *counter, const char *event,
                        const struct event_source *source)
{
    const char *const slots = getenv("HEADROOM_COUNTER_SLOTS");
    const long max_size = slots != NULL ? larger(1, strtol(slots, NULL, 10)) : MAX_EVENTS;
    for (int group = 0; event != NULL && group <= counters->groups; group++) {
        struct event_set *const set = &counters->sets[0][group];
        struct group_facts *const facts = &counters->facts[group];
        const bool is_new = group == counters->groups;
        if (is_new) {
            set->source = source;
            set->is_inherited = counters->is_inherited && counter->scope != SCOPE_HOST;
            facts->scope = counter->scope;
        }
        if (set->source == source && facts->scope == counter->scope && facts->size < max_size &&
            source->add(set, event, &counter->user_only, &counter->reason)) {
            if (is_new && has_no_turn(counters, counter)) {
                source->destroy(set);
                return FAIL(&counter->reason,
                            "no counter is left for it, and a program's events "
                            "cannot take turns: name it first, or in another case");
            }
            counter->event = event;
            counter->group = group;
            counter->place = facts->size++;
            counters->groups += is_new;
            return true;
        }
        if (is_new)
            source->destroy(set);
    }
    return false;
}

/* The host's events come last, so that the other groups have the same numbers on every rank. */
static void place_events(struct counters *counters, bool counts_host)
{
    for (int of_host = 0; of_host < 2; of_host++) {
        for (struct counter *item = counters->items; item < counters->items + counters->count;
             item++) {
            const struct event_source *const source = find_source(item);
            if (source == NULL || (item->scope == SCOPE_HOST) != of_host)
                continue;
            item->is_counted_elsewhere = of_host && !counts_host;
            if (!item->is_counted_elsewhere && !place_event(counters, item, item->name, source))
                place_event(counters, item, counters_stand_in(item->name), source);
            /* PAPI refuses to inherit any event where the processor has no counters. */
            if (counters->is_inherited && !of_host && item->group < 0 &&
                strncasecmp(item->name, "perf::", 6) == 0 &&
                (counters->groups == 0 || counters->sets[0][0].source == &KERNEL_EVENTS))
                place_event(counters, item, item->name, &KERNEL_EVENTS);
        }
    }
}

void counter_groups_form(struct counters *counters, bool counts_host)
{
    list_counters(counters);
    place_events(counters, counts_host);
}
