#include "harness/supervisor.h"

#include "common/clock.h"
#include "common/memory.h"
#include "common/numbers.h"
#include "harness/commands.h"
#include "harness/files.h"
#include "harness/launch.h"
#include "harness/progress.h"
#include "harness/provenance.h"
#include "harness/signals.h"
#include "harness/text.h"
#include "harness/venue.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Records are in hand before MPI_Finalize, which some libraries never leave. */
#define FINALIZE_SECONDS 2

struct supervisor {
    const struct cases *cases;
    const struct launcher *launcher;
    const struct store *store;
    json_t *run;
    int signals;
    int round;   /* the launch that each case is at, from 0 */
    bool *ended; /* by case: failed or skipped, so launched no more */
    struct progress_line progress;
    struct error last_complaint;
    bool broken; /* the folder cannot be written */
    struct error *error;
};

/* The cases of one shape that this round has yet to measure. */
struct queue {
    const struct bench_case **next, **end;
    int false_starts; /* launches in a row whose jobs never met */
};

static bool stopping(const struct supervisor *it)
{
    return it->broken || signals_pending() != 0;
}

static void keep_record(struct supervisor *it, const struct bench_case *item, json_t *outcome)
{
    json_t *const record =
        json_pack("{s:i, s:s, s:i, s:o, s:s}", "format", RUN_FORMAT, "id", item->id, "launch",
                  it->round, "time", provenance_time(), "basis", venue_basis(item->params));
    json_object_del(outcome, "event");
    json_object_update(record, outcome);
    it->broken = it->broken || !store_append(it->store, record, it->error);
    json_decref(record);

    const bool good = param_is(outcome, "status", "ok");
    it->ended[item - it->cases->items] = !good;
    it->progress.measured += good;
    it->progress.done += good ? 1 : param_integer(item->params, "launches") - it->round;
    const char *const reason = param_text(outcome, "reason");
    if (param_is(outcome, "status", "failed") && strcmp(reason, it->last_complaint.text) != 0) {
        progress_clear(&it->progress);
        complain(0, "%s failed: %s", item->label, reason);
        error_set(&it->last_complaint, "%s", reason);
    }
}

static void keep_ending(struct supervisor *it, const struct bench_case *item, const char *status,
                        const char *reason)
{
    json_t *const outcome = json_pack("{s:s, s:o}", "status", status, "reason", text_json(reason));
    keep_record(it, item, outcome);
    json_decref(outcome);
}

static void keep_binding(struct supervisor *it, const struct shape *shape, json_t *placed)
{
    json_object_del(placed, "event");
    param_set_integer(placed, "threads", shape->threads);
    json_t *const bindings = json_object_get(it->run, "bindings");
    for (size_t i = 0; i < json_array_size(bindings); i++) {
        if (json_equal(json_array_get(bindings, i), placed))
            return;
    }
    json_array_append(bindings, placed);
    it->broken = it->broken || !file_write_json(it->store->folder, "run.json", it->run, it->error);
}

static double deadline_of(const struct bench_case *item)
{
    return param_number(item->params, "deadline");
}

/* Follows a launch until the queue is empty or the run stops (NEWS_NONE), or something breaks. */
static enum news follow(struct supervisor *it, struct launch *launch, struct queue *queue,
                        struct error *reason)
{
    double deadline = clock_seconds() + deadline_of(*queue->next);
    bool new_step = true;
    queue->false_starts++;
    while (queue->next < queue->end && !stopping(it)) {
        progress_show(&it->progress, (*queue->next)->label, new_step);
        json_t *message = NULL;
        /* On two cores even a redrawn line disturbs the samples, so redraw seldom. */
        const enum news news =
            launch_next(launch, fmin(deadline, clock_seconds() + 2), &message, reason);
        new_step = news == NEWS_MESSAGE && param_is(message, "event", "record");
        if (news == NEWS_MESSAGE) {
            queue->false_starts = 0;
            if (new_step && launch->testbed != NULL)
                json_object_set(json_object_get(message, "details"), "testbed",
                                json_object_get(launch->testbed, "facts"));
            if (new_step)
                keep_record(it, *queue->next++, message);
            else
                keep_binding(it, &launch->shape, message);
            json_decref(message);
            if (queue->next < queue->end)
                deadline = clock_seconds() + deadline_of(*queue->next);
        } else if (news != NEWS_NONE) {
            return news;
        } else if (clock_seconds() >= deadline) {
            error_set(reason,
                      "it had not finished by its deadline of %g s: a rank hangs, or it "
                      "needs a longer deadline=",
                      deadline_of(*queue->next));
            if (queue->false_starts > 0)
                launch_explain_delay(launch, deadline_of(*queue->next), reason);
            return NEWS_BROKEN;
        }
    }
    return NEWS_NONE;
}

/* When a launch breaks, the case that it was at fails, and the rest stay queued for the next. */
static void launch_once(struct supervisor *it, struct queue *queue)
{
    const struct bench_case *const first = *queue->next;
    json_t *const orders = json_array();
    for (const struct bench_case **item = queue->next; item < queue->end; item++)
        json_array_append_new(orders, case_json(*item));
    struct error reason;
    struct launch launch = {it->launcher, first->shape, first, it->signals, .log = it->store->log};
    /* Workers wait a little longer than we do, since only we can tell who is missing. */
    it->broken =
        !launch_start(&launch, it->store->folder, orders, deadline_of(first) + 2, it->error);
    json_decref(orders);
    const enum news news = follow(it, &launch, queue, &reason);
    /* Workers write into the folder too. If that is why they gave up, no case is to blame. */
    if (news != NEWS_NONE && !stopping(it))
        it->broken = !file_write_json(launch.folder, "run.json", it->run, it->error);
    launch_finish(&launch, news == NEWS_NONE && !stopping(it) ? FINALIZE_SECONDS : 0);
    if (news == NEWS_NONE || stopping(it))
        return;
    const bool hopeless = news != NEWS_BROKEN || queue->false_starts >= 2;
    do
        keep_ending(it, *queue->next++, news == NEWS_LACKING ? "skipped" : "failed", reason.text);
    while (hopeless && queue->next < queue->end);
}

static void shuffle(const struct bench_case **items, int64_t count, uint64_t *seed)
{
    for (int64_t i = count - 1; i > 0; i--) {
        const int64_t other = random_below(seed, i + 1);
        const struct bench_case *const kept = items[i];
        items[i] = items[other];
        items[other] = kept;
    }
}

/* Gives each case that is due one more launch. Returns whether any was. */
static bool run_round(struct supervisor *it, const struct bench_case **sorted, uint64_t *seed)
{
    const struct bench_case **const due = allocate(it->cases->count, sizeof(struct bench_case *));
    bool any = false;
    while (*sorted != NULL && !stopping(it)) {
        struct queue queue = {due, due, 0};
        for (const struct bench_case *const first = *sorted; *sorted && same_shape(first, *sorted);
             sorted++) {
            if (!it->ended[*sorted - it->cases->items] &&
                it->round < param_integer((*sorted)->params, "launches"))
                *queue.end++ = *sorted;
        }
        any |= queue.end > due;
        shuffle(due, queue.end - due, seed);
        while (queue.next < queue.end && !stopping(it))
            launch_once(it, &queue);
    }
    free(due);
    return any;
}

bool same_shape(const struct bench_case *a, const struct bench_case *b)
{
    return memcmp(&a->shape, &b->shape, sizeof a->shape) == 0;
}

static int by_shape(const void *left, const void *right)
{
    const struct bench_case *const a = *(const struct bench_case *const *)left;
    const struct bench_case *const b = *(const struct bench_case *const *)right;
    return same_shape(a, b) ? (a > b) - (a < b) : memcmp(&a->shape, &b->shape, sizeof a->shape);
}

const struct bench_case **cases_by_shape(const struct cases *cases)
{
    const struct bench_case **const sorted =
        allocate(cases->count + 1, sizeof(struct bench_case *));
    size_t count = 0;
    for (int64_t i = 0; i < cases->count; i++) {
        if (cases->items[i].refusal == NULL)
            sorted[count++] = &cases->items[i];
    }
    qsort(sorted, count, sizeof(struct bench_case *), by_shape);
    return sorted;
}

bool supervise(const struct cases *cases, const struct launcher *launcher,
               const struct store *store, json_t *run, struct error *error)
{
    int64_t steps = 0;
    for (int64_t i = 0; i < cases->count; i++)
        steps += param_integer(cases->items[i].params, "launches");
    struct supervisor it = {.cases = cases,
                            .launcher = launcher,
                            .store = store,
                            .run = run,
                            .signals = signals_open(),
                            .ended = allocate(cases->count, sizeof(bool)),
                            .progress = progress_start(steps),
                            .error = error};
    it.broken = !file_write_json(store->folder, "run.json", run, error);
    for (int64_t i = 0; i < cases->count && !stopping(&it); i++) {
        if (cases->items[i].refusal != NULL)
            keep_ending(&it, &cases->items[i], "skipped", cases->items[i].refusal);
    }
    const struct bench_case **const sorted = cases_by_shape(cases);
    uint64_t seed = (uint64_t)param_integer(run, "seed");
    while (run_round(&it, sorted, &seed))
        it.round++;
    progress_clear(&it.progress);
    free(sorted);
    free(it.ended);
    close(it.signals);
    if (it.broken)
        return false;
    json_object_set_new(run, "completed", json_boolean(it.progress.done == steps));
    json_object_set_new(run, "finished", provenance_time());
    return file_write_json(store->folder, "run.json", run, error);
}
