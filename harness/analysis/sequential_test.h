/* A test for a shift within pairs that stays valid when it is looked at after every pair, and
 * stopped for whatever it shows. It assumes only that each pair's difference is as likely to lie
 * above the shift as below it, by any amount. So the noise may have heavy tails, and may change.
 *
 * A gambler bets on each difference being above a supposed shift. If that shift is the true one or
 * higher, the game is at best fair, and the chance that the stake ever grows k-fold is at most 1/k
 * (Ville's inequality). The interval holds the shifts that neither direction has won against. */
#ifndef HARNESS_ANALYSIS_SEQUENTIAL_TEST_H
#define HARNESS_ANALYSIS_SEQUENTIAL_TEST_H

#include "harness/analysis/rank_test.h"

/* The values are differences of logarithms. The estimate is that of shift_of_pairs. */
struct shift shift_of_sequence(const double *differences, int count);

/* The factor by which the bets on a higher shift have grown, or with the direction -1, on a lower.
 * An end of the interval is where it reaches SEQUENCE_END_FACTOR, and p is 2 over its value at 0.
 */
double sequence_evidence(const double *differences, int count, double shift, int direction);
#define SEQUENCE_END_FACTOR 40

#endif
