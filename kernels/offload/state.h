/* The parts of the offloaded solver. */
#ifndef KERNELS_OFFLOAD_STATE_H
#define KERNELS_OFFLOAD_STATE_H

#include "common/device.h"
#include "kernels/multigrid/solver.h"
#include "kernels/offload/tables.h"

#define MAX_SUMS (1 << 18) /* partial sums; a step has at most this many work-items */

/* The sizes of tiles and work-groups that suit a device. */
struct launch_shape {
    int wide, high;   /* the columns of a pass's tile */
    int lanes, rows;  /* the items of a step's work-group */
    int groups;       /* enough of them to keep the device busy */
    bool single_item; /* on a CPU a work-group is one item, and nothing overlaps */
};

/* A level's entries in the table of boxes. The flipped one has the spare field as its u. */
enum { ENTRY_BOX, ENTRY_FLIPPED, ENTRY_COARSENED, LEVEL_ENTRIES };

struct offload {
    struct solver *solver;
    struct device *device;
    struct launch_shape shape;

    /* The solver's block, then each level's spare u, then scratch. */
    struct device_buffer *block;
    int64_t scratch;
    struct box_entry boxes[MAX_LEVELS * LEVEL_ENTRIES];
    struct device_buffer *box_table, *piece_table;
    int first_piece[MAX_LEVELS][EXCHANGE_COUNT]; /* those that go out, then those that come in */
    bool flipped[MAX_LEVELS];

    struct device_kernel *large_step, *small_steps, *total;
    struct device_kernel *passes[START_CORRECT + 1][MAX_PASS_SWEEPS + 1][OUTPUT_RESIDUAL + 1];
    struct steps waiting;             /* small steps that the next launch will run */
    struct halo_exchange *pending[2]; /* halos that the next pass must receive */
    int pending_count;
};

/* memory.c */
void offload_upload(struct offload *it);
int64_t offload_place(const struct offload *it, const double *in_host_block);
/* The box's entry in the table: the flipped one while its u is in the spare field. */
unsigned char offload_entry(const struct offload *it, const struct box *box);

/* launches.c */
struct launch_shape offload_launch_shape(const struct device_facts *facts);
void offload_build(struct offload *it);
/* Runs a step over about `cells` cells. Small steps are queued, and launched together by
 * offload_flush. `value` is for STEP_SET. */
void offload_step(struct offload *it, struct step step, int64_t cells, double value);
void offload_flush(struct offload *it);
/* Leaves the sum of a box's u in the scratch. */
void offload_sum(struct offload *it, const struct box *box);
/* Whether a pass runs as one fused kernel over tiles, rather than as separate steps. */
bool offload_is_tiled(const struct box *box, struct pass pass);
/* The cells of `part` whose tiles need no halo. False if there are none. */
bool offload_interior(const struct offload *it, const struct box *box, struct pass pass,
                      struct cells *part);
void offload_tiles(struct offload *it, int level, struct pass pass, struct cells part);

#endif
