#include "harness/output/figures/figures.h"

#include "common/memory.h"
#include "common/numbers.h"
#include "harness/records/summary.h"

#include <string.h>

static bool (*const OF_A_BENCHMARK[])(const struct exhibit *, const struct benchmark *,
                                      struct error *) = {
    figure_throughput, figure_history, figure_scaling, figure_levels,
    figure_legs,       figure_heat,    figure_networks};

bool figures_draw(const struct exhibit *exhibit, struct error *error)
{
    const bool is_history = exhibit->view.x != NULL && strcmp(exhibit->view.x, "run") == 0;
    bool good =
        folder_make(exhibit->gallery->folder, error) &&
        (is_history || (figure_overview(exhibit, error) && figure_roofline(exhibit, error)));
    for (const struct benchmark *const *entry = exhibit->catalog->benchmarks; *entry; entry++) {
        for (size_t i = 0; good && i < (is_history ? 1 : COUNT_OF(OF_A_BENCHMARK)); i++)
            good = OF_A_BENCHMARK[i](exhibit, *entry, error);
    }
    return good && (is_history || figure_counters(exhibit, error));
}

char *entry_title(const json_t *entry)
{
    const char *const run = entry_text(entry, "run");
    return text_format("%s%s%s", run, *run != '\0' ? ": " : "", entry_text(entry, "label"));
}

int entry_series(const struct catalog *catalog, const json_t *entry)
{
    int index = 0;
    while (catalog->benchmarks[index] != NULL &&
           !entry_is(entry, "benchmark", catalog->benchmarks[index]->name))
        index++;
    return index;
}
