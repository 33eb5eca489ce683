/* One state of malloc for all cases. Left alone, glibc raises its thresholds whenever a large block
 * is freed, so whether a block costs page faults would depend on what ran before. */
#ifndef COMMON_HEAP_H
#define COMMON_HEAP_H

#include "common/list.h"

/* Whether the user has set those thresholds, in these variables or in this process's own. */
bool heap_is_tuned(struct named_texts variables);

/* Gives all free memory back to the system. From then on malloc keeps what is freed, whatever its
 * size, unless the user has tuned it. */
void heap_reset(void);

#endif
