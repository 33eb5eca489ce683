#include "benchmarks/benchmarks.h"

#include "common/embed.h"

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

const struct catalog headroom_catalog = {
    .benchmarks = BENCHMARKS, .suites = SUITES, .programs = PROGRAMS};
