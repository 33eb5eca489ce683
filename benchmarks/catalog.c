#include "benchmarks/benchmarks.h"

#include "common/embed.h"
#include "harness/import/imported_run.h"
#include "harness/user/declared.h"
#include "libintercube/gateway/command.h"

EMBED_TEXT(quick_suite, "benchmarks/suites/quick.suite");
EMBED_TEXT(networks_suite, "benchmarks/suites/networks.suite");
EMBED_TEXT(paper_suite, "benchmarks/suites/paper.suite");
EMBED_TEXT(acceptance_suite, "benchmarks/suites/acceptance.suite");
EMBED_TEXT(ci_mpi_suite, "benchmarks/suites/ci-mpi.suite");
EMBED_TEXT(mpi_guidelines_suite, "benchmarks/suites/mpi-guidelines.suite");
EMBED_TEXT(ci_suite, "benchmarks/suites/ci.suite");
EMBED_TEXT(stream_program, "benchmarks/programs/stream.program");
EMBED_TEXT(hpgmg_program, "benchmarks/programs/hpgmg.program");
EMBED_TEXT(hpl_program, "benchmarks/programs/hpl.program");
EMBED_TEXT(hpcg_program, "benchmarks/programs/hpcg.program");

#define ADDRESS_OF(name) &name##_benchmark,
static const struct benchmark *const BENCHMARKS[] = {EACH_BENCHMARK(ADDRESS_OF) NULL};

static const struct suite SUITES[] = {
    {"quick", "the workloads at a few sizes, in under three minutes on two cores", quick_suite},
    {"ci", "a few steady cases with launches enough for `compare` or --against", ci_suite},
    {"ci-mpi", "the same for an MPI library: its own operations only", ci_mpi_suite},
    {"mpi-guidelines", "finds MPI operations that are slower than doing the same with others",
     mpi_guidelines_suite},
    {"acceptance", "a new cluster: names the nodes and paths that fall behind", acceptance_suite},
    {"networks", "four networks by model, simulation and testbed", networks_suite},
    {"paper", "the whole evaluation, in under half an hour on two cores", paper_suite},
    {NULL, NULL, NULL},
};

static const struct suite PROGRAMS[] = {
    {"stream.program", "STREAM's triad", stream_program},
    {"hpgmg.program", "HPGMG-FV, under the bounds of multigrid", hpgmg_program},
    {"hpl.program", "HPL, the Linpack benchmark", hpl_program},
    {"hpcg.program", "HPCG's conjugate gradients", hpcg_program},
    {NULL, NULL, NULL},
};

static const struct command COMMANDS[] = {
    {"import", command_import, "import FILE ... [key=value ...] [--out DIR]",
     "Store the output of OSU, Intel MPI Benchmarks or nccl-tests, or a CSV file, as a run.\n"
     "    Files with the same cases count as launches. key=value adds what they lack: ranks=64\n"
     "    --out DIR              the run's folder (default: a new one under results/)\n"},
    {"gateway", command_gateway, "gateway NEAR_PROGRAM FAR_PROGRAM [key=value ...] [options]",
     "Forward between two libintercube programs that have no route to each other.\n"
     "    near=tcp far=shm       each side's transport: shm, tcp, fabric or fabric:PROVIDER\n"
     "    near_interface=NAME    the interface or address of that side; also far_interface\n"
     "    piece=BYTES            the most that is forwarded at once (default: chosen)\n"
     "    deadline=TIME          end after this long (default: at a signal)\n"
     "    --folder DIR, --run NAME  as the programs' INTERCUBE_FOLDER and INTERCUBE_RUN\n"},
    {NULL, NULL, NULL, NULL},
};

const struct catalog headroom_catalog = {.benchmarks = BENCHMARKS,
                                         .suites = SUITES,
                                         .commands = COMMANDS,
                                         .programs = PROGRAMS,
                                         .kernel_adapter = &kernel_adapter,
                                         .program_probes = &program_probes};
