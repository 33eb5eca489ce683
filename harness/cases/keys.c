#include "harness/cases/keys.h"

#include "common/numbers.h"
#include "harness/cases/backend.h"
#include "harness/machine/binding.h"

#include <strings.h>

#define MAX_RANKS (16 * MEBI)

const char *const BIND_POLICIES[] = {"spread", "compact", "launcher", NULL};

static json_t *default_binding(const struct benchmark *benchmark, const json_t *params)
{
    const bool is_link = benchmark_job_count(benchmark) > 1 ||
                         (benchmark->is_one_link != NULL && benchmark->is_one_link(params));
    return json_string(BIND_POLICIES[is_link ? BIND_COMPACT : BIND_SPREAD]);
}

static const struct parameter COMMON[] = {
    {"ranks", KIND_COUNT, ROLE_WORK, .derived = "one a core; 1 for coupled jobs", .min = 1,
     .max = MAX_RANKS, .reaches_all = true, .help = "MPI ranks in each job"},
    {"threads", KIND_COUNT, ROLE_WORK, "1", .min = 1, .max = 1024,
     .help = "OpenMP threads in each rank"},
    {"nodes", KIND_COUNT, ROLE_WORK, .derived = "all that the run has", .min = 1, .max = MAX_RANKS,
     .reaches_all = true, .help = "the number of hosts to use"},
    {"ranks_per_node", KIND_COUNT, ROLE_SHORTHAND, .derived = "spread evenly", .min = 1,
     .max = 65536, .help = "ranks on each host"},
    {"placement", KIND_CHOICE, ROLE_SHORTHAND, .derived = "apart, except across an shm leg",
     .choices = (const char *const[]){"apart", "together", NULL},
     .help = "whether a case's separate jobs share a host"},
    {"bind", KIND_CHOICE, ROLE_WORK, .derived = "spread; compact for a link's ends",
     .choices = BIND_POLICIES, .default_for = default_binding, .quiet_default = true,
     .help = "how threads are bound to cores"},
    {"pages", KIND_CHOICE, ROLE_WORK, .choices = (const char *const[]){"huge", "normal", NULL},
     .quiet_default = true, .help = "the pages that large buffers ask for"},
    {ENVIRONMENT_KEY, KIND_VARIABLES, ROLE_WORK, .derived = "none",
     .help = "env.NAME=a,b sweeps a variable of the ranks; [a,b] is one value"},
    {"launches", KIND_COUNT, ROLE_CONTROL, "3", .min = 1, .max = 1000,
     .help = "how often the processes are started afresh"},
    {"priority", KIND_COUNT, ROLE_CONTROL, "0", .max = 1000,
     .help = "cases of a higher priority finish all their launches first"},
    {"budget", KIND_SECONDS, ROLE_CONTROL, "0.2s",
     .help = "the time spent on samples in each launch"},
    {"deadline", KIND_SECONDS, ROLE_CONTROL, "120s",
     .help = "the case fails if one launch of it takes longer"},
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

json_t *benchmark_params(const struct benchmark *benchmark, const json_t *stored)
{
    json_t *const params = stored != NULL ? json_copy((json_t *)stored) : json_object();
    for (int i = 0; benchmark_parameter(benchmark, i) != NULL; i++) {
        const struct parameter *const key = benchmark_parameter(benchmark, i);
        if (json_object_get(params, key->name) == NULL)
            json_object_set_new(params, key->name, parameter_default(key));
    }
    if (benchmark->source != NULL && json_object_get(params, "source") == NULL)
        json_object_set(params, "source", benchmark->source);
    return params;
}

json_t *benchmark_default(const struct benchmark *benchmark, const struct parameter *key,
                          const json_t *params)
{
    return key->default_for != NULL ? key->default_for(benchmark, params) : parameter_default(key);
}
