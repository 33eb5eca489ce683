#include "benchmarks/benchmarks.h"

#include "common/embed.h"

EMBED_TEXT(quick_suite, "benchmarks/suites/quick.suite");

static const struct benchmark *const BENCHMARKS[] = {
    &peak_benchmark,      &multigrid_benchmark, &transpose_benchmark,
    &intercube_benchmark, &bridge_benchmark,    NULL,
};

static const struct suite SUITES[] = {
    {"quick", "every benchmark at a few sizes, in under three minutes on two cores", quick_suite},
    {NULL, NULL, NULL},
};

const struct catalog headroom_catalog = {BENCHMARKS, SUITES};
