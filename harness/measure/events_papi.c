#include "harness/measure/events.h"

#include "harness/measure/events_kernel.h"

#include <papi.h>
#include <pthread.h>
#include <string.h>

static unsigned long thread_number(void)
{
    return (unsigned long)pthread_self();
}

bool events_start_library(struct error *error)
{
    if (PAPI_is_initialized() != PAPI_NOT_INITED)
        return true;
    const int status = PAPI_library_init(PAPI_VER_CURRENT);
    if (status != PAPI_VER_CURRENT)
        return FAIL(error, "PAPI does not start: %s",
                    status < 0 ? PAPI_strerror(status) : "its header and library differ");
    PAPI_thread_init(thread_number);
    /* Transports work in the kernel, so count there too where that is allowed. */
    PAPI_set_domain(PAPI_DOM_USER | PAPI_DOM_KERNEL);
    return true;
}

static bool counts_kernel(void)
{
    const PAPI_component_info_t *const component = PAPI_get_component_info(0);
    return component != NULL && (component->default_domain & PAPI_DOM_KERNEL) != 0;
}

/* Counted in user mode alone, these would read 0 whatever happened. */
static bool happens_in_kernel(const char *name)
{
    return strcasestr(name, "CONTEXT-SWITCHES") || strcasestr(name, "CONTEXT_SWITCHES") ||
           strcasestr(name, "MIGRATIONS") || strcasecmp(name, "perf::CS") == 0;
}

static bool papi_is_blind(void)
{
    const PAPI_component_info_t *const component = PAPI_get_component_info(0);
    return component == NULL || component->disabled;
}

static const char *explain(int status)
{
    return status == PAPI_ENOEVNT || status == PAPI_ENOSUPP || status == PAPI_ECMP
               ? "this machine has no such event (papi_avail and papi_native_avail list them)"
               : PAPI_strerror(status);
}

bool events_add(struct event_set *set, const char *name, struct error *error)
{
    if (papi_is_blind())
        return kernel_events_add(set, name, error);
    if (happens_in_kernel(name) && !counts_kernel())
        return FAIL(error, "it happens in the kernel, which kernel.perf_event_paranoid hides");
    int status = PAPI_OK;
    if (set->count == 0) {
        set->handles[0] = PAPI_NULL;
        status = PAPI_create_eventset(set->handles);
        set->count = status == PAPI_OK;
    }
    if (status == PAPI_OK)
        status = PAPI_add_named_event(set->handles[0], name);
    if (status != PAPI_OK)
        return FAIL(error, "%s", explain(status));
    /* An event can be added and still not count. */
    long long values[MAX_EVENTS];
    if (events_start(set) && events_stop(set, values))
        return true;
    PAPI_remove_named_event(set->handles[0], name);
    return FAIL(error, "PAPI adds it, but cannot start it");
}

bool events_start(const struct event_set *set)
{
    return papi_is_blind() ? kernel_events_start(set) : PAPI_start(set->handles[0]) == PAPI_OK;
}

bool events_stop(const struct event_set *set, long long *values)
{
    return papi_is_blind() ? kernel_events_stop(set, values)
                           : PAPI_stop(set->handles[0], values) == PAPI_OK;
}

void events_destroy(struct event_set *set)
{
    if (set->count == 0)
        return;
    if (papi_is_blind()) {
        kernel_events_destroy(set);
        return;
    }
    PAPI_cleanup_eventset(set->handles[0]);
    PAPI_destroy_eventset(set->handles);
    set->count = 0;
}
