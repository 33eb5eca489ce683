/* Workers are started on this host as usual, and then move themselves to their nodes. */
#include "harness/network/testbed/testbed.h"

#include "common/memory.h"
#include "common/numbers.h"
#include "common/text.h"

#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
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

bool testbed_gain_entry(const struct testbed_plan *plan, struct error *error)
{
    return join(text_format("/proc/%d/ns/user", plan->holder), CLONE_NEWUSER, error);
}

static bool join_vertex(const struct testbed_plan *plan, int vertex, struct error *error)
{
    return join(text_format("/proc/%d/fd/%d", plan->holder, FIRST_NAMESPACE_FILE + vertex),
                CLONE_NEWNET, error);
}

/* After a device's name come eight figures of what it received, and then the bytes that it sent. */
static double sent_bytes(const char *devices, int port)
{
    char name[32];
    snprintf(name, sizeof name, " hr%d:", port);
    char *figures = strstr(devices, name);
    double figure = 0;
    for (int i = 0; figures != NULL && i < 9; i++)
        figure = strtod(figures + (i == 0 ? strlen(name) : 0), &figures);
    return figure;
}

bool testbed_sent_bytes(const struct testbed_plan *plan, struct arena *arena, struct numbers *bytes,
                        struct error *error)
{
    for (int vertex = 0; vertex < plan->hosts.count; vertex++) {
        char *const devices = join_vertex(plan, vertex, error)
                                  ? text_read_file("/proc/thread-self/net/dev", error)
                                  : NULL;
        if (devices == NULL)
            return false;
        for (int port = 0; port < plan->hosts.items[vertex].rates.count; port++)
            APPEND(arena, bytes, sent_bytes(devices, port));
        free(devices);
    }
    return join_vertex(plan, plan->node_of_member.items[0], error);
}

bool testbed_set_speed(const struct testbed_plan *plan, double speed, struct error *error)
{
    for (int vertex = 0; vertex < plan->hosts.count; vertex++) {
        if (!join_vertex(plan, vertex, error) ||
            !testbed_shape_ports(&plan->hosts.items[vertex], speed, error))
            return false;
    }
    return join_vertex(plan, plan->node_of_member.items[0], error);
}

/* UCX looks for its ports in /sys, which shows the namespace of whoever mounted it. */
bool testbed_show_ports(struct error *error)
{
    if (unshare(CLONE_NEWNS) != 0 || mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) != 0)
        return FAIL_ERRNO(error, "cannot make a mount namespace");
    const int groups = open("/sys/fs/cgroup", O_PATH | O_CLOEXEC);
    const bool shown =
        mount("sysfs", "/sys", "sysfs", MS_RDONLY | MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL) == 0 ||
        FAIL_ERRNO(error, "cannot mount the node's own /sys");
    if (groups >= 0) { /* for the limit on memory */
        char *const path = text_format("/proc/self/fd/%d", groups);
        mount(path, "/sys/fs/cgroup", NULL, MS_BIND | MS_REC, NULL);
        free(path);
        close(groups);
    }
    return shown;
}

const char *testbed_enter(const struct testbed_plan *plan, int member, struct error *error)
{
    static const char *const NAMING_A_PORT[] = {"INTERCUBE_INTERFACE", "UCX_NET_DEVICES",
                                                "FI_TCP_IFACE",        "FI_NET_IFACE",
                                                "FI_UDP_IFACE",        "FI_SOCKETS_IFACE"};
    const int node = plan->node_of_member.items[member];
    char *const name = text_format("node%d", node);
    const bool entered = join_vertex(plan, node, error) &&
                         ((unshare(CLONE_NEWUTS) == 0 && sethostname(name, strlen(name)) == 0) ||
                          FAIL_ERRNO(error, "cannot name the host %s", name));
    free(name);
    for (size_t i = 0; i < COUNT_OF(NAMING_A_PORT); i++)
        setenv(NAMING_A_PORT[i], FIRST_PORT_NAME, 1);
    return entered ? plan->hosts.items[node].address : NULL;
}
