#include "harness/store.h"

#include "common/memory.h"
#include "common/numbers.h"
#include "harness/files.h"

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

static bool claim(struct store *store, int folder, struct error *error)
{
    static const char *const ours[] = {"run.json",    "samples.jsonl", "summary.json",
                                       "summary.csv", "report.html",   "launch.log",
                                       "figures"};
    for (size_t i = 0; i < COUNT_OF(ours); i++) {
        if (faccessat(folder, ours[i], F_OK, 0) == 0)
            return FAIL(error,
                        "%s already holds a run (it has %s), and a run is never "
                        "overwritten: name another folder",
                        store->folder, ours[i]);
    }
    const int flags = O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC;
    store->samples = openat(folder, "samples.jsonl", flags, 0666);
    if (store->samples >= 0)
        store->log = openat(folder, "launch.log", flags, 0666);
    return store->log >= 0 || FAIL_ERRNO(error, "cannot start a run in %s", store->folder);
}

bool store_create(struct store *store, const char *folder, struct error *error)
{
    *store = (struct store){folder ? text_format("%s", folder) : make_dated_folder(error), -1, -1};
    if (store->folder == NULL || !folder_make(store->folder, error))
        return false;
    const int opened = open(store->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (opened < 0)
        return FAIL_ERRNO(error, "cannot open %s", store->folder);
    const bool claimed = claim(store, opened, error);
    close(opened);
    return claimed;
}

bool store_append(const struct store *store, const json_t *record, struct error *error)
{
    char *const text = json_dumps(record, JSON_COMPACT | JSON_REAL_PRECISION(12));
    const off_t whole = lseek(store->samples, 0, SEEK_END);
    /* Network file systems report a full disk only when the data is flushed. */
    const bool good = text != NULL && dprintf(store->samples, "%s\n", text) > 0 &&
                      (fdatasync(store->samples) == 0 || errno == EINVAL);
    if (!good)
        error_set_errno(error, "cannot write %s/samples.jsonl", store->folder);
    if (!good && ftruncate(store->samples, whole) != 0)
        error_set(error, "%s; its last line is cut short", error->text);
    free(text);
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
