#include "common/device_choice.h"

#include "common/numbers.h"
#include "common/text.h"

#include <stdlib.h>
#include <string.h>

int devices_keep_usable(struct device_facts *list, int count, struct error *error)
{
    int best = -1;
    for (int i = 0; i < count; i++) {
        if (list[i].has_doubles && (best < 0 || (list[best].is_cpu && !list[i].is_cpu)))
            best = i;
    }
    if (best < 0) {
        error_set(error, "no OpenCL device has double precision; the first is %s", list->name);
        return 0;
    }
    const struct device_facts model = list[best];
    int kept = 0;
    for (int i = best; i < count; i++) {
        if (list[i].has_doubles && list[i].is_cpu == model.is_cpu &&
            strcmp(list[i].platform, model.platform) == 0)
            list[kept++] = list[i];
    }
    return kept;
}

/* Where a driver states no PCI address, the variables that hide devices tell them apart. */
uint64_t devices_hash(const struct device_facts *list, int count)
{
    static const char *const VARIABLES[] = {"CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES",
                                            "GPU_DEVICE_ORDINAL"};
    uint64_t hash = 0;
    for (const struct device_facts *it = list; it < list + count; it++) {
        hash = text_hash(it->bus, text_hash(it->name, hash));
        for (size_t i = 0; !it->is_cpu && *it->bus == '\0' && i < COUNT_OF(VARIABLES); i++)
            hash = text_hash(text_or_empty(getenv(VARIABLES[i])), hash);
        if (!it->is_cpu) /* Intel's tiles of one card share its address */
            hash = text_hash(text_or_empty(getenv("ZE_AFFINITY_MASK")), hash);
    }
    return hash;
}

void devices_deal(int ranks, int devices, const bool *near, int *dealt)
{
    int loads[MAX_DEVICES] = {0};
    for (int rank = 0; rank < ranks; rank++)
        dealt[rank] = -1;
    for (int anywhere = 0; anywhere < 2; anywhere++) {
        for (int rank = 0; rank < ranks; rank++) {
            int best = -1;
            for (int i = 0; dealt[rank] < 0 && i < devices; i++) {
                if ((anywhere || near[rank * devices + i]) &&
                    loads[i] < divide_up(ranks, devices) && (best < 0 || loads[i] < loads[best]))
                    best = i;
            }
            if (best >= 0)
                loads[dealt[rank] = best]++;
        }
    }
}
