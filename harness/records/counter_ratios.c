#include "harness/records/counter_ratios.h"

#include "common/numbers.h"
#include "harness/measure/counters.h"

static const struct ratio {
    const char *name, *above;
    const char *below; /* NULL for the time */
    double scale;
} RATIOS[] = {
    {"instructions_per_cycle", "PAPI_TOT_INS", "PAPI_TOT_CYC", 1},
    {"gigahertz", "PAPI_TOT_CYC", "perf::TASK-CLOCK", 1},
    {"cache_misses_per_1000_instructions", "perf::CACHE-MISSES", "PAPI_TOT_INS", 1000},
    {"branch_misses_per_1000_instructions", "PAPI_BR_MSP", "PAPI_TOT_INS", 1000},
    {"busy_cores", "perf::TASK-CLOCK", NULL, 1e-9},
    {"watts", ENERGY_EVENT, NULL, 1},
};

static const json_t *value_of(const json_t *values, const char *name)
{
    const json_t *const value = json_object_get(values, name);
    const bool is_there = value != NULL && !json_is_null(value);
    return is_there || counters_stand_in(name) == NULL
               ? value
               : json_object_get(values, counters_stand_in(name));
}

/* Cycles in user mode over a clock that includes the kernel would give too low a frequency. */
static bool cover_the_same(const json_t *domains, const struct ratio *ratio)
{
    return json_object_size(domains) == 0 ||
           json_equal(value_of(domains, ratio->above), value_of(domains, ratio->below));
}

json_t *counter_ratios(const json_t *counts, const json_t *per_second, const json_t *domains,
                       double seconds)
{
    json_t *const ratios = json_object();
    for (const struct ratio *it = RATIOS; it < RATIOS + COUNT_OF(RATIOS); it++) {
        const json_t *above = value_of(counts, it->above);
        double below = seconds;
        if (it->below != NULL) {
            below =
                cover_the_same(domains, it) ? json_number_value(value_of(counts, it->below)) : 0;
        } else if (json_is_number(value_of(per_second, it->above))) {
            above = value_of(per_second, it->above);
            below = 1;
        }
        if (json_is_number(above) && below > 0)
            json_object_set_new(ratios, it->name,
                                json_real(it->scale * json_number_value(above) / below));
    }
    return ratios;
}
