/* The split, the tolerances and the texts that follow from forecasts. */
#include "tests/unit/unit.h"

#include "benchmarks/benchmarks.h"
#include "harness/analysis/diagnosis.h"
#include "harness/analysis/tolerance.h"
#include "harness/gate/rounds.h"
#include "harness/output/last_screen.h"
#include "harness/records/aggregate.h"
#include "harness/user/source.h"

#define GBIT (1e9 / 8)
#define FAILS (-1)
#define IS_REFUSED (-2)

static struct arena arena;

/* The ranks compute for 0.7 and 0.8 of the time on a free network. */
static struct record *record_of(double seconds, double ideal)
{
    struct record *const record =
        NEW(&arena, struct record, .basis = BASIS_SIMULATED, .amount = 1, .unit = "runs/s",
            .status = seconds > 0        ? STATUS_OK
                      : seconds == FAILS ? STATUS_FAILED
                                         : STATUS_SKIPPED);
    APPEND(&arena, &record->samples.seconds, seconds);
    record->details.forecast =
        NEW(&arena, struct forecast_details, ideal, .covers = "the whole run");
    for (int i = 0; i < 6; i++)
        texts_add(&arena, &record->details.forecast->leaves_out,
                  "Omission %d is a sentence of about the usual length, or a little more.", i);
    for (int i = 0; i < 4; i++)
        APPEND(&arena, &record->details.link_loads,
               (struct link_load){arena_format(&arena, "node%d", i), "switch0", 1024 * (i + 1), 0});
    record->profile = NEW(&arena, struct profile, .seconds = seconds, .free_seconds = ideal,
                          .busiest_seconds = ideal, .wall_seconds = 40, .start_seconds = 9);
    APPEND(&arena, &record->profile->compute_seconds, 0.7 * ideal);
    APPEND(&arena, &record->profile->compute_seconds, 0.8 * ideal);
    struct profiled_function function = {"MPI_Send", CALL_TRANSFER, {2, 0.5, 16, 0.25}, {0}, false};
    APPEND(&arena, &function.sizes, (struct call_size){8, .totals = function.totals});
    APPEND(&arena, &record->profile->calls, function);
    return record;
}

static const struct entry *entry_of(const char *network, double rate, double latency,
                                    struct launch_records launches)
{
    const char *const keys = arena_format(&arena, "network=%s link_rate=%s link_latency=%.15g",
                                          network, format_link_rate(rate).text, latency);
    struct case_spec spec = {arena_format(&arena, "ranks=2 on=simgrid %s -- app", keys),
                             arena_format(&arena, "on=simgrid %s -- ./app", keys), "app",
                             .params = {.on = BACKEND_SIMGRID,
                                        .network = network,
                                        .link_rate = rate,
                                        .link_latency = latency,
                                        .source = source_new(&arena, SOURCE_PROGRAM, "app")}};
    spec.params.source->program = NEW(&arena, struct program, 0);
    if (launches.items[0]->samples.seconds.items[0] == IS_REFUSED)
        spec.id = spec.label;
    const struct entry entry = aggregate_case(&arena, &spec, launches);
    return arena_copy(&arena, &entry, 1, sizeof entry);
}

/* On a free network it takes a second. */
static const struct entry *forecast(const char *network, double rate, double latency, double time)
{
    const struct record *record = record_of(time, 1);
    return entry_of(network, rate, latency, (struct launch_records){.items = &record, .count = 1});
}

TEST(a_forecast_is_split_by_its_two_replays)
{
    const struct entry *const entry = forecast("crossbar:2", GBIT, 1e-6, 1.25);
    const struct profile *const profile = entry->profile;
    const double parts[PROFILE_PARTS] = {0.75, 0.25, 0.25, 0};
    for (int i = 0; i < PROFILE_PARTS; i++)
        assert_near(profile->parts[i], parts[i], 1e-12);
    assert_near(profile->serialisation_efficiency, 0.8, 1e-12);
    assert_near(profile->transfer_efficiency, 0.8, 1e-12);
    assert_near(profile->communication_efficiency, 0.64, 1e-12);
    assert_near(profile->calls.items[0].totals.link_seconds, 0.25, 0);
    assert_near(entry_metric_named(entry->efficiencies, "transfer efficiency")->spread.high, 80,
                1e-9);
    assert_near(forecast("crossbar:2", GBIT, 1e-6, 0.99)->profile->transfer_efficiency, 1, 0);
    arena_release(&arena);
}

TEST(each_launch_loses_against_its_own_recording)
{
    const struct record *records[] = {record_of(1.02, 1), record_of(2.04, 2)};
    const struct entry *const entry =
        entry_of("crossbar:2", GBIT, 1e-6, (struct launch_records){.items = records, .count = 2});
    assert_near(entry->loss.value, 0.02, 1e-12);
    assert_near(entry_free_seconds(entry), 1.5, 1e-12);
    const struct planned_case own = {.spec.params = {.launches_are_auto = true,
                                                     .on = BACKEND_SIMGRID,
                                                     .source = entry->spec.params.source}};
    const struct planned_case built_in = {
        .spec.params = {.launches_are_auto = true, .on = BACKEND_SIMGRID}};
    assert_true(case_is_open_ended(&own));
    assert_false(case_is_open_ended(&built_in));
    arena_release(&arena);
}

TEST(a_tolerance_claims_only_what_was_swept)
{
    static const struct {
        double times[4]; /* from the slowest link to the fastest */
        enum link_key key;
        enum tolerance_kind kind;
        const char *text;
    } SWEEPS[] = {
        {{1.3, 1.06, 1.03, 1.01},
         LINK_RATE,
         TOLERANCE_FOUND,
         "is 4Gbit, which loses 3.0%; 2Gbit loses 6.0%"},
        {{1.01, 1.06, 1.03, 1.01}, LINK_RATE, TOLERANCE_FOUND, "is 4Gbit,"},
        {{1.3, 1.05, 1.0499, 1}, LINK_RATE, TOLERANCE_FOUND, "loses 4.9%; 2Gbit loses 5.0%"},
        {{1.04, 1.02, 1, 1},
         LINK_RATE,
         TOLERANCE_AT_LEAST,
         "is at or below 1Gbit, which loses 4.0%"},
        {{2, 1.5, 1.2, 1.12},
         LINK_RATE,
         TOLERANCE_NONE,
         "even 8Gbit loses 12%; sweep faster links"},
        {{1.18, 1.14, 1.12, 1.11}, LINK_RATE, TOLERANCE_NONE, "11%; link_latency=1us may"},
        {{1, 1, FAILS, 1},
         LINK_RATE,
         TOLERANCE_AT_LEAST,
         "below 8Gbit, which loses 0.0%; 4Gbit failed"},
        {{1, IS_REFUSED, 1, 1}, LINK_RATE, TOLERANCE_AT_LEAST, "; 2Gbit has no forecast"},
        {{FAILS, 1.2, 1, 1}, LINK_RATE, TOLERANCE_FOUND, "is 4Gbit,"},
        {{1, 1, 1, FAILS}, LINK_RATE, TOLERANCE_UNKNOWN, "not known, since 8Gbit failed"},
        {{1.3, 1.06, 1.03, 1},
         LINK_LATENCY,
         TOLERANCE_FOUND,
         "is 500us, which loses 3.0%; 1ms loses"},
        {{1.04, 1, 1, 1}, LINK_LATENCY, TOLERANCE_AT_LEAST, "at or above 2ms"},
        {{2, 2, 2, 2}, LINK_LATENCY, TOLERANCE_NONE, "250us loses 100%; link_rate=1Gbit may"},
    };
    for (size_t i = 0; i < COUNT_OF(SWEEPS); i++) {
        struct entries entries = {0};
        APPEND(&arena, &entries, forecast("torus:2", GBIT, 1e-6, 3));
        for (int link = 0; link < 4; link++)
            APPEND(&arena, &entries,
                   SWEEPS[i].key == LINK_RATE
                       ? forecast("crossbar:2", GBIT * (1 << link), 1e-6, SWEEPS[i].times[link])
                       : forecast("crossbar:2", GBIT, 2e-3 / (1 << link), SWEEPS[i].times[link]));
        const struct tolerances all = tolerances_of(&arena, entries);
        assert_int_equal(all.count, 1);
        assert_contains(all.items[0].text, SWEEPS[i].text);
        assert_int_equal(all.items[0].kind, SWEEPS[i].kind);
        assert_int_equal(all.items[0].sweep.key, SWEEPS[i].key);
        assert_int_equal(isnan(all.items[0].value) != 0, SWEEPS[i].kind >= TOLERANCE_NONE);
    }
    arena_release(&arena);
}

static struct summary sweep_of(int networks, int rates, int latencies)
{
    struct summary summary = {.run.completed = true};
    for (int network = 0; network < networks; network++) {
        for (int i = 0; i < rates * latencies; i++) {
            const double rate = 1 << (i % rates);
            const double latency = 1e-6 * (1 << (i / rates));
            APPEND(&arena, &summary.entries,
                   forecast(arena_format(&arena, "torus:%d", network + 2), rate * GBIT, latency,
                            1 + (network + 1) * 0.3 / rate + latency));
        }
    }
    return summary;
}

static const char *screen_of(struct summary summary, bool whole)
{
    char *text = NULL;
    size_t bytes = 0;
    FILE *const out = open_memstream(&text, &bytes);
    (whole ? last_screen_print_whole : last_screen_print)(out, &headroom_catalog, &summary);
    fclose(out);
    return arena_adopt(&arena, text);
}

TEST(the_last_screen_has_each_loss_and_explain_has_all_that_is_left_out)
{
    const struct summary summary = sweep_of(2, 8, 1);
    const char *const screen = screen_of(summary, false);
    assert_contains(screen,
                    "simulated time of the whole run, and its loss against 1.00 s on a free");
    assert_contains(screen, "link_rate       torus:2       torus:3\n"
                            "         1Gbit      1.30 s   30%  1.60 s   60%\n");
    assert_contains(screen,
                    "torus:3: the 5% tolerance is 16Gbit, which loses 3.8%; 8Gbit loses 7.5%");
    assert_contains(screen, "Omits    Omission 0");
    assert_contains(screen, "serialisation 80% x transfer 62%, simulated\n");
    assert_null(strstr(screen, "modelled"));
    const char *const whole = screen_of(summary, true);
    assert_null(strstr(strstr(whole, "Omission 5") + 1, "Omission 5"));
    assert_contains(whole,
                    "of torus:2 (simulated): node3 to switch0 4 KiB, node2 to switch0 3 KiB");
    assert_null(strstr(whole, "modelled"));
    assert_null(strstr(whole, "start-up"));
    const struct diagnosis diagnosis = diagnosis_of(&arena, summary.entries);
    assert_int_equal(diagnosis.count, 1);
    assert_contains(diagnosis.items[0].evidence, "In the forecast, waiting");
    arena_release(&arena);
}

TEST(any_sweep_of_forecasts_keeps_to_one_screen_and_loses_no_part)
{
    uint64_t seed = 33;
    for (int trial = 0; trial < 25; trial++) {
        const char *const text =
            screen_of(sweep_of(1 + (int)random_below(&seed, 7), 2 + (int)random_below(&seed, 14),
                               1 + (int)random_below(&seed, 3)),
                      false);
        for (const char *line = text; *line != '\0'; line = strchr(line, '\n') + 1)
            assert_in_range(strcspn(line, "\n"), 1, 100);
        const struct texts parts = TEXTS("5% tolerance", "Omits", "x transfer", "load-imbalance");
        FOR_EACH_POINTER (const char, part, parts)
            assert_contains(text, part);
        arena_release(&arena);
    }
}

int main(void)
{
    return RUN_TESTS(CASE(a_forecast_is_split_by_its_two_replays),
                     CASE(each_launch_loses_against_its_own_recording),
                     CASE(a_tolerance_claims_only_what_was_swept),
                     CASE(the_last_screen_has_each_loss_and_explain_has_all_that_is_left_out),
                     CASE(any_sweep_of_forecasts_keeps_to_one_screen_and_loses_no_part));
}
