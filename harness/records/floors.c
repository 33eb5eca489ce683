#include "harness/records/floors.h"

#include "common/numbers.h"
#include "common/quantity.h"
#include "common/text.h"
#include "harness/api/parameter.h"

double stated_rate(const json_t *entry, const json_t *record, const char *key)
{
    return entry_number(entry_is_set(record, key) ? record : entry_get(entry, "params"), key);
}

static void check_rate(json_t *entry, const json_t *record)
{
    const json_t *const params = entry_get(entry, "params");
    const double share = entry_number(entry, "rate.value") / stated_rate(entry, record, "min_rate");
    const double floor = entry_number(params, "min_rate");
    const char *const unit = entry_is_set(record, "min_rate") ? param_unit(params, "min_rate")
                                                              : entry_text(entry, "rate.unit");
    if (share < 1)
        texts_add_once(entry_get(entry, "missed_floors"), "%s is below min_rate=%s",
                       format_rate(share * floor, unit).text, format_rate(floor, unit).text);
}

void floors_check(json_t *entry, const json_t *record)
{
    static const char *const FLOORS[] = {"min_percent", "min_rate", "max_seconds"};
    const json_t *const params = entry_get(entry, "params");
    json_t *const missed = entry_get(entry, "missed_floors");
    for (size_t i = 0; i < COUNT_OF(FLOORS); i++) {
        if (entry_is(entry, "status", "skipped") && entry_is_set(params, FLOORS[i]))
            texts_add_once(missed, "it was skipped, so nothing shows that it meets %s", FLOORS[i]);
    }
    if (!entry_is_ok(entry))
        return;
    const double percent = entry_number(entry, "percent_of_peak");
    const double seconds = entry_number(entry, "seconds.median");
    if (entry_is_set(params, "min_percent") && !entry_is_set(entry, "percent_of_peak"))
        texts_add_once(missed, "it has no peak to meet min_percent: declare its bytes or flops");
    else if (percent < entry_number(params, "min_percent"))
        texts_add_once(missed, "%.4g%% of peak is below min_percent=%g", percent,
                       entry_number(params, "min_percent"));
    if (entry_is_set(params, "min_rate"))
        check_rate(entry, record);
    if (entry_is_set(params, "max_seconds") && seconds > entry_number(params, "max_seconds"))
        texts_add_once(missed, "%s is above max_seconds=%s", format_seconds(seconds).text,
                       format_seconds(entry_number(params, "max_seconds")).text);
}
