/* Workers and wrappers are started on this host as usual, and then move themselves to their nodes.
 */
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

/* After a device's name come eight figures of what it received, and then those of what it sent. */
enum device_figure { SENT_BYTES = 8, SENT_PACKETS };

static double figure_of(const char *devices, int port, enum device_figure wanted)
{
    char name[32];
    snprintf(name, sizeof name, " hr%d:", port);
    char *figures = strstr(devices, name);
    double figure = 0;
    for (int i = 0; figures != NULL && i <= (int)wanted; i++)
        figure = strtod(figures + (i == 0 ? strlen(name) : 0), &figures);
    return figure;
}

bool testbed_count_ports(const struct testbed_plan *plan, struct arena *arena,
                         struct port_counts *counts, struct error *error)
{
    for (int vertex = 0; vertex < plan->hosts.count; vertex++) {
        char *const devices = join_vertex(plan, vertex, error)
                                  ? text_read_file("/proc/thread-self/net/dev", error)
                                  : NULL;
        if (devices == NULL)
            return false;
        for (int port = 0; port < plan->hosts.items[vertex].rates.count; port++) {
            APPEND(arena, &counts->bytes, figure_of(devices, port, SENT_BYTES));
            APPEND(arena, &counts->packets, figure_of(devices, port, SENT_PACKETS));
        }
        free(devices);
    }
    return join_vertex(plan, plan->node_of_member.items[0], error);
}

void port_counts_subtract(struct port_counts *counts, struct port_counts before)
{
    for (int64_t port = 0; port < smaller(counts->bytes.count, before.bytes.count); port++) {
        counts->bytes.items[port] -= before.bytes.items[port];
        counts->packets.items[port] -= before.packets.items[port];
    }
}

double *testbed_by_link(struct arena *arena, const struct network *network, struct numbers by_port)
{
    const int links = 2 * network->cable_count;
    double *const by_link = arena_allocate(arena, links + 1, sizeof *by_link);
    for (int port = 0, first_card = 0; port < links && first_card < by_port.count; port++) {
        const int link = network->ports[port];
        if (network->cables[link / 2].failed)
            continue;
        by_link[link] = by_port.items[first_card];
        first_card += network->cards;
    }
    return by_link;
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
static bool show_ports(struct error *error)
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

const char *testbed_join_world(const struct testbed_plan *plan, int rank, struct error *error)
{
    const char *const address =
        testbed_gain_entry(plan, error) ? testbed_enter(plan, rank, error) : NULL;
    return address != NULL && show_ports(error) ? address : NULL;
}
