#include "common/heap.h"

#include "common/numbers.h"
#include "common/text.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

static const char *value_of(struct named_texts variables, const char *name)
{
    const char *const value = named_text(variables, name);
    return value != NULL ? value : getenv(name);
}

bool heap_is_tuned(struct named_texts variables)
{
    static const struct {
        const char *variable, *tunable;
    } SETTINGS[] = {{"MALLOC_MMAP_MAX_", "glibc.malloc.mmap_max="},
                    {"MALLOC_MMAP_THRESHOLD_", "glibc.malloc.mmap_threshold="},
                    {"MALLOC_TRIM_THRESHOLD_", "glibc.malloc.trim_threshold="},
                    {"MALLOC_TOP_PAD_", "glibc.malloc.top_pad="}};
    const char *const tunables = text_or_empty(value_of(variables, "GLIBC_TUNABLES"));
    for (size_t i = 0; i < COUNT_OF(SETTINGS); i++) {
        if (value_of(variables, SETTINGS[i].variable) != NULL ||
            strstr(tunables, SETTINGS[i].tunable) != NULL)
            return true;
    }
    return false;
}

void heap_reset(void)
{
#ifdef __GLIBC__
    malloc_trim(0);
    if (heap_is_tuned((struct named_texts){0}))
        return;
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, -1);
#endif
}
