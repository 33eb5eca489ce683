#include "harness/gate/likeness.h"

#include "common/files.h"
#include "common/sha256.h"
#include "common/text.h"
#include "harness/user/program_case.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_same_file(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    return strcmp(a, b) == 0 || (stat(a, &first) == 0 && stat(b, &second) == 0 &&
                                 first.st_dev == second.st_dev && first.st_ino == second.st_ino);
}

static bool has_same_bytes(const char *a, const char *b)
{
    char sums[2][SHA256_TEXT_BYTES];
    struct error error;
    return is_same_file(a, b) ||
           (sha256_of_file(a, sums[0], &error) && sha256_of_file(b, sums[1], &error) &&
            strcmp(sums[0], sums[1]) == 0);
}

static bool loads_same_libraries(struct arena *arena, const char *a, const char *b)
{
    const struct texts first = program_libraries(arena, a);
    const struct texts second = program_libraries(arena, b);
    bool is_same = first.count == second.count;
    for (int64_t i = 0; is_same && i < first.count; i++)
        is_same = has_same_bytes(first.items[i], second.items[i]);
    return is_same;
}

static const char *setting_of(struct arena *arena, const struct run *run)
{
    return arena_format(arena, "%s %s %s", text_or_empty(run->mpi_library),
                        codec_to_text(arena, &TEXTS_CODEC, &run->launcher),
                        text_or_empty(run->modules));
}

static bool has_same_setting(struct arena *arena, const struct sides *sides)
{
    const struct side *const base = &sides->of[BASE];
    const struct side *const new = &sides->of[NEW];
    bool is_same =
        sides->is_plain &&
        strcmp(setting_of(arena, &base->summary.run), setting_of(arena, &new->summary.run)) == 0 &&
        base->summary.run.environment.count == new->summary.run.environment.count &&
        (base->facts.program == NULL ||
         strcmp(base->facts.search_paths, new->facts.search_paths) == 0);
    FOR_EACH (const struct named_text, variable, base->summary.run.environment)
        is_same &= strcmp(text_or_empty(named_text(new->summary.run.environment, variable->name)),
                          variable->text) == 0;
    return is_same;
}

/* Whether a relative path names something else in each side's working folder. Executables that a
 * shell starts have no checksum of their own, so even equal ones count. */
static bool is_other_input(struct arena *arena, const struct sides *sides, const char *word,
                           bool is_in_script)
{
    const char *const base =
        arena_format(arena, "%s/%s", sides->of[BASE].facts.working_folder, word);
    const char *const new = arena_format(arena, "%s/%s", sides->of[NEW].facts.working_folder, word);
    struct stat status;
    return *word != '/' && *word != '\0' && stat(base, &status) == 0 && !is_same_file(base, new) &&
           (S_ISDIR(status.st_mode) ||
            (S_ISREG(status.st_mode) &&
             ((is_in_script && (status.st_mode & S_IXUSR) != 0) || !has_same_bytes(base, new))));
}

/* An argument may name an input or an interpreter's package, or be a script that names a program.
 */
static bool names_other_input(struct arena *arena, const struct sides *sides, struct texts command)
{
    bool found = false;
    for (int64_t i = 1; sides->of[BASE].facts.program != NULL && i < command.count; i++) {
        found |= is_other_input(arena, sides, command.items[i], false);
        char *rest = strchr(command.items[i], ' ') ? arena_text(arena, command.items[i]) : NULL;
        while (rest != NULL)
            found |= is_other_input(arena, sides, strsep(&rest, " ;&|<"), true);
    }
    return found;
}

/* A tool of the system, such as make, runs whatever each side's working folder holds. */
static bool runs_working_folder(const struct sides *sides, const struct source *source)
{
    const char *const base = sides->of[BASE].facts.working_folder;
    const char *const new = sides->of[NEW].facts.working_folder;
    if (base == NULL || source->program == NULL || is_same_file(base, new))
        return false;
    bool is_tool = true;
    FOR_EACH (const struct executable, executable, source->program->executables)
        is_tool &= executable->file.mpi_library == NULL &&
                   (path_inside("/usr/bin", executable->file.path) != NULL ||
                    path_inside("/bin", executable->file.path) != NULL);
    for (int64_t i = 1; i < source->program->command.count; i++) {
        const char *const word = source->program->command.items[i];
        is_tool &= *word != '/' && strstr(word, new) == NULL && strstr(word, "../") == NULL;
    }
    return is_tool;
}

/* The files that describe a program or feed it are no code. */
static bool is_code(const struct source *source, const char *path)
{
    const char *const input = source->program != NULL ? source->program->standard_input : NULL;
    return source->program == NULL ||
           (strcmp(path, text_or_empty(source->path)) != 0 &&
            (input == NULL || strcmp(basename(path), basename(input)) != 0));
}

static enum likeness likeness_of_sources(struct arena *arena, const struct sides *sides,
                                         const struct source *base, const struct source *new,
                                         const char **file)
{
    if (base->checksums.count != new->checksums.count ||
        (new->program != NULL &&names_other_input(arena, sides, new->program->command)))
        return LIKENESS_NONE;
    bool is_same = true;
    bool is_copy = true;
    for (int64_t i = 0; i < new->checksums.count; i++) {
        const struct named_text before = base->checksums.items[i];
        const struct named_text after = new->checksums.items[i];
        if (strcmp(before.text, after.text) != 0)
            return LIKENESS_NONE;
        if (!is_code(new, after.name))
            continue;
        *file = after.name;
        is_same &= is_same_file(before.name, after.name);
        /* A script may run anything, so equal scripts say nothing. */
        is_copy = is_copy && file_is_binary(after.name) &&
                  loads_same_libraries(arena, before.name, after.name);
    }
    if (is_same && runs_working_folder(sides, new))
        return LIKENESS_NONE;
    return is_same ? LIKENESS_SAME_FILE : is_copy ? LIKENESS_COPY : LIKENESS_NONE;
}

/* Whether the path lies in the new side's working folder, and the base has its own there. */
static bool is_borrowed(struct arena *arena, const struct sides *sides, const char *path)
{
    const char *const base = sides->of[BASE].facts.working_folder;
    const char *const inside = path_inside(sides->of[NEW].facts.working_folder, path);
    if (inside == NULL || (path_inside(base, path) != NULL &&
                           path_inside(sides->of[NEW].facts.working_folder, base) != NULL))
        return false;
    const char *const own = arena_format(arena, "%s/%s", base, inside);
    return access(own, F_OK) == 0 && !is_same_file(own, path);
}

/* An absolute search path or run path leads both sides to the same files. The folder of the new
 * side's headroom may well be in PATH. */
static const char *borrowed_file(struct arena *arena, const struct sides *sides,
                                 const struct source *base)
{
    const struct side_facts *const facts = &sides->of[BASE].facts;
    struct texts paths = {0};
    for (char *rest = arena_text(arena, facts->search_paths); rest != NULL;) {
        const char *const path = strsep(&rest, ":\n");
        if (!is_same_file(arena_format(arena, "%s/headroom", path), sides->of[NEW].facts.program))
            APPEND(arena, &paths, path);
    }
    FOR_EACH (const struct named_text, file, base->checksums) {
        if (file_is_binary(file->name))
            texts_extend(arena, &paths, program_libraries(arena, file->name));
    }
    FOR_EACH_POINTER (const char, path, paths) {
        if (is_borrowed(arena, sides, path))
            return path;
    }
    return NULL;
}

enum likeness likeness_of(struct arena *arena, const struct sides *sides,
                          const struct params *const params[SIDES], const char **file)
{
    const bool knows_base = sides->of[BASE].facts.program != NULL;
    const char *const borrowed = knows_base && params[BASE]->source != NULL
                                     ? borrowed_file(arena, sides, params[BASE]->source)
                                     : NULL;
    if (borrowed != NULL) {
        *file = borrowed;
        return LIKENESS_BORROWED;
    }
    if (!has_same_setting(arena, sides))
        return LIKENESS_NONE;
    if (params[BASE]->source != NULL && params[NEW]->source != NULL)
        return likeness_of_sources(arena, sides, params[BASE]->source, params[NEW]->source, file);
    const char *const base = sides->of[BASE].facts.program;
    *file = sides->of[NEW].facts.program;
    if (base == NULL || !has_same_bytes(base, *file))
        return LIKENESS_NONE;
    return is_same_file(base, *file)                  ? LIKENESS_SAME_FILE
           : loads_same_libraries(arena, base, *file) ? LIKENESS_COPY
                                                      : LIKENESS_NONE;
}
