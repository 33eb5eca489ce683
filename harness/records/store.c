#include "harness/records/store.h"

#include "common/files.h"
#include "common/json_file.h"
#include "common/memory.h"
#include "common/numbers.h"
#include "harness/user/kept_files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define RESULTS "results"

static char *make_dated_folder(struct error *error)
{
    if (!folder_make(RESULTS, error))
        return NULL;
    char date[32];
    const time_t now = time(NULL);
    struct tm local;
    strftime(date, sizeof date, "%Y-%m-%d_%H-%M-%S", localtime_r(&now, &local));
    char *folder = text_format(RESULTS "/%s", date);
    for (int twin = 2; mkdir(folder, 0777) != 0; twin++) {
        const bool taken = errno == EEXIST;
        error_set_errno(error, "cannot make the folder %s", folder);
        free(folder);
        if (!taken)
            return NULL;
        folder = text_format(RESULTS "/%s_%d", date, twin);
    }
    char *const link = text_format("%s.link", folder);
    if (symlink(folder + strlen(RESULTS "/"), link) == 0 && rename(link, RESULTS "/latest") != 0)
        unlink(link);
    free(link);
    return folder;
}

char *store_name_folder(const char *folder, bool resumes, struct error *error)
{
    if (folder != NULL)
        return folder_make(folder, error) ? text_format("%s", folder) : NULL;
    if (!resumes)
        return make_dated_folder(error);
    char *const latest = realpath(RESULTS "/latest", NULL);
    if (latest == NULL)
        error_set(error, "there is no " RESULTS "/latest to resume: name the run with --out");
    return latest;
}

static bool claim(struct store *store, int folder, bool resumes, struct error *error)
{
    static const char *const ours[] = {"run.json",    "samples.jsonl", "summary.json",
                                       "summary.csv", "report.html",   "figures",
                                       "launch.log",  KEPT_FOLDER};
    struct stat status;
    store->is_begun = faccessat(folder, "run.json", F_OK, 0) == 0;
    for (size_t i = 0; i < COUNT_OF(ours) && !(resumes && store->is_begun); i++) {
        /* A kill just after the start leaves empty files. */
        if (fstatat(folder, ours[i], &status, 0) == 0 && (!resumes || status.st_size > 0))
            return FAIL(error,
                        "%s already holds a run (it has %s), and a run is never "
                        "overwritten: name another folder%s",
                        store->folder, ours[i], store->is_begun ? ", or --resume" : "");
    }
    const int flags = O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW | (resumes ? 0 : O_EXCL);
    store->log = openat(folder, "launch.log", flags, 0666);
    /* This kind of lock is not handed to children, so it ends with this very process. */
    if (store->log >= 0 && fcntl(store->log, F_SETLK, &(struct flock){.l_type = F_WRLCK}) != 0 &&
        (errno == EAGAIN || errno == EACCES))
        return FAIL(error, "another run is writing %s", store->folder);
    if (store->log >= 0)
        store->samples = openat(folder, "samples.jsonl", flags, 0666);
    return store->samples >= 0 || FAIL_ERRNO(error, "cannot start a run in %s", store->folder);
}

bool store_open(struct store *store, const char *folder, bool resumes, struct error *error)
{
    *store = (struct store){store_name_folder(folder, resumes, error), -1, -1, false};
    if (store->folder == NULL)
        return false;
    const int opened = open(store->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (opened < 0)
        return FAIL_ERRNO(error, "cannot open %s", store->folder);
    const bool claimed = claim(store, opened, resumes, error);
    close(opened);
    return claimed;
}

/* A last line that lacks only its line break is a whole record, and has been counted as one. */
bool store_mend(const struct store *store, struct error *error)
{
    folder_remove_scratches(store->folder);
    const off_t end = lseek(store->samples, 0, SEEK_END);
    off_t start = end;
    for (char letter = 0;
         start > 0 && pread(store->samples, &letter, 1, start - 1) == 1 && letter != '\n';)
        start--;
    lseek(store->samples, start, SEEK_SET);
    json_t *const record = json_loadfd(store->samples, 0, NULL);
    const bool mended = record != NULL ? write(store->samples, "\n", 1) == 1
                                       : ftruncate(store->samples, start) == 0;
    json_decref(record);
    return mended || FAIL_ERRNO(error, "cannot write %s/samples.jsonl", store->folder);
}

bool store_append(const struct store *store, const struct record *record, struct error *error)
{
    struct arena arena = {0};
    const char *const text = json_line(&arena, &RECORD_CODEC, record);
    const off_t whole = lseek(store->samples, 0, SEEK_END);
    /* Network file systems report a full disk only when the data is flushed. */
    const bool good = dprintf(store->samples, "%s\n", text) > 0 &&
                      (fdatasync(store->samples) == 0 || errno == EINVAL);
    if (!good)
        error_set_errno(error, "cannot write %s/samples.jsonl", store->folder);
    if (!good && ftruncate(store->samples, whole) != 0)
        error_set(error, "%s; its last line is cut short", error->text);
    arena_release(&arena);
    return good;
}

void store_close(struct store *store)
{
    if (store->samples >= 0)
        close(store->samples);
    if (store->log >= 0)
        close(store->log);
    free(store->folder);
}
