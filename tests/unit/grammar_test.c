#include "tests/unit/unit.h"

#include "benchmarks/benchmarks.h"
#include "harness/cases/cases.h"

#include <ctype.h>

static const struct site SITE = {4, 8, 32e6};

/* The ids of a suite's cases, a line each; or else the complaint. */
static char *ids_of(const char *suite)
{
    struct arena arena = {0};
    struct sweeps sweeps = {0};
    struct cases cases = {0};
    struct error error = {""};
    const bool good =
        sweeps_from_text(&arena, &headroom_catalog, suite, "my.suite", &sweeps, &error) &&
        cases_expand(&arena, sweeps, &SITE, &cases, &error);
    char *ids = text_format("%s", good ? "" : error.text);
    for (int64_t i = 0; good && i < cases.count; i++) {
        char *const longer = text_format("%s%s\n", ids, cases.items[i].spec.id);
        free(ids);
        ids = longer;
    }
    arena_release(&arena);
    return ids;
}

static void assert_gives(const char *suite, const char *part)
{
    char *const ids = ids_of(suite);
    assert_contains(ids, part);
    free(ids);
}

static void assert_alike(const char *suite, const char *other)
{
    char *const ids[2] = {ids_of(suite), ids_of(other)};
    if (strstr(ids[0], "my.suite") != NULL)
        fail_msg("%s", ids[0]);
    assert_string_equal(ids[0], ids[1]);
    free(ids[0]);
    free(ids[1]);
}

TEST(ranges_double_and_lists_multiply)
{
    assert_alike("intercube transport=shm,tcp bytes=8..40",
                 "intercube bytes=8,16,32\nintercube transport=tcp bytes=8,16,32");
}

TEST(a_range_of_link_rates_or_latencies_has_both_its_ends)
{
    assert_alike("transpose on=model link_rate=1Gbit..10Gbit",
                 "transpose on=model link_rate=1Gbit,2Gbit,4Gbit,8Gbit,10Gbit");
    assert_alike("transpose on=model link_rate=2.5Gbit..10Gbit link_latency=300us..1ms",
                 "transpose on=model link_rate=2.5Gbit,5Gbit,10Gbit link_latency=300us,600us,1ms");
    assert_alike("transpose on=model link_latency=250us..1ms,7us..7000ns",
                 "transpose on=model link_latency=250us,500us,1ms,7us");
    assert_gives("transpose on=model link_latency=1ms..1us", "backward");
    assert_gives("transpose on=model link_rate=1..8Gbit", "bits or bytes");
    assert_gives("transpose on=model link_latency=1e-320ns..1", "too small");
}

TEST(an_id_holds_the_resolved_work_and_no_control)
{
    assert_gives("transpose rows=64 cols=64 launches=9",
                 "transpose n=64 type=f64 algorithm=auto ranks=32 threads=1 nodes=4\n");
}

TEST(weak_scaling_picks_the_nearest_size_that_works)
{
    assert_alike("multigrid n_per_rank=64 ranks=1,2,8",
                 "multigrid n=64 ranks=1\nmultigrid n=80 ranks=2\nmultigrid n=128 ranks=8");
    assert_alike("transpose n_per_rank=100 ranks=4", "transpose n=200 ranks=4");
}

TEST(a_mistake_is_named_with_its_line_and_the_nearest_word)
{
    assert_gives("peak\n\ntranspos",
                 "my.suite:3: unknown benchmark 'transpos'; the nearest is 'transpose'");
    assert_gives("peak knd=copy", "the nearest is 'kind'");
    assert_gives("peak kind=tirad", "'triad'");
    assert_gives("multigrid n=100", "96 and 104");
    assert_gives("peak bytes=1M..4K", "backward");
    assert_gives("peak kind=copy kind=load", "given twice");
    assert_gives("# nothing\n", "no cases");
}

static void write_random_line(FILE *out, uint64_t *seed)
{
    const struct benchmark *const benchmark = headroom_catalog.benchmarks[random_below(seed, 6)];
    fputs(benchmark->name, out);
    for (const struct parameter *key = benchmark->keys; key->name != NULL; key++) {
        if (random_below(seed, 2) == 0)
            continue;
        int64_t choices = 0;
        while (key->kind == KIND_CHOICE && key->choices[choices] != NULL)
            choices++;
        if (choices > 0 && key->role == ROLE_CONTROL)
            fprintf(out, " %s=%s", key->name, key->choices[random_below(seed, choices)]);
        else if (choices > 0)
            fprintf(out, " %s=%s,%s", key->name, key->choices[0],
                    key->choices[random_below(seed, choices)]);
        else if (key->kind == KIND_LINK_RATE)
            fprintf(out, " %s=%d.5Gbit on=testbed", key->name, (int)random_below(seed, 3));
        else if (key->max > 0 && key->max < 32)
            fprintf(out, " %s=%d", key->name, (int)key->max);
        else if (key->role == ROLE_CONTROL)
            fprintf(out, " %s=%d", key->name, 8 << random_below(seed, 3));
        else
            fprintf(out, key->min > 8 ? " %s=%dK..32K" : " %s=%d..32", key->name,
                    8 << random_below(seed, 3));
    }
    fputc('\n', out);
}

static char *random_line(uint64_t *seed)
{
    char *text = NULL;
    size_t bytes = 0;
    FILE *const out = open_memstream(&text, &bytes);
    write_random_line(out, seed);
    fclose(out);
    return text;
}

TEST(any_id_pastes_back_to_its_own_case)
{
    uint64_t seed = 2;
    for (int i = 0; i < 100; i++) {
        char *const line = random_line(&seed);
        char *const ids = ids_of(line);
        assert_alike(line, ids);
        free(ids);
        free(line);
    }
}

TEST(spaces_case_and_line_endings_change_nothing)
{
    uint64_t seed = 3;
    for (int i = 0; i < 100; i++) {
        char *const line = random_line(&seed);
        char messy[2048] = "\r\n\t";
        char *end = messy + strlen(messy);
        for (const char *letter = line; *letter != '\n'; letter++) {
            const bool padded = strchr("=, ", *letter) != NULL && random_below(&seed, 2) == 0;
            end += sprintf(end, padded ? " %c\t" : "%c",
                           random_below(&seed, 2) ? toupper(*letter) : *letter);
        }
        sprintf(end, " # why\r\n\r\n");
        assert_alike(line, messy);
        free(line);
    }
}

TEST(a_damaged_line_gives_cases_or_a_complaint)
{
    uint64_t seed = 4;
    int complaints = 0;
    for (int i = 0; i < 500; i++) {
        char *const line = random_line(&seed);
        for (int hits = 0; hits < 2; hits++)
            line[random_below(&seed, (int64_t)strlen(line))] =
                "=,.-0 #\n\xff%"[random_below(&seed, 10)];
        char *const ids = ids_of(line);
        const bool complains = strncmp(ids, "my.suite", 8) == 0;
        assert_true(complains || (*ids != '\0' && ids[strlen(ids) - 1] == '\n'));
        complaints += complains;
        free(ids);
        free(line);
    }
    assert_in_range(complaints, 250, 499);
}

int main(void)
{
    return RUN_TESTS(CASE(ranges_double_and_lists_multiply),
                     CASE(a_range_of_link_rates_or_latencies_has_both_its_ends),
                     CASE(an_id_holds_the_resolved_work_and_no_control),
                     CASE(weak_scaling_picks_the_nearest_size_that_works),
                     CASE(a_mistake_is_named_with_its_line_and_the_nearest_word),
                     CASE(any_id_pastes_back_to_its_own_case),
                     CASE(spaces_case_and_line_endings_change_nothing),
                     CASE(a_damaged_line_gives_cases_or_a_complaint));
}
