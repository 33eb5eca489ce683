#include "harness/user/program_case.h"

#include "common/expression.h"
#include "common/files.h"
#include "common/numbers.h"
#include "common/process.h"
#include "harness/user/kernel_file.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#define LDD_SECONDS 30

static bool is_file(const char *path, int permission)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, permission) == 0;
}

/* A NULL folder is the working one. Links are not followed: a virtual environment's python must
 * keep its own path. */
static const char *absolute_path(struct arena *arena, const char *folder, const char *path)
{
    if (*path == '/')
        return path;
    folder = folder != NULL ? folder : arena_adopt(arena, getcwd(NULL, 0));
    return arena_format(arena, "%s/%s", folder != NULL ? folder : ".",
                        path + (strncmp(path, "./", 2) == 0 ? 2 : 0));
}

/* The executable as the case names it: an absolute path, or a name to look up in PATH. */
static const char *executable_name(struct arena *arena, const struct params *params,
                                   struct error *error)
{
    const struct program *const program = params->source->program;
    const char *const given = param_text(params, "executable");
    const char *const word =
        given != NULL ? given
                      : expression_fill_in(arena, program->command.items[0],
                                           source_variables(arena, params), FILL_TEXT, error);
    if (word == NULL || strchr(word, '/') == NULL)
        return word;
    return absolute_path(arena, given != NULL ? NULL : program->folder, word);
}

static const char *find_executable(struct arena *arena, const char *name, struct error *error)
{
    if (*name == '/' && is_file(name, X_OK))
        return name;
    char *rest = arena_text(arena, getenv("PATH") != NULL ? getenv("PATH") : "");
    while (*name != '/' && rest != NULL) {
        const char *const path =
            arena_format(arena, "%s/%s", absolute_path(arena, NULL, strsep(&rest, ":")), name);
        if (is_file(path, X_OK))
            return path;
    }
    error_set(error, "the program %s %s; name it with executable=PATH", name,
              *name != '/'              ? "is not found in PATH"
              : access(name, F_OK) == 0 ? "is not an executable file"
                                        : "is not found");
    return NULL;
}

static long abi_number(const char *library)
{
    const char *const suffix = strstr(basename(library), ".so.");
    return suffix != NULL ? strtol(suffix + strlen(".so."), NULL, 10) : 0;
}

struct texts program_libraries(struct arena *arena, const char *path)
{
    int status = 0;
    char *rest =
        arena_adopt(arena, process_capture(TEXTS("ldd", path), NULL, LDD_SECONDS, &status));
    struct texts libraries = {0};
    while (status == 0 && rest != NULL) {
        char *const line = strsep(&rest, "\n");
        char *const arrow = strstr(line, " => ");
        char *const address = arrow != NULL ? strstr(arrow, " (0x") : NULL;
        if (arrow == NULL)
            continue;
        *(address != NULL ? address : arrow) = '\0';
        APPEND(arena, &libraries,
               address != NULL ? arrow + strlen(" => ") : line + strspn(line, "\t "));
    }
    return libraries;
}

/* Our launcher would start a program of another MPI family as separate jobs of one rank, whose
 * times look right and are not. Each family has its own ABI number. */
static bool find_mpi_library(struct texts libraries, struct executable_file *file,
                             struct error *error)
{
    file->is_static = libraries.count == 0 && file_is_binary(file->path);
    const long ours = abi_number(own_mpi_library_path());
    bool is_ours = ours == 0;
    FOR_EACH_POINTER (const char, library, libraries) {
        const char *const name = basename(library);
        if (strncmp(name, "libmpi", 6) != 0 || strspn(name + 6, "._c") == 0)
            continue;
        file->mpi_library = name;
        is_ours |= abi_number(name) == ours;
    }
    return is_ours || file->mpi_library == NULL ||
           FAIL(error,
                "the program %s was built for another MPI library: it loads %s, and headroom runs "
                "on %s. Build both with the same mpicc",
                file->path, file->mpi_library, own_mpi_library_path());
}

/* Whether a file or a pipe was redirected to us. A file that a shell's loop is reading was not. */
static bool has_own_input(void)
{
    struct stat status;
    int bytes = 0;
    if (fstat(STDIN_FILENO, &status) != 0)
        return false;
    if (S_ISREG(status.st_mode))
        return status.st_size > 0 && lseek(STDIN_FILENO, 0, SEEK_CUR) == 0;
    return S_ISFIFO(status.st_mode) && poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 50) > 0 &&
           ioctl(STDIN_FILENO, FIONREAD, &bytes) == 0 && bytes > 0;
}

/* Those in the working folder are a part of the program, and are built with it. */
static bool add_own_libraries(struct source *source, struct texts libraries, struct error *error)
{
    const char *const folder = absolute_path(source->arena, NULL, "");
    FOR_EACH_POINTER (const char, library, libraries) {
        const char *const path = absolute_path(source->arena, NULL, library);
        if (strncmp(path, folder, strlen(folder)) == 0 && is_file(path, R_OK) &&
            !source_add_checksum(source, path, error))
            return false;
    }
    return true;
}

static bool add_executable(struct source *source, const char *name, struct error *error)
{
    if (source->program->standard_input == NULL && has_own_input())
        return FAIL(error,
                    "headroom's own input does not reach the program, which starts several times: "
                    "name the file with %s, or add </dev/null if the program needs none",
                    source->label_end != NULL ? "stdin=FILE before --"
                                              : "`stdin = FILE` in its file");
    struct executable executable = {.name = arena_text(source->arena, name)};
    executable.file.path = find_executable(source->arena, executable.name, error);
    if (executable.file.path == NULL || !source_add_checksum(source, executable.file.path, error))
        return false;
    const struct texts libraries = program_libraries(source->arena, executable.file.path);
    if (!find_mpi_library(libraries, &executable.file, error) ||
        !add_own_libraries(source, libraries, error))
        return false;
    APPEND(source->arena, &source->program->executables, executable);
    return true;
}

/* What program_case_locate found out about the case's executable; or zeros. */
static struct executable_file located_file(const struct params *params)
{
    struct arena scratch = {0};
    const char *const name = executable_name(&scratch, params, &(struct error){0});
    struct executable_file file = {0};
    FOR_EACH (const struct executable, known, params->source->program->executables) {
        if (name != NULL && strcmp(known->name, name) == 0)
            file = known->file;
    }
    arena_release(&scratch);
    return file;
}

bool program_case_locate(struct params *params, struct error *error)
{
    struct arena scratch = {0};
    const char *const name = executable_name(&scratch, params, error);
    const bool good = name != NULL && (located_file(params).path != NULL ||
                                       add_executable(params->source, name, error));
    arena_release(&scratch);
    if (good && !program_case_links_mpi(params) && params->on == BACKEND_NATIVE &&
        params->ranks == 0 && params->ranks_per_node == 0)
        params->ranks = larger(1, params->nodes);
    return good;
}

bool program_case_links_mpi(const struct params *params)
{
    return located_file(params).mpi_library != NULL;
}

bool program_case_is_static(const struct params *params)
{
    return located_file(params).is_static;
}

/* An argument that is code too, as in `python3 solver.py`. Other files may be the program's output.
 */
static bool is_code(const char *path)
{
    const struct texts endings =
        TEXTS(".py", ".sh", ".jl", ".pl", ".R", ".rb", ".lua", ".js", ".jar");
    const char *const ending = strrchr(path, '.');
    return is_file(path, ending != NULL && texts_find(endings, ending) >= 0 ? R_OK : R_OK | X_OK);
}

/* The folder to which a path in a program's file is relative; or NULL for the working folder. */
static const char *folder_of(const struct params *params, const char *pattern)
{
    const bool is_relative = strncmp(pattern, "./", 2) == 0 || strncmp(pattern, "../", 3) == 0;
    return is_relative ? params->source->program->folder : NULL;
}

static bool add_argument(struct arena *arena, const struct params *params, const char *pattern,
                         struct texts *words, struct error *error)
{
    const char *const filled =
        expression_fill_in(arena, pattern, source_variables(arena, params), FILL_TEXT, error);
    if (filled == NULL)
        return false;
    const char *const folder = folder_of(params, pattern);
    const char *const path = absolute_path(arena, folder, filled);
    APPEND(arena, words, folder != NULL ? path : filled);
    return !is_code(path) || source_add_checksum(params->source, path, error);
}

bool program_case_command(struct arena *arena, const struct params *params, struct texts *words,
                          struct error *error)
{
    const struct texts patterns = params->source->program->command;
    const char *const path = located_file(params).path;
    bool good = path != NULL || FAIL(error, "its first word cannot depend on the ranks or nodes");
    if (good)
        APPEND(arena, words, path);
    for (int64_t i = 1; good && i < patterns.count; i++)
        good = add_argument(arena, params, patterns.items[i], words, error);
    const char *const origin = named_text(params->source->origins, "command");
    return good || FAIL(error, "%s: command: %s", origin != NULL ? origin : "", error->text);
}

bool program_case_input(struct arena *arena, const struct params *params, const char **path,
                        struct error *error)
{
    const struct program *const program = params->source->program;
    const char *const pattern = program->standard_input;
    *path = NULL;
    if (pattern == NULL)
        return true;
    *path = expression_fill_in(arena, pattern, source_variables(arena, params), FILL_TEXT, error);
    if (*path == NULL || (program->input_file != NULL && strcmp(pattern, program->input_file) == 0))
        return *path != NULL;
    *path = absolute_path(arena, folder_of(params, pattern), *path);
    return strcmp(*path, "/dev/null") == 0 ||
           (is_file(*path, R_OK) ? source_add_checksum(params->source, *path, error)
                                 : FAIL(error, "stdin: %s is not a file that can be read", *path));
}

bool program_case_is_unchanged(const struct params *params, struct texts words, struct error *error)
{
    struct arena scratch = {0};
    bool good = true;
    for (int64_t i = 0; good && i < words.count; i++) {
        const char *const path = absolute_path(&scratch, NULL, words.items[i]);
        good = named_text(params->source->checksums, path) == NULL ||
               source_file_is_unchanged(params->source, path, error);
    }
    arena_release(&scratch);
    return good;
}
