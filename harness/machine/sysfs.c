#include "harness/machine/sysfs.h"

#include "common/memory.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *sysfs_line(const char *folder, const char *name)
{
    char *const path = text_format("%s/%s", folder, name);
    FILE *const file = fopen(path, "re");
    free(path);
    if (file == NULL)
        return text_format("%s", "");
    char line[256];
    const bool has_line = fgets(line, sizeof line, file) != NULL;
    fclose(file);
    return text_format("%.*s", has_line ? (int)strcspn(line, "\n") : 0, has_line ? line : "");
}

double sysfs_number(const char *folder, const char *name)
{
    char *const line = sysfs_line(folder, name);
    char *end = NULL;
    const double number = strtod(line, &end);
    const bool is_number = end != line;
    free(line);
    return is_number ? number : NAN;
}
