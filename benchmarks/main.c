#include "benchmarks/benchmarks.h"
#include "harness/cli/commands.h"

int main(int count, char **arguments)
{
    return harness_main(&headroom_catalog, count, arguments);
}
