#include "harness/launch/supervisor.h"

#include "common/clock.h"
#include "common/json_file.h"
#include "common/numbers.h"
#include "common/signals.h"
#include "common/status.h"
#include "common/text.h"
#include "harness/analysis/rules.h"
#include "harness/launch/launch.h"
#include "harness/launch/progress.h"
#include "harness/network/testbed/testbed.h"
#include "harness/records/provenance.h"
#include "harness/user/leftovers.h"
#include "harness/user/program_launch.h"

#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WARNING_LAG_SECONDS 3
#define USUAL_REPEATS 2
#define MAX_REPEATS 100

struct supervisor {
    struct supervision *task;
    int signals;
    int round;
    int64_t priority;
    struct progress_line progress;
    struct error last_complaint;
    int max_repeats;
    bool stays_disturbed; /* repeating did not help, and no launch has been quiet since */
    bool broken;          /* the folder cannot be written */
    struct error *error;
};

/* The cases of one shape that this round has yet to measure. */
struct queue {
    const struct planned_case **next, **end;
    const struct planned_case **end_of_launch; /* past the last case of the current launch */
    int false_starts;                          /* launches in a row whose jobs never met */
};

static bool stopping(const struct supervisor *it)
{
    return it->broken || signals_pending() != 0;
}

static struct launch_count *launches_of(const struct supervisor *it,
                                        const struct planned_case *item)
{
    return &it->task->launched[item - it->task->cases.items];
}

static int launches_left(const struct supervisor *it, const struct planned_case *item)
{
    const struct launch_count launched = *launches_of(it, item);
    const int least = launched.accused && it->task->only < 0 ? 2 : 1;
    return launched.done < 0 ? 0 : (int)larger(item->spec.params.launches, least) - launched.done;
}

static void write_run(struct supervisor *it, const char *folder)
{
    it->broken =
        it->broken || !json_file_write(folder, "run.json", &RUN_CODEC, &it->task->run, it->error);
}

/* A disturbed launch is not kept, and so stays due. */
static bool is_to_repeat(struct supervisor *it, struct launch_count *launched,
                         const struct record *record)
{
    if (record->status != STATUS_OK)
        return false;
    const struct entry seen = {.conditions = record->conditions, .warnings = record->warnings};
    const bool is_disturbed = RULES[CAUSE_CPU_CONTENDED](&seen).severity != SEVERITY_NONE;
    it->stays_disturbed =
        is_disturbed && (it->stays_disturbed || launched->repeats >= it->max_repeats);
    launched->repeats += is_disturbed && !it->stays_disturbed;
    return is_disturbed && !it->stays_disturbed;
}

/* A program's first launch may have left a checkpoint, even if it is dropped as disturbed. */
static void compare_with_dropped(struct supervisor *it, const struct launch_count *launched,
                                 struct record *record)
{
    if (launched->dropped == NULL || record->status != STATUS_OK)
        return;
    const struct record *both[] = {launched->dropped, record};
    record->reason =
        leftovers_objection(it->task->arena, (struct launch_records){.items = both, .count = 2});
    record->status = record->reason != NULL ? STATUS_FAILED : STATUS_OK;
}

static void keep_record(struct supervisor *it, const struct planned_case *item,
                        struct record record)
{
    struct launch_count *const launched = launches_of(it, item);
    compare_with_dropped(it, launched, &record);
    if (is_to_repeat(it, launched, &record)) {
        if (case_is_program(item) && launched->done == 0 && launched->dropped == NULL)
            launched->dropped = leftovers_keep(it->task->arena, &record);
        return;
    }
    record.repeats = launched->repeats;
    launched->repeats = 0;
    const bool good = record.status == STATUS_OK;
    struct arena scratch = {0};
    record.format = RUN_FORMAT;
    record.id = item->spec.id;
    record.launch = launched->done;
    record.time = provenance_time(&scratch);
    record.basis = (enum basis)item->spec.params.on;
    record.must_repeat = launched->done == 0 && good && record.checks.outliers != NULL &&
                         record.checks.outliers->count > 0;
    if (record.must_repeat) {
        it->progress.steps -= launches_left(it, item);
        launched->accused = true;
        it->progress.steps += launches_left(it, item);
    }
    it->broken = it->broken || !store_append(it->task->store, &record, it->error);
    arena_release(&scratch);

    it->progress.measured += good;
    it->progress.done += good ? 1 : launches_left(it, item);
    launched->done = good ? launched->done + 1 : -1;
    const char *const reason = text_or_empty(record.reason);
    if (record.status == STATUS_FAILED && strcmp(reason, it->last_complaint.text) != 0) {
        progress_clear(&it->progress);
        complain(0, "%s failed: %s", item->spec.label, reason);
        error_set(&it->last_complaint, "%s", reason);
    }
}

static void keep_binding(struct supervisor *it, const struct shape *shape,
                         const struct placed *placed)
{
    const struct launch_binding binding = {placed->ranks, placed->mpi_library, shape->threads,
                                           BIND_POLICIES[shape->bind]};
    struct arena scratch = {0};
    const char *const text = codec_to_text(&scratch, &LAUNCH_BINDING_CODEC, &binding);
    bool is_known = false;
    FOR_EACH (const struct launch_binding, known, it->task->run.bindings)
        is_known =
            is_known || (known->ranks.count == binding.ranks.count &&
                         strcmp(codec_to_text(&scratch, &LAUNCH_BINDING_CODEC, known), text) == 0);
    arena_release(&scratch);
    if (is_known)
        return;
    struct launch_binding copy = {0};
    codec_copy(&LAUNCH_BINDING_CODEC, it->task->arena, &binding, &copy);
    APPEND(it->task->arena, &it->task->run.bindings, copy);
    write_run(it, it->task->store->folder);
}

/* A record goes under the next case, which must be the one that it names. */
static bool take_report(struct supervisor *it, const struct launch *launch, struct queue *queue,
                        const struct report *report, struct error *reason)
{
    queue->false_starts = 0;
    if (report->record == NULL) {
        keep_binding(it, &launch->shape, report->placed);
        return true;
    }
    struct record record = *report->record;
    if (strcmp(text_or_empty(record.id), (*queue->next)->spec.id) != 0)
        return FAIL(reason, "its record is missing: the workers' next one was of '%s'",
                    text_or_empty(record.id));
    if (launch->testbed != NULL)
        record.details.testbed = launch->testbed->facts;
    keep_record(it, *queue->next++, record);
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
        progress_show(&it->progress, (*queue->next)->spec.label, new_step);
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
                           .signals = it->signals,
                           .log = it->task->store->log};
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
    /* Workers wait a little longer than we do, since only we can tell who is missing. */
    it->broken = !launch_start(&launch, it->task->store->folder, cases,
                               start_seconds_of(launch.first) + 2, it->error);
    struct error reason;
    const enum launch_event event = follow(it, &launch, queue, &reason);
    if (event == LAUNCH_BROKEN)
        await_warning(it);
    /* Workers write into the folder too. If that is why they gave up, no case is to blame. */
    if (event != LAUNCH_WAITING && !stopping(it))
        write_run(it, launch.folder);
    launch_finish(&launch, event == LAUNCH_WAITING && !stopping(it));
    if (event == LAUNCH_WAITING || stopping(it))
        return;
    const bool hopeless = event != LAUNCH_BROKEN || queue->false_starts >= 2;
    const enum status status = event == LAUNCH_UNSUPPORTED ? STATUS_SKIPPED : STATUS_FAILED;
    do
        keep_record(it, *queue->next++, (struct record){.status = status, .reason = reason.text});
    while (hopeless && queue->next < queue->end);
}

static void launch_program(struct supervisor *it, const struct planned_case *item)
{
    const struct launch blank = blank_launch(it, item);
    struct arena scratch = {0};
    struct placed *placed = NULL;
    progress_show(&it->progress, item->spec.label, true);
    const struct record *const record =
        program_launch(&scratch, &blank, it->task->store->folder, &placed, it->error);
    it->broken = record == NULL && signals_pending() == 0;
    if (record != NULL && record->status == STATUS_FAILED)
        await_warning(it);
    if (placed != NULL && !it->broken)
        keep_binding(it, &blank.shape, placed);
    if (record != NULL && (record->status == STATUS_OK || !stopping(it)))
        keep_record(it, item, *record);
    arena_release(&scratch);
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
    if (launches_left(it, item) <= 0)
        return false;
    if (it->task->only >= 0)
        return item == &it->task->cases.items[it->task->only];
    return launches_of(it, item)->done == it->round && item->spec.params.priority == it->priority;
}

/* Finds the highest priority that has launches left, and the earliest round of those. */
static bool find_next_round(struct supervisor *it)
{
    it->priority = -1;
    FOR_EACH (const struct planned_case, item, it->task->cases) {
        const int64_t priority = launches_left(it, item) > 0 ? item->spec.params.priority : -1;
        const int done = launches_of(it, item)->done;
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
            if (case_is_program(*queue.next))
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
    struct supervisor it = {.task = task, .signals = signals_open(), .error = error};
    const char *const repeats = getenv("HEADROOM_REPEATS");
    it.max_repeats =
        repeats != NULL ? (int)smaller(strtol(repeats, NULL, 10), MAX_REPEATS) : USUAL_REPEATS;
    int64_t steps = 0;
    FOR_EACH (const struct planned_case, item, task->cases)
        steps += launches_left(&it, item);
    it.progress = progress_start(steps);
    write_run(&it, task->store->folder);
    FOR_EACH (const struct planned_case, item, task->cases) {
        if (item->refusal != NULL && launches_of(&it, item)->done >= 0 && !stopping(&it))
            keep_record(&it, item,
                        (struct record){.status = STATUS_SKIPPED, .reason = item->refusal});
    }
    const struct planned_case **const sorted = cases_by_shape(task->arena, task->cases);
    uint64_t seed = (uint64_t)task->run.seed;
    for (bool due = task->only >= 0; due && !stopping(&it);
         due = task->launched[task->only].repeats > 0)
        run_round(&it, sorted, &seed);
    while (task->only < 0 && !stopping(&it) && find_next_round(&it))
        run_round(&it, sorted, &seed);
    progress_clear(&it.progress);
    close(it.signals);
    if (it.broken)
        return false;
    task->run.completed = it.progress.done == it.progress.steps;
    task->run.finished = provenance_time(task->arena);
    write_run(&it, task->store->folder);
    return !it.broken;
}
