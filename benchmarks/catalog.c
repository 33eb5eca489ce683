#include "benchmarks/benchmarks.h"

#include "benchmarks/bridge/gateway_command.h"
#include "common/embed.h"

EMBED_TEXT(quick_suite, "benchmarks/suites/quick.suite");
EMBED_TEXT(networks_suite, "benchmarks/suites/networks.suite");
EMBED_TEXT(paper_suite, "benchmarks/suites/paper.suite");
EMBED_TEXT(acceptance_suite, "benchmarks/suites/acceptance.suite");
EMBED_TEXT(ci_mpi_suite, "benchmarks/suites/ci-mpi.suite");
EMBED_TEXT(ci_suite, "benchmarks/suites/ci.suite");

#define ADDRESS_OF(name) &name##_benchmark,
static const struct benchmark *const BENCHMARKS[] = {EACH_BENCHMARK(ADDRESS_OF) NULL};

static const struct suite SUITES[] = {
    {"quick", "the workloads at a few sizes, in under three minutes on two cores", quick_suite},
    {"ci", "a few steady cases with launches enough for `compare` or --against", ci_suite},
    {"ci-mpi", "the same for an MPI library: its own operations only", ci_mpi_suite},
    {"acceptance", "a new cluster: names the nodes and paths that fall behind", acceptance_suite},
    {"networks", "four networks by model, simulation and testbed", networks_suite},
    {"paper", "the whole evaluation, in under half an hour on two cores", paper_suite},
    {NULL, NULL, NULL},
};

static const struct command COMMANDS[] = {
    {"gateway", command_gateway, "gateway NEAR_PROGRAM FAR_PROGRAM [key=value ...] [options]",
     "Forward between two libintercube programs that have no route to each other.\n"
     "    near=tcp far=shm       each side's transport: shm, tcp, fabric or fabric:PROVIDER\n"
     "    near_interface=NAME    the interface or address of that side; also far_interface\n"
     "    piece=BYTES            the most that is forwarded at once (default: chosen)\n"
     "    deadline=TIME          end after this long (default: at a signal)\n"
     "    --folder DIR, --run NAME  as the programs' INTERCUBE_FOLDER and INTERCUBE_RUN\n"},
    {NULL, NULL, NULL, NULL},
};

const struct catalog headroom_catalog = {BENCHMARKS, SUITES, COMMANDS};
