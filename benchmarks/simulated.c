/* The main function of headroom-simgrid, which is the worker alone. SimGrid looks it up by name. */
#include "benchmarks/benchmarks.h"
#include "harness/measure/worker.h"
#include "harness/user/user_benchmarks.h"

__attribute__((visibility("default"))) int main(int count, char **arguments)
{
    struct catalog catalog = catalog_open(&headroom_catalog);
    const int status = command_worker(&catalog, count, arguments);
    catalog_close(&catalog);
    return status;
}
