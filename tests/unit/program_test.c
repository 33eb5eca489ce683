#include "tests/unit/unit.h"

#include "common/expression.h"
#include "common/process.h"
#include "common/sha256.h"
#include "harness/user/program_file.h"
#include "harness/user/program_output.h"

#include <unistd.h>

static double value_of(const char *text)
{
    struct setting items[] = {{"n", integer_value(4)}, {"omega", text_value("0.5")}};
    const struct settings variables = {.items = items, .count = COUNT_OF(items)};
    struct error error;
    double value = 0;
    if (!expression_evaluate(text, variables, &value, &error))
        fail_msg("%s: %s", text, error.text);
    return value;
}

TEST(arithmetic_has_the_usual_precedence)
{
    assert_near(value_of("16 * N^3 * omega"), 512, 0);
    assert_near(value_of("-2^2 + 2^3^2 - 2^-1"), 507.5, 0);
    assert_near(value_of("8 / 4 / 2 - 3 - 1"), -3, 0);
    assert_near(value_of("max(log2(n), sqrt(9)) * ceil(.2) + min(floor(1.5), 1e3)"), 4, 0);
}

/* Prints a random expression with all its parentheses, and returns its value. */
static double print_random(FILE *out, int depth, uint64_t *seed)
{
    if (depth == 0) {
        const int number = 1 + (int)random_below(seed, 9);
        fprintf(out, number == 4 ? "n" : "%d", number);
        return number;
    }
    const char sign = "+-*"[random_below(seed, 3)];
    fputs("( ", out);
    const double left = print_random(out, (int)random_below(seed, depth), seed);
    fputc(sign, out);
    const double right = print_random(out, depth - 1, seed);
    fputc(')', out);
    return sign == '+' ? left + right : sign == '-' ? left - right : left * right;
}

TEST(random_expressions_have_the_value_that_c_gives_them)
{
    uint64_t seed = 18;
    for (int round = 0; round < 500; round++) {
        char *text = NULL;
        size_t bytes = 0;
        FILE *const out = open_memstream(&text, &bytes);
        const double expected = print_random(out, 4, &seed);
        fclose(out);
        assert_near(value_of(text), expected, 0);
        free(text);
    }
}

static void assert_refused(const char *lines, const char *part)
{
    struct arena arena = {0};
    struct error error = {""};
    assert_null(program_file_parse(&arena, arena_format(&arena, "command = x\n%s", lines),
                                   "a.program", &error));
    assert_contains(error.text, part);
    arena_release(&arena);
}

TEST(a_mistake_in_a_program_file_is_named_with_its_line)
{
    assert_refused("\nsecnds = (.*)",
                   "a.program:3: unknown field 'secnds'; the nearest is 'seconds'");
    assert_refused("bytes = 8 * size\nkeys = sizes=1",
                   "a.program:2: bytes: unknown key 'size'; the nearest is 'sizes'");
    assert_refused("bytes = (1 + 2", "expected ')' at the end");
    assert_refused("bytes = 2 n", "expected one of + - * / ^ at 'n'");
    assert_refused("keys = mode=fast\nflops = mode", "mode=fast is not a number");
    assert_refused("seconds = time: [0-9]+", "needs parentheses");
    assert_refused("seconds = (\\d+)", "write [0-9]");
    assert_refused("check = ((a{200}){200}){200}", "past the limit");
    assert_refused("command = y", "command is given twice");
    assert_refused("keys = n", "needs a default");
    assert_refused("keys = ranks=0", "too small");
    assert_refused("rate = (.*)", "rate needs the field amount");
    assert_refused("printed = word ([0-9]+)", "its default");
    assert_refused("printed = ranks=1 ([0-9]+)", "is taken");
    assert_refused("printed = word=8 ([0-9]+)\ncheck = {word}", "unknown key");
    assert_refused("input_file = ../x", "without a folder");
    assert_refused("input_file = x\ninput = {m}", "a.program:3: input: {m}: unknown key");
}

static bool work_of(const char *lines, struct declared_work *work, struct error *error)
{
    struct arena arena = {0};
    struct source *const source = program_file_parse(
        &arena, arena_format(&arena, "command = x\nkeys = n=10\n%s", lines), "a.program", error);
    const bool good = source != NULL && source_work(&(struct params){.source = source,
                                                                     .own = source->keys,
                                                                     .ranks = 1,
                                                                     .threads = 1,
                                                                     .nodes = 1,
                                                                     .ranks_per_node = 1},
                                                    work, error);
    arena_release(&arena);
    return good;
}

TEST(bytes_follow_from_any_mix_and_must_agree_with_it)
{
    uint64_t seed = 28;
    for (int round = 0; round < 100; round++) {
        const int read = (int)random_below(&seed, 3);
        const int written = (int)random_below(&seed, 3);
        const int updated = (int)random_below(&seed, 3);
        const int bytes = read + written + 2 * updated;
        for (int excess = -1; excess <= 1; excess++) { /* -1 leaves bytes out */
            char lines[200];
            snprintf(lines, sizeof lines,
                     "bytes_read = %d * n\nbytes_written = %d * n\nbytes_updated = %d * n\n%sbytes "
                     "= %d * n",
                     read, written, updated, excess < 0 ? "# " : "", bytes + excess);
            struct declared_work work = {0};
            struct error error = {""};
            assert_int_equal(work_of(lines, &work, &error), excess < 1);
            if (excess == 1) {
                assert_contains(error.text, "a.program:6: bytes = ");
                continue;
            }
            assert_near(work.bytes, 10 * bytes, 0);
            assert_near(declared_touched_bytes(&work), 10 * (read + written + updated), 0);
        }
    }
}

TEST(precision_is_a_word_or_the_bytes_of_a_number)
{
    struct declared_work work = {0};
    struct error error = {""};
    assert_true(work_of("flops = n\nprecision = Single", &work, &error) && work.precision == 4);
    assert_true(work_of("flops = n\nprecision = double", &work, &error) && work.precision == 8);
    assert_true(work_of("flops = n\nprecision = n - 6", &work, &error) && work.precision == 4);
    assert_refused("precision = half", "a.program:2: precision: write double or single");
    assert_false(work_of("flops = n\nprecision = 32", &work, &error));
    assert_contains(error.text, "it comes to 32");
    assert_false(work_of("precision = single", &work, &error));
    assert_contains(error.text, "needs flops");
}

static void assert_filled(const char *text, enum fill_mode mode, const char *expected)
{
    struct setting items[] = {{"n", integer_value(8)}, {"name", text_value("a.b {n}")}};
    const struct settings variables = {.items = items, .count = COUNT_OF(items)};
    struct arena arena = {0};
    assert_string_equal(expression_fill_in(&arena, text, variables, mode, &(struct error){0}),
                        expected);
    arena_release(&arena);
}

TEST(keys_are_filled_in_once_and_match_only_themselves)
{
    assert_filled("-n{N} {n / 16} {{n}} {name}", FILL_TEXT, "-n8 0.5 {n} a.b {n}");
    assert_filled("x{2,3} \\{n} {n} {name}", FILL_PATTERN, "x{2,3} \\{n} 8 a\\.b \\{n}");
}

TEST(output_is_matched_line_by_line)
{
    char text[] = "time 1.5D-3\r\n\0ok\ntime 2\nnot done";
    struct wrapper_orders orders = {.number = "^time (.*)$", .checks = TEXTS("^ok$", "^done")};
    struct wrapper_result result = {0};
    struct arena arena = {0};
    struct error error;
    assert_true(program_output_scan(&arena, text, sizeof text - 1, &orders, &result, &error));
    assert_near(result.number, 2, 0);
    assert_true(result.numbers_differ);
    assert_int_equal(result.checks.count, 1);
    result.has_number = false;
    orders.match = MATCH_FIRST;
    assert_true(program_output_scan(&arena, text, sizeof text - 1, &orders, &result, &error));
    assert_near(result.number, 1.5e-3, 0);
    arena_release(&arena);
}

/* NaN if the line is refused. */
static double seconds_in(const char *line, const char *pattern)
{
    struct arena arena = {0};
    const struct wrapper_orders orders = {.number = pattern, .unit = UNIT_OF_TIME};
    struct wrapper_result result = {0};
    struct error error;
    const bool good = program_output_scan(&arena, arena_text(&arena, line), strlen(line), &orders,
                                          &result, &error);
    if (!good)
        assert_contains(error.text, line);
    arena_release(&arena);
    return good ? result.number : NAN;
}

TEST(a_prefix_is_not_lost)
{
    static const char *const LINES[] = {
        "r: 15k", "r: 2.5 GB/s", "r: 40 Gflop/s", "r: 3 M cells/s", "r: 4 Mcells/s",
        "r: 15",  "r: 15 B/s",   "r: 15 Mesh",    "r: 15 K 7",      "r: 15 M=2"};
    for (size_t i = 0; i < COUNT_OF(LINES); i++) {
        struct arena arena = {0};
        const struct wrapper_orders orders = {.number = "r: ([0-9.]+)", .unit = UNIT_PLAIN};
        assert_int_equal(program_output_scan(&arena, arena_text(&arena, LINES[i]), strlen(LINES[i]),
                                             &orders, &(struct wrapper_result){0},
                                             &(struct error){0}),
                         i >= 5);
        arena_release(&arena);
    }
}

TEST(a_number_is_read_whole_or_refused)
{
    const char *const usual = "t: ([0-9.eE+-]+)";
    assert_near(seconds_in("t: 0.16D+01", usual), 1.6, 1e-12);
    assert_near(seconds_in("t: 1.5, then 2", usual), 1.5, 0);
    assert_near(seconds_in("t: 2 100 steps", usual), 2, 0);
    assert_near(seconds_in("t: 1.5.", usual), 1.5, 0);
    assert_near(seconds_in("t: 1.5 seconds", usual), 1.5, 0);
    assert_near(seconds_in("t: 900ms", usual), 0.9, 1e-12);
    assert_near(seconds_in("t: 2 minutes", usual), 120, 0);
    assert_near(seconds_in("t: 1.5 min 1.2 max 1.9", usual), 1.5, 0);
    assert_near(seconds_in("\033[1mt:\033[0m \033[1;32m1.5\033[m", usual), 1.5, 0);
    assert_near(seconds_in("256,1.5,3", "^256,([0-9.]+),"), 1.5, 0);
    assert_near(seconds_in("real 0m2.5s", "0m([0-9.]+)s"), 2.5, 0);
    assert_near(seconds_in("solve...2.5 s", "([0-9][0-9.]*) s"), 2.5, 0);
    const char *const thirty_ms[] = {
        "t: 30 (ms)",        "t: 30 [ms]",          "t: 30 MS",
        "t: 30 millisecs",   "t: 30 ms/step",       "t: 30 [ms/step]",
        "t: 30 ± 1 ms",      "t: 30 +/-0.5 ms",     "t: 3e4 µsec",
        "t: 0.0005 Minutes", "t: 0.0005 (minutes)", "t: 0.03 (min) 0.05 (max)",
        "t: 0.03 (ms 30)",   "t: 0.03 m/s",         "t: 0.03 M",
        "t: 0.03 +/- 0.01"};
    for (size_t i = 0; i < COUNT_OF(thirty_ms); i++)
        assert_true(fabs(seconds_in(thirty_ms[i], usual) - 0.03) < 1e-12);
    const char *const refused[] = {
        "t: 0.5000-101", "t: 5.0 E-02", "t: 5*10^-2",         "t: 5 x 10^-2",
        "t: 1,6",        "t: 1,234.5",  "t: 1m2.5s",          "t: 1 min 2.5 s",
        "t: 1:02.5",     "t: 1'234",    "t: 1.234.567",       "t: -1",
        "t: 1h2m",       "t: 1 234 us", "t: 12 345 678.5 ns", "t: 1\u202f234"};
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_true(isnan(seconds_in(refused[i], usual)));
    const char *const tails[] = {"1m2.5s", "1,6s", "1.5e-3s", "1:02.5s", "-3s"};
    for (size_t i = 0; i < COUNT_OF(tails); i++)
        assert_true(isnan(seconds_in(tails[i], "([0-9.]+)s")));
    assert_true(isnan(seconds_in("t: 12.5", "t.*([0-9.]+)")));
}

TEST(any_part_of_a_random_number_gives_all_of_it_or_nothing)
{
    const char *const patterns[] = {"t=([0-9]+)", "t=([0-9.]+)", "t=([0-9.eE+-]+)", "t=(.*) s",
                                    "([0-9]+) s", "([0-9.]+) s", ".*([0-9]+)"};
    uint64_t seed = 27;
    for (int i = 0; i < 300; i++) {
        const double value = (double)(1 + random_below(&seed, 99999)) / 1000;
        char line[64];
        snprintf(line, sizeof line, i % 2 ? "t=%.3f s" : "t=%.4E s", value);
        if (i % 4 == 0)
            *strchr(line, 'E') = 'D';
        for (size_t k = 0; k < COUNT_OF(patterns); k++) {
            const double read = seconds_in(line, patterns[k]);
            assert_true(fabs(read / value - 1) < 1e-12 || (k >= 4 && isnan(read)));
        }
    }
}

TEST(checksums_agree_with_sha256sum_around_the_ends_of_blocks)
{
    char path[] = "/tmp/headroom-checksum-XXXXXX";
    const int file = mkstemp(path);
    assert_int_equal(write(file, "\xff text", 6), 6);
    const int sizes[] = {1000, 120, 65, 64, 63, 56, 55, 3, 0};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        char ours[SHA256_TEXT_BYTES];
        assert_int_equal(ftruncate(file, sizes[i]), 0);
        assert_true(sha256_of_file(path, ours, &(struct error){0}));
        char *const theirs = process_capture(TEXTS("sha256sum", path), NULL, 60, &(int){0});
        assert_contains(theirs, ours);
        free(theirs);
    }
    close(file);
    unlink(path);
}

int main(void)
{
    return RUN_TESTS(CASE(arithmetic_has_the_usual_precedence),
                     CASE(random_expressions_have_the_value_that_c_gives_them),
                     CASE(a_mistake_in_a_program_file_is_named_with_its_line),
                     CASE(bytes_follow_from_any_mix_and_must_agree_with_it),
                     CASE(precision_is_a_word_or_the_bytes_of_a_number),
                     CASE(keys_are_filled_in_once_and_match_only_themselves),
                     CASE(output_is_matched_line_by_line), CASE(a_prefix_is_not_lost),
                     CASE(a_number_is_read_whole_or_refused),
                     CASE(any_part_of_a_random_number_gives_all_of_it_or_nothing),
                     CASE(checksums_agree_with_sha256sum_around_the_ends_of_blocks));
}
