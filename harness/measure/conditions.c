#include "harness/measure/conditions.h"

#include "common/clock.h"
#include "common/numbers.h"
#include "harness/machine/ports.h"
#include "harness/machine/resource_limits.h"
#include "harness/machine/usage.h"

#include <math.h>
#include <sched.h>
#include <time.h>
#include <unistd.h>

static double cpu_seconds(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static struct conditions read_totals(const struct context *context)
{
    double waited = 0;
    double ran = 0;
#pragma omp parallel num_threads(context->threads) reduction(+ : waited, ran)
    {
        waited += usage_runqueue_seconds();
        ran += cpu_seconds(CLOCK_THREAD_CPUTIME_ID);
    }
    return (struct conditions){.helper_seconds = cpu_seconds(CLOCK_PROCESS_CPUTIME_ID) - ran,
                               .runqueue_seconds = waited / context->threads,
                               .throttled_seconds = resource_limits_read("").throttled_seconds,
                               .seconds = clock_seconds()};
}

struct conditions conditions_now(const struct context *context)
{
    if (context->team->simulated)
        return (struct conditions){0};
    json_t *const ports = team_member(context->team) == 0 ? ports_list("") : NULL;
    struct conditions now = read_totals(context);
    now.ports = ports;
    return now;
}

/* Collective. Releases `own`, a small object, and returns that of the member with the largest
 * `badness`, with its `host` and `cpu` added. Returns NULL if that member passed NULL. */
static json_t *of_worst_member(struct team *team, double badness, json_t *own)
{
    char host[NODE_NAME_BYTES] = "";
    gethostname(host, sizeof host - 1);
    json_object_set_new(own, "host", text_json(host));
    entry_set_integer(own, "cpu", sched_getcpu());
    struct error message = {""};
    json_dumpb(own, message.text, sizeof message.text - 1, JSON_COMPACT);
    json_decref(own);
    team_agree(team, badness < team_max(team, badness), &message);
    return json_loads(message.text, 0, NULL);
}

/* A thread of our own, such as a device's runtime, also makes a rank wait. That is no contention.
 */
static json_t *runqueue_json(struct team *team, const struct conditions *start,
                             const struct conditions *end)
{
    const double helpers = team_max(team, end->helper_seconds - start->helper_seconds);
    const double seconds = fmax(0, end->runqueue_seconds - start->runqueue_seconds - helpers);
    return of_worst_member(team, seconds, json_pack("{s:f}", "seconds", seconds));
}

static json_t *throttling_json(struct team *team, double seconds)
{
    const double quota = resource_limits_read("").cores;
    return of_worst_member(
        team, seconds,
        isfinite(quota) ? json_pack("{s:f, s:f}", "seconds", seconds, "quota_cores", quota) : NULL);
}

static json_t *huge_pages_json(struct team *team)
{
    const struct huge_page_usage usage = usage_huge_pages("");
    return of_worst_member(team, usage.asked_bytes - usage.obtained_bytes,
                           json_pack("{s:f, s:f}", "asked_bytes", usage.asked_bytes,
                                     "obtained_bytes", usage.obtained_bytes));
}

static json_t *clock_json(struct team *team)
{
    json_t *const clock = usage_clock("", sched_getcpu());
    const double max_hertz = entry_number(clock, "max_hertz");
    return of_worst_member(
        team, max_hertz > 0 ? -entry_number(clock, "hertz") / max_hertz : -INFINITY, clock);
}

json_t *conditions_since(struct conditions *start, const struct context *context)
{
    struct team *const team = context->team;
    if (team->simulated)
        return NULL;
    const struct conditions end = read_totals(context);
    json_t *const conditions = json_pack("{s:f, s:s}", "seconds", end.seconds - start->seconds,
                                         "widest_simd", simd_name(simd_widest()));
    json_object_set_new(conditions, "clock", clock_json(team)); /* while the cores are still busy */
    json_object_set_new(conditions, "runqueue", runqueue_json(team, start, &end));
    json_object_set_new(conditions, "throttling",
                        throttling_json(team, end.throttled_seconds - start->throttled_seconds));
    json_object_set_new(conditions, "huge_pages", huge_pages_json(team));
    if (start->ports != NULL)
        ports_count_since(start->ports, "");
    json_object_set_new(conditions, "ports", start->ports);
    return conditions;
}

json_t *conditions_binding(const struct benchmark *benchmark, const struct context *context,
                           const json_t *ranks)
{
    if (json_array_size(ranks) == 0 || context->machine == NULL || context->team->jobs > 1 ||
        (benchmark->is_one_link != NULL && benchmark->is_one_link(context->params)))
        return NULL;
    const char *const host = entry_text(json_array_get(ranks, 0), "host");
    json_t *const on_package = json_object();
    int64_t on_host = 0;
    int64_t max_on_package = 0;
    size_t index = 0;
    const json_t *rank = NULL;
    json_array_foreach (ranks, index, rank) {
        on_host += entry_is(rank, "host", host);
        if (!entry_is(rank, "host", host) || !entry_is_set(rank, "package"))
            continue;
        char package[24];
        snprintf(package, sizeof package, "%d", (int)entry_integer(rank, "package"));
        entry_set_integer(on_package, package, entry_integer(on_package, package) + 1);
        max_on_package = larger(max_on_package, entry_integer(on_package, package));
    }
    json_t *const topology = machine_json(context->machine, false);
    json_t *const binding = json_pack(
        "{s:s, s:I, s:O, s:I}", "host", host, "ranks", (json_int_t)on_host, "packages",
        entry_get(topology, "packages"), "max_ranks_on_package", (json_int_t)max_on_package);
    json_decref(topology);
    json_decref(on_package);
    return binding;
}
