#include "harness/measure/stated_rates.h"

#include "common/numbers.h"

#include <string.h>

bool stated_rates_convert(const json_t *params, const struct work *work, json_t *record,
                          struct error *error)
{
    static const char *const KEYS[] = {"stated_peak", "min_rate"};
    for (size_t i = 0; i < COUNT_OF(KEYS); i++) {
        const char *const unit = param_unit(params, KEYS[i]);
        if (*unit == '\0' || strcmp(unit, work->unit) == 0)
            continue;
        const double count = strcmp(unit, "B/s") == 0      ? work->min_bytes
                             : strcmp(unit, "flop/s") == 0 ? work->min_flops
                                                           : 0;
        if (count <= 0)
            return FAIL(error, "%s is in %s, which this case does not count: give it in %s",
                        KEYS[i], unit, work->unit);
        json_object_set_new(record, KEYS[i],
                            json_real(param_number(params, KEYS[i]) * work->amount / count));
    }
    return true;
}
