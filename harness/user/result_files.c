#include "harness/user/result_files.h"

#include "common/clock.h"
#include "common/text.h"

#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

/* A folder takes only read locks, which leave no file behind. So each run sets one on the byte that
 * stands for its pattern, and steps back if it then sees another's. */
static bool await_other_runs(const struct wrapper_orders *orders, struct error *error)
{
    const char *const pattern = orders->result_file;
    const int folder = open(*pattern == '/' ? "/" : ".", O_RDONLY | O_CLOEXEC);
    const double until = clock_seconds() + orders->deadline / 2;
    const struct flock byte = {.l_start = (off_t)(text_hash(pattern, 0) >> 34), .l_len = 1};
    while (folder >= 0) {
        struct flock own = byte;
        struct flock other = byte;
        own.l_type = F_RDLCK;
        other.l_type = F_WRLCK;
        if (fcntl(folder, F_OFD_SETLK, &own) != 0 || fcntl(folder, F_OFD_GETLK, &other) != 0 ||
            other.l_type == F_UNLCK)
            break;
        own.l_type = F_UNLCK;
        fcntl(folder, F_OFD_SETLK, &own);
        if (clock_seconds() > until)
            return FAIL(error,
                        "another run is using the result file %s: give each run its own folder, or "
                        "set `working_folder = temporary`",
                        pattern);
        sleep_seconds(0.05 + 1e-3 * (getpid() % 37));
    }
    return true;
}

static int by_age(const void *left, const void *right)
{
    const struct result_file *const a = left;
    const struct result_file *const b = right;
    return a->written != b->written ? (a->written > b->written) - (a->written < b->written)
                                    : strcmp(a->path, b->path);
}

/* The oldest comes first. Their texts are not read. */
static struct file_list list_files(struct arena *arena, const char *pattern)
{
    struct file_list files = {0};
    glob_t found = {0};
    glob(pattern, GLOB_BRACE, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct stat status;
        if (stat(found.gl_pathv[i], &status) == 0 && S_ISREG(status.st_mode))
            APPEND(arena, &files,
                   (struct result_file){.path = arena_text(arena, found.gl_pathv[i]),
                                        .bytes = status.st_size,
                                        .inode = status.st_ino,
                                        .written = (double)status.st_mtim.tv_sec +
                                                   1e-9 * (double)status.st_mtim.tv_nsec});
    }
    globfree(&found);
    if (files.count > 1)
        qsort(files.items, (size_t)files.count, sizeof *files.items, by_age);
    return files;
}

void result_files_watch(struct arena *arena, const char *pattern, struct result_files *files)
{
    if (!files->is_open)
        files->events = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    files->is_open = true;
    const struct file_list found = list_files(arena, pattern);
    FOR_EACH (struct result_file, file, found) {
        file->watch =
            inotify_add_watch(files->events, file->path, IN_MODIFY | IN_ATTRIB | IN_DELETE_SELF);
        APPEND(arena, &files->before, *file);
    }
}

void result_files_remember(struct arena *arena, const char *pattern, struct result_files *files)
{
    const struct file_list found = list_files(arena, pattern);
    FOR_EACH (const struct result_file, file, found)
        APPEND(arena, &files->before, *file);
}

void result_files_close(struct result_files *files)
{
    if (files->is_open && files->events >= 0)
        close(files->events);
    files->is_open = false;
}

bool result_files_note(struct arena *arena, const struct wrapper_orders *orders,
                       struct result_files *files, struct error *error)
{
    if (!await_other_runs(orders, error))
        return false;
    result_files_watch(arena, orders->result_file, files);
    FOR_EACH (struct result_file, file, files->before)
        file->text = arena_adopt(arena, text_read_file(file->path, &(struct error){0}));
    return true;
}

/* Only these events tell a file that was written again with the same text from one that was merely
 * touched. Events of a watched file carry no name. */
static void take_events(struct result_files *files)
{
    struct inotify_event event;
    while (read(files->events, &event, sizeof event) == sizeof event) {
        FOR_EACH (struct result_file, file, files->before) {
            file->is_touched |= file->watch == event.wd && event.mask == IN_ATTRIB;
            file->is_modified |= file->watch == event.wd && event.mask != IN_ATTRIB;
        }
    }
}

struct file_list result_files_written(struct arena *arena, const char *pattern,
                                      struct result_files *files)
{
    take_events(files);
    const struct file_list after = list_files(arena, pattern);
    struct file_list written = {0};
    FOR_EACH (const struct result_file, file, after) {
        bool seems_same = false;
        bool is_modified = false;
        FOR_EACH (const struct result_file, old, files->before) {
            if (old->inode != file->inode)
                continue;
            seems_same |=
                old->bytes == file->bytes && (old->written == file->written || old->is_touched);
            is_modified |= old->is_modified;
        }
        if (is_modified || !seems_same)
            APPEND(arena, &written, *file);
    }
    return written;
}

/* Sets the file's text to the part that is new, or to NULL if the launch did not write it. */
static bool read_new_part(struct arena *arena, struct file_list before, struct result_file *file,
                          struct error *error)
{
    const struct result_file *old = NULL;
    FOR_EACH (const struct result_file, known, before)
        old = strcmp(known->path, file->path) == 0 ? known : old;
    const bool seems_same = old != NULL && !old->is_modified && old->written == file->written;
    if (seems_same && old->text == NULL)
        return true;
    file->text = arena_adopt(arena, text_read_file(file->path, error));
    if (file->text == NULL || old == NULL || old->text == NULL)
        return file->text != NULL;
    const size_t length = strlen(old->text);
    if (strncmp(file->text, old->text, length) != 0)
        return true;
    if (file->text[length] != '\0')
        file->text += length;
    else if (seems_same || (old->is_touched && !old->is_modified))
        file->text = NULL;
    return true;
}

bool result_files_scan(struct arena *arena, const struct wrapper_orders *orders,
                       struct result_files *files, struct wrapper_result *result,
                       struct error *error)
{
    take_events(files);
    const struct file_list after = list_files(arena, orders->result_file);
    const char *timed = NULL; /* the last file that had a number */
    double number = 0;
    bool has_any = false;
    const struct metric_tallies of_output = result->metrics;
    result->metrics = (struct metric_tallies){0};
    FOR_EACH (struct result_file, file, after) {
        if (!read_new_part(arena, files->before, file, error))
            return false;
        if (file->text == NULL)
            continue;
        has_any = true;
        struct wrapper_result alone = {0};
        const size_t bytes = strlen(file->text);
        if (!program_output_scan(arena, arena_text(arena, file->text), bytes, orders, &alone,
                                 error) ||
            !program_output_scan(arena, file->text, bytes, orders, result, error))
            return false;
        if (alone.has_number && timed != NULL && alone.number != number &&
            (!orders->is_folder_private || orders->match == MATCH_UNSAID))
            return FAIL(error,
                        "the result files %.100s and %.100s were both written during the launch, "
                        "and have different times: name one file, or set `working_folder = "
                        "temporary` and `match`",
                        timed, file->path);
        timed = alone.has_number ? file->path : timed;
        number = alone.has_number ? alone.number : number;
    }
    result->filed_metrics = result->metrics;
    result->metrics = of_output;
    return has_any ||
           FAIL(error, "the program did not write its result file %s", orders->result_file);
}
