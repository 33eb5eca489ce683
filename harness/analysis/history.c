#include "harness/analysis/history.h"

#include "common/memory.h"
#include "common/text.h"
#include "harness/analysis/differences.h"
#include "harness/analysis/statistics.h"
#include "harness/analysis/steps.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The standard error of the logarithm of a case's median, from the spread of its launches. */
static double launch_noise(const json_t *entry)
{
    const json_t *const launches = entry_get(entry, "launch_seconds");
    const double count = (double)json_array_size(launches);
    double squares = 0;
    for (size_t i = 0; i < json_array_size(launches); i++)
        squares += pow(log(json_number_value(json_array_get(launches, i)) /
                           entry_number(entry, "seconds.median")),
                       2);
    return count > 1 ? sqrt(squares / (count - 1) / count) : 0;
}

json_t *history_run(const struct summary *summary, const char *folder)
{
    json_t *const times = json_object();
    size_t index = 0;
    const json_t *entry = NULL;
    json_array_foreach (summary->cases, index, entry) {
        if (entry_is_ok(entry))
            json_object_set_new(times, entry_text(entry, "id"),
                                json_pack("[O, O, f]", entry_get(entry, "label"),
                                          entry_get(entry, "seconds.median"), launch_noise(entry)));
    }
    json_t *const run = json_copy(summary->run);
    json_object_del(run, "cases");
    json_object_del(run, "node_kinds");
    json_object_del(entry_get(run, "topology"), "xml");
    json_object_set_new(
        run, "bindings",
        json_pack("[{s:O*}]", "mpi_library",
                  entry_get(json_array_get(entry_get(run, "bindings"), 0), "mpi_library")));
    json_object_set_new(run, "folder", text_json(folder));
    json_object_set_new(run, "times", times);
    return run;
}

enum { LABEL, SECONDS, NOISE }; /* of a member of `times` */

struct dated {
    const json_t *run;
    size_t given;
};

static int oldest_first(const void *left, const void *right)
{
    const struct dated *const a = left;
    const struct dated *const b = right;
    const int order = strcmp(entry_text(a->run, "started"), entry_text(b->run, "started"));
    return order != 0 ? order : (a->given > b->given) - (a->given < b->given);
}

static json_t *run_json(const struct dated *runs, int number)
{
    const json_t *const run = runs[number].run;
    return json_pack("{s:i, s:O, s:s, s:o}", "number", number + 1, "folder",
                     entry_get(run, "folder"), "started", entry_text(run, "started"), "tags",
                     json_is_object(entry_get(run, "tags")) ? json_incref(entry_get(run, "tags"))
                                                            : json_object());
}

static json_t *step_json(const struct dated *runs, int before, int after, const struct level *level)
{
    const double ratio = exp(level->mean - level[-1].mean);
    json_t *const differences = differences_of(&(struct summary){.run = (json_t *)runs[before].run},
                                               &(struct summary){.run = (json_t *)runs[after].run});
    return json_pack("{s:s, s:f, s:f, s:f, s:o, s:o, s:o}", "direction",
                     ratio > 1 ? "slower" : "faster", "ratio", ratio, "seconds_before",
                     exp(level[-1].mean), "seconds_after", exp(level->mean), "last_before",
                     run_json(runs, before), "first_after", run_json(runs, after), "differences",
                     differences);
}

/* Runs in which the case has no time are passed over. */
static json_t *case_history(const struct dated *runs, int run_count, const char *id, int series)
{
    int *const numbers = allocate(run_count, sizeof *numbers);
    double *const values = allocate(2 * (int64_t)run_count, sizeof *values);
    double *const noises = values + run_count;
    json_t *const seconds = json_array();
    json_t *label = NULL;
    int count = 0;
    for (int number = 0; number < run_count; number++) {
        const json_t *const time = json_object_get(entry_get(runs[number].run, "times"), id);
        json_array_append(seconds, time != NULL ? json_array_get(time, SECONDS) : json_null());
        if (time == NULL)
            continue;
        label = json_array_get(time, LABEL);
        values[count] = log(json_number_value(json_array_get(time, SECONDS)));
        noises[count] = json_number_value(json_array_get(time, NOISE));
        numbers[count++] = number;
    }
    const struct levels levels = steps_find(values, count, spread_of(noises, count).median, series);
    json_t *const steps = json_array();
    for (const struct level *it = levels.items + 1; it < levels.items + levels.count; it++)
        json_array_append_new(steps,
                              step_json(runs, numbers[it->first - 1], numbers[it->first], it));
    free(levels.items);
    free(values);
    free(numbers);
    return json_pack("{s:s, s:O, s:b, s:o, s:o}", "id", id, "label", label, "still_slower",
                     levels.ends_slower, "steps", steps, "seconds", seconds);
}

json_t *history_of(const json_t *runs)
{
    const int count = (int)json_array_size(runs);
    struct dated *const dated = allocate(count, sizeof *dated);
    json_t *const ids = json_object();
    for (size_t i = 0; i < json_array_size(runs); i++) {
        dated[i] = (struct dated){.run = json_array_get(runs, i), .given = i};
        json_object_update_missing(ids, entry_get(dated[i].run, "times"));
    }
    qsort(dated, (size_t)count, sizeof *dated, oldest_first);
    json_t *const list = json_array();
    for (int number = 0; number < count; number++)
        json_array_append_new(list, run_json(dated, number));
    json_t *const cases = json_array();
    int still_slower = 0;
    const char *id = NULL;
    const json_t *unused = NULL;
    json_object_foreach (ids, id, unused) {
        json_t *const history = case_history(dated, count, id, (int)json_object_size(ids));
        still_slower += json_is_true(entry_get(history, "still_slower"));
        json_array_append_new(cases, history);
    }
    json_decref(ids);
    free(dated);
    return json_pack("{s:i, s:o, s:o}", "still_slower", still_slower, "runs", list, "cases", cases);
}
