/* The main function of headroom-simgrid, which is the worker alone. SimGrid looks it up by name. */
#include "benchmarks/benchmarks.h"
#include "harness/measure/worker.h"

__attribute__((visibility("default"))) int main(int count, char **arguments)
{
    return command_worker(&headroom_catalog, count, arguments);
}
