#include "kernels/intercube/noticeboard.h"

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

void noticeboard_path(const intercube_program *program, const char *name, char path[PATH_BYTES])
{
    snprintf(path, PATH_BYTES, "%s%s.intercube", program->prefix, name);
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
static int claim(intercube_program *program, const char *path)
{
    const int old = open(path, O_RDONLY | FLAGS);
    const bool taken = old >= 0 && is_locked(old);
    if (old >= 0)
        close(old);
    if (!taken && old >= 0)
        unlink(path);
    program->file = taken ? -1 : open(path, O_RDWR | O_CREAT | O_EXCL | FLAGS, 0600);
    if (program->file >= 0) {
        fcntl(program->file, F_OFD_SETLK,
              &(struct flock){.l_type = F_WRLCK}); /* where there are locks */
        return INTERCUBE_OK;
    }
    if (taken || (errno == EEXIST && old < 0 && access(path, R_OK) == 0))
        return REFUSE(program, INTERCUBE_INVALID,
                      "another program named %s is running and holds %s: give each run its own "
                      "INTERCUBE_RUN or INTERCUBE_FOLDER",
                      program->name, path);
    error_set_errno(&program->error, "cannot create %s", path);
    return INTERCUBE_SYSTEM;
}

int noticeboard_post(intercube_program *program, const struct directory *directory)
{
    char path[PATH_BYTES];
    noticeboard_path(program, program->name, path);
    int code = claim(program, path);
    if (code != INTERCUBE_OK)
        return code;
    char *const text = directory_format(directory);
    if (text == NULL || dprintf(program->file, "%s", text) < 0 ||
        (fdatasync(program->file) != 0 && errno != EINVAL)) {
        error_set_errno(&program->error, "cannot write %s", path);
        code = INTERCUBE_SYSTEM;
    }
    free(text);
    return code;
}

void noticeboard_withdraw(intercube_program *program)
{
    char path[PATH_BYTES];
    struct stat ours;
    struct stat there;
    noticeboard_path(program, program->name, path);
    if (program->file < 0)
        return;
    if (fstat(program->file, &ours) == 0 && lstat(path, &there) == 0 && ours.st_ino == there.st_ino)
        unlink(path);
    close(program->file);
    program->file = -1;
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

bool noticeboard_read(const intercube_program *program, const char *name, struct notice *notice,
                      struct error *error)
{
    char path[PATH_BYTES];
    noticeboard_path(program, name, path);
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
