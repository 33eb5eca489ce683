/* The causes and the texts that follow from an MPI profile. */
#include "tests/unit/unit.h"

#include "benchmarks/benchmarks.h"
#include "harness/analysis/diagnosis.h"
#include "harness/analysis/verdict.h"
#include "harness/output/last_screen.h"
#include "harness/records/aggregate.h"
#include "harness/user/source.h"

/* A balanced program of one second, with a halo exchange and an allreduce in each of 100 steps. */
static const char BALANCED[] =
    "{'id': 'x', 'status': 'ok', 'basis': 'measured', 'samples': [1.3], 'amount': 1, 'unit': "
    "'runs/s', 'peak_memory_bytes': 47185920, 'conditions': {'seconds': 1.3, 'mpi': "
    "{'within_node': {'latency': 1e-6, 'rate': 1e10, 'bytes': 1e6, 'shares_memory': true}}},"
    " 'profile': {'seconds': 1, 'wall_seconds': 1.3, 'start_seconds': 0.25, 'nodes': 1,"
    " 'overhead_seconds': 4e-5, 'slice_seconds': 0.001, 'compute_seconds': [0.97, 0.95],"
    " 'busiest_seconds': 0.99, 'calls': ["
    " {'name': 'MPI_Allreduce', 'kind': 'collective', 'calls': 200, 'bytes': 1600, 'seconds': 0.07,"
    " 'sizes': [{'max_bytes': 8, 'calls': 200, 'bytes': 1600, 'seconds': 0.07, 'messages': 200,"
    " 'message_bytes': 1600, 'fastest_seconds': 2e-6}]},"
    " {'name': 'MPI_Sendrecv', 'kind': 'transfer', 'calls': 200, 'bytes': 2e7, 'seconds': 0.01,"
    " 'sizes': [{'max_bytes': 131072, 'calls': 200, 'bytes': 2e7, 'seconds': 0.01, 'messages': 200,"
    " 'message_bytes': 2e7, 'fastest_seconds': 2e-5}]}]}}";

#define CALLS(name, kind, calls, bytes, seconds, fastest)                                          \
    "'calls': [{'name': '" name "', 'kind': '" kind "', 'calls': " #calls ", 'bytes': " #bytes     \
    ", 'seconds': " #seconds ", 'sizes': [{'calls': " #calls ", 'bytes': " #bytes                  \
    ", 'seconds': " #seconds ", 'messages': " #calls ", 'message_bytes': " #bytes                  \
    ", 'fastest_seconds': " #fastest ", 'least_seconds': 0.4}]}]"
#define UNEVEN "'profile': {'compute_seconds': [0.39, 0.99]}"
#define IN_MPI(...)                                                                                \
    "'profile': {'compute_seconds': [0.6, 0.6], 'busiest_seconds': 0.6, " __VA_ARGS__ "}"
#define ALLREDUCE(fastest) CALLS("MPI_Allreduce", "collective", 200, 1600, 0.8, fastest)
#define FLOOD IN_MPI(CALLS("MPI_Send", "transfer", 3e5, 2.4e6, 0.8, 1e-7))
#define OTHER_LAUNCH(seconds)                                                                      \
    ", 'other': {'samples': [1.4], 'profile': {'compute_seconds': [" seconds "]}}"
#define CONDITIONS(text) ", 'conditions': {" text "}"
#define TCP                                                                                        \
    CONDITIONS("'mpi': {'within_node': {'tcp_bytes': 1e6, 'latency': 1e-5}, 'bare_memory': "       \
               "{'latency': 1e-7, 'rate': 1e10}}")
#define CONTENDED CONDITIONS("'runqueue': {'seconds': 0.3}")
#define SHARED ", 'warnings': ['too many'], 'warning_codes': ['oversubscribed']"

/* A change to the balanced program, all the causes that it must have, and a part of the evidence.
 * With `printed`, the program prints its time, and with `once` it has one launch. */
static const char *const CHANGES[][3] = {
    {"", ""},
    {UNEVEN, "load-imbalance", "costs 300 ms of 1.00 s (30%). Rank 1 is the slowest"},
    {"'profile': {'compute_seconds': [0.81, 0.99]}", ""},
    {"'profile': {'compute_seconds': [0.5, 0.98, 0.99, 0.5]}", "load-imbalance",
     "Rank 2 is the slowest: it computed for 990 ms, and the mean rank for 742 ms. 1 more"},
    {"'profile': {'compute_seconds': [0.5, 0.52]}", "load-imbalance",
     "480 ms of 1.00 s (48%), but no rank is slowest throughout"},
    {UNEVEN OTHER_LAUNCH("0.97, 0.95"), ""},
    {UNEVEN OTHER_LAUNCH("0.5, 0.99"), "load-imbalance", "Rank 1 is the slowest"},
    {UNEVEN OTHER_LAUNCH("0.99, 0.5"), "load-imbalance", "no rank is slowest throughout"},
    {"'profile': {'compute_seconds': [0.75, 0.99]}", "load-imbalance", "(12%)"},
    {"'profile': {'compute_seconds': [0.75, 0.99]}, 'once': 1", ""},
    {UNEVEN CONTENDED, "cpu-contended"},
    {UNEVEN SHARED, "oversubscribed"},
    {UNEVEN CONDITIONS("'throttling': {'seconds': 0.5, 'quota_cores': 1}"), "cpu-quota"},
    {"'profile': {'seconds': 0.01, 'wall_seconds': 0.015, 'compute_seconds': [0.002, 0.0099]}", ""},
    {"'profile': {'seconds': 0.01, 'wall_seconds': 0, 'compute_seconds': [0.002, 0.0099]}",
     "load-imbalance", "Rank 1"},
    {FLOOD, "small-messages",
     "300 ms of 1.00 s (30%), as modelled from a latency of 1.00 us. Most of that is in MPI_Send, "
     "where the mean rank has 150000 messages with 8 B each"},
    {IN_MPI(CALLS("MPI_Allreduce", "collective", 3e5, 2.4e6, 0.8, 2e-6)), "small-messages",
     "in MPI_Allreduce"},
    {IN_MPI(CALLS("MPI_Send", "transfer", 3e3, 3e9, 0.8, 1e-7)), ""},
    {FLOOD SHARED, "oversubscribed"},
    {FLOOD TCP, "mpi-no-shared-memory", "MPI took 370 ms of 1.00 s (37%) beyond"},
    {IN_MPI(ALLREDUCE(0.0039) ", 'slice_seconds': 0.1"), "slow-collective",
     "MPI_Allreduce costs 390 ms of 1.00 s (39%)"},
    {IN_MPI(ALLREDUCE(2e-6)), "slow-collective", "costs 400 ms"},
    {IN_MPI("'calls': [{'name': 'MPI_Barrier', 'kind': 'collective', 'calls': 2, 'seconds': 0.4, "
            "'sizes': [{'calls': 2, 'seconds': 0.4, 'least_seconds': 1e-6}]}]"),
     ""}, /* the other rank was busy in another call */
    {IN_MPI(ALLREDUCE(2e-6) ", 'slice_seconds': 0.1"), ""}, /* ranks may have taken turns */
    {IN_MPI(ALLREDUCE(0.0039)) TCP, "mpi-no-shared-memory", "400 ms"},
    {IN_MPI(ALLREDUCE(0.0039)) CONTENDED, "cpu-contended"},
    {IN_MPI(CALLS("MPI_Alltoall", "collective", 200, 1.5e9, 0.8, 0.0039)), ""},
    {IN_MPI(CALLS("MPI_File_write_all", "other", 200, 0, 0.8, 0.0039)), ""},
    {"'profile': {'wall_seconds': 1.9}", ""},
    {"'profile': {'wall_seconds': 4}", "setup-dominates", "3.00 s of 4.00 s (75%) lies before"},
    {"'profile': {'wall_seconds': 4, 'is_marked': true}", "setup-dominates", "MPI_Pcontrol marks"},
    {"'printed': 1, 'samples': [0.5]", ""},
    {"'printed': 1, 'samples': [0.1]", "setup-dominates", "leaves out 1.20 s of 1.30 s (92%)"},
    {"'printed': 1, 'samples': [0.1], 'profile': {'is_marked': true}", ""},
};

static struct arena arena;

/* Reads JSON that has ' for ". */
static json_t *parse(char *text)
{
    for (char *quote = strchr(text, '\''); quote != NULL; quote = strchr(quote, '\''))
        *quote = '"';
    json_t *const value = json_loads(text, 0, NULL);
    assert_non_null(value);
    return arena_hold_json(&arena, value);
}

/* With `other`, the case has a further launch with that change, which is not the typical one. */
static struct entry *changed(const char *change)
{
    json_t *const json = parse(arena_text(&arena, BALANCED));
    json_object_update_recursive(json, parse(arena_format(&arena, "{%s}", change)));
    struct record record;
    assert_true(codec_read(&RECORD_CODEC, &arena, json, &record, &(struct error){0}));
    json_object_update_recursive(json, json_object_get(json, "other"));
    struct record other;
    assert_true(codec_read(&RECORD_CODEC, &arena, json, &other, &(struct error){0}));
    struct case_spec spec = {"x", "x n=1", "x", .params.launches = 3};
    struct entry entry = aggregate_case(
        &arena, &spec,
        (struct launch_records){.items = (const struct record *[]){&record, &record, &other},
                                .count = json_object_get(json, "once") ? 1 : 3});
    entry.spec.params.source = source_new(&arena, SOURCE_PROGRAM, "x");
    entry.spec.params.source->program =
        NEW(&arena, struct program, .seconds = json_object_get(json, "printed") ? "(.*)" : NULL);
    return arena_copy(&arena, &entry, 1, sizeof entry);
}

static struct summary summary_of(struct texts changes)
{
    struct summary summary = {.run.completed = true};
    FOR_EACH_POINTER (const char, change, changes)
        APPEND(&arena, &summary.entries, changed(change));
    return summary;
}

TEST(each_loss_is_named_with_its_cost_and_no_other)
{
    for (size_t i = 0; i < COUNT_OF(CHANGES); i++) {
        const struct diagnosis diagnosis =
            diagnosis_of(&arena, summary_of(TEXTS(CHANGES[i][0])).entries);
        struct texts names = {0};
        FOR_EACH (const struct finding, finding, diagnosis)
            APPEND(&arena, &names, CAUSE_NAMES[finding->cause]);
        const char *const text = texts_join(&arena, names, ", ");
        if (strcmp(text, CHANGES[i][1]) != 0)
            fail_msg("%s gives '%s'", CHANGES[i][0], text);
        if (CHANGES[i][2] != NULL)
            assert_contains(diagnosis.items[0].evidence, CHANGES[i][2]);
    }
    arena_release(&arena);
}

TEST(a_programs_own_losses_leave_its_verdict_alone)
{
    const struct texts changes =
        TEXTS(UNEVEN, FLOOD, IN_MPI(ALLREDUCE(2e-6)), "'profile': {'wall_seconds': 4}");
    struct summary summary = summary_of(changes);
    summary.comparison = &(struct comparison_outcome){.verdict = VERDICT_PASS};
    const struct diagnosis diagnosis = diagnosis_of(&arena, summary.entries);
    assert_int_equal(diagnosis.count, 4);
    assert_int_equal(diagnosis.items[0].severity, SEVERITY_WARNING);
    assert_int_equal(verdict_of(&arena, &summary).verdict, VERDICT_PASS);
    arena_release(&arena);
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

TEST(the_last_screen_says_where_the_time_goes_and_explain_says_all)
{
    const struct summary summary = summary_of(TEXTS(UNEVEN));
    assert_contains(
        screen_of(summary, false),
        "Profile  1.00 s from MPI_Init to MPI_Finalize on 2 ranks; start-up 250 ms; largest rank "
        "45 MiB\n"
        "         69% computing, 0.2% links (modelled), 30% waiting for slower ranks, 0.8% rest of "
        "MPI\n"
        "         3.5% in MPI_Allreduce, 0.5% in MPI_Sendrecv\n"
        "         parallel efficiency 69% = load balance 70% x communication 99%\n");
    assert_contains(screen_of(summary, true),
                    "MPI_Sendrecv      128 KiB    200  19.1 MiB  10.0 ms");
    assert_contains(screen_of(summary, true), "in a timed launch");
    const char *const other = screen_of(
        summary_of(TEXTS("'profile': {'has_own_launch': true, 'is_marked': true}")), true);
    assert_contains(other, "a launch of its own");
    assert_contains(other, "1.00 s marked by MPI_Pcontrol");
    arena_release(&arena);
}

TEST(a_sweep_keeps_to_one_screen_and_names_every_cause)
{
    uint64_t seed = 29;
    for (int trial = 0; trial < 30; trial++) {
        struct summary summary = {.run.completed = true};
        for (int64_t i = 1 + random_below(&seed, 30); i > 0; i--) {
            struct entry *const entry = changed(CHANGES[random_below(&seed, COUNT_OF(CHANGES))][0]);
            entry->spec.label = arena_format(&arena, "b n=%0*d", (int)random_below(&seed, 200), 1);
            entry->spec.benchmark = arena_format(&arena, "b%d", (int)i);
            entry->peak = NEW(&arena, struct entry_peak, .value = 1);
            APPEND(&arena, &summary.entries, entry);
        }
        const char *const text = screen_of(summary, false);
        int lines = 0;
        for (const char *line = text; *line != '\0'; line = strchr(line, '\n') + 1, lines++)
            assert_in_range(strcspn(line, "\n"), 1, 100);
        assert_in_range(lines, 5, 24);
        assert_contains(text, "parallel efficiency");
        const struct diagnosis diagnosis = diagnosis_of(&arena, summary.entries);
        FOR_EACH (const struct finding, finding, diagnosis)
            assert_contains(text, CAUSE_NAMES[finding->cause]);
        arena_release(&arena);
    }
}

int main(void)
{
    return RUN_TESTS(CASE(each_loss_is_named_with_its_cost_and_no_other),
                     CASE(a_programs_own_losses_leave_its_verdict_alone),
                     CASE(the_last_screen_says_where_the_time_goes_and_explain_says_all),
                     CASE(a_sweep_keeps_to_one_screen_and_names_every_cause));
}
