#include "harness/user/program_case.h"

#include "common/entry.h"
#include "common/memory.h"
#include "common/numbers.h"
#include "common/process.h"
#include "harness/user/kernel_file.h"
#include "harness/user/source.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LDD_SECONDS 30

static bool is_file(const char *path, int permission)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, permission) == 0;
}

/* Links are not followed: a virtual environment's python must keep its own path. */
static char *absolute_path(const char *folder, const char *path)
{
    char *const here = getcwd(NULL, 0);
    char *const joined = *path == '/' ? text_format("%s", path)
                                      : text_format("%s/%s",
                                                    *folder != '\0' ? folder
                                                    : here          ? here
                                                                    : ".",
                                                    path + (strncmp(path, "./", 2) == 0 ? 2 : 0));
    free(here);
    return joined;
}

/* The executable as the case names it: an absolute path, or a name to look up in PATH. */
static char *executable_name(const json_t *params, struct error *error)
{
    const json_t *const source = entry_get(params, "source");
    const bool is_given = entry_is_set(params, "executable");
    char *const word =
        is_given
            ? text_format("%s", entry_text(params, "executable"))
            : source_fill_in(json_string_value(json_array_get(entry_get(source, "command"), 0)),
                             params, FILL_TEXT, error);
    if (word == NULL || strchr(word, '/') == NULL)
        return word;
    char *const path = absolute_path(is_given ? "" : entry_text(source, "folder"), word);
    free(word);
    return path;
}

static char *find_executable(const char *name, struct error *error)
{
    char *const list = text_format("%s", getenv("PATH") != NULL ? getenv("PATH") : "");
    char *path = *name == '/' && is_file(name, X_OK) ? text_format("%s", name) : NULL;
    for (char *rest = list; *name != '/' && path == NULL && rest != NULL;) {
        char *const folder = absolute_path("", strsep(&rest, ":"));
        path = text_format("%s/%s", folder, name);
        free(folder);
        if (!is_file(path, X_OK)) {
            free(path);
            path = NULL;
        }
    }
    free(list);
    if (path == NULL)
        error_set(error, "the program %s %s; name it with executable=PATH", name,
                  *name != '/'              ? "is not found in PATH"
                  : access(name, F_OK) == 0 ? "is not an executable file"
                                            : "is not found");
    return path;
}

static long abi_number(const char *library)
{
    const char *const suffix = strstr(basename(library), ".so.");
    return suffix != NULL ? strtol(suffix + strlen(".so."), NULL, 10) : 0;
}

/* Our launcher would start a program of another MPI family as separate jobs of one rank, whose
 * times look right and are not. Each family has its own ABI number. */
static bool find_mpi_library(json_t *executable, struct error *error)
{
    const char *const path = entry_text(executable, "path");
    json_t *const words = json_pack("[s, s]", "ldd", path);
    int status = 0;
    char *const output = process_capture(words, NULL, LDD_SECONDS, &status);
    const long ours = abi_number(own_mpi_library_path());
    bool is_ours = ours == 0;
    char *rest = NULL;
    for (const char *word = strtok_r(output, " \t\n", &rest); status == 0 && word != NULL;
         word = strtok_r(NULL, " \t\n", &rest)) {
        if (strncmp(word, "libmpi", 6) != 0 || strspn(word + 6, "._c") == 0)
            continue;
        json_object_set_new(executable, "mpi_library", text_json(word));
        is_ours |= abi_number(word) == ours;
    }
    free(output);
    json_decref(words);
    return is_ours || !entry_is_set(executable, "mpi_library") ||
           FAIL(error,
                "the program %s was built for another MPI library: it loads %s, and headroom runs "
                "on %s. Build both with the same mpicc",
                path, entry_text(executable, "mpi_library"), own_mpi_library_path());
}

static const json_t *describe_executable(json_t *source, const char *name, struct error *error)
{
    json_t *const known = json_object_get(source, "executables");
    if (json_object_get(known, name) != NULL)
        return json_object_get(known, name);
    char *const path = find_executable(name, error);
    json_t *const executable = json_object();
    const bool good = path != NULL && source_add_checksum(source, path, error) &&
                      json_object_set_new(executable, "path", text_json(path)) == 0 &&
                      find_mpi_library(executable, error);
    if (good)
        json_object_set(known, name, executable);
    json_decref(executable);
    free(path);
    return good ? json_object_get(known, name) : NULL;
}

bool program_case_locate(json_t *params, struct error *error)
{
    char *const name = executable_name(params, error);
    const json_t *const executable =
        name != NULL ? describe_executable(entry_get(params, "source"), name, error) : NULL;
    free(name);
    if (executable != NULL && !entry_is_set(executable, "mpi_library") &&
        param_is(params, "on", "native") && !param_is_set(params, "ranks") &&
        !param_is_set(params, "ranks_per_node"))
        param_set_integer(params, "ranks", larger(1, param_integer(params, "nodes")));
    return executable != NULL;
}

/* What program_case_locate found out about the case's executable. */
static const json_t *located_executable(const json_t *params)
{
    char *const name = executable_name(params, &(struct error){0});
    const json_t *const executable = json_object_get(entry_get(params, "source.executables"), name);
    free(name);
    return executable;
}

bool program_case_links_mpi(const json_t *params)
{
    return entry_is_set(located_executable(params), "mpi_library");
}

/* An argument that is code too, as in `python3 solver.py`. Other files may be the program's output.
 */
static bool is_code(const char *path)
{
    static const char *const ENDINGS[] = {".py", ".sh",  ".jl", ".pl", ".R",
                                          ".rb", ".lua", ".js", ".jar"};
    const char *const ending = strrchr(path, '.');
    for (size_t i = 0; ending != NULL && i < COUNT_OF(ENDINGS); i++) {
        if (strcmp(ending, ENDINGS[i]) == 0)
            return is_file(path, R_OK);
    }
    return is_file(path, R_OK | X_OK);
}

static bool add_argument(json_t *words, const char *pattern, const json_t *params,
                         struct error *error)
{
    json_t *const source = entry_get(params, "source");
    char *const filled = source_fill_in(pattern, params, FILL_TEXT, error);
    if (filled == NULL)
        return false;
    const bool is_beside_file = entry_is_set(source, "folder") &&
                                (strncmp(pattern, "./", 2) == 0 || strncmp(pattern, "../", 3) == 0);
    char *const path = absolute_path(is_beside_file ? entry_text(source, "folder") : "", filled);
    json_array_append_new(words, text_json(is_beside_file ? path : filled));
    const bool good = !is_code(path) || source_add_checksum(source, path, error);
    free(path);
    free(filled);
    return good;
}

json_t *program_case_command(const json_t *params, struct error *error)
{
    const json_t *const source = entry_get(params, "source");
    const json_t *const patterns = entry_get(source, "command");
    json_t *const words = json_array();
    bool good = json_array_append(words, entry_get(located_executable(params), "path")) == 0 ||
                FAIL(error, "its first word cannot depend on the ranks or nodes");
    for (size_t i = 1; good && i < json_array_size(patterns); i++)
        good = add_argument(words, json_string_value(json_array_get(patterns, i)), params, error);
    if (good)
        return words;
    error_set(error, "%s: command: %s", entry_text(source, "origins.command"), error->text);
    json_decref(words);
    return NULL;
}

bool program_case_is_unchanged(const json_t *params, const json_t *words, struct error *error)
{
    const json_t *const source = entry_get(params, "source");
    bool good = true;
    for (size_t i = 0; good && i < json_array_size(words); i++) {
        char *const path = absolute_path("", json_string_value(json_array_get(words, i)));
        good = json_object_get(entry_get(source, "checksums"), path) == NULL ||
               source_file_is_unchanged(source, path, error);
        free(path);
    }
    return good;
}
