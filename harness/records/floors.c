#include "harness/records/floors.h"

#include "common/memory.h"
#include "common/quantity.h"
#include "common/text.h"
#include "harness/api/parameter.h"

#include <stdlib.h>

double stated_rate(const json_t *entry, const json_t *record, const char *key)
{
    return entry_number(entry_is_set(record, key) ? record : entry_get(entry, "params"), key);
}

/* Frees the complaint, which counts only if the floor is missed. */
static void add_floor(json_t *entry, const char *key, const char *expected, const char *measured,
                      bool is_met, char *complaint)
{
    if (!entry_is_set(entry, "floors"))
        json_object_set_new(entry, "floors", json_array());
    json_array_append_new(entry_get(entry, "floors"),
                          json_pack("{s:s, s:s, s:s?, s:b}", "key", key, "expected", expected,
                                    "measured", measured, "met", is_met));
    if (!is_met && complaint != NULL)
        texts_add_once(entry_get(entry, "missed_floors"), "%s", complaint);
    free(complaint);
}

/* A failed case fails the run by itself, so its floors add no complaint. */
static void add_unmeasured(json_t *entry, const char *key, const char *expected)
{
    add_floor(entry, key, expected, NULL, false,
              entry_is(entry, "status", "skipped")
                  ? text_format("it was skipped, so nothing shows that it meets %s", key)
              : entry_is_ok(entry)
                  ? text_format("it has no peak to meet %s: declare its bytes or flops", key)
                  : NULL);
}

static void check_percent(json_t *entry, double floor)
{
    const double percent = entry_number(entry, "percent_of_peak");
    struct short_text expected;
    struct short_text measured;
    snprintf(expected.text, sizeof expected.text, "%g%%", floor);
    snprintf(measured.text, sizeof measured.text, "%.4g%%", percent);
    if (!entry_is_set(entry, "percent_of_peak"))
        add_unmeasured(entry, "min_percent", expected.text);
    else
        add_floor(entry, "min_percent", expected.text, measured.text, percent >= floor,
                  text_format("%s of peak is below min_percent=%g", measured.text, floor));
}

static void check_rate(json_t *entry, const json_t *record, double floor)
{
    const double share = entry_number(entry, "rate.value") / stated_rate(entry, record, "min_rate");
    const char *const unit = entry_is_set(record, "min_rate") || !entry_is_ok(entry)
                                 ? param_unit(entry_get(entry, "params"), "min_rate")
                                 : entry_text(entry, "rate.unit");
    const struct short_text expected = format_rate(floor, unit);
    const struct short_text measured = format_rate(share * floor, unit);
    if (!entry_is_ok(entry))
        add_unmeasured(entry, "min_rate", expected.text);
    else
        add_floor(entry, "min_rate", expected.text, measured.text, !(share < 1),
                  text_format("%s is below min_rate=%s", measured.text, expected.text));
}

static void check_seconds(json_t *entry, double limit)
{
    const double seconds = entry_number(entry, "seconds.median");
    const struct short_text expected = format_seconds(limit);
    const struct short_text measured = format_seconds(seconds);
    if (!entry_is_ok(entry))
        add_unmeasured(entry, "max_seconds", expected.text);
    else
        add_floor(entry, "max_seconds", expected.text, measured.text, seconds <= limit,
                  text_format("%s is above max_seconds=%s", measured.text, expected.text));
}

void floors_check(json_t *entry, const json_t *record)
{
    const json_t *const params = entry_get(entry, "params");
    if (entry_is_set(params, "min_percent"))
        check_percent(entry, entry_number(params, "min_percent"));
    if (entry_is_set(params, "min_rate"))
        check_rate(entry, record, entry_number(params, "min_rate"));
    if (entry_is_set(params, "max_seconds"))
        check_seconds(entry, entry_number(params, "max_seconds"));
}
