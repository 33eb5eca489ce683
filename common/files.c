#include "common/files.h"

#include "common/memory.h"

#include <dirent.h>
#include <elf.h>
#include <errno.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool draft_open(struct draft *draft, const char *folder, const char *name, struct error *error)
{
    draft->path = text_format("%s/%s", folder, name);
    draft->draft_path = text_format("%s/.%s.%ld", folder, name, (long)getpid());
    unlink(draft->draft_path); /* it may be a link that came with the folder */
    draft->out = fopen(draft->draft_path, "wxe");
    if (draft->out != NULL)
        return true;
    error_set_errno(error, "cannot write %s", draft->path);
    free(draft->path);
    free(draft->draft_path);
    return false;
}

bool draft_commit(struct draft *draft, struct error *error)
{
    const bool whole = fflush(draft->out) == 0 && !ferror(draft->out);
    const bool good =
        fclose(draft->out) == 0 && whole && rename(draft->draft_path, draft->path) == 0;
    if (!good) {
        error_set_errno(error, "cannot write %s", draft->path);
        unlink(draft->draft_path);
    }
    free(draft->path);
    free(draft->draft_path);
    return good;
}

const char *path_inside(const char *folder, const char *path)
{
    const size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    if (strncmp(path, folder, length) != 0 ||
        (path[length] != '/' && (path[length] != '\0' || length == 0)))
        return NULL;
    return path + length + (path[length] == '/');
}

bool file_is_binary(const char *path)
{
    char start[SELFMAG] = "";
    FILE *const file = fopen(path, "re");
    const bool is_read = file != NULL && fread(start, sizeof start, 1, file) == 1;
    if (file != NULL)
        fclose(file);
    return is_read && memcmp(start, ELFMAG, SELFMAG) == 0;
}

bool folder_make(const char *path, struct error *error)
{
    char *const parent = text_format("%s", path);
    for (char *slash = strchr(parent, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(parent, 0777);
        *slash = '/';
    }
    free(parent);
    struct stat status;
    if (mkdir(path, 0777) != 0 && errno != EEXIST)
        return FAIL_ERRNO(error, "cannot make the folder %s", path);
    return (stat(path, &status) == 0 && S_ISDIR(status.st_mode)) ||
           FAIL(error, "%s is not a folder", path);
}

bool folder_make_unlinked(const char *path, struct error *error)
{
    struct stat status;
    if (lstat(path, &status) == 0 && S_ISLNK(status.st_mode))
        return FAIL(error, "%s is a link, and headroom does not write through one: remove it",
                    path);
    return folder_make(path, error);
}

char *folder_make_scratch(const char *parent, struct error *error)
{
    char *const pattern = text_format("%s/.launch-XXXXXX", parent);
    char *const path = mkdtemp(pattern) != NULL ? realpath(pattern, NULL) : NULL;
    if (path == NULL)
        error_set_errno(error, "cannot make a folder in %s", parent);
    free(pattern);
    return path;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

/* A user's program may have made folders in it. Links are removed, and never followed. */
void folder_remove_scratch(const char *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

void folder_remove_scratches(const char *parent)
{
    DIR *const folder = opendir(parent);
    if (folder == NULL)
        return;
    for (const struct dirent *entry = readdir(folder); entry != NULL; entry = readdir(folder)) {
        char *const path = text_format("%s/%s", parent, entry->d_name);
        if (strncmp(entry->d_name, ".launch-", strlen(".launch-")) == 0 && entry->d_type != DT_LNK)
            folder_remove_scratch(path);
        free(path);
    }
    closedir(folder);
}
