/* One rank's threaded pass over arrays, or over registers, with its check. */
#ifndef KERNELS_STREAM_STREAM_H
#define KERNELS_STREAM_STREAM_H

#include "kernels/stream/loops.h"

#define MAX_STREAM_LOOPS 8

struct stream {
    enum stream_kind kind;
    int threads;
    int64_t count; /* doubles of each array for each thread */
    double *a, *b, *c;
    const struct stream_loop *loops[MAX_STREAM_LOOPS];
    int loop_count;
    int chosen;
    int64_t passes;  /* since the last reset */
    uint64_t result; /* the sum of what those passes returned */
};

/* A stream over at most `bytes` in all, but at least a block a thread, with no memory yet. It
 * always uses the widest vectors, because a low peak flatters every result. */
struct stream stream_plan(enum stream_kind kind, enum stores stores, int threads, int64_t bytes);
int stream_array_count(enum stream_kind kind);
int64_t stream_memory_bytes(const struct stream *stream);
/* Lays the arrays out in page-aligned memory of that size, and fills them. */
void stream_place(struct stream *stream, void *memory);

/* Bytes read and written, or flops, in one pass. */
double stream_amount(const struct stream *stream);
/* Poisons the output. */
void stream_reset(struct stream *stream);
void stream_run(struct stream *stream, int64_t passes);
int64_t stream_wrong_elements(const struct stream *stream);

#endif
