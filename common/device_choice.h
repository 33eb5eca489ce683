/* Which of a host's devices each of its ranks gets. */
#ifndef COMMON_DEVICE_CHOICE_H
#define COMMON_DEVICE_CHOICE_H

#include "common/device.h"

/* Keeps, in order, the devices with double precision on the platform of the first such one that is
 * no CPU, or else of the first CPU. Where it returns 0, the error says why. */
int devices_keep_usable(struct device_facts *list, int count, struct error *error);

/* Equal for processes of one host whose lists hold the same devices. */
uint64_t devices_hash(const struct device_facts *list, int count);

/* No device gets more than its even share of ranks, rounded up. Within that, a rank gets one that
 * is near it: near[rank * devices + device]. */
void devices_deal(int ranks, int devices, const bool *near, int *dealt);

#endif
