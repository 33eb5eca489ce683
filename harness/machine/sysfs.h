/* Reads the kernel's one-line files under /sys and /proc. */
#ifndef HARNESS_MACHINE_SYSFS_H
#define HARNESS_MACHINE_SYSFS_H

/* The first line of folder/name, for the caller to free. It is empty if it cannot be read. */
char *sysfs_line(const char *folder, const char *name);
/* The number with which that line starts, or NaN. */
double sysfs_number(const char *folder, const char *name);

#endif
