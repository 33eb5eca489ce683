/* Sizes, times and rates, to and from text. The program never sets a locale, so the decimal point
 * is always '.'. */
#ifndef COMMON_QUANTITY_H
#define COMMON_QUANTITY_H

#include "common/error.h"

#include <stdint.h>

/* As GNU coreutils, in either letter case: 4M and 4MiB are binary, 4MB is decimal. */
bool parse_size(const char *text, int64_t *value, struct error *error);

/* These three take only finite numbers above zero. */
bool parse_number(const char *text, double *value, struct error *error);
bool parse_seconds(const char *text, double *value, struct error *error);
/* Decimal, as rates are printed: 12.5G, 12.5GB/s and 100Gbit are the same. */
bool parse_rate(const char *text, double *value, struct error *error);
/* The unit of such a rate as records spell it, such as "B/s"; or NULL if it has none. */
const char *rate_unit_of(const char *text);

struct short_text {
    char text[48];
};

/* Exact, and parses back: 4M. */
struct short_text format_size(int64_t bytes);
/* From bytes a second, as tc writes it: 2.5Gbit. */
struct short_text format_link_rate(double rate);
/* For people: 4 MiB, 1.5 GiB. */
struct short_text format_bytes(double bytes);
/* Three digits and a decimal prefix: 39.8 GB/s, 412 M unknowns/s. */
struct short_text format_rate(double value, const char *unit);
/* Three digits: 310 ns, 27.1 ms. */
struct short_text format_seconds(double seconds);
/* With so many decimals, or as many more as a small share needs for its first digit: 41%, 0.5%. */
struct short_text format_percent(double percent, int decimals);
/* The same without the sign, for a column whose heading has it. */
struct short_text format_bare_percent(double percent, int decimals);

#endif
