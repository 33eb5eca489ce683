/* Takes the samples of a case that is ready to run. */
#ifndef HARNESS_MEASURE_SAMPLING_H
#define HARNESS_MEASURE_SAMPLING_H

#include "harness/measure/baton.h"
#include "harness/measure/breakdown.h"
#include "harness/measure/placement.h"
#include "harness/measure/timing.h"

struct measurement {
    struct arena *arena;
    const struct benchmark *benchmark;
    const struct context *context;
    const struct placement *placement;
    void *state;
    struct operations operations;
    struct series subject;
    struct series probes[MAX_PROBES];
    struct baton baton;
    bool skips_probes;
    struct breakdown breakdown;
    struct findings findings;
    struct counters *counters; /* NULL without a subject */
};

/* Collective. Fills the series and opens the counters, and sets the record's conditions. Fails if a
 * sample does not pass its check. */
bool measurement_sample(struct measurement *measurement, struct record *record,
                        struct error *error);

#endif
