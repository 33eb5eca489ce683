#include "harness/records/derivation.h"

#include "common/numbers.h"
#include "common/text.h"
#include "harness/measure/counter_groups.h"

#include <math.h>
#include <string.h>

static const struct counter_ratio {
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

/* NULL unless the event or its stand-in was counted. */
static const struct event_count *counted(struct event_counts counts, const char *name)
{
    if (name == NULL)
        return NULL;
    const struct event_count *count = event_count_named(counts, name);
    if ((count == NULL || isnan(count->value)) && counters_stand_in(name) != NULL)
        count = event_count_named(counts, counters_stand_in(name));
    return count != NULL && !isnan(count->value) ? count : NULL;
}

/* NaN where there is none. */
static double ratio_of(const struct counter_ratio *ratio, struct event_counts counts,
                       double seconds)
{
    const struct event_count *const above = counted(counts, ratio->above);
    const struct event_count *const below = counted(counts, ratio->below);
    if (above != NULL && ratio->below == NULL)
        return above->per_second > 0 ? above->per_second : above->value / seconds;
    /* Cycles in user mode over a clock that includes the kernel would give too low a frequency. */
    return above != NULL && below != NULL && below->value > 0 &&
                   strcmp(text_or_empty(above->domain), text_or_empty(below->domain)) == 0
               ? above->value / below->value
               : NAN;
}

struct named_numbers counter_ratios(struct arena *arena, struct event_counts counts, double seconds)
{
    struct named_numbers ratios = {0};
    for (const struct counter_ratio *it = RATIOS; it < RATIOS + COUNT_OF(RATIOS); it++) {
        const double ratio = it->scale * ratio_of(it, counts, seconds);
        if (isfinite(ratio))
            APPEND(arena, &ratios, (struct named_number){it->name, ratio});
    }
    return ratios;
}
