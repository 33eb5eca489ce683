/* `headroom explain DIR` */
#include "harness/cli/commands.h"

#include "harness/output/last_screen.h"
#include "harness/output/metrics.h"
#include "harness/output/table.h"
#include "harness/output/tuning.h"

int command_explain(const struct catalog *catalog, int count, char **arguments)
{
    static const struct option NO_OPTIONS[1] = {0};
    struct error error;
    struct summary summary;
    int first = 0;
    if (!options_parse(count, arguments, NO_OPTIONS, NULL, &first, &error) ||
        !(count - first == 1 ||
          FAIL(&error,
               "explain needs the folder of one run: try `headroom explain results/latest`")) ||
        !summary_load(&summary, arguments[first], &error))
        return complain(EXIT_USAGE, "%s", error.text);
    summaries_adopt(catalog, &summary, 1);
    table_print_time_split(stdout, summary.entries);
    metrics_print(stdout, summary.entries);
    tuning_print(stdout, summary.entries);
    last_screen_print_whole(stdout, catalog, &summary);
    summary_release(&summary);
    return EXIT_FINE;
}
