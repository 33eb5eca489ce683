/* Copies the files that a program's `keep` names into the run's folder, launch by launch. */
#ifndef HARNESS_USER_KEPT_FILES_H
#define HARNESS_USER_KEPT_FILES_H

#include "harness/user/result_files.h"

#define KEPT_FOLDER "kept"

/* Set the first group of members, and leave the rest zero. */
struct keeping {
    struct arena *arena;
    const char *run_folder, *working_folder;
    const char *id; /* of the case */
    int launch;
    struct texts patterns; /* with the keys filled in */

    struct result_files files;
    struct texts kept;     /* relative to the run's folder */
    struct texts left_out; /* a sentence for each file or pattern that gave no copy */
};

/* Fails for a name that leads out of the working folder. */
bool keep_name_is_inside(const char *name, struct error *error);
/* Call it before the program starts. */
void keeping_begin(struct keeping *it);
/* Call it after the program has ended, however it did. The copies replace those of an earlier try
 * at the same launch. Fails only if the run's folder cannot be written. */
bool keeping_finish(struct keeping *it, struct error *error);
/* Copies one kept file to the same place in another run's folder. */
bool kept_file_copy(const char *from_run, const char *to_run, const char *path,
                    struct error *error);

#endif
