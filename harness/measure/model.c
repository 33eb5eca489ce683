#include "harness/measure/model.h"

#include "harness/analysis/statistics.h"
#include "harness/measure/measure.h"
#include "harness/network/mapped_network.h"
#include "harness/records/summary.h"

static json_t *stand_in(const struct schedule *schedule, const json_t *params)
{
    json_t *const alone = json_deep_copy(params);
    schedule->shrink(alone);
    json_object_update_new(alone, json_pack("{s:s, s:i, s:i, s:i, s:n}", "on", "native", "ranks", 1,
                                            "nodes", 1, "ranks_per_node", 1, "network"));
    return alone;
}

static json_t *breakdown_of(const struct pricing *pricing)
{
    json_t *const levels = json_array();
    for (int level = 0; level < pricing->levels; level++) {
        const struct bill *const bill = &pricing->bills[level];
        json_array_append_new(
            levels, json_pack("{s:i, s:f, s:f, s:f, s:I, s:I}", "level", level, "compute_seconds",
                              bill->compute_seconds, "exchange_seconds", bill->exchange_seconds,
                              "wait_seconds", bill->wait_seconds, "messages",
                              (json_int_t)bill->messages, "bytes", (json_int_t)bill->bytes));
    }
    return levels;
}

/* Returns the choice that won, or NULL where there was none to make. */
static const char *price_best(struct pricing *best, const struct stage *stage,
                              const struct schedule *schedule, const json_t *params,
                              const struct tariff *tariff)
{
    const bool chooses =
        schedule->choice_key != NULL && param_is(params, schedule->choice_key, "auto");
    json_t *const tried = json_copy((json_t *)params);
    const char *winner = NULL;
    for (int i = 0; chooses ? schedule->choices[i] != NULL : i == 0; i++) {
        struct pricing pricing = {0};
        if (chooses)
            json_object_set_new(tried, schedule->choice_key, json_string(schedule->choices[i]));
        price_plan(&pricing, &stage->network, stage->seats, stage->members, tariff, schedule->plan,
                   tried);
        if (i > 0 && pricing.seconds >= best->seconds)
            continue;
        *best = pricing;
        winner = chooses ? schedule->choices[i] : NULL;
    }
    json_decref(tried);
    return winner;
}

/* `rate` is that of the one rank of `alone`. */
static json_t *predict(const struct benchmark *benchmark, const json_t *params, const json_t *alone,
                       double rate)
{
    const struct schedule *const schedule = benchmark->schedule;
    struct stage stage;
    stage_open(&stage, params, &(struct error){0}); /* the supervisor has opened it before */
    stage_seat(&stage, benchmark, params);
    struct pricing pricing = {0};
    price_plan(&pricing, &stage.network, stage.seats, 1, &(struct tariff){0}, schedule->plan,
               alone);
    const struct tariff tariff = {
        param_number(params, "link_latency"), param_number(params, "message_overhead"),
        param_integer(params, "packet_payload"), param_integer(params, "packet_header"),
        schedule->amount(alone) / rate / pricing.work};
    const char *const choice = price_best(&pricing, &stage, schedule, params, &tariff);
    const struct work work = stage_bound(&stage, schedule, params);
    json_t *const record = json_pack(
        "{s:s, s:n, s:{}, s:[], s:{s:o, s:f}, s:o, s:i, s:s?, s:[f], s:f, s:s, s:o}", "status",
        "ok", "reason", "checks", "warnings", "details", "network",
        stage_details(&stage, params, &pricing), "compute_rate", rate, "breakdown",
        breakdown_of(&pricing), "iterations", 1, "choice", choice, "samples", pricing.seconds,
        "amount", work.amount, "unit", work.unit, "peak", peak_json(&work));
    stage_release(&stage);
    return record;
}

json_t *model_case(const struct benchmark *benchmark, const struct context *context,
                   const struct placement *placement)
{
    json_t *const alone = stand_in(benchmark->schedule, context->params);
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
