#include "harness/records/provenance.h"

#include "common/clock.h"
#include "common/numbers.h"
#include "common/secrets.h"

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

static bool is_recorded(const char *name, const char *value)
{
    static const char *const prefixes[] = {"MPIR_CVAR_", "MPICH_", "HYDRA_",    "OMPI_MCA_",
                                           "PRTE_MCA_",  "I_MPI_", "MV2_",      "UCX_",
                                           "FI_",        "PSM2_",  "PSM3_",     "OMP_",
                                           "GOMP_",      "HWLOC_", "HEADROOM_", "INTERCUBE_"};
    bool recorded = false;
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        recorded |= strncmp(name, prefixes[i], strlen(prefixes[i])) == 0;
    return recorded && !name_suggests_secret(name) && !value_suggests_secret(value);
}

struct named_texts provenance_environment(struct arena *arena, char *const *environment)
{
    struct named_texts settings = {0};
    for (; *environment != NULL; environment++) {
        char *value = arena_text(arena, *environment);
        const char *const name = strsep(&value, "=");
        if (value != NULL && is_recorded(name, value) && text_is_utf8(name))
            named_text_set(arena, &settings, name, value);
    }
    return settings;
}

const char *provenance_time(struct arena *arena)
{
    char text[32];
    const time_t now = time(NULL);
    struct tm parts;
    strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &parts));
    return arena_text(arena, text);
}

/* A hash of the executable, which tells two builds of one modified commit apart. */
static const char *own_digest(struct arena *arena)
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
    return arena_format(arena, "%016llx", (unsigned long long)digest);
}

char *provenance_plain_job_id(char *id)
{
    if (strncmp(id, "\xc6\x92", 2) == 0)
        *++id = 'f';
    return id;
}

/* A job may inherit the variables of the place where it was submitted. Flux clears Slurm's. */
static const char *own_job_id(struct arena *arena)
{
    const bool is_slurm = getenv("SLURM_JOB_ID") != NULL;
    const char *const flux = getenv(getenv("FLUX_JOB_ID") ? "FLUX_JOB_ID" : "FLUX_ENCLOSING_ID");
    if (flux != NULL && !is_slurm)
        return provenance_plain_job_id(arena_text(arena, flux));
    return arena_text(arena, getenv(getenv("PBS_JOBID") ? "PBS_JOBID" : "SLURM_JOB_ID"));
}

struct run provenance_begin(struct arena *arena, struct texts command)
{
    return (struct run){.format = RUN_FORMAT,
                        .started = provenance_time(arena),
                        .command = command,
                        .build = build_describe(arena)};
}

struct run provenance_describe(struct arena *arena, struct texts command, struct node_kinds kinds)
{
    struct utsname system;
    uname(&system);
    struct run run = provenance_begin(arena, command);
    run.seed = (uint32_t)(int64_t)(clock_seconds() * 1e6);
    run.build.digest = own_digest(arena);
    run.mpi_library = build_mpi_library(arena);
    run.host = arena_text(arena, system.nodename);
    run.job_id = own_job_id(arena);
    run.modules = arena_text(arena, getenv("LOADEDMODULES"));
    run.environment = provenance_environment(arena, environ);
    FOR_EACH (const struct node_kind, kind, kinds)
        APPEND(arena, &run.node_kinds, *kind);
    if (run.node_kinds.count > 0) {
        struct node_kind *const first = &run.node_kinds.items[0];
        run.kernel = first->kernel;
        run.governor = first->governor;
        run.huge_pages = first->huge_pages;
        run.topology = arena_copy(arena, &first->topology, 1, sizeof first->topology);
        first->topology.xml = NULL; /* it is stored once, under the run's `topology` */
    }
    return run;
}

bool provenance_tags(struct arena *arena, const char *lines, struct named_texts *tags,
                     struct error *error)
{
    for (char *rest = arena_text(arena, lines); rest != NULL;) {
        char *value = strsep(&rest, "\n");
        const char *const name = strsep(&value, "=");
        if (value == NULL || *name == '\0' || named_text(*tags, name) != NULL ||
            !text_is_utf8(name))
            return FAIL(error,
                        "write a tag as --tag NAME=VALUE, with each name once; '%.80s' is not",
                        name);
        APPEND(arena, tags, (struct named_text){name, value});
    }
    return true;
}
