#include "harness/user/leftovers.h"

#include "common/memory.h"
#include "common/quantity.h"

#include <dirent.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_NAMES 4
/* How much is read of each folder in the working folder, which may be a whole home. */
#define MAX_SUBFOLDERS 32
#define MAX_INNER_ENTRIES 2000
#define BEFORE_NAMES " and wrote "
#define AFTER_NAMES ", and the later ones"
/* How much slower than every other the first launch must be. Without a file to show, the cause may
 * be a cold cache, which the median can bear, so it takes more. */
#define SUSPECT_RATIO 2
#define SUSPECT_SECONDS 0.05
#define CERTAIN_RATIO 10
#define CERTAIN_SECONDS 0.2

static bool is_our_output(const struct stat *status)
{
    bool is_ours = false;
    for (int file = STDOUT_FILENO; file <= STDERR_FILENO; file++) {
        struct stat ours;
        is_ours |= fstat(file, &ours) == 0 && ours.st_dev == status->st_dev &&
                   ours.st_ino == status->st_ino;
    }
    return is_ours;
}

/* Changes when a file is added to one of the folders below `top`, of which the nearest are read. */
static unsigned long long stamp_of_subfolders(const char *top)
{
    struct arena scratch = {0};
    struct texts folders = {0};
    APPEND(&scratch, &folders, top);
    unsigned long long stamp = 0;
    int entries = 0;
    for (int64_t i = 0; i < folders.count; i++) {
        DIR *const folder = opendir(folders.items[i]);
        if (folder == NULL)
            continue;
        const struct dirent *entry = NULL;
        while (folders.count <= MAX_SUBFOLDERS && entries++ < MAX_INNER_ENTRIES &&
               (entry = readdir(folder)) != NULL) {
            if (*entry->d_name == '.' || (entry->d_type != DT_DIR && entry->d_type != DT_UNKNOWN))
                continue;
            const char *const path =
                arena_format(&scratch, "%s/%s", folders.items[i], entry->d_name);
            struct stat status;
            if (lstat(path, &status) != 0 || !S_ISDIR(status.st_mode))
                continue;
            stamp += (unsigned long long)status.st_mtime * 1000000000 +
                     (unsigned long long)status.st_mtim.tv_nsec;
            APPEND(&scratch, &folders, path);
        }
        closedir(folder);
    }
    arena_release(&scratch);
    return stamp;
}

/* Each name has its entry's time and size as its text. */
static struct named_texts list_entries(struct arena *arena)
{
    struct named_texts entries = {0};
    DIR *const folder = opendir(".");
    if (folder == NULL)
        return entries;
    for (const struct dirent *entry = readdir(folder); entry != NULL; entry = readdir(folder)) {
        const char *const name = entry->d_name;
        struct stat status;
        if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0 && stat(name, &status) == 0 &&
            !is_our_output(&status))
            APPEND(
                arena, &entries,
                (struct named_text){
                    arena_text(arena, name),
                    arena_format(arena, "%s/%lld.%ld/%lld/%llu", name, (long long)status.st_mtime,
                                 status.st_mtim.tv_nsec, (long long)status.st_size,
                                 S_ISDIR(status.st_mode) ? stamp_of_subfolders(name) : 0)});
    }
    closedir(folder);
    return entries;
}

struct text_index leftovers_note(struct arena *arena)
{
    const struct named_texts entries = list_entries(arena);
    struct text_index index = {0};
    FOR_EACH (const struct named_text, entry, entries)
        index_add(arena, &index, entry->text);
    return index;
}

static bool holds_folder(struct arena *arena, const char *name, const char *folder)
{
    const char *const outer = arena_adopt(arena, realpath(name, NULL));
    const char *const inner = arena_adopt(arena, realpath(folder, NULL));
    return outer != NULL && inner != NULL && strncmp(inner, outer, strlen(outer)) == 0 &&
           (inner[strlen(outer)] == '/' || inner[strlen(outer)] == '\0');
}

const char *leftovers_since(struct arena *arena, const struct text_index *before,
                            const char *run_folder)
{
    const struct named_texts entries = list_entries(arena);
    struct texts names = {0};
    FOR_EACH (const struct named_text, entry, entries) {
        if (names.count <= MAX_NAMES && index_find(before, entry->text) < 0 &&
            !holds_folder(arena, entry->name, run_folder))
            APPEND(arena, &names, names.count < MAX_NAMES ? entry->name : "and more");
    }
    return names.count > 0 ? texts_join(arena, names, ", ") : NULL;
}

/* What the launch would have taken if nothing else had held its processors. */
static double undisturbed_seconds(const struct record *record)
{
    const struct conditions *const it = record->conditions;
    const double lost = it == NULL ? 0
                                   : (it->runqueue != NULL ? it->runqueue->seconds : 0) +
                                         (it->steal != NULL ? it->steal->seconds : 0);
    return record->samples.seconds.items[0] - lost;
}

const struct record *leftovers_keep(struct arena *arena, const struct record *record)
{
    struct record *const copy =
        NEW(arena, struct record, .status = record->status,
            .details = {.wall_seconds = record->details.wall_seconds,
                        .files_written = arena_text(arena, record->details.files_written)});
    APPEND(arena, &copy->samples.seconds,
           undisturbed_seconds(record) -
               (record->profile != NULL ? record->profile->overhead_seconds : 0));
    return copy;
}

char *leftovers_without_names(const char *reason)
{
    const char *const start = strstr(reason, BEFORE_NAMES);
    const char *const end = start != NULL ? strstr(start, AFTER_NAMES) : NULL;
    return end == NULL
               ? text_format("%s", reason)
               : text_format("%.*s" BEFORE_NAMES "files%s", (int)(start - reason), reason, end);
}

const char *leftovers_objection(struct arena *arena, struct launch_records launches)
{
    if (launches.count < 2 || launches.items[0]->details.wall_seconds == 0) /* it is no program */
        return NULL;
    const struct record *const first = launches.items[0];
    double later = 0;
    FOR_EACH_POINTER (const struct record, record, launches) {
        if (record->samples.seconds.count == 0)
            return NULL;
        later = record != first ? fmax(later, record->samples.seconds.items[0]) : 0;
    }
    const char *const files = first->details.files_written;
    const double seconds = undisturbed_seconds(first);
    if (seconds < later * (files != NULL ? SUSPECT_RATIO : CERTAIN_RATIO) ||
        seconds < later + (files != NULL ? SUSPECT_SECONDS : CERTAIN_SECONDS))
        return NULL;
    return arena_format(
        arena,
        "the first launch took %s%s%s" AFTER_NAMES " at most %s: they seem to start from a "
        "checkpoint or cache that it left. Remove that before each start, or set `working_folder = "
        "temporary` in a program file",
        format_seconds(first->samples.seconds.items[0]).text, files != NULL ? BEFORE_NAMES : "",
        files != NULL ? files : "", format_seconds(later).text);
}
