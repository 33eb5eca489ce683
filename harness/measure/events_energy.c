/* The energy of all the host's processor packages, from RAPL through the kernel's powercap files.
 * A meter wraps after as little as 65 kJ, which is minutes, so a thread reads it in between. */
#include "harness/measure/events.h"

#include "common/clock.h"
#include "common/memory.h"
#include "harness/machine/sysfs.h"

#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_PACKAGE_WATTS 1000
#define READINGS_PER_WRAP 8

struct zone {
    char folder[64];
};

struct meters {
    struct meter {
        struct zone zone;
        double range, reading; /* in microjoules */
    } items[MAX_EVENTS];
    int count;
    double wrap_seconds; /* in less than this, no meter goes all the way round */
    double read_at, microjoules;
    pthread_t follower;
    pthread_mutex_t lock;
    pthread_cond_t closing;
    bool is_followed, is_closing;
};

/* AMD's zones have Intel's name too. */
static struct zone zone_of(int number)
{
    struct zone zone;
    snprintf(zone.folder, sizeof zone.folder, "/sys/class/powercap/intel-rapl:%d", number);
    return zone;
}

/* Adds what each meter has counted since it was last read. The caller holds the lock. */
static void read_meters(struct meters *it)
{
    const double previous = it->read_at;
    it->read_at = clock_seconds();
    for (struct meter *meter = it->items; meter < it->items + it->count; meter++) {
        const double reading = sysfs_number(meter->zone.folder, "energy_uj");
        it->microjoules += reading - meter->reading + (reading < meter->reading ? meter->range : 0);
        meter->reading = reading;
    }
    if (clock_seconds() - previous > it->wrap_seconds) /* as when the job was suspended */
        it->microjoules = NAN;
}

static void *follow_meters(void *state)
{
    struct meters *const it = state;
    pthread_mutex_lock(&it->lock);
    while (!it->is_closing) {
        struct timespec until;
        clock_gettime(CLOCK_MONOTONIC, &until);
        const int64_t nanoseconds =
            until.tv_nsec + (int64_t)(1e9 * it->wrap_seconds / READINGS_PER_WRAP);
        until =
            (struct timespec){until.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
        if (pthread_cond_timedwait(&it->closing, &it->lock, &until) != 0)
            read_meters(it);
    }
    pthread_mutex_unlock(&it->lock);
    return NULL;
}

/* The thread must take none of the process's signals. */
static bool start_follower(struct meters *it)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    it->is_followed = pthread_create(&it->follower, NULL, follow_meters, it) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return it->is_followed;
}

/* The energy since the last call; NaN if it is not known. */
static double take_microjoules(struct meters *it)
{
    pthread_mutex_lock(&it->lock);
    read_meters(it);
    const double microjoules = it->microjoules;
    it->microjoules = 0;
    pthread_mutex_unlock(&it->lock);
    return microjoules;
}

/* A reading that fails here makes the next sum NaN. */
static bool start(struct event_set *set)
{
    take_microjoules(set->state);
    return true;
}

static bool stop(struct event_set *set, long long *values)
{
    const double microjoules = take_microjoules(set->state);
    *values = isnan(microjoules) ? 0 : (long long)microjoules;
    return !isnan(microjoules);
}

static struct meters *new_meters(void)
{
    struct meters *const it = allocate(1, sizeof *it);
    it->wrap_seconds = INFINITY;
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&it->closing, &attributes);
    pthread_condattr_destroy(&attributes);
    pthread_mutex_init(&it->lock, NULL);
    return it;
}

static bool add_meter(struct meters *it, struct zone zone, struct error *error)
{
    const struct meter meter = {zone, sysfs_number(zone.folder, "max_energy_range_uj"),
                                sysfs_number(zone.folder, "energy_uj")};
    if (isnan(meter.reading))
        return FAIL(error, "only root may read RAPL's energy_uj in /sys/class/powercap");
    if (!(meter.range > 0))
        return FAIL(error, "%s does not say where its meter wraps", zone.folder);
    it->items[it->count++] = meter;
    it->wrap_seconds = fmin(it->wrap_seconds, 1e-6 * meter.range / MAX_PACKAGE_WATTS);
    return true;
}

/* Other zones, such as psys, include the packages, and would count them twice. */
static bool add(struct event_set *set, const char *name, bool *user_only, struct error *error)
{
    (void)name;
    *user_only = false;
    struct meters *const it = set->state = new_meters();
    for (int number = 0; number < MAX_EVENTS; number++) {
        char *const kind = sysfs_line(zone_of(number).folder, "name");
        const bool is_package = strncmp(kind, "package", strlen("package")) == 0;
        free(kind);
        if (is_package && !add_meter(it, zone_of(number), error))
            return false;
    }
    if (it->count == 0)
        return FAIL(error, "this machine has no RAPL meters in /sys/class/powercap");
    return start_follower(it) || FAIL(error, "cannot start the thread that reads RAPL's meters");
}

static void destroy(struct event_set *set)
{
    struct meters *const it = set->state;
    if (it == NULL)
        return;
    pthread_mutex_lock(&it->lock);
    it->is_closing = true;
    pthread_cond_signal(&it->closing);
    pthread_mutex_unlock(&it->lock);
    if (it->is_followed)
        pthread_join(it->follower, NULL);
    pthread_cond_destroy(&it->closing);
    pthread_mutex_destroy(&it->lock);
    free(it);
    set->state = NULL;
}

const struct event_source ENERGY_EVENTS = {
    .add = add, .start = start, .stop = stop, .destroy = destroy};
