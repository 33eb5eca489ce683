/* `headroom testbed FOLDER` builds the plan in that folder, prints its own id, and holds the
 * namespaces until it is ended. Any other line that it prints is the reason why it could not. */
#include "harness/network/testbed/testbed.h"

#include "common/clock.h"
#include "common/files.h"
#include "common/json_file.h"
#include "common/memory.h"
#include "common/signals.h"
#include "common/status.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#define BUILD_SECONDS 120
#define READY "ready "

static bool write_setting(const char *path, const char *text, struct error *error)
{
    const int file = open(path, O_WRONLY | O_CLOEXEC);
    const bool written = file >= 0 && write(file, text, strlen(text)) >= 0;
    if (!written)
        error_set_errno(error, "cannot write %s", path);
    if (file >= 0)
        close(file);
    return written;
}

bool testbed_become(uid_t new_user, gid_t new_group, struct error *error)
{
    char *const user = text_format("%u %u 1", new_user, geteuid());
    char *const group = text_format("%u %u 1", new_group, getegid());
    const bool owns = (unshare(CLONE_NEWUSER) == 0 || FAIL_ERRNO(error, "unshare")) &&
                      write_setting("/proc/self/setgroups", "deny", error) &&
                      write_setting("/proc/self/uid_map", user, error) &&
                      write_setting("/proc/self/gid_map", group, error);
    free(user);
    free(group);
    return owns || FAIL(error, "user namespaces are not allowed here (%s)", error->text);
}

static bool make_namespace(int vertex, const struct testbed_host *host, struct error *error)
{
    if (unshare(CLONE_NEWNET) != 0)
        return FAIL_ERRNO(error, "cannot make network namespace number %d%s", vertex + 1,
                          errno == ENOSPC ? ", past user.max_net_namespaces" : "");
    const int file = open("/proc/self/ns/net", O_RDONLY | O_CLOEXEC);
    if (file < 0 || dup2(file, FIRST_NAMESPACE_FILE + vertex) < 0)
        return FAIL_ERRNO(error, "cannot hold network namespace number %d", vertex + 1);
    close(file);
    /* IPv6, where there is any, would chatter. Reno fills a link without pacing or probing it. */
    write_setting("/proc/sys/net/ipv6/conf/default/disable_ipv6", "1", error);
    return write_setting("/proc/sys/net/ipv4/ip_forward", host->forwards ? "1" : "0", error) &&
           write_setting("/proc/sys/net/ipv4/tcp_limit_output_bytes", host->queued_bytes, error) &&
           write_setting("/proc/sys/net/ipv4/conf/all/rp_filter", "0", error) &&
           write_setting("/proc/sys/net/ipv4/conf/default/rp_filter", "0", error) &&
           write_setting("/proc/sys/net/ipv4/tcp_slow_start_after_idle", "0", error) &&
           write_setting("/proc/sys/net/ipv4/tcp_congestion_control", "reno", error);
}

static bool build(const struct testbed_plan *plan, struct error *error)
{
    const struct testbed_host *const hosts = plan->hosts.items;
    bool good = testbed_become(0, 0, error); /* as root there, it needs no other right */
    for (int vertex = 0; good && vertex < plan->hosts.count; vertex++)
        good = make_namespace(vertex, &hosts[vertex], error);
    good = good && testbed_run_tool("ip", plan->cables, error);
    for (int vertex = 0; good && vertex < plan->hosts.count; vertex++)
        good = (setns(FIRST_NAMESPACE_FILE + vertex, CLONE_NEWNET) == 0 ||
                FAIL_ERRNO(error, "cannot enter a namespace")) &&
               testbed_run_tool("ip", hosts[vertex].ip, error) &&
               testbed_shape_ports(&hosts[vertex], 1, error);
    return good;
}

int command_testbed(const struct catalog *catalog, int count, char **arguments)
{
    (void)catalog;
    struct arena arena = {0};
    struct testbed_plan plan = {0};
    struct error error;
    const bool has_plan = json_file_read(arguments[count - 1], TESTBED_FILE, &TESTBED_PLAN_CODEC,
                                         &arena, &plan, &error);
    const bool built = has_plan && build(&plan, &error);
    arena_release(&arena);
    if (!has_plan)
        return complain(EXIT_USAGE, "testbed is started by `headroom run`, not by hand");
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* in case the subreaper is killed */
    if (built)
        dprintf(STDOUT_FILENO, READY "%d\n", getpid());
    else
        dprintf(STDOUT_FILENO, "%s\n", error.text);
    if (built)
        pause(); /* the subreaper ends it, also when the supervisor is killed */
    return EXIT_FAILED;
}

bool testbed_start(struct process *holder, const char *program, const char *folder,
                   struct testbed_plan *plan, struct error *error)
{
    const struct command_line command = {
        .words = (char *[]){(char *)program, "testbed", (char *)folder, NULL}};
    if (!json_file_write(folder, TESTBED_FILE, &TESTBED_PLAN_CODEC, plan, error) ||
        !process_start(holder, &command, error))
        return false;
    error_set(error, "the testbed cannot be built");
    const double deadline = clock_seconds() + BUILD_SECONDS;
    while (holder->subreaper > 0 && clock_seconds() < deadline && signals_pending() == 0) {
        poll_until(holder->output, POLLIN, clock_seconds() + 0.1);
        process_read(holder);
        for (const char *line = process_line(holder); line; line = process_line(holder)) {
            if (strncmp(line, READY, strlen(READY)) == 0) {
                plan->holder = (int)strtol(line + strlen(READY), NULL, 10); /* for the workers */
                return json_file_write(folder, TESTBED_FILE, &TESTBED_PLAN_CODEC, plan, error);
            }
            if (*line != '\0')
                error_set(error, "%s: %s", error->text, line);
        }
    }
    return false;
}
