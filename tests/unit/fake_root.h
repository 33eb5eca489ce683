/* A temporary folder that stands in for /proc and /sys. A test finds its path in *state. */
#ifndef TESTS_UNIT_FAKE_ROOT_H
#define TESTS_UNIT_FAKE_ROOT_H

#include "tests/unit/unit.h"

#include "common/files.h"

#include <ftw.h>

/* `files` has PATH=CONTENT for each file, with semicolons between them. */
static inline void put_files(const char *root, const char *files)
{
    char *const copy = text_format("%s", files);
    for (char *rest = copy; rest != NULL;) {
        char *content = strsep(&rest, ";");
        char *const path = text_format("%s/%s", root, strsep(&content, "="));
        char *const name = strrchr(path, '/');
        *name = '\0';
        struct error error;
        struct draft draft;
        assert_true(folder_make(path, &error) && draft_open(&draft, path, name + 1, &error) &&
                    fprintf(draft.out, "%s\n", content) > 0 && draft_commit(&draft, &error));
        free(path);
    }
    free(copy);
}

static inline int make_root(void **state)
{
    *state = mkdtemp(text_format("/tmp/headroom-test-XXXXXX"));
    return *state == NULL;
}

static inline int remove_entry(const char *path, const struct stat *status, int kind,
                               struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static inline int remove_root(void **state)
{
    nftw(*state, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    free(*state);
    return 0;
}

#define CASE_WITH_ROOT(name) cmocka_unit_test_setup_teardown(name, make_root, remove_root)

#endif
