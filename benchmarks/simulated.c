/* The main function of headroom-simgrid, which is a worker or a player of a replay. SimGrid looks
 * it up by name. */
#include "benchmarks/benchmarks.h"
#include "harness/measure/worker.h"
#include "harness/user/replay/replay_files.h"
#include "harness/user/replay/smpi/replay.h"
#include "harness/user/user_benchmarks.h"

#include <string.h>

__attribute__((visibility("default"))) int main(int count, char **arguments)
{
    if (count == 3 && strcmp(arguments[2], REPLAY_COMMAND) == 0)
        return replay_main(arguments[1]);
    struct catalog catalog = catalog_open(&headroom_catalog);
    const int status = command_worker(&catalog, count, arguments);
    catalog_close(&catalog);
    return status;
}
