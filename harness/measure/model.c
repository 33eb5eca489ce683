#include "harness/measure/model.h"

#include "common/entry.h"
#include "harness/analysis/statistics.h"
#include "harness/measure/measure.h"
#include "harness/measure/stated_rates.h"
#include "harness/network/mapped_network.h"

static json_t *one_rank_params(const struct schedule *schedule, const json_t *params)
{
    json_t *const alone = json_deep_copy(params);
    schedule->shrink(alone);
    json_object_update_new(alone, json_pack("{s:s, s:i, s:i, s:i, s:n}", "on", "native", "ranks", 1,
                                            "nodes", 1, "ranks_per_node", 1, "network"));
    return alone;
}

static json_t *breakdown_of(const struct plan_cost *cost)
{
    json_t *const levels = json_array();
    for (int level = 0; level < cost->levels; level++) {
        const struct level_cost *const level_cost = &cost->level_costs[level];
        json_array_append_new(levels, json_pack("{s:i, s:f, s:f, s:f, s:I, s:I}", "level", level,
                                                "compute_seconds", level_cost->compute_seconds,
                                                "exchange_seconds", level_cost->exchange_seconds,
                                                "wait_seconds", level_cost->wait_seconds,
                                                "messages", (json_int_t)level_cost->messages,
                                                "bytes", (json_int_t)level_cost->bytes));
    }
    return levels;
}

/* `rate` is that of the one rank of `alone`. */
static json_t *predict(const struct benchmark *benchmark, const json_t *params, const json_t *alone,
                       double rate)
{
    const struct schedule *const schedule = benchmark->schedule;
    struct mapped_network mapped;
    mapped_network_open(&mapped, params,
                        &(struct error){0}); /* the supervisor has opened it before */
    mapped_network_map_ranks(&mapped, benchmark, params);
    struct plan_cost cost = {0};
    plan_cost(&cost, &mapped.network, mapped.node_of_rank, 1, &(struct cost_model){0},
              schedule->plan, alone);
    const struct cost_model model = {
        param_number(params, "link_latency"), param_number(params, "message_overhead"),
        param_integer(params, "packet_payload"), param_integer(params, "packet_header"),
        schedule->amount(alone) / rate / cost.work};
    const char *const choice = mapped_network_price(&cost, &mapped, schedule, params, &model);
    const struct work work = mapped_network_bound(&mapped, schedule, params);
    json_t *const record =
        json_pack("{s:s, s:n, s:{}, s:[], s:{s:o, s:f}, s:o, s:i, s:s?, s:[f], s:f, s:s, s:o}",
                  "status", "ok", "reason", "checks", "warnings", "details", "network",
                  mapped_network_details(&mapped, params, &cost), "compute_rate", rate, "breakdown",
                  breakdown_of(&cost), "iterations", 1, "choice", choice, "samples", cost.seconds,
                  "amount", work.amount, "unit", work.unit, "peak", peak_json(&work));
    mapped_network_release(&mapped);
    if (schedule->choice_key != NULL)
        schedule_warn_of_guess(schedule,
                               choice != NULL ? choice : param_text(params, schedule->choice_key),
                               entry_get(record, "warnings"));
    struct error error;
    if (!stated_rates_convert(params, &work, record, &error))
        json_object_update_new(record,
                               json_pack("{s:s, s:s}", "status", "skipped", "reason", error.text));
    return record;
}

json_t *model_case(const struct benchmark *benchmark, const struct context *context,
                   const struct placement *placement)
{
    json_t *const alone = one_rank_params(benchmark->schedule, context->params);
    double rate = param_number(context->params, "compute_rate");
    json_t *record = NULL;
    if (rate == 0) {
        struct context natively = *context;
        natively.params = alone;
        record = measure_case(benchmark, &natively, placement);
        rate =
            entry_number(record, "amount") / spread_of_array(entry_get(record, "samples")).median;
    }
    if (record == NULL || entry_is_ok(record)) {
        json_decref(record);
        record = predict(benchmark, context->params, alone, rate);
    }
    json_decref(alone);
    if (record == NULL || (entry_is_ok(record) && entry_number(record, "peak.value") <= 0))
        team_abort(context->team, "no message crosses this network, so it sets no bound");
    return record;
}
