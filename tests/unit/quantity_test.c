#include "tests/unit/unit.h"

#include "common/quantity.h"

TEST(sizes_follow_coreutils_in_either_case)
{
    static const struct {
        const char *text;
        int64_t value;
    } SIZES[] = {{"0", 0},         {"010", 10},  {"4M", 4 * MEBI}, {"4mib", 4 * MEBI},
                 {"4MB", 4000000}, {"2k", 2048}, {"8B", 8}};
    for (size_t i = 0; i < COUNT_OF(SIZES); i++) {
        int64_t value = -1;
        assert_true(parse_size(SIZES[i].text, &value, &(struct error){0}));
        assert_int_equal(value, SIZES[i].value);
    }
}

TEST(a_bad_size_is_refused_with_its_cause)
{
    static const char *const BAD[][2] = {
        {"2x", "unknown suffix"}, {"-4", "negative"},  {"", "not a whole"},
        {"1.5M", "1536K"},        {"8E", "overflows"}, {"99999999999999999999", "overflows"}};
    for (size_t i = 0; i < COUNT_OF(BAD); i++) {
        struct error error;
        assert_false(parse_size(BAD[i][0], &(int64_t){0}, &error));
        assert_contains(error.text, BAD[i][1]);
    }
}

TEST(any_formatted_size_parses_back)
{
    uint64_t seed = 1;
    for (int i = 0; i < 10000; i++) {
        const int64_t size = random_below(&seed, 5000) << random_below(&seed, 50);
        int64_t back = -1;
        assert_true(parse_size(format_size(size).text, &back, &(struct error){0}));
        assert_int_equal(back, size);
    }
}

TEST(rates_tell_bits_from_bytes)
{
    struct error error;
    double value = 0;
    assert_true(parse_rate("100Gbit", &value, &error));
    assert_near(value, 12.5e9, 1);
    assert_true(parse_rate("12.5GB/s", &value, &error));
    assert_near(value, 12.5e9, 1);
    assert_false(parse_rate("100Gb/s", &value, &error));
    assert_contains(error.text, "bits or bytes");
    assert_false(parse_rate("nan", &value, &error));
    assert_false(parse_seconds("inf", &value, &error));
    assert_true(parse_seconds("2m", &value, &error));
    assert_near(value, 120, 0);
}

TEST(printed_figures_keep_three_digits)
{
    assert_string_equal(format_rate(3.984e10, "B/s").text, "39.8 GB/s");
    assert_string_equal(format_rate(999.7e6, "B/s").text, "1.00 GB/s");
    assert_string_equal(format_rate(4.12e8, "unknowns/s").text, "412 M unknowns/s");
    assert_string_equal(format_seconds(3.1e-7).text, "310 ns");
}

TEST(a_small_share_is_never_printed_as_zero)
{
    static const struct {
        double percent;
        int decimals;
        const char *text;
    } SHARES[] = {{41.4, 0, "41%"}, {0.5, 0, "0.5%"},  {0.96, 0, "1%"},       {0.04, 1, "0.04%"},
                  {0, 1, "0.0%"},   {-1e-14, 0, "0%"}, {1e-5, 2, "0.00001%"}, {0.002, 0, "0.002%"}};
    for (size_t i = 0; i < COUNT_OF(SHARES); i++)
        assert_string_equal(format_percent(SHARES[i].percent, SHARES[i].decimals).text,
                            SHARES[i].text);
    for (int step = 0; step < 2000; step++)
        assert_non_null(strpbrk(format_percent(100 * pow(0.99, step), step % 3).text, "123456789"));
}

int main(void)
{
    return RUN_TESTS(
        CASE(a_small_share_is_never_printed_as_zero), CASE(sizes_follow_coreutils_in_either_case),
        CASE(a_bad_size_is_refused_with_its_cause), CASE(any_formatted_size_parses_back),
        CASE(rates_tell_bits_from_bytes), CASE(printed_figures_keep_three_digits));
}
