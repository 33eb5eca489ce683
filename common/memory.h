/* Allocates small bookkeeping, where a failure ends the process, and the large buffers of a
 * workload, where it is an error to report. */
#ifndef COMMON_MEMORY_H
#define COMMON_MEMORY_H

#include "common/error.h"

#include <stdint.h>

/* Zeroed, and released with free(). These three end the process when the heap is exhausted. */
void *allocate(int64_t count, int64_t size) __attribute__((returns_nonnull));
/* Makes room for element `count` of an array that only this function has allocated. */
void *grow(void *array, int64_t count, int64_t size) __attribute__((returns_nonnull));
char *text_format(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

/* Zeroed and untouched, so each page lands near the thread that first writes it, and on huge pages
 * where the system grants them. */
struct pages {
    void *data;
    int64_t bytes;
};

/* The size of a huge page: 2 MiB with pages of 4 KiB, but 512 MiB with Arm's pages of 64 KiB.
 * `root` stands before /sys, and is "" outside tests. */
int64_t pages_huge_bytes(const char *root);
bool pages_map(struct pages *pages, int64_t bytes, struct error *error);
double pages_resident_bytes(const struct pages *pages);
/* Accepts a zeroed struct. */
void pages_unmap(struct pages *pages);

#endif
