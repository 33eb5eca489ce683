/* The main of headroom-simgrid: the worker alone, with the benchmarks that have a schedule. */
#include "benchmarks/benchmarks.h"
#include "harness/cli/commands.h"

int main(int count, char **arguments)
{
    static const struct benchmark *const BENCHMARKS[] = {&multigrid_benchmark, &transpose_benchmark,
                                                         NULL};
    return command_worker(&(const struct catalog){.benchmarks = BENCHMARKS}, count, arguments);
}
