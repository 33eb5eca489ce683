#include "harness/launch/supervisor.h"

#include "common/clock.h"
#include "common/numbers.h"
#include "common/signals.h"
#include "common/text.h"
#include "harness/launch/launch.h"
#include "harness/network/testbed/testbed.h"
#include "harness/records/provenance.h"
#include "harness/user/program_launch.h"
#include "harness/user/replay/forecast.h"

#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WARNING_LAG_SECONDS 3
#define SHARED_STEP "in processes that it shares with other cases"

struct supervisor {
    struct supervision *task;
    int signals;
    int round;
    int64_t priority;
    struct ledger ledger;
};

/* The cases of one shape that this round has yet to measure. */
struct queue {
    const struct planned_case **next, **end;
    const struct planned_case **end_of_launch; /* past the last case of the current launch */
    int false_starts;                          /* launches in a row whose jobs never met */
};

static bool stopping(const struct supervisor *it)
{
    return it->ledger.broken || signals_pending() != 0;
}

static struct log_part part_for(const struct supervisor *it, const struct planned_case *item)
{
    const struct launch_count *const launched = ledger_launches(&it->ledger, item);
    return (struct log_part){it->task->store->log, item->spec.id, .launch = launched->done,
                             .repeats = launched->repeats};
}

/* A record goes under the next case, which must be the one that it names. */
static bool take_report(struct supervisor *it, struct launch *launch, struct queue *queue,
                        const struct report *report, struct error *reason)
{
    queue->false_starts = 0;
    if (report->record == NULL) {
        ledger_keep_binding(&it->ledger, &launch->shape, report->placed);
        return true;
    }
    struct record record = *report->record;
    if (strcmp(text_or_empty(record.id), (*queue->next)->spec.id) != 0)
        return FAIL(reason, "its record is missing: the workers' next one was of '%s'",
                    text_or_empty(record.id));
    if (launch->testbed != NULL)
        record.details.testbed = launch->testbed->facts;
    ledger_keep_record(&it->ledger, *queue->next++, record);
    if (queue->next < queue->end_of_launch) {
        launch->part = part_for(it, *queue->next);
        launch->part.step = SHARED_STEP;
    }
    return true;
}

/* The time that a launch's jobs have to meet. */
static double start_seconds_of(const struct planned_case *item)
{
    return item->spec.params.deadline + launch_size_seconds(&item->plan.shape);
}

/* Follows a launch until something breaks. If its cases are done or the run stops before that, it
 * returns LAUNCH_WAITING. */
static enum launch_event follow(struct supervisor *it, struct launch *launch, struct queue *queue,
                                struct error *reason)
{
    double deadline = clock_seconds() + start_seconds_of(*queue->next);
    bool new_step = true;
    queue->false_starts++;
    while (queue->next < queue->end_of_launch && !stopping(it)) {
        progress_show(&it->ledger.progress, (*queue->next)->spec.label, new_step);
        struct arena scratch = {0};
        struct report *report = NULL;
        /* On two cores even a redrawn line disturbs the samples, so redraw seldom. */
        enum launch_event event =
            launch_next(&scratch, launch, fmin(deadline, clock_seconds() + 2), &report, reason);
        new_step = event == LAUNCH_MESSAGE && report->record != NULL;
        if (event == LAUNCH_MESSAGE && !take_report(it, launch, queue, report, reason))
            event = LAUNCH_BROKEN;
        arena_release(&scratch);
        if (event == LAUNCH_MESSAGE) {
            if (queue->next < queue->end_of_launch)
                deadline = clock_seconds() + (*queue->next)->spec.params.deadline;
        } else if (event != LAUNCH_WAITING) {
            return event;
        } else if (clock_seconds() >= deadline) {
            error_set(reason,
                      "it had not finished by its deadline of %g s: a rank hangs, or it needs a "
                      "longer deadline=",
                      (*queue->next)->spec.params.deadline);
            if (queue->false_starts > 0)
                launch_explain_delay(launch, start_seconds_of(*queue->next), reason);
            return LAUNCH_BROKEN;
        }
    }
    return LAUNCH_WAITING;
}

static struct launch blank_launch(const struct supervisor *it, const struct planned_case *first)
{
    return (struct launch){.launcher = it->task->launcher,
                           .shape = first->plan.shape,
                           .first = first,
                           .turn = it->task->turn,
                           .signals = it->signals,
                           .part = part_for(it, first)};
}

/* A scheduler that ends the job signals the ranks and us at about the same time. */
static void await_warning(const struct supervisor *it)
{
    if (it->task->launcher->allocation.is_batch_job)
        poll_until(it->signals, POLLIN, clock_seconds() + WARNING_LAG_SECONDS);
}

/* If a launch breaks, its current case fails, and the others stay queued for the next launch. */
static void launch_once(struct supervisor *it, struct queue *queue)
{
    struct launch launch = blank_launch(it, *queue->next);
    struct ordered_cases cases = {0};
    queue->end_of_launch = launch.shape.is_alone ? queue->next + 1 : queue->end;
    for (const struct planned_case **item = queue->next; item < queue->end_of_launch; item++)
        APPEND(&launch.arena, &cases,
               (struct ordered_case){(*item)->spec, (*item)->plan.is_one_link});
    launch.part.step = cases.count > 1 ? SHARED_STEP : NULL;
    /* Workers wait a little longer than we do, since only we can tell who is missing. */
    it->ledger.broken = !launch_start(&launch, it->task->store->folder, cases,
                                      start_seconds_of(launch.first) + 2, it->ledger.error);
    struct error reason;
    const enum launch_event event = follow(it, &launch, queue, &reason);
    if (event == LAUNCH_BROKEN)
        await_warning(it);
    /* Workers write into the folder too. If that is why they gave up, no case is to blame. */
    if (event != LAUNCH_WAITING && !stopping(it))
        ledger_write_run(&it->ledger, launch.folder);
    launch_finish(&launch, event == LAUNCH_WAITING && !stopping(it));
    if (event == LAUNCH_WAITING || stopping(it))
        return;
    const bool hopeless = event != LAUNCH_BROKEN || queue->false_starts >= 2;
    const enum status status = event == LAUNCH_UNSUPPORTED ? STATUS_SKIPPED : STATUS_FAILED;
    do
        ledger_keep_record(&it->ledger, *queue->next++,
                           (struct record){.status = status, .reason = reason.text});
    while (hopeless && queue->next < queue->end);
}

/* The record is NULL after a signal, or if the run must stop. */
static void keep_launch(struct supervisor *it, const struct planned_case *item,
                        const struct record *record, const struct placed *placed)
{
    it->ledger.broken = record == NULL && signals_pending() == 0;
    if (record != NULL && record->status == STATUS_FAILED)
        await_warning(it);
    if (placed != NULL && !it->ledger.broken)
        ledger_keep_binding(&it->ledger, &item->plan.shape, placed);
    if (record != NULL && (record->status == STATUS_OK || !stopping(it)))
        ledger_keep_record(&it->ledger, item, *record);
}

static void launch_program(struct supervisor *it, const struct planned_case *item)
{
    const struct launch blank = blank_launch(it, item);
    struct arena scratch = {0};
    struct placed *placed = NULL;
    progress_show(&it->ledger.progress, item->spec.label, true);
    const struct record *const record = program_launch(
        &scratch, &blank, it->task->store->folder,
        ledger_launches(&it->ledger, item)->profiled != NULL, &placed, it->ledger.error);
    keep_launch(it, item, record, placed);
    arena_release(&scratch);
}

/* The cases of one shape share their recording. */
static void launch_forecasts(struct supervisor *it, struct queue *queue)
{
    struct forecaster forecaster = {0};
    for (; queue->next < queue->end && !stopping(it); queue->next++) {
        const struct launch blank = blank_launch(it, *queue->next);
        progress_show(&it->ledger.progress, blank.first->spec.label, true);
        const struct record *const record =
            forecast_launch(&forecaster, &blank, it->task->store->folder, it->ledger.error);
        keep_launch(it, blank.first, record, forecaster.recording.placed);
    }
    recording_release(&forecaster.recording);
}

static void shuffle(const struct planned_case **items, int64_t count, uint64_t *seed)
{
    for (int64_t i = count - 1; i > 0; i--) {
        const int64_t other = random_below(seed, i + 1);
        const struct planned_case *const kept = items[i];
        items[i] = items[other];
        items[other] = kept;
    }
}

static bool is_due(const struct supervisor *it, const struct planned_case *item)
{
    if (ledger_launches_left(&it->ledger, item) <= 0)
        return false;
    if (it->task->only >= 0)
        return item == &it->task->cases.items[it->task->only];
    return ledger_launches(&it->ledger, item)->done == it->round &&
           item->spec.params.priority == it->priority;
}

/* Finds the highest priority that has launches left, and the earliest round of those. */
static bool find_next_round(struct supervisor *it)
{
    it->priority = -1;
    FOR_EACH (const struct planned_case, item, it->task->cases) {
        const int64_t priority =
            ledger_launches_left(&it->ledger, item) > 0 ? item->spec.params.priority : -1;
        const int done = ledger_launches(&it->ledger, item)->done;
        if (priority > it->priority || (priority == it->priority && done < it->round)) {
            it->priority = priority;
            it->round = done;
        }
    }
    return it->priority >= 0;
}

/* Gives each case that is due one more launch. */
static void run_round(struct supervisor *it, const struct planned_case **sorted, uint64_t *seed)
{
    struct arena scratch = {0};
    const struct planned_case **const due =
        arena_allocate(&scratch, it->task->cases.count, sizeof(struct planned_case *));
    while (*sorted != NULL && !stopping(it)) {
        struct queue queue = {.next = due, .end = due};
        for (const struct planned_case *const first = *sorted;
             *sorted && same_shape(first, *sorted); sorted++) {
            if (is_due(it, *sorted))
                *queue.end++ = *sorted;
        }
        shuffle(due, queue.end - due, seed);
        while (queue.next < queue.end && !stopping(it)) {
            if (params_ask_for_forecast(&(*queue.next)->spec.params))
                launch_forecasts(it, &queue);
            else if (case_is_program(*queue.next))
                launch_program(it, *queue.next++);
            else
                launch_once(it, &queue);
        }
    }
    arena_release(&scratch);
}

bool same_shape(const struct planned_case *a, const struct planned_case *b)
{
    return memcmp(&a->plan.shape, &b->plan.shape, sizeof a->plan.shape) == 0;
}

static int by_shape(const void *left, const void *right)
{
    const struct planned_case *const a = *(const struct planned_case *const *)left;
    const struct planned_case *const b = *(const struct planned_case *const *)right;
    return same_shape(a, b) ? (a > b) - (a < b)
                            : memcmp(&a->plan.shape, &b->plan.shape, sizeof a->plan.shape);
}

const struct planned_case **cases_by_shape(struct arena *arena, struct cases cases)
{
    const struct planned_case **const sorted =
        arena_allocate(arena, cases.count + 1, sizeof(struct planned_case *));
    size_t count = 0;
    FOR_EACH (const struct planned_case, item, cases) {
        if (item->refusal == NULL)
            sorted[count++] = item;
    }
    qsort(sorted, count, sizeof(struct planned_case *), by_shape);
    return sorted;
}

bool supervise(struct supervision *task, struct error *error)
{
    struct supervisor it = {
        .task = task, .signals = signals_open(), .ledger = ledger_open(task, error)};
    ledger_write_run(&it.ledger, task->store->folder);
    FOR_EACH (const struct planned_case, item, task->cases) {
        if (item->refusal != NULL && ledger_launches(&it.ledger, item)->done >= 0 && !stopping(&it))
            ledger_keep_record(&it.ledger, item,
                               (struct record){.status = STATUS_SKIPPED, .reason = item->refusal});
    }
    const struct planned_case **const sorted = cases_by_shape(task->arena, task->cases);
    uint64_t seed = (uint64_t)task->run.seed;
    for (bool due = task->only >= 0 && task->only < task->cases.count; due && !stopping(&it);
         due = task->launched[task->only].is_due_again)
        run_round(&it, sorted, &seed);
    while (task->only < 0 && !stopping(&it) && find_next_round(&it))
        run_round(&it, sorted, &seed);
    progress_clear(&it.ledger.progress);
    close(it.signals);
    if (it.ledger.broken)
        return false;
    task->run.completed = it.ledger.progress.done == it.ledger.progress.steps;
    task->run.finished = provenance_time(task->arena);
    ledger_write_run(&it.ledger, task->store->folder);
    return !it.ledger.broken;
}
