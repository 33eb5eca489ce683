/* `headroom plot DIR ...` */
#include "harness/commands.h"

#include "harness/derived.h"

#include <stdio.h>

static int plot_one(const struct catalog *catalog, const char *folder)
{
    struct error error;
    struct summary summary;
    if (!summary_load(&summary, folder, &error))
        return complain(EXIT_USAGE, "%s", error.text);
    if (!json_is_true(entry_get(summary.run, "completed")))
        complain(0, "the run in %s is incomplete; its finished records are drawn", folder);
    const bool good = derived_write_tables(&summary, folder, &error) &&
                      derived_write_figures(catalog, &summary, folder, &error);
    summary_release(&summary);
    if (!good)
        return complain(EXIT_FAILED, "%s", error.text);
    printf("%s/report.html\n", folder);
    return EXIT_FINE;
}

int command_plot(const struct catalog *catalog, int count, char **arguments)
{
    static const struct option none[1] = {{0}};
    struct error error;
    int first = 0;
    if (!options_parse(count, arguments, none, NULL, &first, &error))
        return complain(EXIT_USAGE, "%s", error.text);
    if (first == count)
        return complain(EXIT_USAGE,
                        "plot needs a run's folder: try `headroom plot results/latest`");
    int status = EXIT_FINE;
    for (int i = first; i < count && status == EXIT_FINE; i++)
        status = plot_one(catalog, arguments[i]);
    return status;
}
