/* The geometry of an interface. Here every box has all four dimensions: those that the caller does
 * not use come first, with one cell. */
#ifndef LIBINTERCUBE_BOXES_H
#define LIBINTERCUBE_BOXES_H

#include "common/error.h"
#include "libintercube/intercube.h"

#define DIMENSIONS INTERCUBE_MOST_DIMENSIONS

intercube_box box_widened(const intercube_box *box, int dimensions);
/* Also false if any of its numbers is negative. */
bool box_is_inside(const intercube_box *box, const intercube_box *whole);
int64_t box_cells(const intercube_box *box);
/* False if they share no cell. */
bool box_overlap(const intercube_box *a, const intercube_box *b, intercube_box *shared);
/* Formats a box such as [0:4, 2:3], in the caller's dimensions. */
struct error box_format(const intercube_box *box, int dimensions);

/* The offset of a part's first cell, in cells, within the storage of the box that holds it. */
int64_t box_offset(const intercube_box *part, const intercube_box *holder);
/* Whether the part is contiguous in that storage. */
bool box_is_run(const intercube_box *part, const intercube_box *holder);
/* Copies between the holder's storage and the part's own. */
void box_copy(const intercube_box *part, const intercube_box *holder, size_t element_bytes,
              char *held, char *packed, bool packs);

#endif
