#include "common/build.h"

#include "build_facts.h"

#include <libgen.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *build_version(void)
{
    return BUILD_VERSION;
}

const char *build_mpiexec(void)
{
    return BUILD_MPIEXEC;
}

const char *build_companion(struct arena *arena, const char *name)
{
    char *const program = arena_adopt(arena, realpath("/proc/self/exe", NULL));
    const char *const folder = dirname(program);
    const struct texts places = TEXTS("", "/../libexec/headroom");
    FOR_EACH_POINTER (const char, place, places) {
        const char *const path = arena_format(arena, "%s%s/%s", folder, place, name);
        if (access(path, R_OK) == 0)
            return path;
    }
    return NULL;
}

const char *build_mpi_library(struct arena *arena)
{
    char text[MPI_MAX_LIBRARY_VERSION_STRING] = "";
    int length = 0;
    MPI_Get_library_version(text, &length);
    text[strcspn(text, "\n")] = '\0';
    for (char *tab = strchr(text, '\t'); tab != NULL; tab = strchr(tab, '\t'))
        *tab = ' ';
    return arena_text(arena, text);
}

struct build build_describe(struct arena *arena)
{
#ifdef __clang__
    const char *const compiler = __VERSION__;
#else
    const char *const compiler = "gcc " __VERSION__;
#endif
    const char *const commit = BUILD_COMMIT;
    const size_t length = strcspn(commit, "-");
    return (struct build){.version = BUILD_VERSION,
                          .commit =
                              length > 0 ? arena_format(arena, "%.*s", (int)length, commit) : NULL,
                          .modified = commit[length] != '\0',
                          .compiler = compiler,
                          .mpicc = BUILD_MPICC,
                          .flags = BUILD_FLAGS};
}

static bool has_commit(const void *build)
{
    return ((const struct build *)build)->commit != NULL;
}

static const struct codec_field FIELDS[] = {
    {FIELD(struct build, version)},
    {FIELD(struct build, commit)},
    {FIELD(struct build, modified), .null_unless = has_commit},
    {FIELD(struct build, compiler)},
    {FIELD(struct build, mpicc)},
    {FIELD(struct build, flags)},
    {FIELD(struct build, digest), .if_zero = ZERO_IS_ABSENT},
    {0},
};
const struct codec BUILD_CODEC = STRUCT_CODEC(struct build, FIELDS);
