#include "benchmarks/noise/noise.h"

#include "common/clock.h"
#include "common/quantity.h"

#include <math.h>
#include <sched.h>
#include <string.h>

static void drop_shortest(struct core_watch *watch)
{
    watch->min_kept_length = 2 * fmax(watch->min_kept_length, watch->threshold);
    int64_t count = 0;
    for (int64_t i = 0; i < watch->kept_count; i++) {
        if (watch->kept[i].length >= watch->min_kept_length)
            watch->kept[count++] = watch->kept[i];
    }
    watch->kept_count = count;
}

void watch_add(struct core_watch *watch, struct interruption interruption)
{
    const double part_seconds = watch->duration / WATCH_PARTS;
    const double end = interruption.start + interruption.length;
    histogram_add(&watch->lengths, interruption.length);
    for (int part = 0; part < WATCH_PARTS; part++)
        watch->lost_in_part[part] += fmax(0, fmin(end, (part + 1) * part_seconds) -
                                                 fmax(interruption.start, part * part_seconds));
    while (watch->kept_count == MAX_KEPT_INTERRUPTIONS)
        drop_shortest(watch);
    if (interruption.length >= watch->min_kept_length)
        watch->kept[watch->kept_count++] = interruption;
}

void watch_core(struct core_watch *watch)
{
    memset(watch->kept, 0, sizeof watch->kept); /* so that its page faults come now */
    const double start = clock_seconds();
    for (double before = start; before - start < watch->duration;) {
        double now = clock_seconds();
        if (now - before > watch->threshold) {
            watch_add(watch, (struct interruption){before - start, now - before});
            now = clock_seconds(); /* the bookkeeping is no interruption */
        }
        before = now;
    }
    watch->cpu = sched_getcpu();
}

void spin_uninterrupted(double seconds, double threshold)
{
    for (double before = clock_seconds(); seconds > 0;) {
        const double now = clock_seconds();
        if (now - before <= threshold)
            seconds -= now - before;
        before = now;
    }
}

bool clock_resolves(double threshold, struct error *error)
{
    double shortest = INFINITY;
    double before = clock_seconds();
    for (int gaps = 0; gaps < 100;) {
        const double now = clock_seconds();
        if (now > before) {
            shortest = fmin(shortest, now - before);
            gaps++;
        }
        before = now;
    }
    return threshold >= 4 * shortest ||
           FAIL(error, "a reading of the clock takes %s, and threshold must be four times that",
                format_seconds(shortest).text);
}
