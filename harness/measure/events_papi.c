#include "harness/measure/events.h"

#include "common/memory.h"
#include "common/numbers.h"
#include "harness/measure/event_names.h"

#include <papi.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define LEAST_COUNTED_SHARE 0.97 /* the two clocks differ a little at each context switch */

static unsigned long thread_number(void)
{
    return (unsigned long)pthread_self();
}

static bool start_library(struct error *error)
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

static bool start(struct event_set *set)
{
    return PAPI_start(set->handles[0]) == PAPI_OK &&
           (set->witness == NULL || KERNEL_EVENTS.start(set->witness));
}

/* If another user takes the counters away, PAPI still reads an inherited set, and gives a part of
 * the count or an old one. So such a set starts with a clock, which must keep up with a free one.
 */
static bool stop(struct event_set *set, long long *values)
{
    if (set->witness == NULL)
        return PAPI_stop(set->handles[0], values) == PAPI_OK;
    long long whole[MAX_EVENTS] = {0};
    long long counts[MAX_EVENTS + 1] = {0};
    const bool was_witnessed = KERNEL_EVENTS.stop(set->witness, whole);
    const bool was_read = PAPI_stop(set->handles[0], counts) == PAPI_OK;
    memcpy(values, counts + 1, MAX_EVENTS * sizeof *values);
    return was_witnessed && was_read && (double)counts[0] >= LEAST_COUNTED_SHARE * (double)whole[0];
}

static int create(struct event_set *set)
{
    set->handles[0] = PAPI_NULL;
    int status = PAPI_create_eventset(set->handles);
    set->count = status == PAPI_OK;
    if (status != PAPI_OK || !set->is_inherited)
        return status;
    PAPI_option_t option = {.inherit = {set->handles[0], PAPI_INHERIT_ALL}};
    status = PAPI_assign_eventset_component(set->handles[0], 0);
    if (status == PAPI_OK)
        status = PAPI_set_opt(PAPI_INHERIT, &option);
    if (status == PAPI_OK) /* under a name that users do not give, since PAPI takes each once */
        status = PAPI_add_named_event(set->handles[0], "perf::PERF_COUNT_SW_TASK_CLOCK:u=1");
    set->witness = allocate(1, sizeof *set->witness);
    set->witness->is_inherited = true;
    const bool has_witness =
        KERNEL_EVENTS.add(set->witness, "perf::TASK-CLOCK", &(bool){false}, &(struct error){0});
    return status == PAPI_OK && !has_witness ? PAPI_ESYS : status;
}

/* A preset is made of native events, and needs them all. */
static bool is_unimplemented(const char *name)
{
    int code = 0;
    PAPI_event_info_t info;
    if (PAPI_event_name_to_code(name, &code) != PAPI_OK || PAPI_get_event_component(code) != 0)
        return false;
    if (!IS_PRESET(code) || PAPI_get_event_info(code, &info) != PAPI_OK)
        return event_is_unimplemented(name);
    bool lacks = false;
    for (unsigned i = 0; i < info.count && i < COUNT_OF(info.name); i++)
        lacks |= event_is_unimplemented(info.name[i]);
    return lacks;
}

static bool add(struct event_set *set, const char *name, bool *user_only, struct error *error)
{
    const struct event_modes modes = event_modes(name, counts_kernel());
    *user_only = !modes.kernel;
    if (!modes.user && !modes.kernel)
        return FAIL(error, "its name turns off both the user's and the kernel's part");
    if (happens_in_kernel(name) && *user_only)
        return FAIL(error, "it happens in the kernel, which %s hides",
                    counts_kernel() ? "its name" : "kernel.perf_event_paranoid");
    /* The set comes first, since PAPI crashes on a name from a thread that has never made one. */
    int status = set->count == 0 ? create(set) : PAPI_OK;
    if (status == PAPI_OK && is_unimplemented(modes.name))
        return FAIL(error, "this processor, or its hypervisor, does not count it");
    if (status == PAPI_OK)
        status = PAPI_add_named_event(set->handles[0], modes.name);
    if (status != PAPI_OK)
        return FAIL(error, "%s", explain(status));
    /* An event can be added and still not count. */
    long long values[MAX_EVENTS];
    if (start(set) && stop(set, values))
        return true;
    PAPI_remove_named_event(set->handles[0], modes.name);
    return FAIL(error, "PAPI adds it, but cannot start it");
}

static void destroy(struct event_set *set)
{
    if (set->witness != NULL)
        KERNEL_EVENTS.destroy(set->witness);
    free(set->witness);
    set->witness = NULL;
    if (set->count == 0)
        return;
    PAPI_cleanup_eventset(set->handles[0]);
    PAPI_destroy_eventset(set->handles);
    set->count = 0;
}

static const struct event_source PAPI_EVENTS = {
    .add = add, .start = start, .stop = stop, .destroy = destroy};

/* Component 0 is the processor's. Its events belong to a thread, unless one names a CPU. The
 * others, such as RAPL, the uncore and the network, name the package or card that they count, so
 * one reader on each host gets all of it. */
static enum event_scope scope_of(const char *name, int component)
{
    static const char *const OF_A_PROCESS[] = {"appio", "io", "sde", "cuda", "rocm", "intel_gpu"};
    if (component == 0)
        return strcasestr(name, ":cpu=") != NULL ? SCOPE_HOST : SCOPE_THREAD;
    for (size_t i = 0; i < COUNT_OF(OF_A_PROCESS); i++) {
        if (strcmp(PAPI_get_component_info(component)->name, OF_A_PROCESS[i]) == 0)
            return SCOPE_PROCESS;
    }
    return SCOPE_HOST;
}

const struct event_source *events_find(const char *name, enum event_scope *scope,
                                       struct error *error)
{
    *scope = SCOPE_THREAD;
    if (!start_library(error))
        return NULL;
    int code = 0;
    const int component = PAPI_event_name_to_code(name, &code) == PAPI_OK
                              ? (int)larger(0, PAPI_get_event_component(code))
                              : 0;
    *scope = scope_of(name, component);
    return component == 0 && papi_is_blind() ? &KERNEL_EVENTS : &PAPI_EVENTS;
}
