/* Gives every element a bit pattern of its own, so that no misplaced one passes by rounding. */
#ifndef KERNELS_TRANSPOSE_PATTERN_H
#define KERNELS_TRANSPOSE_PATTERN_H

#include "kernels/transpose/transpose.h"

void pattern_fill_source(const struct transpose *transpose);
/* Makes every bit of the result wrong. */
void pattern_poison_result(const struct transpose *transpose);
/* In this rank's part of the result. */
int64_t pattern_wrong_elements(const struct transpose *transpose);

#endif
