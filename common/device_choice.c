#include "common/device_choice.h"

#include "common/numbers.h"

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
