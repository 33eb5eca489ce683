#include "harness/measure/counters.h"

#include "common/memory.h"
#include "common/numbers.h"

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

struct counter {
    const char *name;
    const char *event; /* what is counted under that name */
    int group;         /* negative if it cannot be counted */
    int place;         /* in its group */
    struct error reason;
    double total;
    double operations;
};

struct counters {
    char *names;
    int threads;
    int groups;
    int running;
    bool started;
    struct event_set (*sets)[MAX_EVENTS]; /* by thread and group */
    int count;
    struct counter items[MAX_EVENTS];
};

static void list_counter(struct counters *counters, const char *name)
{
    for (int i = 0; i < counters->count; i++) {
        if (strcasecmp(counters->items[i].name, name) == 0)
            return;
    }
    if (counters->count < MAX_EVENTS)
        counters->items[counters->count++] = (struct counter){.name = name, .group = -1};
}

static void list_counters(struct counters *counters)
{
    for (char *rest = counters->names; rest != NULL;) {
        const char *const name = strsep(&rest, ",");
        if (strcasecmp(name, "default") == 0) {
            for (size_t i = 0; i < COUNT_OF(DEFAULTS); i++)
                list_counter(counters, DEFAULTS[i].name);
        } else if (strcasecmp(name, "none") != 0) {
            list_counter(counters, name);
        }
    }
}

static const char *stand_in_for(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(DEFAULTS); i++) {
        if (strcasecmp(DEFAULTS[i].name, name) == 0)
            return DEFAULTS[i].stand_in;
    }
    return NULL;
}

/* Puts the event into the first group that takes it, or else a new one. */
static bool place_event(struct counters *counters, struct counter *counter, const char *event,
                        int *group_sizes)
{
    const char *const slots = getenv("HEADROOM_COUNTER_SLOTS");
    const long max = slots != NULL ? larger(1, strtol(slots, NULL, 10)) : MAX_EVENTS;
    for (int group = 0; event != NULL && group <= counters->groups; group++) {
        struct event_set *const set = &counters->sets[0][group];
        if (group_sizes[group] < max && events_add(set, event, &counter->reason)) {
            counter->event = event;
            counter->group = group;
            counter->place = group_sizes[group]++;
            counters->groups += group == counters->groups;
            return true;
        }
        if (group == counters->groups)
            events_destroy(set);
    }
    return false;
}

static void repeat_on_other_threads(struct counters *counters)
{
    struct error reasons[MAX_EVENTS];
    bool failed[MAX_EVENTS] = {false};
#pragma omp parallel num_threads(counters->threads)
#pragma omp critical
    for (int i = 0; omp_get_thread_num() > 0 && i < counters->count; i++) {
        const struct counter *const counter = &counters->items[i];
        if (counter->group >= 0 && !failed[counter->group])
            failed[counter->group] =
                !events_add(&counters->sets[omp_get_thread_num()][counter->group], counter->event,
                            &reasons[counter->group]);
    }
    for (struct counter *item = counters->items; item < counters->items + counters->count; item++) {
        if (item->group >= 0 && failed[item->group]) {
            item->reason = reasons[item->group];
            item->group = -1;
        }
    }
}

struct counters *counters_open(const char *names, int threads)
{
    struct counters *const counters = allocate(1, sizeof *counters);
    counters->names = text_format("%s", names);
    counters->threads = threads;
    counters->sets = allocate(threads, sizeof *counters->sets);
    list_counters(counters);
    int group_sizes[MAX_EVENTS] = {0};
    for (struct counter *item = counters->items; item < counters->items + counters->count; item++) {
        if (events_start_library(&item->reason) &&
            !place_event(counters, item, item->name, group_sizes))
            place_event(counters, item, stand_in_for(item->name), group_sizes);
    }
    repeat_on_other_threads(counters);
    return counters;
}

void counters_close(struct counters *counters)
{
#pragma omp parallel num_threads(counters->threads)
#pragma omp critical
    for (int group = 0; group < counters->groups; group++)
        events_destroy(&counters->sets[omp_get_thread_num()][group]);
    free(counters->sets);
    free(counters->names);
    free(counters);
}

int counters_groups(const struct counters *counters)
{
    return counters->groups;
}

void counters_start(struct counters *counters, int64_t sample)
{
    if (counters->groups == 0)
        return;
    counters->running = (int)(sample % counters->groups);
    bool started = true;
#pragma omp parallel num_threads(counters->threads) reduction(&& : started)
    started = events_start(&counters->sets[omp_get_thread_num()][counters->running]);
    counters->started = started;
}

void counters_stop(struct counters *counters, double operations)
{
    if (counters->groups == 0)
        return;
    long long sums[MAX_EVENTS] = {0};
    bool read = counters->started;
#pragma omp parallel num_threads(counters->threads) reduction(&& : read) reduction(+ : sums)
    read = events_stop(&counters->sets[omp_get_thread_num()][counters->running], sums);
    for (struct counter *item = counters->items; item < counters->items + counters->count; item++) {
        if (item->group != counters->running)
            continue;
        item->total += (double)sums[item->place];
        item->operations += operations;
        if (!read) {
            item->group = -1;
            error_set(&item->reason, "PAPI failed to start or read it during a sample");
        }
    }
}

int counters_count(const struct counters *counters)
{
    return counters->count;
}

const char *counters_name(const struct counters *counters, int index)
{
    return counters->items[index].name;
}

bool counters_value(const struct counters *counters, int index, double *value, struct error *error)
{
    const struct counter *const counter = &counters->items[index];
    if (counter->group < 0)
        return FAIL(error, "%s", counter->reason.text);
    if (counter->operations == 0)
        return FAIL(error, "its group had no sample");
    *value = counter->total / counter->operations;
    return true;
}

static const json_t *value_of(const json_t *values, const char *name)
{
    const json_t *const value = json_object_get(values, name);
    return json_is_number(value) || stand_in_for(name) == NULL
               ? value
               : json_object_get(values, stand_in_for(name));
}

json_t *counters_derive(const json_t *values, double seconds)
{
    static const struct {
        const char *name, *above, *below;
        double scale;
    } ratios[] = {
        {"instructions_per_cycle", "PAPI_TOT_INS", "PAPI_TOT_CYC", 1},
        {"gigahertz", "PAPI_TOT_CYC", "perf::TASK-CLOCK", 1},
        {"cache_misses_per_1000_instructions", "perf::CACHE-MISSES", "PAPI_TOT_INS", 1000},
        {"branch_misses_per_1000_instructions", "PAPI_BR_MSP", "PAPI_TOT_INS", 1000},
        {"busy_cores", "perf::TASK-CLOCK", NULL, 1e-9},
    };
    json_t *const derived = json_object();
    for (size_t i = 0; i < COUNT_OF(ratios); i++) {
        const json_t *const above = value_of(values, ratios[i].above);
        const double below =
            ratios[i].below ? json_number_value(value_of(values, ratios[i].below)) : seconds;
        if (json_is_number(above) && below > 0)
            json_object_set_new(derived, ratios[i].name,
                                json_real(ratios[i].scale * json_number_value(above) / below));
    }
    return derived;
}
