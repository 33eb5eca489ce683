#include "harness/measure/conditions.h"

#include "common/clock.h"
#include "common/numbers.h"
#include "harness/machine/resource_limits.h"

#include <math.h>
#include <sched.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static double cpu_seconds(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static struct running_totals read_totals(const struct context *context, int cpu)
{
    double waited = 0;
    double ran = 0;
#pragma omp parallel num_threads(context->threads) reduction(+ : waited, ran)
    {
        waited += usage_runqueue_seconds();
        ran += cpu_seconds(CLOCK_THREAD_CPUTIME_ID);
    }
    return (struct running_totals){.helper_seconds = cpu_seconds(CLOCK_PROCESS_CPUTIME_ID) - ran,
                                   .runqueue_seconds = waited / context->threads,
                                   .throttled_seconds = resource_limits_read("").throttled_seconds,
                                   .steal_seconds = usage_steal_seconds("", cpu),
                                   .cpu = cpu,
                                   .seconds = clock_seconds()};
}

struct running_totals conditions_start(struct arena *arena, const struct context *context)
{
    if (context->team->simulated)
        return (struct running_totals){0};
    const struct host_ports ports =
        team_member(context->team) == 0 ? ports_list(arena, "") : (struct host_ports){0};
    struct running_totals now = read_totals(context, sched_getcpu());
    now.ports = ports;
    return now;
}

/* What one member saw. It travels as bytes, so the texts are arrays. */
struct observation {
    char host[NODE_NAME_BYTES], governor[64];
    int cpu;
    bool has_clock;
    struct processor_clock clock;
    double runqueue_seconds, steal_seconds, throttled_seconds, quota_cores;
    struct huge_page_usage pages;
};

static struct observation observe(struct arena *arena, struct team *team,
                                  const struct running_totals *start,
                                  const struct running_totals *end)
{
    struct observation own = {.cpu = sched_getcpu()};
    own.has_clock =
        usage_clock(arena, "", own.cpu, &own.clock); /* while the cores are still busy */
    utf8_copy(own.governor, sizeof own.governor, own.clock.governor);
    gethostname(own.host, sizeof own.host - 1);
    /* A thread of our own, such as a device's runtime, also makes a rank wait. That is no
     * contention. */
    const double helpers = team_max(team, end->helper_seconds - start->helper_seconds);
    own.runqueue_seconds = fmax(0, end->runqueue_seconds - start->runqueue_seconds - helpers);
    own.steal_seconds = end->steal_seconds - start->steal_seconds;
    own.throttled_seconds = end->throttled_seconds - start->throttled_seconds;
    own.quota_cores = resource_limits_read("").cores;
    own.pages = usage_huge_pages("");
    return own;
}

/* Collective: the observation of the member with the largest `badness`. */
static const struct observation *of_worst(struct arena *arena, struct team *team,
                                          const struct observation *own, double badness)
{
    struct observation *const worst = arena_copy(arena, own, 1, sizeof *own);
    team_first(team, badness >= team_max(team, badness), worst, sizeof *worst);
    worst->clock.governor = worst->governor;
    return worst;
}

/* NULL on all members but the first, and for the ends of a link, which are meant to sit side by
 * side. */
static struct package_filling *filling_of(struct arena *arena, const struct context *context,
                                          struct rank_bindings ranks)
{
    if (ranks.count == 0 || context->team->jobs > 1 || context->is_one_link)
        return NULL;
    struct package_filling *const filling =
        NEW(arena, struct package_filling, .host = ranks.items[0].host,
            .packages = machine_describe(arena, context->machine, false).packages);
    int last_package = 0;
    FOR_EACH (const struct rank_binding, rank, ranks)
        last_package = (int)larger(last_package, rank->package);
    int *const on_package = arena_allocate(arena, last_package + 1, sizeof *on_package);
    FOR_EACH (const struct rank_binding, rank, ranks) {
        if (strcmp(rank->host, filling->host) != 0)
            continue;
        filling->ranks++;
        if (rank->package >= 0)
            filling->max_ranks_on_package =
                (int)larger(filling->max_ranks_on_package, ++on_package[rank->package]);
    }
    return filling;
}

struct conditions *conditions_since(struct arena *arena, const struct running_totals *start,
                                    const struct context *context,
                                    const struct placement *placement)
{
    struct team *const team = context->team;
    if (team->simulated)
        return NULL;
    const struct running_totals end = read_totals(context, start->cpu);
    const struct observation own = observe(arena, team, start, &end);
    struct conditions *const all =
        NEW(arena, struct conditions, .seconds = end.seconds - start->seconds,
            .widest_simd = simd_name(simd_widest()), .ports = start->ports,
            .mpi = placement->mpi_paths, .binding = filling_of(arena, context, placement->ranks));

    const bool has_limit = own.has_clock && own.clock.max_hertz > 0;
    const struct observation *it =
        of_worst(arena, team, &own, has_limit ? -own.clock.hertz / own.clock.max_hertz : -INFINITY);
    if (it->has_clock)
        all->clock = NEW(arena, struct clock_conditions, it->clock, {it->host, it->cpu});
    it = of_worst(arena, team, &own, own.runqueue_seconds);
    all->runqueue = NEW(arena, struct lost_time, it->runqueue_seconds, 0, {it->host, it->cpu});
    it = of_worst(arena, team, &own, own.steal_seconds);
    all->steal = NEW(arena, struct lost_time, it->steal_seconds, 0, {it->host, it->cpu});
    it = of_worst(arena, team, &own, own.throttled_seconds);
    if (isfinite(it->quota_cores))
        all->throttling = NEW(arena, struct lost_time, it->throttled_seconds, it->quota_cores,
                              {it->host, it->cpu});
    it = of_worst(arena, team, &own, own.pages.asked_bytes - own.pages.obtained_bytes);
    all->huge_pages = NEW(arena, struct page_conditions, it->pages, {it->host, it->cpu});
    if (all->ports.count > 0)
        ports_count_since(all->ports, "");
    return all;
}
