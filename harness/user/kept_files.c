#include "harness/user/kept_files.h"

#include "common/files.h"
#include "common/numbers.h"
#include "common/text.h"
#include "harness/user/source.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* For one launch. */
#define MAX_KEPT_BYTES (64 * MEBI)
#define MAX_KEPT_FILES 1000

bool keep_name_is_inside(const char *name, struct error *error)
{
    bool is_inside = *name != '/' && *name != '\0';
    for (const char *part = name; *part != '\0'; part += strspn(part, "/")) {
        const size_t length = strcspn(part, "/");
        is_inside &= length != 2 || strncmp(part, "..", 2) != 0;
        part += length;
    }
    return is_inside ||
           FAIL(error, "'%.200s' must be a name within the working folder, without ..", name);
}

/* The working folder's own name matches only itself. */
static const char *whole_pattern(const struct keeping *it, const char *pattern)
{
    char *const folder = arena_allocate(it->arena, 2 * (int64_t)strlen(it->working_folder) + 1, 1);
    char *to = folder;
    for (const char *letter = it->working_folder; *letter != '\0'; letter++) {
        if (strchr("\\*?[]{}", *letter) != NULL)
            *to++ = '\\';
        *to++ = *letter;
    }
    return arena_format(it->arena, "%s/%s", folder, pattern + (strncmp(pattern, "./", 2) ? 0 : 2));
}

void keeping_begin(struct keeping *it)
{
    struct texts neighbours = {0};
    FOR_EACH_POINTER (const char, pattern, it->patterns) {
        result_files_watch(it->arena, whole_pattern(it, pattern), &it->files);
        texts_add_once(it->arena, &neighbours, "*");
        texts_add_once(it->arena, &neighbours, "%.*s*", (int)(basename(pattern) - pattern),
                       pattern);
    }
    FOR_EACH_POINTER (const char, pattern, neighbours)
        result_files_remember(it->arena, whole_pattern(it, pattern), &it->files);
}

/* Makes each folder on the way to `path` within the run's folder, and follows no link. Returns the
 * last, or NULL. */
static const char *make_folders(struct arena *arena, const char *run_folder, const char *path,
                                struct error *error)
{
    const char *folder = run_folder;
    for (const char *slash = strchr(path, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
        folder = arena_format(arena, "%s/%.*s", run_folder, (int)(slash - path), path);
        if (!folder_make_unlinked(folder, error))
            return NULL;
    }
    return folder;
}

/* Closes `in`. */
static bool copy_into(struct arena *arena, int in, const char *run_folder, const char *path,
                      struct error *error)
{
    const char *const folder = make_folders(arena, run_folder, path, error);
    struct draft draft;
    const bool opened = folder != NULL && draft_open(&draft, folder, basename(path), error);
    char block[64 * KIBI];
    ssize_t bytes = 0;
    for (int64_t done = 0;
         opened && done < MAX_KEPT_BYTES && (bytes = read(in, block, sizeof block)) > 0;
         done += bytes)
        fwrite(block, 1, (size_t)bytes, draft.out);
    const bool is_read = bytes >= 0 || FAIL_ERRNO(error, "cannot read the original of %s", path);
    close(in);
    return opened && draft_commit(&draft, error) && is_read;
}

/* Its name starts as the case's id does, and ends with a hash of the whole id. */
static const char *launch_folder(const struct keeping *it)
{
    return arena_format(it->arena, KEPT_FOLDER "/%s-%08" PRIx64 "/launch-%d",
                        source_name_for(it->arena, it->id), text_hash(it->id, 0) >> 32, it->launch);
}

static bool is_copy(const struct keeping *it, const char *path)
{
    const char *const run = arena_adopt(it->arena, realpath(it->run_folder, NULL));
    const char *const real = arena_adopt(it->arena, realpath(path, NULL));
    const char *const copies = arena_format(it->arena, "%s/" KEPT_FOLDER "/", text_or_empty(run));
    return real != NULL && strncmp(real, copies, strlen(copies)) == 0;
}

static bool keep_file(struct keeping *it, const struct result_file *file, int64_t *room,
                      struct error *error)
{
    const char *const name = file->path + strlen(it->working_folder) + 1;
    const char *const path =
        arena_format(it->arena, "%s/%s", launch_folder(it), storable_text(it->arena, name));
    if (texts_find(it->kept, path) >= 0 || is_copy(it, file->path))
        return true;
    struct error reason;
    int in = -1;
    if (file->bytes > *room || it->kept.count == MAX_KEPT_FILES)
        error_set(&reason, "a launch keeps at most 64 MiB, in %d files", MAX_KEPT_FILES);
    else if (keep_name_is_inside(name, &reason) &&
             (in = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)) < 0)
        error_set_errno(&reason, "it cannot be read");
    if (in < 0) {
        texts_add(it->arena, &it->left_out, "%s was not kept: %s", name, reason.text);
        return true;
    }
    *room -= file->bytes;
    APPEND(it->arena, &it->kept, path);
    return copy_into(it->arena, in, it->run_folder, path, error);
}

static bool remove_earlier_try(const struct keeping *it, struct error *error)
{
    const char *const folder = arena_format(it->arena, "%s/%s", it->run_folder, launch_folder(it));
    if (access(folder, F_OK) != 0)
        return true;
    if (make_folders(it->arena, it->run_folder, launch_folder(it), error) == NULL)
        return false;
    folder_remove_scratch(folder);
    return true;
}

bool keeping_finish(struct keeping *it, struct error *error)
{
    bool good = it->patterns.count == 0 || remove_earlier_try(it, error);
    int64_t room = MAX_KEPT_BYTES;
    FOR_EACH_POINTER (const char, pattern, it->patterns) {
        const struct file_list written =
            result_files_written(it->arena, whole_pattern(it, pattern), &it->files);
        if (written.count == 0)
            texts_add(it->arena, &it->left_out, "%s was not kept: the launch wrote no such file",
                      pattern);
        FOR_EACH (const struct result_file, file, written)
            good = good && keep_file(it, file, &room, error);
    }
    result_files_close(&it->files);
    return good;
}

/* The run may be someone else's, so its paths and links are not trusted. */
bool kept_file_copy(const char *from_run, const char *to_run, const char *path, struct error *error)
{
    struct arena arena = {0};
    const char *const run = text_or_empty(arena_adopt(&arena, realpath(from_run, NULL)));
    const char *const file = arena_format(&arena, "%s/%s", run, path);
    const char *const real = arena_adopt(&arena, realpath(file, NULL));
    struct stat status;
    const bool is_plain = strncmp(path, KEPT_FOLDER "/", strlen(KEPT_FOLDER "/")) == 0 &&
                          real != NULL && strcmp(real, file) == 0 && stat(file, &status) == 0 &&
                          S_ISREG(status.st_mode) && status.st_size <= MAX_KEPT_BYTES;
    const int in = is_plain ? open(file, O_RDONLY | O_CLOEXEC) : -1;
    const bool good = in >= 0 ? copy_into(&arena, in, to_run, path, error)
                              : FAIL(error, "%.200s is gone, or is no file that a run kept", path);
    arena_release(&arena);
    return good;
}
