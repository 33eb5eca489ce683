#include "harness/analysis/sequential_test.h"

#include "common/numbers.h"

#include <math.h>
#include <stddef.h>

#define FAR 100.0 /* beyond any difference of logarithms */
#define HALVINGS 32

/* The stake is split over these bets. A bet wins its share in full where the difference is its
 * scale above the shift, and loses as much below. Bold bets suit a shift that stands out from the
 * noise, and timid ones a shift that does not. */
static const double SHARES[] = {0.95, 0.7, 0.35};
static const double SCALES[] = {0.003, 0.015, 0.04, 0.1};

double sequence_evidence(const double *differences, int count, double shift, int direction)
{
    const size_t bets = COUNT_OF(SHARES) * COUNT_OF(SCALES);
    double sum = 0;
    for (size_t bet = 0; bet < bets; bet++) {
        const double share = SHARES[bet % COUNT_OF(SHARES)];
        const double slope = direction / SCALES[bet / COUNT_OF(SHARES)];
        double stake = 1; /* 1,000 pairs cannot make it overflow */
        for (int i = 0; i < count; i++) {
            const double outcome = (differences[i] - shift) * slope;
            stake *= 1 + share * (outcome > 1 ? 1 : outcome < -1 ? -1 : outcome);
        }
        sum += stake;
    }
    return sum / (double)bets;
}

/* The lower end, or with the direction -1 the upper. The evidence falls as the shift goes inwards.
 */
static double end_of_interval(const double *differences, int count, int direction)
{
    double excluded = -direction * FAR;
    double possible = direction * FAR;
    if (sequence_evidence(differences, count, excluded, direction) < SEQUENCE_END_FACTOR)
        return -direction * HUGE_VAL;
    for (int i = 0; i < HALVINGS; i++) {
        const double middle = (excluded + possible) / 2;
        *(sequence_evidence(differences, count, middle, direction) >= SEQUENCE_END_FACTOR
              ? &excluded
              : &possible) = middle;
    }
    return excluded;
}

struct shift shift_of_sequence(const double *differences, int count)
{
    const double estimate = shift_of_pairs(differences, count).estimate;
    const double evidence = fmax(sequence_evidence(differences, count, 0, 1),
                                 sequence_evidence(differences, count, 0, -1));
    return (struct shift){estimate, fmin(estimate, end_of_interval(differences, count, 1)),
                          fmax(estimate, end_of_interval(differences, count, -1)),
                          fmin(1, 2 / evidence),
                          fmin(1, 2 / sequence_evidence(differences, count, -FAR, 1))};
}
