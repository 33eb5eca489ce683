/* What the host tells the device's kernels. This text is compiled for both. A place in the device's
 * one block of memory is an index of doubles. */
#ifndef KERNELS_OFFLOAD_TABLES_H
#define KERNELS_OFFLOAD_TABLES_H

#define MAX_STEPS 72 /* a kernel's arguments may take 1,024 bytes */

struct cells {
    int low[3], high[3];
};

/* The struct box of kernels/multigrid/box.h. */
struct box_entry {
    long u, f, faces[3];
    long plane;
    int row, half_row, n;
    int origin[3];
    struct cells own;
};

struct piece_entry {
    long buffer_place; /* its place in a message; negative if it stays on this device */
    struct cells cells;
    int shift[3], padding;
};

enum step_kind {
    STEP_ZERO, /* these five work on `depth` layers of the halo too */
    STEP_INTERPOLATE,
    STEP_CORRECT,
    STEP_RED,
    STEP_BLACK,
    STEP_RESTRICT_RESIDUAL,
    STEP_RESTRICT_F,
    STEP_PACK, /* these two work on `count` pieces from `first` */
    STEP_UNPACK,
    STEP_SET,
    STEP_SUM, /* into the scratch, a number for each work-item */
    STEP_REMOVE_MEAN,
    STEP_SOLVE, /* in a lone work-group only */
};

struct step {
    unsigned char kind;
    unsigned char box, other; /* the coarser box, or the one that pieces land in */
    unsigned char depth;      /* for pieces: 1 if they are of f */
    int first, count;
};

struct steps {
    struct step list[MAX_STEPS];
    int count;
};

#endif
