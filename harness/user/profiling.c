#include "harness/user/profiling.h"

#include "common/build.h"
#include "common/numbers.h"
#include "common/text.h"
#include "harness/user/source.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const struct parameter PROFILE_KEY = {"profile", KIND_CHOICE, ROLE_CONTROL,
                                      .choices = CHOICES("auto", "none"),
                                      .help = "whether to profile its MPI calls"};

/* Code that has a key of this name for itself keeps it, and is not profiled. */
bool profile_is_wanted(const struct params *params)
{
    return params->source != NULL &&
           settings_find(params->source->keys, PROFILE_KEY.name) == NULL &&
           param_is(params, PROFILE_KEY.name, "auto");
}

bool profile_library_is_needed(const struct params *params)
{
    return params->source != NULL && params->on != BACKEND_NATIVE;
}

void profile_name_meeting(struct arena *arena, const char *folder)
{
    setenv(PROFILE_MEETING_VARIABLE, arena_format(arena, "%s/meeting", folder), 1);
}

static void prepend(struct arena *arena, const char *variable, const char *item)
{
    const char *const rest = text_or_empty(getenv(variable));
    setenv(variable, arena_format(arena, "%s%s%s", item, *rest != '\0' ? ":" : "", rest), 1);
}

bool profile_preload(struct arena *arena)
{
    const char *path = build_companion(arena, PROFILE_LIBRARY);
    if (path == NULL)
        return false;
    /* On a testbed a program has fewer rights than we, and so reaches only its own copy of a file.
     */
    const char *const owner =
        getenv(PROFILE_MEETING_VARIABLE) != NULL ? "self" : arena_format(arena, "%d", getpid());
    if (strpbrk(path, " :$") != NULL) /* which the loader would take apart */
        path = arena_format(arena, "/proc/%s/fd/%d", owner, open(path, O_RDONLY));
    prepend(arena, "LD_PRELOAD", path);
    /* AddressSanitizer would refuse to come second, though we replace nothing that it needs. */
    prepend(arena, "ASAN_OPTIONS", "verify_asan_link_order=0");
    return true;
}

int profile_ranks_per_core(bool is_oversubscribed, int busy_threads, int cores)
{
    return is_oversubscribed ? (int)smaller(larger(2, busy_threads / larger(1, cores)), INT8_MAX)
                             : 1;
}

static int by_seconds(const void *left, const void *right)
{
    const double a = ((const struct profiled_function *)left)->totals.seconds;
    const double b = ((const struct profiled_function *)right)->totals.seconds;
    return (a < b) - (a > b);
}

void profile_sort_calls(struct profiled_functions calls)
{
    if (calls.count > 0)
        qsort(calls.items, (size_t)calls.count, sizeof *calls.items, by_seconds);
}

/* A function's rows follow each other. Its counts are divided last, so that they stay exact. */
static struct profiled_functions
functions_of(struct arena *arena, const struct profile_totals *totals, double operations)
{
    struct profiled_functions functions = {0};
    for (int64_t i = 0; i < totals->row_count; i++) {
        const struct total_row *const row = &totals->rows[i];
        if (i == 0 || strcmp(row->name, row[-1].name) != 0)
            APPEND(arena, &functions,
                   (struct profiled_function){arena_text(arena, row->name), .kind = row->kind});
        struct profiled_function *const function = &functions.items[functions.count - 1];
        function->totals.calls += row->calls;
        function->totals.bytes += row->bytes;
        function->totals.seconds += row->seconds / operations;
        APPEND(arena, &function->sizes,
               (struct call_size){row->max_bytes,
                                  {.calls = row->calls / operations,
                                   .seconds = row->seconds / operations,
                                   .bytes = row->bytes / operations},
                                  row->fastest_seconds,
                                  row->messages / operations,
                                  row->message_bytes / operations,
                                  row->least_seconds / operations});
    }
    FOR_EACH (struct profiled_function, function, functions) {
        function->totals.calls /= operations;
        function->totals.bytes /= operations;
    }
    profile_sort_calls(functions);
    return functions;
}

static struct numbers divided(struct arena *arena, const double *values, int64_t count,
                              double operations)
{
    struct numbers list = {0};
    for (int64_t i = 0; i < count; i++)
        APPEND(arena, &list, values[i] / operations);
    return list;
}

struct profile *profile_of_totals(struct arena *arena, const struct profile_totals *totals,
                                  double operations)
{
    const double *const of_ranks = (const double *)(totals->rows + totals->row_count);
    struct profile *const profile = NEW(
        arena, struct profile, .seconds = totals->seconds / operations,
        .is_marked = totals->is_marked,
        .overhead_seconds = (totals->call_overhead_seconds + totals->marking_seconds) / operations,
        .call_overhead_seconds = totals->call_overhead_seconds / operations,
        .compute_seconds = divided(arena, of_ranks, totals->ranks, operations),
        .busiest_seconds = totals->busiest_seconds / operations,
        .slice_seconds = totals->slice_seconds, .off_node_share = totals->off_node_share,
        .nodes = (int)totals->nodes, .calls = functions_of(arena, totals, operations),
        .traffic.ranks_per_group = (int)totals->ranks_per_group);
    for (int64_t group = 0; group < totals->groups; group++)
        APPEND(arena, &profile->traffic.bytes,
               divided(arena, of_ranks + totals->ranks + group * totals->groups, totals->groups,
                       operations));
    return profile;
}
