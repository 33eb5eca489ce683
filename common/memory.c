#include "common/memory.h"

#include "common/numbers.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define USUAL_HUGE_PAGE_BYTES (2 * MEBI)

static void *or_die(void *memory)
{
    if (memory == NULL) {
        fputs("headroom: out of memory\n", stderr);
        _Exit(1);
    }
    return memory;
}

void *allocate(int64_t count, int64_t size)
{
    return or_die(calloc((size_t)larger(count, 1), (size_t)size));
}

void *grow(void *array, int64_t count, int64_t size)
{
    const bool full = (count & (count - 1)) == 0;
    return full ? or_die(realloc(array, (size_t)(larger(2 * count, 1) * size))) : array;
}

char *text_format(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return or_die(length < 0 ? NULL : text);
}

int64_t pages_huge_bytes(const char *root)
{
    char *const path = text_format("%s/sys/kernel/mm/transparent_hugepage/hpage_pmd_size", root);
    FILE *const file = fopen(path, "re");
    free(path);
    char line[32];
    const int64_t bytes =
        file != NULL && fgets(line, sizeof line, file) != NULL ? strtoll(line, NULL, 10) : 0;
    if (file != NULL)
        fclose(file);
    return bytes > 0 ? bytes : USUAL_HUGE_PAGE_BYTES;
}

/* A buffer is not padded to a huge page of 512 MiB, which would take that much memory for a few
 * bytes. It starts on one if it can fill one. */
bool pages_map(struct pages *pages, int64_t bytes, struct error *error)
{
    const int64_t kept = round_up(larger(bytes, 1), USUAL_HUGE_PAGE_BYTES);
    const int64_t huge = larger(pages_huge_bytes(""), USUAL_HUGE_PAGE_BYTES);
    const int64_t alignment = kept >= huge ? huge : USUAL_HUGE_PAGE_BYTES;
    char *const mapped = mmap(NULL, (size_t)(kept + alignment), PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED)
        return FAIL_ERRNO(error, "cannot allocate %" PRId64 " bytes", bytes);
    const int64_t before = (int64_t)(-(uintptr_t)mapped % (uintptr_t)alignment);
    if (before > 0)
        munmap(mapped, (size_t)before);
    munmap(mapped + before + kept, (size_t)(alignment - before));
    *pages = (struct pages){mapped + before, kept};
    madvise(pages->data, (size_t)kept, MADV_HUGEPAGE);
    return true;
}

double pages_resident_bytes(const struct pages *pages)
{
    const int64_t page_bytes = sysconf(_SC_PAGESIZE);
    const int64_t count = pages->bytes / page_bytes;
    unsigned char *const states = allocate(count, 1);
    const bool is_known = mincore(pages->data, (size_t)pages->bytes, states) == 0;
    int64_t resident = 0;
    for (int64_t i = 0; i < count; i++)
        resident += !is_known || (states[i] & 1) != 0;
    free(states);
    return (double)(resident * page_bytes);
}

void pages_unmap(struct pages *pages)
{
    if (pages->data != NULL)
        munmap(pages->data, (size_t)pages->bytes);
    *pages = (struct pages){0};
}
