#include "harness/measure/counters.h"

#include "common/memory.h"
#include "common/numbers.h"
#include "harness/measure/event_names.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>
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

enum { EMPTY_SAMPLES = 5 };

struct counter {
    const char *name;
    const char *event; /* what is counted under that name */
    enum event_scope scope;
    bool is_optional, user_only;
    bool is_counted_elsewhere;
    int group; /* negative if it is not counted here */
    int place; /* in its group */
    struct error reason;
    double overhead; /* what a sample with no work in it counts */
    double total, operations, seconds;
};

struct group_facts {
    enum event_scope scope;
    int size;
    bool is_started; /* where all groups count at once */
};

struct counters {
    char *names;
    int threads;
    bool is_inherited;
    int groups, turns;
    struct group_facts facts[MAX_EVENTS];
    struct event_set (*sets)[MAX_EVENTS]; /* by thread and group */
    int running;
    bool is_good; /* every thread has started, and then read, the running group */
    long long sums[MAX_EVENTS];
    int count;
    struct counter items[MAX_EVENTS];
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

static bool is_energy(const struct counter *counter)
{
    return strcmp(counter->name, ENERGY_EVENT) == 0;
}

static const struct event_source *find_source(struct counter *counter)
{
    counter->scope = SCOPE_HOST;
    return is_energy(counter) ? &ENERGY_EVENTS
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

/* The calling thread's set for a group; or NULL if the first thread counts it for all. */
static struct event_set *own_set(struct counters *counters, int group)
{
    const int thread = omp_get_thread_num();
    return thread == 0 || counters->facts[group].scope == SCOPE_THREAD
               ? &counters->sets[thread][group]
               : NULL;
}

static void repeat_on_other_threads(struct counters *counters)
{
    struct error reasons[MAX_EVENTS];
    bool failed[MAX_EVENTS] = {false};
#pragma omp parallel num_threads(counters->threads)
#pragma omp critical
    for (int i = 0; omp_get_thread_num() > 0 && i < counters->count; i++) {
        const int group = counters->items[i].group;
        struct event_set *const set = group >= 0 ? own_set(counters, group) : NULL;
        if (set == NULL || failed[group])
            continue;
        set->source = counters->sets[0][group].source;
        failed[group] =
            !set->source->add(set, counters->items[i].event, &(bool){false}, &reasons[group]);
    }
    for (struct counter *item = counters->items; item < counters->items + counters->count; item++) {
        if (item->group >= 0 && failed[item->group]) {
            item->reason = reasons[item->group];
            item->group = -1;
        }
    }
}

/* Starting and stopping are counted too, which matters in a sample of some microseconds. */
static void measure_overhead(struct counters *counters)
{
    for (int sample = 0; sample < EMPTY_SAMPLES * counters->groups; sample++) {
        counters_start(counters, sample);
        counters_stop(counters);
        for (struct counter *item = counters->items; item < counters->items + counters->count;
             item++) {
            if (item->group != counters->running || item->scope != SCOPE_THREAD)
                continue;
            const double counted = (double)counters->sums[item->place];
            item->overhead = sample < counters->groups ? counted : fmin(item->overhead, counted);
        }
    }
}

static struct counters *open_all(const char *names, int threads, bool counts_host,
                                 bool is_inherited)
{
    struct counters *const counters = allocate(1, sizeof *counters);
    counters->is_inherited = is_inherited;
    counters->names = text_format("%s", names);
    counters->threads = threads;
    counters->sets = allocate(threads, sizeof *counters->sets);
    list_counters(counters);
    place_events(counters, counts_host);
    repeat_on_other_threads(counters);
    counters->turns = counters->groups;
    if (!is_inherited)
        measure_overhead(counters);
    return counters;
}

struct counters *counters_open(const char *names, int threads, bool counts_host)
{
    return open_all(names, threads, counts_host, false);
}

struct counters *counters_open_inherited(const char *names, bool counts_host)
{
    return open_all(names, 1, counts_host, true);
}

/* A start does not clear what the threads and processes counted that have ended since, so an empty
 * sample finds that first. */
void counters_resume_inherited(struct counters *counters)
{
    for (int group = 0; group < counters->groups; group++) {
        counters_start(counters, group);
        counters_stop(counters);
        for (struct counter *item = counters->items; item < counters->items + counters->count;
             item++) {
            if (item->group == group && item->scope == SCOPE_THREAD)
                item->overhead = (double)counters->sums[item->place];
        }
        const bool was_read = counters->is_good;
        counters_start(counters, group);
        counters->facts[group].is_started = was_read && counters->is_good;
    }
}

void counters_pause_inherited(struct counters *counters, double seconds)
{
    for (counters->running = 0; counters->running < counters->groups; counters->running++) {
        counters->is_good = counters->facts[counters->running].is_started;
        if (counters->is_good)
            counters_stop(counters);
        counters_credit(counters, 0, seconds);
    }
    for (struct counter *item = counters->items; item < counters->items + counters->count; item++)
        item->operations = 1;
}

void counters_drop_credit(struct counters *counters)
{
    for (struct counter *item = counters->items; item < counters->items + counters->count; item++)
        item->total = item->seconds = 0;
}

void counters_close(struct counters *counters)
{
#pragma omp parallel num_threads(counters->threads)
#pragma omp critical
    for (int group = 0; group < counters->groups; group++) {
        struct event_set *const set = own_set(counters, group);
        if (set != NULL && set->source != NULL)
            set->source->destroy(set);
    }
    free(counters->sets);
    free(counters->names);
    free(counters);
}

int counters_turns(const struct counters *counters)
{
    return counters->turns;
}

void counters_set_turns(struct counters *counters, int turns)
{
    counters->turns = turns;
}

void counters_start(struct counters *counters, int64_t sample)
{
    counters->running = (int)(sample % larger(counters->turns, 1));
    if (counters->running >= counters->groups)
        return;
    bool started = true;
#pragma omp parallel num_threads(counters->threads) reduction(&& : started)
    {
        struct event_set *const set = own_set(counters, counters->running);
        started = set == NULL || set->source->start(set);
    }
    counters->is_good = started;
}

void counters_stop(struct counters *counters)
{
    if (counters->running >= counters->groups)
        return;
    long long sums[MAX_EVENTS] = {0};
    bool read = counters->is_good;
#pragma omp parallel num_threads(counters->threads) reduction(&& : read) reduction(+ : sums)
    {
        struct event_set *const set = own_set(counters, counters->running);
        read = set == NULL || set->source->stop(set, sums);
    }
    counters->is_good = read;
    memcpy(counters->sums, sums, sizeof sums);
}

void counters_credit(struct counters *counters, double operations, double seconds)
{
    for (struct counter *item = counters->items; item < counters->items + counters->count; item++) {
        if (item->group != counters->running)
            continue;
        item->total += fmax(0, (double)counters->sums[item->place] - item->overhead);
        item->operations += operations;
        item->seconds += seconds;
        if (!counters->is_good) {
            item->group = -1;
            error_set(
                &item->reason,
                "it was not counted for a whole sample, as when another tool takes the counters");
        } else if (event_may_have_wrapped(item->event, seconds, counters->sums[item->place])) {
            item->group = -1;
            error_set(&item->reason,
                      "its meter may have wrapped, which PAPI can miss in a sample of over %d s: "
                      "count " ENERGY_EVENT " instead",
                      METER_WRAP_SECONDS);
        }
    }
}

int counters_count(const struct counters *counters)
{
    return counters->count;
}

static const char *domain_of(const struct counter *counter)
{
    if (counter->scope != SCOPE_THREAD)
        return counter->scope == SCOPE_HOST ? "node" : "process";
    /* The kernel's clocks run on in system calls, whatever domain was asked for. */
    if (strcasestr(counter->name, "-CLOCK") != NULL || strcasestr(counter->name, "_CLOCK") != NULL)
        return "user+kernel";
    return counter->user_only                      ? "user"
           : event_modes(counter->name, true).user ? "user+kernel"
                                                   : "kernel";
}

bool counters_result(const struct counters *counters, int index, struct counter_result *result,
                     struct error *error)
{
    const struct counter *const counter = &counters->items[index];
    *result = (struct counter_result){
        .name = counter->name, .domain = domain_of(counter), .is_optional = counter->is_optional};
    if (counter->is_counted_elsewhere)
        return true;
    if (counter->group < 0)
        return FAIL(error, "%s", counter->reason.text);
    if (counter->operations == 0)
        return FAIL(error, "its group had no sample");
    const double total = counter->total * (is_energy(counter) ? 1e-6 : 1);
    result->per_operation = total / counter->operations;
    result->per_second = total / counter->seconds;
    return true;
}
