/* The interruptions are sorted into overlapping classes of similar length. In each class, two early
 * ones propose a period, and a chain follows that period through the watch. Each step starts from
 * the last hit, since a daemon that sleeps between its runs drifts against the clock. A chain
 * counts if it has most of its beats, and if chance would hardly have given it so many. */
#include "benchmarks/noise/noise.h"

#include "benchmarks/findings.h"
#include "common/memory.h"
#include "common/numbers.h"

#include <math.h>
#include <stdlib.h>

enum { FIRSTS = 24, SECONDS = 16, MIN_HITS = 5, MAX_MISSES_IN_A_ROW = 3 };

#define MIN_SHARE_OF_BEATS 0.7
#define MAX_CHANCE 1e-7 /* of one chain; a search tries tens of thousands */

static const double CLASS_WIDTHS[] = {2, 16};     /* the longest over the shortest */
static const double TOLERANCES[] = {0.003, 0.05}; /* of the period: a timer, and a late daemon */

struct search {
    double duration;
    struct interruption *members; /* of the current class */
    int64_t count;
    double *hit_lengths; /* of the current chain */
    struct recurrence best;
    double best_weight;
};

/* The member after `from` that starts nearest to a time, or `from` if it is the last. */
static int64_t nearest(const struct search *search, int64_t from, double time)
{
    int64_t at = smaller(from + 1, search->count - 1);
    while (at + 1 < search->count &&
           search->members[at + 1].start - time < time - search->members[at].start)
        at++;
    return at;
}

/* Chernoff's bound on the chance of so many hits, if each try hits with the chance `each`. */
static double chance_of(double hits, double tries, double each)
{
    const double share = fmin(hits / tries, 1 - 1e-9);
    return share <= each ? 1
                         : exp(-tries * (share * log(share / each) +
                                         (1 - share) * log((1 - share) / (1 - each))));
}

/* Interruptions come in bursts, in which a hit is likelier than their mean rate suggests. So the
 * rate is that of the stretch which the chain covers. */
static bool is_beyond_chance(const struct search *search, int64_t hits, double passed_per_beat,
                             double period, double tolerance)
{
    const double beats = fmax((double)hits, floor(search->duration / period));
    return hits >= MIN_HITS && (double)hits >= MIN_SHARE_OF_BEATS * beats &&
           chance_of((double)hits - 2, beats - 2, 1 - exp(-2 * tolerance * passed_per_beat)) <
               MAX_CHANCE;
}

static void follow_chain(struct search *search, int64_t first, int64_t second, double tolerance)
{
    const struct interruption *const members = search->members;
    double period = members[second].start - members[first].start;
    search->hit_lengths[0] = members[first].length;
    search->hit_lengths[1] = members[second].length;
    int64_t hits = 2;
    int64_t beats = 1; /* from the first hit to the last */
    int64_t last = second;
    for (int ahead = 1; ahead <= MAX_MISSES_IN_A_ROW + 1; ahead++) {
        const double due = members[last].start + ahead * period;
        const int64_t next = nearest(search, last, due);
        if (fabs(members[next].start - due) > tolerance * period)
            continue;
        search->hit_lengths[hits++] = members[next].length;
        beats += ahead;
        last = next;
        period = (members[last].start - members[first].start) / (double)beats;
        ahead = 0;
    }
    if (!is_beyond_chance(search, hits, (double)(last - first) / (double)beats, period, tolerance))
        return;
    const double length = median_of(search->hit_lengths, hits);
    if ((double)hits * length * length > search->best_weight) {
        search->best = (struct recurrence){period, length};
        search->best_weight = (double)hits * length * length;
    }
}

static void search_class(struct search *search, const struct core_watch *watch, double shortest,
                         double longest)
{
    double weight = 0;
    search->count = 0;
    for (const struct interruption *it = watch->kept; it < watch->kept + watch->kept_count; it++) {
        if (it->length >= shortest && it->length < longest) {
            search->members[search->count++] = *it;
            weight += it->length * it->length;
        }
    }
    for (int64_t first = 0; first < FIRSTS && weight > search->best_weight; first++) {
        for (int64_t second = first + 1; second <= first + SECONDS && second < search->count;
             second++) {
            for (size_t i = 0; i < COUNT_OF(TOLERANCES); i++)
                follow_chain(search, first, second, TOLERANCES[i]);
        }
    }
}

struct recurrence recurrence_find(const struct core_watch *watch)
{
    struct search search = {.duration = watch->duration,
                            .members = allocate(watch->kept_count + 1, sizeof *search.members),
                            .hit_lengths = allocate(watch->kept_count + 1, sizeof(double))};
    for (int step = (int)(2 * log2(fmax(1, watch->lengths.longest / watch->threshold))); step >= 0;
         step--) {
        const double shortest = watch->threshold * exp2(step / 2.0);
        for (size_t i = 0; i < COUNT_OF(CLASS_WIDTHS); i++)
            search_class(&search, watch, shortest, shortest * CLASS_WIDTHS[i]);
    }
    free(search.members);
    free(search.hit_lengths);
    return search.best;
}
