#include "transports/rendezvous_file.h"

#include "common/numbers.h"
#include "kernels/intercube/intercube.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LONGEST_FILE (512 * MEBI)
#define FLAGS (O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK)

const char *setting_or(const char *given, const char *variable, const char *otherwise)
{
    const char *const value = given != NULL ? given : getenv(variable);
    return value != NULL && *value != '\0' ? value : otherwise;
}

int noticeboard_locate(const char *folder, const char *run, char prefix[PATH_MAX],
                       struct error *error)
{
    folder = setting_or(folder, "INTERCUBE_FOLDER", ".");
    run = setting_or(run, "INTERCUBE_RUN", NULL);
    if (run != NULL && !wire_name_is_valid(run)) {
        error_set(error, "a run's name has from 1 to 63 letters, digits, '_' and '-'");
        return INTERCUBE_INVALID;
    }
    char whole[PATH_MAX]; /* the program may change its folder later */
    if (realpath(folder, whole) == NULL || strlen(whole) + NAME_BYTES + 2 >= PATH_MAX) {
        error_set_errno(error, "cannot use the folder %s", folder);
        return INTERCUBE_SYSTEM;
    }
    snprintf(prefix, PATH_MAX, "%.*s/%.63s%s", PATH_MAX - NAME_BYTES - 3, whole,
             run != NULL ? run : "", run != NULL ? "." : "");
    return INTERCUBE_OK;
}

void noticeboard_path(const char *prefix, const char *name, char path[PATH_BYTES])
{
    snprintf(path, PATH_BYTES, "%s%s" NOTICE_ENDING, prefix, name);
}

static bool is_ours(int file, struct stat *status)
{
    return fstat(file, status) == 0 && S_ISREG(status->st_mode) && status->st_uid == geteuid();
}

static bool is_locked(int file)
{
    struct flock lock = {.l_type = F_RDLCK};
    return fcntl(file, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

/* An old file is never written to, since someone may hold it open from when it was readable. */
static int claim(const char *path, const char *name, int *file, struct error *error)
{
    const int old = open(path, O_RDONLY | FLAGS);
    const bool taken = old >= 0 && is_locked(old);
    if (old >= 0)
        close(old);
    if (!taken && old >= 0)
        unlink(path);
    *file = taken ? -1 : open(path, O_RDWR | O_CREAT | O_EXCL | FLAGS, 0600);
    if (*file >= 0) {
        fcntl(*file, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}); /* where there are locks */
        return INTERCUBE_OK;
    }
    if (taken || (errno == EEXIST && old < 0 && access(path, R_OK) == 0)) {
        error_set(error,
                  "another program named %s is running and holds %s: give each run its own "
                  "INTERCUBE_RUN or INTERCUBE_FOLDER",
                  name, path);
        return INTERCUBE_INVALID;
    }
    error_set_errno(error, "cannot create %s", path);
    return INTERCUBE_SYSTEM;
}

int noticeboard_post(const char *prefix, const char *name, const struct directory *directory,
                     int *file, struct error *error)
{
    char path[PATH_BYTES];
    noticeboard_path(prefix, name, path);
    int code = claim(path, name, file, error);
    if (code != INTERCUBE_OK)
        return code;
    char *const text = directory_format(directory);
    if (text == NULL || dprintf(*file, "%s", text) < 0 ||
        (fdatasync(*file) != 0 && errno != EINVAL)) {
        error_set_errno(error, "cannot write %s", path);
        code = INTERCUBE_SYSTEM;
    }
    free(text);
    return code;
}

void noticeboard_withdraw(const char *prefix, const char *name, int *file)
{
    char path[PATH_BYTES];
    struct stat ours;
    struct stat there;
    noticeboard_path(prefix, name, path);
    if (*file < 0)
        return;
    if (fstat(*file, &ours) == 0 && lstat(path, &there) == 0 && ours.st_ino == there.st_ino)
        unlink(path);
    close(*file);
    *file = -1;
}

static bool read_whole(int file, char **text, struct error *error)
{
    struct stat status;
    if (!is_ours(file, &status))
        return FAIL(error, "it is not a file of this user");
    if (status.st_size > LONGEST_FILE || (*text = calloc((size_t)status.st_size + 1, 1)) == NULL)
        return FAIL(error, "it is too large");
    return read(file, *text, (size_t)status.st_size) >= 0 || FAIL_ERRNO(error, "cannot read it");
}

bool noticeboard_read(const char *prefix, const char *name, struct notice *notice,
                      struct error *error)
{
    char path[PATH_BYTES];
    noticeboard_path(prefix, name, path);
    *notice = (struct notice){0};
    const int file = open(path, O_RDONLY | FLAGS);
    if (file < 0)
        return FAIL_ERRNO(error, "cannot open it");
    int protocol = WIRE_PROTOCOL;
    const bool good = read_whole(file, &notice->text, error) &&
                      directory_parse(notice->text, &notice->directory, &protocol, error);
    notice->refuses = protocol != WIRE_PROTOCOL && is_locked(file);
    close(file);
    if (!good)
        notice_release(notice);
    return good;
}

void notice_release(struct notice *notice)
{
    free(notice->text);
    free(notice->directory.cards);
    notice->text = NULL;
    notice->directory.cards = NULL;
}
