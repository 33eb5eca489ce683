/* Workers are started on this host as usual, and then move themselves to their nodes. */
#include "harness/testbed/testbed.h"

#include "common/memory.h"
#include "common/numbers.h"
#include "harness/parameter.h"

#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Frees the path. */
static bool join(char *path, int kind, struct error *error)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    const bool joined = (file >= 0 && setns(file, kind) == 0) ||
                        FAIL_ERRNO(error, "cannot enter the testbed through %s", path);
    if (file >= 0)
        close(file);
    free(path);
    return joined;
}

bool testbed_gain_entry(const json_t *plan, struct error *error)
{
    return join(text_format("/proc/%d/ns/user", (int)param_integer(plan, "holder")), CLONE_NEWUSER,
                error);
}

const char *testbed_enter(const json_t *plan, int member, struct error *error)
{
    static const char *const NAMING_A_PORT[] = {"INTERCUBE_INTERFACE", "UCX_NET_DEVICES",
                                                "FI_TCP_IFACE",        "FI_NET_IFACE",
                                                "FI_UDP_IFACE",        "FI_SOCKETS_IFACE"};
    const int node =
        (int)json_integer_value(json_array_get(json_object_get(plan, "seats"), (size_t)member));
    char *const name = text_format("node%d", node);
    const bool entered = join(text_format("/proc/%d/fd/%d", (int)param_integer(plan, "holder"),
                                          FIRST_NAMESPACE_FILE + node),
                              CLONE_NEWNET, error) &&
                         ((unshare(CLONE_NEWUTS) == 0 && sethostname(name, strlen(name)) == 0) ||
                          FAIL_ERRNO(error, "cannot name the host %s", name));
    free(name);
    for (size_t i = 0; i < COUNT_OF(NAMING_A_PORT); i++)
        setenv(NAMING_A_PORT[i], FIRST_PORT_NAME, 1);
    return entered
               ? param_text(json_array_get(json_object_get(plan, "hosts"), (size_t)node), "address")
               : NULL;
}
