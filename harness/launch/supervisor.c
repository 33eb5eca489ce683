#include "harness/launch/supervisor.h"

#include "common/clock.h"
#include "common/files.h"
#include "common/memory.h"
#include "common/numbers.h"
#include "common/signals.h"
#include "common/status.h"
#include "common/text.h"
#include "harness/cases/backend.h"
#include "harness/cases/keys.h"
#include "harness/launch/launch.h"
#include "harness/launch/progress.h"
#include "harness/records/provenance.h"
#include "harness/user/program_launch.h"

#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WARNING_LAG_SECONDS 3

struct supervisor {
    const struct cases *cases;
    const struct launcher *launcher;
    const struct store *store;
    json_t *run;
    int signals;
    int round;
    int64_t priority;
    struct launch_count *launched;
    int64_t only;
    struct progress_line progress;
    struct error last_complaint;
    bool broken; /* the folder cannot be written */
    struct error *error;
};

/* The cases of one shape that this round has yet to measure. */
struct queue {
    const struct benchmark_case **next, **end;
    int false_starts; /* launches in a row whose jobs never met */
};

static bool stopping(const struct supervisor *it)
{
    return it->broken || signals_pending() != 0;
}

static int launches_left(const struct supervisor *it, int64_t index)
{
    const struct launch_count launched = it->launched[index];
    const int64_t asked = param_integer(it->cases->items[index].params, "launches");
    return launched.done < 0
               ? 0
               : (int)larger(asked, launched.accused && it->only < 0 ? 2 : 1) - launched.done;
}

static void keep_record(struct supervisor *it, const struct benchmark_case *item, json_t *outcome)
{
    const int64_t index = item - it->cases->items;
    struct launch_count *const launched = &it->launched[index];
    json_t *const record =
        json_pack("{s:i, s:s, s:i, s:o, s:s}", "format", RUN_FORMAT, "id", item->id, "launch",
                  launched->done, "time", provenance_time(), "basis", backend_basis(item->params));
    json_object_del(outcome, "event");
    json_object_update(record, outcome);
    if (launched->done == 0 && entry_is_ok(record) &&
        json_array_size(entry_get(record, "checks.outliers")) > 0) {
        it->progress.steps -= launches_left(it, index);
        launched->accused = true;
        it->progress.steps += launches_left(it, index);
        json_object_set_new(record, "must_repeat", json_true());
    }
    it->broken = it->broken || !store_append(it->store, record, it->error);
    json_decref(record);

    const bool good = entry_is(outcome, "status", "ok");
    it->progress.measured += good;
    it->progress.done += good ? 1 : launches_left(it, index);
    launched->done = good ? launched->done + 1 : -1;
    const char *const reason = entry_text(outcome, "reason");
    if (entry_is(outcome, "status", "failed") && strcmp(reason, it->last_complaint.text) != 0) {
        progress_clear(&it->progress);
        complain(0, "%s failed: %s", item->label, reason);
        error_set(&it->last_complaint, "%s", reason);
    }
}

static void keep_ending(struct supervisor *it, const struct benchmark_case *item,
                        const char *status, const char *reason)
{
    json_t *const outcome = json_pack("{s:s, s:o}", "status", status, "reason", text_json(reason));
    keep_record(it, item, outcome);
    json_decref(outcome);
}

static void keep_binding(struct supervisor *it, const struct shape *shape, json_t *placed)
{
    json_object_del(placed, "event");
    entry_set_integer(placed, "threads", shape->threads);
    json_object_set_new(placed, "bind", json_string(BIND_POLICIES[shape->bind]));
    json_t *const bindings = json_object_get(it->run, "bindings");
    for (size_t i = 0; i < json_array_size(bindings); i++) {
        if (json_equal(json_array_get(bindings, i), placed))
            return;
    }
    json_array_append(bindings, placed);
    it->broken = it->broken || !file_write_json(it->store->folder, "run.json", it->run, it->error);
}

static double deadline_of(const struct benchmark_case *item)
{
    return param_number(item->params, "deadline");
}

/* Files a record under the next case, which must be the one that it names. */
static bool take_record(struct supervisor *it, const struct launch *launch, struct queue *queue,
                        json_t *record, struct error *reason)
{
    if (!entry_is(record, "id", (*queue->next)->id))
        return FAIL(reason, "its record is missing: the workers' next one was of '%s'",
                    entry_text(record, "id"));
    if (launch->testbed != NULL)
        json_object_set(json_object_get(record, "details"), "testbed",
                        json_object_get(launch->testbed, "facts"));
    keep_record(it, *queue->next++, record);
    return true;
}

/* The time that a launch's jobs have to meet. */
static double start_seconds_of(const struct benchmark_case *item)
{
    return deadline_of(item) + launch_size_seconds(&item->shape);
}

/* Follows a launch until something breaks. If the queue empties or the run stops before that, it
 * returns LAUNCH_WAITING. */
static enum launch_event follow(struct supervisor *it, struct launch *launch, struct queue *queue,
                                struct error *reason)
{
    double deadline = clock_seconds() + start_seconds_of(*queue->next);
    bool new_step = true;
    queue->false_starts++;
    while (queue->next < queue->end && !stopping(it)) {
        progress_show(&it->progress, (*queue->next)->label, new_step);
        json_t *message = NULL;
        /* On two cores even a redrawn line disturbs the samples, so redraw seldom. */
        const enum launch_event event =
            launch_next(launch, fmin(deadline, clock_seconds() + 2), &message, reason);
        new_step = entry_is(message, "event", "record");
        if (event == LAUNCH_MESSAGE) {
            queue->false_starts = 0;
            if (!new_step)
                keep_binding(it, &launch->shape, message);
            const bool good = !new_step || take_record(it, launch, queue, message, reason);
            json_decref(message);
            if (!good)
                return LAUNCH_BROKEN;
            if (queue->next < queue->end)
                deadline = clock_seconds() + deadline_of(*queue->next);
        } else if (event != LAUNCH_WAITING) {
            return event;
        } else if (clock_seconds() >= deadline) {
            error_set(reason,
                      "it had not finished by its deadline of %g s: a rank hangs, or it needs a "
                      "longer deadline=",
                      deadline_of(*queue->next));
            if (queue->false_starts > 0)
                launch_explain_delay(launch, start_seconds_of(*queue->next), reason);
            return LAUNCH_BROKEN;
        }
    }
    return LAUNCH_WAITING;
}

/* If a launch breaks, its current case fails, and the others stay queued for the next launch. */
static void launch_once(struct supervisor *it, struct queue *queue)
{
    const struct benchmark_case *const first = *queue->next;
    json_t *const orders = json_array();
    for (const struct benchmark_case **item = queue->next; item < queue->end; item++)
        json_array_append_new(orders, case_json(*item));
    struct error reason;
    struct launch launch = {.launcher = it->launcher,
                            .shape = first->shape,
                            .first = first,
                            .signals = it->signals,
                            .log = it->store->log};
    /* Workers wait a little longer than we do, since only we can tell who is missing. */
    it->broken =
        !launch_start(&launch, it->store->folder, orders, start_seconds_of(first) + 2, it->error);
    json_decref(orders);
    const enum launch_event event = follow(it, &launch, queue, &reason);
    /* A scheduler that ends the job signals the ranks and us at about the same time. */
    if (event == LAUNCH_BROKEN && it->launcher->allocation.is_batch_job)
        poll_until(it->signals, POLLIN, clock_seconds() + WARNING_LAG_SECONDS);
    /* Workers write into the folder too. If that is why they gave up, no case is to blame. */
    if (event != LAUNCH_WAITING && !stopping(it))
        it->broken = !file_write_json(launch.folder, "run.json", it->run, it->error);
    launch_finish(&launch, event == LAUNCH_WAITING && !stopping(it));
    if (event == LAUNCH_WAITING || stopping(it))
        return;
    const bool hopeless = event != LAUNCH_BROKEN || queue->false_starts >= 2;
    do
        keep_ending(it, *queue->next++, event == LAUNCH_UNSUPPORTED ? "skipped" : "failed",
                    reason.text);
    while (hopeless && queue->next < queue->end);
}

static void launch_program(struct supervisor *it, const struct benchmark_case *item)
{
    const struct launch blank = {.launcher = it->launcher,
                                 .shape = item->shape,
                                 .first = item,
                                 .signals = it->signals,
                                 .log = it->store->log};
    json_t *placed = NULL;
    progress_show(&it->progress, item->label, true);
    json_t *const record = program_launch(&blank, it->store->folder, &placed, it->error);
    it->broken = record == NULL && signals_pending() == 0;
    if (entry_is(record, "status", "failed") && it->launcher->allocation.is_batch_job)
        poll_until(it->signals, POLLIN, clock_seconds() + WARNING_LAG_SECONDS);
    if (placed != NULL && !it->broken)
        keep_binding(it, &item->shape, placed);
    if (record != NULL && (entry_is_ok(record) || !stopping(it)))
        keep_record(it, item, record);
    json_decref(record);
    json_decref(placed);
}

static void shuffle(const struct benchmark_case **items, int64_t count, uint64_t *seed)
{
    for (int64_t i = count - 1; i > 0; i--) {
        const int64_t other = random_below(seed, i + 1);
        const struct benchmark_case *const kept = items[i];
        items[i] = items[other];
        items[other] = kept;
    }
}

static int64_t priority_of(const struct supervisor *it, int64_t index)
{
    return param_integer(it->cases->items[index].params, "priority");
}

static bool is_due(const struct supervisor *it, int64_t index)
{
    return launches_left(it, index) > 0 &&
           (it->only < 0
                ? it->launched[index].done == it->round && priority_of(it, index) == it->priority
                : index == it->only);
}

/* Finds the highest priority that has launches left, and the earliest round of those. */
static bool find_next_round(struct supervisor *it)
{
    it->priority = -1;
    for (int64_t i = 0; i < it->cases->count; i++) {
        const int64_t priority = launches_left(it, i) > 0 ? priority_of(it, i) : -1;
        if (priority > it->priority ||
            (priority == it->priority && it->launched[i].done < it->round)) {
            it->priority = priority;
            it->round = it->launched[i].done;
        }
    }
    return it->priority >= 0;
}

/* Gives each case that is due one more launch. */
static void run_round(struct supervisor *it, const struct benchmark_case **sorted, uint64_t *seed)
{
    const struct benchmark_case **const due =
        allocate(it->cases->count, sizeof(struct benchmark_case *));
    while (*sorted != NULL && !stopping(it)) {
        struct queue queue = {due, due, 0};
        for (const struct benchmark_case *const first = *sorted;
             *sorted && same_shape(first, *sorted); sorted++) {
            if (is_due(it, *sorted - it->cases->items))
                *queue.end++ = *sorted;
        }
        shuffle(due, queue.end - due, seed);
        while (queue.next < queue.end && !stopping(it)) {
            if (case_is_program(*queue.next))
                launch_program(it, *queue.next++);
            else
                launch_once(it, &queue);
        }
    }
    free(due);
}

bool same_shape(const struct benchmark_case *a, const struct benchmark_case *b)
{
    return memcmp(&a->shape, &b->shape, sizeof a->shape) == 0;
}

static int by_shape(const void *left, const void *right)
{
    const struct benchmark_case *const a = *(const struct benchmark_case *const *)left;
    const struct benchmark_case *const b = *(const struct benchmark_case *const *)right;
    return same_shape(a, b) ? (a > b) - (a < b) : memcmp(&a->shape, &b->shape, sizeof a->shape);
}

const struct benchmark_case **cases_by_shape(const struct cases *cases)
{
    const struct benchmark_case **const sorted =
        allocate(cases->count + 1, sizeof(struct benchmark_case *));
    size_t count = 0;
    for (int64_t i = 0; i < cases->count; i++) {
        if (cases->items[i].refusal == NULL)
            sorted[count++] = &cases->items[i];
    }
    qsort(sorted, count, sizeof(struct benchmark_case *), by_shape);
    return sorted;
}

bool supervise(const struct cases *cases, const struct launcher *launcher,
               const struct store *store, json_t *run, struct launch_count *launched, int64_t only,
               struct error *error)
{
    struct supervisor it = {.cases = cases,
                            .launcher = launcher,
                            .store = store,
                            .run = run,
                            .signals = signals_open(),
                            .launched = launched,
                            .only = only,
                            .error = error};
    int64_t steps = 0;
    for (int64_t i = 0; i < cases->count; i++)
        steps += launches_left(&it, i);
    it.progress = progress_start(steps);
    it.broken = !file_write_json(store->folder, "run.json", run, error);
    for (int64_t i = 0; i < cases->count && !stopping(&it); i++) {
        if (cases->items[i].refusal != NULL && launched[i].done >= 0)
            keep_ending(&it, &cases->items[i], "skipped", cases->items[i].refusal);
    }
    const struct benchmark_case **const sorted = cases_by_shape(cases);
    uint64_t seed = (uint64_t)entry_integer(run, "seed");
    if (only >= 0)
        run_round(&it, sorted, &seed);
    while (only < 0 && !stopping(&it) && find_next_round(&it))
        run_round(&it, sorted, &seed);
    progress_clear(&it.progress);
    free(sorted);
    close(it.signals);
    if (it.broken)
        return false;
    json_object_set_new(run, "completed", json_boolean(it.progress.done == it.progress.steps));
    json_object_set_new(run, "finished", provenance_time());
    return file_write_json(store->folder, "run.json", run, error);
}
