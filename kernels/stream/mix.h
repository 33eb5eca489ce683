/* A probe of memory: arrays that are only read, only written, or updated in place, side by side in
 * the proportions of a workload's traffic. What a mix costs cannot be told from a copy, since on
 * some machines a write-back is nearly free, and on others it costs as much as a read. */
#ifndef KERNELS_STREAM_MIX_H
#define KERNELS_STREAM_MIX_H

#include "kernels/stream/loops.h"

#include <stdbool.h>
#include <stddef.h>

#define MAX_MIX_WAYS 40

/* In bytes, of which only the proportions count. An updated byte is read and written back. */
struct traffic {
    double read, written, updated;
};

/* The numbers of arrays of each kind. */
struct mix {
    int reads, writes, updates;
};

enum mix_method { MIX_PLAIN, MIX_PREFETCHED, MIX_NONTEMPORAL, MIX_LIBRARY };

/* The ones that are only read come first, then the updated, then the written. */
#define MAX_MIX_ARRAYS 16
struct mix_loops {
    /* Passes over `count` doubles of each array, which is a multiple of STREAM_BLOCK. It adds 1 to
     * the bit pattern of each updated double, and stores MIX_PATTERN in each written one. */
    void (*run)(double *const *arrays, struct mix mix, enum mix_method method, int64_t count,
                int64_t passes);
};
#define MIX_PATTERN UINT64_C(0x3f3f3f3f3f3f3f3f)

SIMD_DECLARE(struct mix_loops, mix_loops);

/* One way to move the traffic. */
struct mix_way {
    struct mix mix;
    enum mix_method method;
    char name[64];
};

struct mix_probe {
    int threads;
    struct mix_way ways[MAX_MIX_WAYS];
    int way_count, chosen;
    int64_t working_bytes;
    /* Either one stretch of memory, `to`; or also `from`, which is never written. Each thread works
     * in its own equal part of a stretch. */
    char *to, *from;
    int64_t to_bytes, from_bytes;
};

/* The simplest mix whose shares are near the traffic's. All zeros give all zeros. */
struct mix mix_nearest(struct traffic traffic);
/* Such as "2 read, 1 updated". */
void mix_name(struct mix mix, char *text, size_t room);

/* With all the ways to move this mix; or for all zeros, those of every usual mix. */
struct mix_probe mix_plan(struct mix mix, int threads, int64_t working_bytes);
/* The size that every way needs of a lone stretch, or of `to` and `from` where there are two. */
enum stretch { STRETCH_LONE, STRETCH_TO, STRETCH_FROM };
int64_t mix_stretch_bytes(const struct mix_probe *probe, enum stretch stretch);
/* Touches a stretch of its own, each part in the thread that will use it. */
void mix_place(struct mix_probe *probe, void *memory);
/* Read and written in one pass of the chosen way. */
double mix_amount(const struct mix_probe *probe);
void mix_run(const struct mix_probe *probe, int64_t passes);

#endif
