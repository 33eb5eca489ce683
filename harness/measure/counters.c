#include "harness/measure/counters.h"

#include "common/memory.h"
#include "common/numbers.h"
#include "harness/measure/counter_groups.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

enum { EMPTY_SAMPLES = 5 };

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
    counter_groups_form(counters, counts_host);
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
    const double total = counter->total * (counter_is_energy(counter) ? 1e-6 : 1);
    result->per_operation = total / counter->operations;
    result->per_second = total / counter->seconds;
    return true;
}
