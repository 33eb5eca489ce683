/* The set-up of the fourth-order operator on one box, which is not timed. */
#ifndef KERNELS_MULTIGRID_FOURTH_OPERATOR_H
#define KERNELS_MULTIGRID_FOURTH_OPERATOR_H

#include "kernels/multigrid/box.h"

/* From the faces inside the domain, works out their ghosts and the inverse of the diagonal. */
void fourth_operator_finish(const struct box *box);

#endif
