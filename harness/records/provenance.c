#include "harness/records/provenance.h"

#include "common/build.h"
#include "common/clock.h"
#include "common/memory.h"
#include "common/numbers.h"
#include "common/text.h"
#include "harness/records/store.h"

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

static bool is_recorded(const char *name)
{
    static const char *const prefixes[] = {"MPIR_CVAR_", "MPICH_", "HYDRA_",    "OMPI_MCA_",
                                           "PRTE_MCA_",  "I_MPI_", "MV2_",      "UCX_",
                                           "FI_",        "PSM2_",  "PSM3_",     "OMP_",
                                           "GOMP_",      "HWLOC_", "HEADROOM_", "INTERCUBE_"};
    static const char *const secrets[] = {"KEY", "TOKEN", "SECRET", "PASS", "AUTH", "CRED"};
    bool recorded = false;
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        recorded |= strncmp(name, prefixes[i], strlen(prefixes[i])) == 0;
    for (size_t i = 0; i < COUNT_OF(secrets); i++)
        recorded &= strcasestr(name, secrets[i]) == NULL;
    return recorded;
}

json_t *provenance_environment(char *const *environment)
{
    json_t *const settings = json_object();
    for (; *environment != NULL; environment++) {
        char *const name = text_format("%s", *environment);
        char *value = name;
        strsep(&value, "=");
        if (value != NULL && is_recorded(name))
            json_object_set_new(settings, name, text_json(value));
        free(name);
    }
    return settings;
}

json_t *provenance_time(void)
{
    char text[32];
    const time_t now = time(NULL);
    struct tm parts;
    strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &parts));
    return json_string(text);
}

static json_t *variable(const char *name)
{
    const char *const value = getenv(name);
    return value != NULL ? text_json(value) : json_null();
}

/* A hash of the executable, which tells two builds of one modified commit apart. */
static json_t *own_digest(void)
{
    FILE *const file = fopen("/proc/self/exe", "re");
    uint64_t digest = 0;
    uint64_t words[4096];
    for (size_t count = 1; file != NULL && count > 0;) {
        count = fread(words, sizeof *words, COUNT_OF(words), file);
        for (size_t i = 0; i < count; i++)
            digest = random_next(&(uint64_t){digest + words[i]});
    }
    if (file != NULL)
        fclose(file);
    return json_sprintf("%016llx", (unsigned long long)digest);
}

/* The first kind's XML stands under the run's `topology`, so it is not stored again. */
static json_t *kinds_for_record(const json_t *node_kinds)
{
    json_t *const kinds = json_deep_copy(node_kinds);
    json_object_del(entry_get(json_array_get(kinds, 0), "topology"), "xml");
    return kinds;
}

json_t *provenance_json(const struct run_request *request)
{
    const struct cases *const cases = request->cases;
    const uint32_t seed = (uint32_t)(int64_t)(clock_seconds() * 1e6);
    json_t *const mpiexec = json_array();
    for (size_t i = 0; i < json_array_size(request->launcher); i++)
        json_array_append_new(mpiexec,
                              text_json(json_string_value(json_array_get(request->launcher, i))));
    json_t *const list = json_array();
    for (int64_t i = 0; i < cases->count; i++)
        json_array_append_new(list, case_json(&cases->items[i]));
    struct utsname system;
    uname(&system);

    json_t *const run = json_pack("{s:i, s:b, s:o, s:n, s:O, s:I}", "format", RUN_FORMAT,
                                  "completed", false, "started", provenance_time(), "finished",
                                  "command", request->command, "seed", (json_int_t)seed);
    json_object_set_new(run, "resumed", json_array());
    json_object_set_new(run, "build", build_json());
    json_object_set_new(json_object_get(run, "build"), "digest", own_digest());
    json_object_set_new(run, "mpi_library", build_mpi_library());
    json_object_set_new(run, "launcher", mpiexec);
    json_object_set_new(run, "host", text_json(system.nodename));
    json_object_set(run, "hosts", request->hosts);

    json_object_set_new(run, "job_id",
                        variable(getenv("PBS_JOBID") ? "PBS_JOBID" : "SLURM_JOB_ID"));
    json_object_set_new(run, "modules", variable("LOADEDMODULES"));
    static const char *const OF_FIRST_KIND[] = {"kernel", "governor", "huge_pages", "topology"};
    for (size_t i = 0; i < COUNT_OF(OF_FIRST_KIND); i++)
        json_object_set(run, OF_FIRST_KIND[i],
                        entry_get(json_array_get(request->node_kinds, 0), OF_FIRST_KIND[i]));
    json_object_set_new(run, "environment", provenance_environment(environ));
    json_object_set_new(run, "node_kinds", kinds_for_record(request->node_kinds));
    json_object_set_new(run, "bindings", json_array());
    json_object_set_new(run, "cases", list);
    return run;
}

json_t *provenance_tags(const char *lines, struct error *error)
{
    json_t *tags = json_object();
    char *const copy = lines != NULL ? text_format("%s", lines) : NULL;
    for (char *rest = copy; rest != NULL && tags != NULL;) {
        char *value = strsep(&rest, "\n");
        const char *const name = strsep(&value, "=");
        if (value != NULL && *name != '\0' && json_object_get(tags, name) == NULL &&
            json_object_set_new(tags, name, text_json(value)) == 0)
            continue;
        error_set(error, "write a tag as --tag NAME=VALUE, with each name once; '%.80s' is not",
                  name);
        json_decref(tags);
        tags = NULL;
    }
    free(copy);
    return tags;
}
