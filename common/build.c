#include "common/build.h"

#include "build_facts.h"
#include "common/text.h"

#include <mpi.h>
#include <string.h>

const char *build_version(void)
{
    return BUILD_VERSION;
}

const char *build_mpiexec(void)
{
    return BUILD_MPIEXEC;
}

json_t *build_mpi_library(void)
{
    char text[MPI_MAX_LIBRARY_VERSION_STRING] = "";
    int length = 0;
    MPI_Get_library_version(text, &length);
    text[strcspn(text, "\n")] = '\0';
    for (char *tab = strchr(text, '\t'); tab != NULL; tab = strchr(tab, '\t'))
        *tab = ' ';
    return text_json(text);
}

json_t *build_json(void)
{
#ifdef __clang__
    const char *const compiler = __VERSION__;
#else
    const char *const compiler = "gcc " __VERSION__;
#endif
    const char *const commit = BUILD_COMMIT;
    const size_t length = strcspn(commit, "-");
    return json_pack("{s:s, s:o, s:o, s:s, s:o, s:o}", "version", BUILD_VERSION, "commit",
                     length > 0 ? json_stringn(commit, length) : json_null(), "modified",
                     length > 0 ? json_boolean(commit[length] != '\0') : json_null(), "compiler",
                     compiler, "mpicc", text_json(BUILD_MPICC), "flags", text_json(BUILD_FLAGS));
}
