/* Runs ip and tc, for the holder and for a worker. */
#include "harness/network/testbed/testbed.h"

#include "common/status.h"

#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define QUEUE_BYTES (64 << 20) /* more than TCP has in flight, so nothing is dropped */

bool testbed_run_tool(char *tool, struct texts commands, struct error *error)
{
    const int input = memfd_create("batch", MFD_CLOEXEC);
    FOR_EACH_POINTER (const char, line, commands)
        dprintf(input, "%s\n", line);
    lseek(input, 0, SEEK_SET);
    char *const arguments[] = {tool, "-batch", "-", NULL};
    char path[32]; /* a user's PATH often lacks sbin */
    snprintf(path, sizeof path, "/usr/sbin/%s", tool);
    const pid_t child = vfork(); /* NOLINT: fork would run OpenMP's handlers */
    if (child == 0) {
        dup2(input, STDIN_FILENO); /* NOLINT */
        execvp(tool, arguments);
        execv(path, arguments);
        execv(path + sizeof "/usr" - 1, arguments);
        _exit(EXIT_NOT_FOUND);
    }
    close(input);
    int status = -1;
    if (child > 0)
        waitpid(child, &status, 0);
    if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_NOT_FOUND)
        return FAIL(error, "%s is not installed (on Debian and Ubuntu: iproute2)", tool);
    return status == 0 || FAIL(error, "%s failed: the kernel needs veth and tbf", tool);
}

bool testbed_shape_ports(const struct testbed_host *host, double speed, struct error *error)
{
    struct arena arena = {0};
    struct texts commands = {0};
    for (int port = 0; port < host->rates.count; port++) {
        texts_add(&arena, &commands,
                  "qdisc replace dev hr%d root handle 1: tbf rate %.0fbit burst %.0f limit %d",
                  port, 8 * speed * host->rates.items[port], host->bursts.items[port], QUEUE_BYTES);
    }
    const bool good = testbed_run_tool("tc", commands, error);
    arena_release(&arena);
    return good;
}
