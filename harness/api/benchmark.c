#include "harness/api/benchmark.h"

#include "common/numbers.h"
#include "common/suggest.h"
#include "harness/cases/backend.h"

#include <assert.h>
#include <strings.h>

#define MAX_RANKS (16 * MEBI)

static const struct parameter COMMON[] = {
    {"ranks", KIND_COUNT, ROLE_WORK, .derived = "one a core; one for coupled jobs", .min = 1,
     .max = MAX_RANKS, .reaches_all = true, .help = "MPI ranks in each job"},
    {"threads", KIND_COUNT, ROLE_WORK, "1", .min = 1, .max = 1024,
     .help = "OpenMP threads in each rank"},
    {"nodes", KIND_COUNT, ROLE_WORK, .derived = "all of --hostfile", .min = 1, .max = MAX_RANKS,
     .reaches_all = true, .help = "hosts to use"},
    {"ranks_per_node", KIND_COUNT, ROLE_SHORTHAND, .derived = "spread evenly", .min = 1,
     .max = 65536, .help = "ranks on each host"},
    {"placement", KIND_CHOICE, ROLE_SHORTHAND, .derived = "apart, except across an shm leg",
     .choices = (const char *const[]){"apart", "together", NULL},
     .help = "the hosts of a case's separate jobs"},
    {"launches", KIND_COUNT, ROLE_CONTROL, "3", .min = 1, .max = 1000,
     .help = "fresh starts of the processes"},
    {"budget", KIND_SECONDS, ROLE_CONTROL, "0.2s", .help = "time for samples in each launch"},
    {"deadline", KIND_SECONDS, ROLE_CONTROL, "120s",
     .help = "time in one launch after which the case fails"},
    {"counters", KIND_NAMES, ROLE_CONTROL, "default",
     .help = "PAPI events, separated by commas; or default, or none"},
    {"stated_peak", KIND_RATE, ROLE_CONTROL, .derived = "none",
     .help = "a data-sheet peak, in place of the measured one"},
    {"min_percent", KIND_NUMBER, ROLE_CONTROL, .derived = "none",
     .help = "fail the run below this percent of peak"},
    {"min_rate", KIND_RATE, ROLE_CONTROL, .derived = "none",
     .help = "fail the run below this rate"},
    {"max_seconds", KIND_SECONDS, ROLE_CONTROL, .derived = "none",
     .help = "fail the run above this time for one operation"},
};

const struct benchmark *catalog_benchmark(const struct catalog *catalog, const char *name)
{
    const struct benchmark *const *entry = catalog->benchmarks;
    while (*entry != NULL && strcasecmp((*entry)->name, name) != 0)
        entry++;
    return *entry;
}

const struct suite *catalog_suite(const struct catalog *catalog, const char *name)
{
    for (const struct suite *suite = catalog->suites; suite->name != NULL; suite++) {
        if (strcasecmp(suite->name, name) == 0)
            return suite;
    }
    return NULL;
}

const char *catalog_nearest(const struct catalog *catalog, const char *typed, bool suites_too)
{
    struct suggestion suggestion = {.typed = typed};
    for (const struct benchmark *const *entry = catalog->benchmarks; *entry != NULL; entry++)
        suggestion_offer(&suggestion, (*entry)->name);
    for (const struct suite *suite = catalog->suites; suites_too && suite->name != NULL; suite++)
        suggestion_offer(&suggestion, suite->name);
    return suggestion.nearest;
}

int benchmark_job_count(const struct benchmark *benchmark)
{
    int count = 1;
    while (count < MAX_JOBS && benchmark->jobs[count] != NULL)
        count++;
    return count;
}

const struct parameter *benchmark_parameter(const struct benchmark *benchmark, int index)
{
    for (const struct parameter *own = benchmark->parameters; own->name != NULL; own++) {
        if (index-- == 0)
            return own;
    }
    if (index < (int)COUNT_OF(COMMON))
        return &COMMON[index];
    const struct parameter *key = BACKEND_PARAMETERS;
    for (index -= (int)COUNT_OF(COMMON); index > 0 && key->name != NULL; index--)
        key++;
    return key->name != NULL ? key : NULL;
}

const struct parameter *benchmark_parameter_named(const struct benchmark *benchmark,
                                                  const char *name)
{
    for (int i = 0;; i++) {
        const struct parameter *const parameter = benchmark_parameter(benchmark, i);
        if (parameter == NULL || strcasecmp(parameter->name, name) == 0)
            return parameter;
    }
}

int operations_add_probe(struct operations *operations, struct operation probe)
{
    assert(operations->probe_count < MAX_PROBES);
    operations->probes[operations->probe_count] = probe;
    return operations->probe_count++;
}

json_t *peak_json(const struct work *work)
{
    return json_pack("{s:f, s:s, s:s}", "value", work->amount / work->min_seconds, "limit",
                     work->limit, "source", work->source);
}
