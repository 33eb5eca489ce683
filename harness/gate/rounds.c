#include "harness/gate/rounds.h"

#include "common/clock.h"
#include "common/json_file.h"
#include "common/numbers.h"
#include "harness/gate/likeness.h"
#include "harness/launch/progress.h"
#include "harness/machine/resource_limits.h"

#include <math.h>
#include <sys/resource.h>

#define USUAL_TIME_LIMIT 600
#define PAIRS_OF_COPIES 15
#define PROFILED_PAIRS 3 /* which show whether a count varies */

/* One case, as either side or both have it. */
struct gated_case {
    const char *id, *label;
    const struct planned_case *planned; /* NULL if only the base has it */
    int64_t places[SIDES];              /* among that side's cases; or -1 */
    int tries;                          /* since the gate started */
    int launches_before;                /* of both sides together, before the latest try */
    double seconds;                     /* that the latest try took */
    bool takes_turns;
};

struct rounds {
    struct sides *sides;
    const struct rounds_plan *plan;
    struct gated_cases LIST(struct gated_case) cases;
    struct text_index ids;
    struct progress_line progress;
};

static const struct entry *entry_of(const struct rounds *it, const struct gated_case *item,
                                    int side)
{
    const struct entries entries = it->sides->of[side].summary.entries;
    return item->places[side] >= 0 && item->places[side] < entries.count
               ? entries.items[item->places[side]]
               : NULL;
}

static int launches_of(const struct rounds *it, const struct gated_case *item, int side)
{
    return entry_of(it, item, side) != NULL ? entry_of(it, item, side)->launches : 0;
}

/* The sides may have other cases, or the same in another order. */
static void match_cases(struct rounds *it)
{
    struct arena *const arena = it->sides->arena;
    FOR_EACH (const struct planned_case, item, it->plan->cases) {
        index_add(arena, &it->ids, item->spec.id);
        APPEND(arena, &it->cases,
               (struct gated_case){item->spec.id, item->spec.label, item,
                                   .places = {-1, item - it->plan->cases.items}});
    }
    const struct entries entries = it->sides->of[BASE].summary.entries;
    for (int64_t i = 0; i < entries.count; i++) {
        const struct case_spec *const spec = &entries.items[i]->spec;
        const int64_t place = index_add(arena, &it->ids, spec->id);
        if (place == it->cases.count)
            APPEND(arena, &it->cases,
                   (struct gated_case){arena_text(arena, spec->id), arena_text(arena, spec->label),
                                       .places = {-1, -1}});
        it->cases.items[place].places[BASE] = i;
    }
}

static double deadline_of(const struct rounds *it, const struct gated_case *item)
{
    return (item->planned != NULL ? item->planned : it->plan->cases.items)->spec.params.deadline;
}

/* Refuses a comparison that could only pass, and notes the cases whose builds are copies. A
 * built-in case may stand beside a user's code, on the same headroom. */
static bool compare_code(struct rounds *it, struct error *error)
{
    struct side *const new = &it->sides->of[NEW];
    struct arena *const arena = &new->summary.arena;
    struct run run = summary_run(arena, &new->summary);
    struct text_index judged = {0};
    struct numbers likenesses = {0};
    bool has_user_code = false;
    FOR_EACH (const struct planned_case, planned, it->plan->cases)
        has_user_code |= planned->spec.params.source != NULL;
    run.identical_cases = (struct numbers){0};
    FOR_EACH (const struct gated_case, item, it->cases) {
        if (entry_of(it, item, BASE) == NULL || entry_of(it, item, NEW) == NULL)
            continue;
        const struct params *const params[SIDES] = {&entry_of(it, item, BASE)->spec.params,
                                                    &entry_of(it, item, NEW)->spec.params};
        const bool is_built_in = item->planned->spec.params.source == NULL;
        const char *const code = is_built_in ? "" : item->planned->spec.benchmark;
        const int64_t place = index_add(arena, &judged, code);
        const char *file = "";
        if (place == likenesses.count)
            APPEND(arena, &likenesses, likeness_of(arena, it->sides, params, &file));
        if (likenesses.items[place] == LIKENESS_BORROWED)
            return FAIL(error,
                        "the base would load the new side's %s, and not its own: make that path "
                        "relative, in the variable or the binary that names it",
                        file);
        if (likenesses.items[place] == LIKENESS_SAME_FILE && !(is_built_in && has_user_code))
            return FAIL(error,
                        "both sides would run %s, so nothing would be compared. Give --against the "
                        "base's folder%s. If the sides differ in something else, such as an input, "
                        "give it `cd BASE && env headroom`",
                        file,
                        is_built_in ? ", or its own headroom"
                                    : ", and name your code by a relative path");
        if (likenesses.items[place] != LIKENESS_NONE)
            APPEND(arena, &run.identical_cases, (double)item->places[NEW]);
    }
    return json_file_write(new->folder, "run.json", &RUN_CODEC, &run, error) &&
           sides_read(it->sides, error);
}

static bool both_are_recent(const struct rounds *it)
{
    return it->sides->of[BASE].facts.program != NULL && it->sides->of[NEW].facts.program != NULL;
}

/* A benchmark that judges hosts or measures ceilings may take its figures from its probes. */
static bool needs_probes(const struct rounds *it, const struct planned_case *planned)
{
    const struct params *const params = &planned->spec.params;
    return it->plan->gate->metric != METRIC_SECONDS || params->min_percent > 0 ||
           params->on != BACKEND_NATIVE ||
           (params->source == NULL && (param_exists(params, "outliers") ||
                                       planned->benchmark->presentation.measures_ceilings));
}

/* Both jobs are then in memory at once, and each one's deadline covers the other's time too. The
 * largest process so far stands for every rank. */
static bool can_take_turns(const struct rounds *it, const struct gated_case *item)
{
    const struct planned_case *const planned = item->planned;
    const double bytes = usage_peak_bytes(RUSAGE_CHILDREN) * shape_members(&planned->plan.shape);
    return both_are_recent(it) && it->plan->is_on_this_host && !case_is_program(planned) &&
           planned->spec.params.on == BACKEND_NATIVE &&
           item->seconds < planned->spec.params.deadline / 4 &&
           2 * SIDES * bytes < resource_limits_read("").memory_bytes;
}

/* A side that is a launch ahead, as after an interruption, waits for the other. The side that goes
 * first changes with each pair, so that the order favours neither. */
static bool launch_pair(struct rounds *it, struct gated_case *item, struct error *error)
{
    const int done[SIDES] = {launches_of(it, item, BASE), launches_of(it, item, NEW)};
    const bool is_shared = item->places[BASE] >= 0 && item->places[NEW] >= 0;
    int64_t places[SIDES];
    for (int side = BASE; side < SIDES; side++) {
        const struct entry *const other = entry_of(it, item, 1 - side);
        const bool waits =
            is_shared && done[side] > done[1 - side] && (done[1 - side] == 0 || entry_is_ok(other));
        places[side] = waits ? -1 : item->places[side];
    }
    const int pairs = (int)smaller(done[BASE], done[NEW]);
    if (is_shared && item->tries == 1)
        item->takes_turns = can_take_turns(it, item);
    const struct turn turn = {.skips_probes = is_shared && pairs > 0 && both_are_recent(it) &&
                                              !needs_probes(it, item->planned),
                              .wants_profile = pairs < PROFILED_PAIRS};
    const double start = clock_seconds();
    const bool good = sides_launch(it->sides, places, pairs % 2, turn, &item->takes_turns,
                                   deadline_of(it, item), error);
    item->seconds = clock_seconds() - start;
    item->launches_before = done[BASE] + done[NEW];
    item->tries++;
    return good;
}

bool case_is_open_ended(const struct planned_case *item)
{
    return item->spec.params.launches_are_auto && !params_are_free_of_noise(&item->spec.params);
}

static bool has_launches_left(const struct rounds *it, const struct gated_case *item, int side)
{
    const struct entry *const entry = entry_of(it, item, side);
    if (item->places[side] < 0 || launches_of(it, item, side) == 0)
        return item->places[side] >= 0;
    return entry_is_ok(entry) && item->planned != NULL &&
           entry->launches < (case_is_open_ended(item->planned)
                                  ? MAX_LAUNCHES
                                  : item->planned->spec.params.launches);
}

static double time_limit_of(const struct rounds *it)
{
    return it->plan->time_limit > 0                             ? it->plan->time_limit
           : run_is_open_ended(&it->sides->of[NEW].summary.run) ? USUAL_TIME_LIMIT
                                                                : HUGE_VAL;
}

/* Some cases that have passed go on too. Copies may read different inputs, so they get a fair
 * chance to show it. And a clear gain needs a few more pairs to be called `faster`. */
static bool is_open(const struct rounds *it, const struct compared_case *row)
{
    if (row->verdict != CASE_SAME || !case_is_tested(row))
        return row->verdict == CASE_UNDECIDED && !row->is_settled;
    const struct shift *const shift = &row->test.shift;
    const double threshold = it->plan->gate->threshold;
    return row->is_identical
               ? row->test.launches.items[NEW] < PAIRS_OF_COPIES && expm1(shift->high) >= threshold
               : shift->high < 0 && expm1(-shift->estimate) >= threshold;
}

/* `row` is NULL before the first comparison. */
static bool is_due(const struct rounds *it, const struct gated_case *item,
                   const struct compared_case *row)
{
    const int done[SIDES] = {launches_of(it, item, BASE), launches_of(it, item, NEW)};
    if ((!has_launches_left(it, item, BASE) && !has_launches_left(it, item, NEW)) ||
        (item->tries > 0 && done[BASE] + done[NEW] == item->launches_before))
        return false;
    if ((done[BASE] == 0 && item->places[BASE] >= 0) || (done[NEW] == 0 && item->places[NEW] >= 0))
        return true;
    return clock_seconds() + item->seconds < it->progress.start + time_limit_of(it) &&
           (!case_is_open_ended(item->planned) || row == NULL || is_open(it, row));
}

static void show_progress(const struct rounds *it, const struct gated_case *item,
                          const struct compared_case *row)
{
    char change[80] = "";
    if (row != NULL && case_is_tested(row) && row->test.shift.p > 0)
        snprintf(change, sizeof change,
                 isfinite(row->test.change.high) ? "%+.1f%% (%+.1f%% to %+.1f%%)  " : "%+.1f%%  ",
                 row->test.change.percent, row->test.change.low, row->test.change.high);
    const int seconds = (int)(clock_seconds() - it->progress.start);
    char line[400];
    snprintf(line, sizeof line, "[pair %d at %d:%02d] %s%s",
             1 + launches_of(it, item, item->places[NEW] >= 0 ? NEW : BASE), seconds / 60,
             seconds % 60, change, item->label);
    progress_show_line(&it->progress, line);
}

/* Sets *went_on if any case got a launch. */
static bool run_round(struct rounds *it, bool *went_on, struct error *error)
{
    struct arena scratch = {0};
    const struct comparison comparison = comparison_of(&scratch, &it->sides->of[BASE].summary,
                                                       &it->sides->of[NEW].summary, it->plan->gate);
    const struct compared_case **const rows =
        arena_allocate(&scratch, it->cases.count, sizeof(struct compared_case *));
    FOR_EACH (const struct compared_case, row, comparison.cases) {
        if (index_find(&it->ids, row->id) >= 0)
            rows[index_find(&it->ids, row->id)] = row;
    }
    bool good = true;
    *went_on = false;
    for (int64_t i = 0; good && i < it->cases.count; i++) {
        if (!is_due(it, &it->cases.items[i], rows[i]))
            continue;
        show_progress(it, &it->cases.items[i], rows[i]);
        good = launch_pair(it, &it->cases.items[i], error);
        *went_on = true;
    }
    arena_release(&scratch);
    return good && (!*went_on || sides_read(it->sides, error));
}

/* A turn past the last case measures nothing, but the side then states its cases and its facts. */
static bool meet_sides(struct rounds *it, struct error *error)
{
    const double deadline = it->plan->cases.items[0].spec.params.deadline;
    const int64_t places[SIDES] = {MAX_CASES, MAX_CASES};
    return sides_launch(it->sides, places, NEW, (struct turn){0}, &(bool){false}, deadline,
                        error) &&
           sides_read(it->sides, error);
}

bool rounds_run(struct sides *sides, const struct rounds_plan *plan, struct error *error)
{
    struct rounds it = {sides, plan, .progress = progress_start(0)};
    bool good = meet_sides(&it, error);
    if (good)
        match_cases(&it);
    good = good && compare_code(&it, error);
    for (bool went_on = true; good && went_on;)
        good = run_round(&it, &went_on, error);
    progress_clear(&it.progress);
    return good;
}
