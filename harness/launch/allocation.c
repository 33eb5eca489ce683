#include "harness/launch/allocation.h"

#include "common/clock.h"
#include "common/numbers.h"
#include "common/signals.h"
#include "common/text.h"
#include "harness/launch/launch.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define START_SECONDS 60

bool allocation_is_slurm(void)
{
    return getenv("SLURM_JOB_NODELIST") != NULL;
}

/* Of a list such as 72(x2),36. Zero if there is none. */
static long min_processors(const char *list)
{
    long min = 0;
    for (; list != NULL; list = strchr(list, ',')) {
        const long count = strtol(list += *list == ',', NULL, 10);
        min = min == 0 || count < min ? count : min;
    }
    return min;
}

char *allocation_slurm_hosts(int threads_per_core, struct error *error)
{
    json_t *const words = json_pack("[s, s, s, o]", "scontrol", "show", "hostnames",
                                    json_string_nocheck(getenv("SLURM_JOB_NODELIST")));
    int status = 0;
    char *const names = process_capture(words, NULL, START_SECONDS, &status);
    json_decref(words);
    const long processors = min_processors(getenv("SLURM_JOB_CPUS_PER_NODE"));
    char *text = NULL;
    size_t bytes = 0;
    if (status == 0) {
        FILE *const out = open_memstream(&text, &bytes);
        struct lines lines = {.rest = names};
        for (const char *name = lines_next(&lines); name != NULL; name = lines_next(&lines))
            fprintf(out, processors > 0 ? "%s:%ld\n" : "%s\n", name,
                    (long)larger(1, processors / threads_per_core));
        fclose(out);
    } else {
        error_set(error, "cannot list this Slurm job's nodes: %s", names);
    }
    free(names);
    return text;
}

bool launcher_try(const struct launcher *launcher, const char *folder, struct error *error)
{
    const int nodes = launcher->site.nodes;
    struct launch launch = {
        .launcher = launcher,
        .shape = {.jobs = 1, .ranks = {nodes > 1 ? nodes : 2}, .threads = 1, .nodes = nodes},
        .signals = signals_open(),
        .log = -1};
    json_t *const no_cases = json_array();
    json_t *placed = NULL;
    enum news news = NEWS_BROKEN;
    if (launch_start(&launch, folder, no_cases, START_SECONDS, error))
        news = launch_next(&launch, clock_seconds() + START_SECONDS, &placed, error);
    if (news == NEWS_NONE)
        launch_explain_delay(&launch, START_SECONDS, error);
    if (news == NEWS_MESSAGE)
        json_decref(placed);
    launch_finish(&launch, news == NEWS_MESSAGE ? 2 : 0);
    close(launch.signals);
    json_decref(no_cases);
    return news == NEWS_MESSAGE;
}

bool launcher_choose(struct launcher *launcher, const char *folder, struct error *error)
{
    struct error first = {""};
    for (int way = 0; launcher_take_way(launcher, way) && signals_pending() == 0; way++) {
        if (launcher_try(launcher, folder, error))
            return true;
        first = way == 0 ? *error : first;
    }
    return first.text[0] == '\0' || signals_pending() != 0 ||
           FAIL(error,
                "neither srun nor mpiexec starts one MPI job here; name a launcher in MPIEXEC. "
                "With srun, %s",
                first.text);
}
