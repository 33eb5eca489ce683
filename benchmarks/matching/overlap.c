#include "benchmarks/matching/matching.h"

#include "benchmarks/findings.h"
#include "common/clock.h"
#include "harness/analysis/statistics.h"

#include <math.h>

enum { TRIALS = 15 };

/* The receiver's median wait after computing for so long, and in how many trials none was needed.
 */
static double wait_after(struct pingpong *pingpong, struct team *team, double compute_seconds,
                         int *landed)
{
    double waits[TRIALS];
    *landed = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        struct error error;
        if (!pingpong_start_long(pingpong, &error))
            team_abort(team, error.text);
        double start = clock_seconds();
        for (const double until = start + compute_seconds; !pingpong->leads && start < until;)
            start = clock_seconds();
        *landed += !pingpong->leads && pingpong_long_has_landed(pingpong);
        if (!pingpong_finish_long(pingpong, &error))
            team_abort(team, error.text);
        waits[trial] = pingpong->leads ? 0 : clock_seconds() - start;
    }
    *landed = (int)team_max(team, *landed);
    return team_max(team, spread_of(waits, TRIALS).median);
}

double overlap_measure(struct pingpong *pingpong, struct team *team, struct findings *findings)
{
    int landed = 0;
    const double alone = wait_after(pingpong, team, 0, &landed);
    const double left = wait_after(pingpong, team, 4 * alone, &landed);
    const double overlap = fmax(0, 1 - left / alone);
    detail_set(findings, "progress",
               json_pack("{s:i, s:f, s:f, s:f, s:b}", "bytes", PINGPONG_LONG_BYTES, "wait_seconds",
                         alone, "wait_after_computing_seconds", left, "overlap", overlap,
                         "completes_unaided", landed > TRIALS / 2));
    return overlap;
}
