#include "transports/rendezvous_file.h"

#include "common/numbers.h"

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

enum rendezvous_status rendezvous_prefix(const char *folder, const char *run, char prefix[PATH_MAX],
                                         struct error *error)
{
    folder = setting_or(folder, "INTERCUBE_FOLDER", ".");
    run = setting_or(run, "INTERCUBE_RUN", NULL);
    if (run != NULL && !rendezvous_name_is_valid(run)) {
        error_set(error, "a run's name has from 1 to 63 letters, digits, '_' and '-'");
        return RENDEZVOUS_BAD_NAME;
    }
    char whole[PATH_MAX]; /* absolute, since the program may change its folder later */
    if (realpath(folder, whole) == NULL || strlen(whole) + NAME_BYTES + 2 >= PATH_MAX) {
        error_set_errno(error, "cannot use the folder %s", folder);
        return RENDEZVOUS_SYSTEM_ERROR;
    }
    snprintf(prefix, PATH_MAX, "%.*s/%.63s%s", PATH_MAX - NAME_BYTES - 3, whole,
             run != NULL ? run : "", run != NULL ? "." : "");
    return RENDEZVOUS_OK;
}

void rendezvous_file_path(const char *prefix, const char *name, char path[PATH_BYTES])
{
    snprintf(path, PATH_BYTES, "%s%s" RENDEZVOUS_SUFFIX, prefix, name);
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

/* An old file is replaced, never reused: another user may have opened it while it was readable. */
static enum rendezvous_status claim(const char *path, const char *name, int *file,
                                    struct error *error)
{
    const int old = open(path, O_RDONLY | FLAGS);
    const bool taken = old >= 0 && is_locked(old);
    if (old >= 0)
        close(old);
    if (!taken && old >= 0)
        unlink(path);
    *file = taken ? -1 : open(path, O_RDWR | O_CREAT | O_EXCL | FLAGS, 0600);
    if (*file >= 0) {
        fcntl(*file, F_OFD_SETLK,
              &(struct flock){.l_type = F_WRLCK}); /* some file systems have no locks */
        return RENDEZVOUS_OK;
    }
    if (taken || (errno == EEXIST && old < 0 && access(path, R_OK) == 0)) {
        error_set(error,
                  "another program named %s is running and holds %s: give each run its own "
                  "INTERCUBE_RUN or INTERCUBE_FOLDER",
                  name, path);
        return RENDEZVOUS_BAD_NAME;
    }
    error_set_errno(error, "cannot create %s", path);
    return RENDEZVOUS_SYSTEM_ERROR;
}

enum rendezvous_status rendezvous_file_publish(const char *prefix, const char *name,
                                               const struct directory *directory, int *file,
                                               struct error *error)
{
    char path[PATH_BYTES];
    rendezvous_file_path(prefix, name, path);
    enum rendezvous_status code = claim(path, name, file, error);
    if (code != RENDEZVOUS_OK)
        return code;
    char *const text = directory_format(directory);
    if (text == NULL || dprintf(*file, "%s", text) < 0 ||
        (fdatasync(*file) != 0 && errno != EINVAL)) {
        error_set_errno(error, "cannot write %s", path);
        code = RENDEZVOUS_SYSTEM_ERROR;
    }
    free(text);
    return code;
}

void rendezvous_file_remove(const char *prefix, const char *name, int *file)
{
    char path[PATH_BYTES];
    struct stat ours;
    struct stat there;
    rendezvous_file_path(prefix, name, path);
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

/* An NFS client remembers for up to a minute that a name was missing, but forgets it as soon as it
 * changes the folder itself. So a missing file is looked for again after creating and removing
 * another one beside it. */
static int open_past_name_cache(const char *path)
{
    const int file = open(path, O_RDONLY | FLAGS);
    if (file >= 0 || errno != ENOENT)
        return file;
    char scratch[PATH_BYTES + 8];
    snprintf(scratch, sizeof scratch, "%s.XXXXXX", path);
    const int created = mkostemp(scratch, O_CLOEXEC);
    if (created >= 0) {
        close(created);
        unlink(scratch);
    }
    return open(path, O_RDONLY | FLAGS);
}

bool rendezvous_file_read(const char *prefix, const char *name, struct rendezvous_file *published,
                          struct error *error)
{
    char path[PATH_BYTES];
    rendezvous_file_path(prefix, name, path);
    *published = (struct rendezvous_file){0};
    const int file = open_past_name_cache(path);
    if (file < 0)
        return FAIL_ERRNO(error, "cannot open it");
    int protocol = WIRE_PROTOCOL;
    const bool good = read_whole(file, &published->text, error) &&
                      directory_parse(published->text, &published->directory, &protocol, error);
    published->is_live = is_locked(file);
    published->incompatible = protocol != WIRE_PROTOCOL && published->is_live;
    close(file);
    if (!good)
        rendezvous_file_release(published);
    return good;
}

void rendezvous_file_release(struct rendezvous_file *published)
{
    free(published->text);
    free(published->directory.addresses);
    published->text = NULL;
    published->directory.addresses = NULL;
}
