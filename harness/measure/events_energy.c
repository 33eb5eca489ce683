/* The energy of all the host's processor packages, from RAPL through the kernel's powercap files.
 */
#include "harness/measure/events.h"

#include "harness/machine/sysfs.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct zone {
    char folder[64];
};

/* AMD's zones have Intel's name too. */
static struct zone zone_of(int number)
{
    struct zone zone;
    snprintf(zone.folder, sizeof zone.folder, "/sys/class/powercap/intel-rapl:%d", number);
    return zone;
}

static bool start(struct event_set *set)
{
    for (int i = 0; i < set->count; i++) {
        const double microjoules = sysfs_number(zone_of(set->handles[i]).folder, "energy_uj");
        if (isnan(microjoules))
            return false;
        set->at_start[i] = (uint64_t)microjoules;
    }
    return true;
}

static bool stop(struct event_set *set, long long *values)
{
    double sum = 0;
    for (int i = 0; i < set->count; i++) {
        const struct zone zone = zone_of(set->handles[i]);
        const double used = sysfs_number(zone.folder, "energy_uj") - (double)set->at_start[i];
        sum += used >= 0 ? used : used + sysfs_number(zone.folder, "max_energy_range_uj");
    }
    *values = isnan(sum) ? 0 : (long long)sum;
    return !isnan(sum);
}

/* Other zones, such as psys, include the packages, and would count them twice. */
static bool add(struct event_set *set, const char *name, bool *user_only, struct error *error)
{
    (void)name;
    *user_only = false;
    for (int number = 0; number < MAX_EVENTS; number++) {
        char *const kind = sysfs_line(zone_of(number).folder, "name");
        if (strncmp(kind, "package", strlen("package")) == 0)
            set->handles[set->count++] = number;
        free(kind);
    }
    if (set->count == 0)
        return FAIL(error, "this machine has no RAPL meters in /sys/class/powercap");
    return start(set) || FAIL(error, "only root may read RAPL's energy_uj in /sys/class/powercap");
}

static void destroy(struct event_set *set)
{
    set->count = 0;
}

const struct event_source ENERGY_EVENTS = {
    .add = add, .start = start, .stop = stop, .destroy = destroy};
