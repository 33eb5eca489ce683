#include "harness/measure/event_names.h"

#include <ctype.h>
#include <dlfcn.h>
#include <glob.h>
#include <linux/perf_event.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum mode { UNSAID, OFF, ON };

/* Of a part such as ":u" or ":k=0". */
static enum mode mode_of(const char *part, size_t length, char letter)
{
    if (length < 2 || part[0] != ':' || tolower((unsigned char)part[1]) != letter)
        return UNSAID;
    if (length == 2)
        return ON;
    if (length != 4 || part[2] != '=')
        return UNSAID;
    return strchr("1yYtT", part[3]) != NULL ? ON : strchr("0nNfF", part[3]) != NULL ? OFF : UNSAID;
}

struct event_modes event_modes(const char *name, bool kernel)
{
    struct event_modes modes = {.user = true, .kernel = kernel};
    enum mode in_user = UNSAID;
    enum mode in_kernel = UNSAID;
    for (const char *part = name; *part != '\0';) {
        const size_t length = 1 + strcspn(part + 1, ":");
        const size_t used = strlen(modes.name);
        if (mode_of(part, length, 'u') != UNSAID)
            in_user = mode_of(part, length, 'u');
        else if (mode_of(part, length, 'k') != UNSAID)
            in_kernel = mode_of(part, length, 'k');
        else
            snprintf(modes.name + used, sizeof modes.name - used, "%.*s", (int)length, part);
        part += length;
    }
    if (in_user == UNSAID && in_kernel == UNSAID)
        return modes;
    modes.user = in_user == ON || (in_user == UNSAID && in_kernel == OFF);
    modes.kernel = in_kernel == ON || (in_kernel == UNSAID && in_user == OFF);
    const size_t used = strlen(modes.name);
    snprintf(modes.name + used, sizeof modes.name - used, ":u=%d:k=%d", modes.user, modes.kernel);
    return modes;
}

/* Every kernel lists the architecture's events up to the last number here, if they are there. Every
 * real core has mispredicted branches, so a list without them is all that a hypervisor offers. */
enum { MISPREDICTED_BRANCH = 0x10, LAST_LISTED_EVENT = 0x30 };

static bool is_listed(const glob_t *files, uint64_t number)
{
    bool found = false;
    for (size_t i = 0; !found && i < files->gl_pathc; i++) {
        FILE *const file = fopen(files->gl_pathv[i], "re");
        if (file == NULL)
            continue;
        char line[64];
        found = fgets(line, sizeof line, file) != NULL && strncmp(line, "event=", 6) == 0 &&
                strtoull(line + 6, NULL, 0) == number;
        fclose(file);
    }
    return found;
}

bool event_is_unimplemented(const char *native_name)
{
    /* PAPI does not tell an event's number, but the libpfm that it has loaded does. */
    enum { PFM_USER_MODE = 8 };
    int (*encode)(const char *, int, struct perf_event_attr *, char **, int *) = NULL;
    *(void **)&encode = dlsym(RTLD_DEFAULT, "pfm_get_perf_event_encoding");
    union {
        struct perf_event_attr event;
        char room[1024]; /* libpfm has its own copy of the kernel's header */
    } raw = {.room = {0}};
    glob_t files = {0};
    const bool lacks =
        glob("/sys/bus/event_source/devices/armv[89]_*/events/*", 0, NULL, &files) == 0 &&
        encode != NULL && encode(native_name, PFM_USER_MODE, &raw.event, NULL, NULL) == 0 &&
        raw.event.type >= PERF_TYPE_RAW && raw.event.type != PERF_TYPE_BREAKPOINT &&
        !is_listed(&files, raw.event.config) &&
        (raw.event.config <= LAST_LISTED_EVENT || !is_listed(&files, MISPREDICTED_BRANCH));
    globfree(&files);
    return lacks;
}

/* The kernel follows the wraps of its own events, such as rapl::RAPL_ENERGY_PKG. */
bool event_may_have_wrapped(const char *name, double seconds, long long count)
{
    return (seconds > METER_WRAP_SECONDS || count < 0) && strcasestr(name, "ENERGY") != NULL &&
           (strcasestr(name, ":PACKAGE") != NULL || strcasestr(name, "ENERGY_UJ") != NULL);
}
