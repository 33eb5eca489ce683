/* Where the time goes, level by level, in a benchmark's largest case on its most ranks. */
#include "harness/figure.h"

#include "common/memory.h"
#include "harness/summary.h"

#include <stdlib.h>

static bool is_larger(const struct benchmark *benchmark, const json_t *entry, const json_t *other)
{
    const double more_ranks =
        entry_number(entry, "params.ranks") - entry_number(other, "params.ranks");
    return more_ranks != 0 ? more_ranks > 0
                           : benchmark->size(entry_get(entry, "params")) >
                                 benchmark->size(entry_get(other, "params"));
}

bool figure_levels(const struct gallery *gallery, const struct benchmark *benchmark,
                   const json_t *entries, struct error *error)
{
    const json_t *largest = NULL;
    size_t index = 0;
    const json_t *entry = NULL;
    json_array_foreach (entries, index, entry) {
        if (param_is(entry, "benchmark", benchmark->name) &&
            json_array_size(entry_get(entry, "breakdown")) > 1 &&
            (largest == NULL || is_larger(benchmark, entry, largest)))
            largest = entry;
    }
    if (largest == NULL)
        return true;
    char *const name = text_format("%s-levels", benchmark->name);
    struct figure figure;
    bool good = figure_begin(&figure, gallery, name, 480, error);
    if (good) {
        fputs("# level computing exchanging waiting (microseconds) messages bytes tick\n",
              figure.data.out);
        json_array_foreach (entry_get(largest, "breakdown"), index, entry)
            fprintf(figure.data.out, "%zu %.6g %.6g %.6g %.0f %.0f \"%zu\\n%.0f msg\"\n", index,
                    1e6 * entry_number(entry, "compute_seconds"),
                    1e6 * entry_number(entry, "exchange_seconds"),
                    1e6 * entry_number(entry, "wait_seconds"), entry_number(entry, "messages"),
                    entry_number(entry, "bytes"), index, entry_number(entry, "messages"));
        figure_set(&figure, "heading", "Time by level: %s, on %.0f ranks",
                   entry_text(largest, "label"), entry_number(largest, "params.ranks"));
        good = figure_draw(&figure, PLOT_LEVELS, error);
    }
    free(name);
    return good;
}
