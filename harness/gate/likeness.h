/* Whether the two sides of --against run different code. */
#ifndef HARNESS_GATE_LIKENESS_H
#define HARNESS_GATE_LIKENESS_H

#include "harness/gate/sides.h"

enum likeness {
    LIKENESS_NONE,
    LIKENESS_COPY,      /* other files, whose code and libraries are the same byte for byte */
    LIKENESS_SAME_FILE, /* and nothing else that differs, so the comparison could show nothing */
    LIKENESS_BORROWED,  /* the base loads a file of the new side, though it has one of its own */
};

/* Of one case on both sides. *file is set to the new side's code, or to what is borrowed. */
enum likeness likeness_of(struct arena *arena, const struct sides *sides,
                          const struct params *const params[SIDES], const char **file);

#endif
