#include "harness/measure/events.h"

#include "common/numbers.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <strings.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static const struct generic_event {
    const char *name;
    uint32_t type;
    uint32_t config;
    bool in_kernel; /* counted in user mode alone, it would read 0 whatever happened */
} EVENTS[] = {
    {"perf::TASK-CLOCK", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK, false},
    {"perf::CPU-CLOCK", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK, false},
    {"perf::PAGE-FAULTS", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, false},
    {"perf::MINOR-FAULTS", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MIN, false},
    {"perf::MAJOR-FAULTS", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MAJ, false},
    {"perf::CONTEXT-SWITCHES", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES, true},
    {"perf::CPU-MIGRATIONS", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS, true},
    {"perf::CYCLES", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, false},
    {"perf::INSTRUCTIONS", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, false},
    {"perf::CACHE-REFERENCES", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES, false},
    {"perf::CACHE-MISSES", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES, false},
    {"perf::BRANCHES", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS, false},
    {"perf::BRANCH-MISSES", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES, false},
};

static int open_event(const struct event_set *set, const struct generic_event *event,
                      bool user_only)
{
    struct perf_event_attr wanted = {.type = event->type,
                                     .size = sizeof wanted,
                                     .config = event->config,
                                     .read_format = PERF_FORMAT_GROUP |
                                                    PERF_FORMAT_TOTAL_TIME_ENABLED |
                                                    PERF_FORMAT_TOTAL_TIME_RUNNING,
                                     .disabled = set->count == 0,
                                     .inherit = set->is_inherited,
                                     .exclude_kernel = user_only,
                                     .exclude_hv = true};
    return (int)syscall(SYS_perf_event_open, &wanted, 0, -1, set->count > 0 ? set->handles[0] : -1,
                        PERF_FLAG_FD_CLOEXEC);
}

struct reading {
    uint64_t count, enabled, running;
    long long values[MAX_EVENTS];
};

static bool read_group(const struct event_set *set, struct reading *reading)
{
    return read(set->handles[0], reading, sizeof *reading) > 0;
}

/* A reset clears the counts, but not the times for which the group was enabled and running. */
static bool start(struct event_set *set)
{
    struct reading reading;
    if (!read_group(set, &reading))
        return false;
    set->at_start[0] = reading.enabled - reading.running;
    return ioctl(set->handles[0], PERF_EVENT_IOC_RESET, PERF_IOC_FLAG_GROUP) == 0 &&
           ioctl(set->handles[0], PERF_EVENT_IOC_ENABLE, 0) == 0;
}

/* A group that the kernel took off the counters for part of the time gives no reading. */
static bool stop(struct event_set *set, long long *values)
{
    struct reading reading;
    if (ioctl(set->handles[0], PERF_EVENT_IOC_DISABLE, 0) != 0 || !read_group(set, &reading) ||
        reading.enabled - reading.running > set->at_start[0])
        return false;
    for (int i = 0; i < set->count; i++)
        values[i] = reading.values[i];
    return true;
}

static bool add(struct event_set *set, const char *name, bool *user_only, struct error *error)
{
    const struct generic_event *event = EVENTS;
    while (event < EVENTS + COUNT_OF(EVENTS) && strcasecmp(event->name, name) != 0)
        event++;
    if (event == EVENTS + COUNT_OF(EVENTS))
        return FAIL(error, "PAPI has no counters on this machine (papi_component_avail says why), "
                           "and this is not one of the kernel's generic events");
    int file = open_event(set, event, false);
    *user_only = file < 0 && errno == EACCES && !event->in_kernel;
    if (*user_only)
        file = open_event(set, event, true);
    if (file < 0 && errno == ENOENT)
        return FAIL(error, "this machine has no such event");
    if (file < 0)
        return FAIL_ERRNO(error, "the kernel refuses it (see kernel.perf_event_paranoid)");
    set->handles[set->count++] = file;
    if (start(set) && stop(set, (long long[MAX_EVENTS]){0}))
        return true;
    close(set->handles[--set->count]);
    return FAIL(error, "the kernel has no free counter for it");
}

static void destroy(struct event_set *set)
{
    while (set->count > 0)
        close(set->handles[--set->count]);
}

const struct event_source KERNEL_EVENTS = {
    .add = add, .start = start, .stop = stop, .destroy = destroy};
