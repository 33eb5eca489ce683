#include "harness/measure/measure.h"

#include "common/memory.h"
#include "harness/network/mapped_network.h"
#include "harness/network/testbed/testbed.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Runs the subject once more, and reads from the interfaces' counters what each link carried. Only
 * the first member gets the counts. */
static void count_bytes(const struct context *context, const struct series *subject,
                        const struct network *network, double *counted)
{
    struct team *const team = context->team;
    const struct operation *const operation = subject->operation;
    const bool reads = team_member(team) == 0;
    struct error error;
    struct arena arena = {0};
    struct port_counts before = {0};
    struct port_counts after = {0};
    operation_reset(operation);
    team_barrier(team);
    bool good = !reads || testbed_count_ports(team->testbed, &arena, &before, &error);
    team_barrier(team);
    good = good && operation->run(operation->state, 1, &error);
    team_barrier(team);
    if (!good || (reads && !testbed_count_ports(team->testbed, &arena, &after, &error)))
        team_abort(team, error.text);
    port_counts_subtract(&after, before);
    memcpy(counted, testbed_by_link(&arena, network, after.bytes),
           2 * (size_t)network->cable_count * sizeof *counted);
    arena_release(&arena);
}

static int compare_links(const struct network *network, const double *planned,
                         const double *counted, struct findings *findings)
{
    int short_links = 0;
    double totals[2] = {0};
    double busiest[2] = {0};
    for (int link = 0; link < 2 * network->cable_count; link++) {
        short_links += counted[link] < planned[link];
        for (int i = 0; i < 2; i++) {
            totals[i] += (i == 0 ? planned : counted)[link];
            busiest[i] = fmax(busiest[i], (i == 0 ? planned : counted)[link]);
        }
    }
    json_object_set_new(findings->own_details, "link_bytes",
                        json_pack("{s:f, s:f, s:f, s:f}", "planned", totals[0], "counted",
                                  totals[1], "busiest_planned", busiest[0], "busiest_counted",
                                  busiest[1]));
    return short_links;
}

bool link_check(const struct benchmark *benchmark, const struct context *context,
                const struct series *subject, struct work *work, struct findings *findings,
                struct error *error)
{
    const struct schedule *const schedule = benchmark->schedule;
    struct team *const team = context->team;
    const bool judges = team_member(team) == 0;
    struct mapped_network mapped = {0};
    const char *const choice = subject->samples.choice;
    struct params params = params_copy(findings->arena, context->params);
    if (schedule->choice_key != NULL && choice != NULL)
        param_set(&params, schedule->choice_key, text_value(choice));
    if (judges && mapped_network_open(&mapped, &params, error))
        mapped_network_map_ranks(&mapped, benchmark, &params);
    const int64_t links = INT64_C(2) * mapped.network.cable_count;
    double *const counted = allocate(2 * links + 1, sizeof *counted);
    if (team->testbed != NULL)
        count_bytes(context, subject, &mapped.network, counted);
    int short_links = 0;
    *work = (struct work){.unit = ""}; /* only the first member's record is kept */
    if (judges) {
        struct plan_cost cost = {.link_bytes = counted + links};
        plan_cost(&cost, &mapped.network, mapped.node_of_rank, mapped.members,
                  &(struct cost_model){0}, schedule->plan, &params);
        findings->details.network =
            mapped_network_details(findings->arena, &mapped, &params, &cost);
        *work = mapped_network_bound(&mapped, schedule, &params);
        if (team->testbed != NULL)
            short_links = compare_links(&mapped.network, cost.link_bytes, counted, findings);
    }
    const bool binds = team->testbed != NULL && !schedule_is_guessed(schedule, choice);
    if (binds)
        findings_count(findings, "links_short_of_plan", short_links);
    free(counted);
    mapped_network_release(&mapped);
    return team_agree(
        team,
        !binds || short_links == 0 ||
            FAIL(error, "%d links carried less than the plan gives them", short_links),
        error);
}
