/* The barest ways to move messages between two processes that share memory: the peak of a link
 * within a node. There is no header, no matching and no check.
 *
 * Each direction has a ring of cache lines, and each line announces one chunk of a message. A
 * message of up to 56 bytes travels in its line. A longer one takes one of two routes. It is copied
 * into a shared ring and out again, chunk by chunk, with both processes copying at once. Or it is
 * sent from a shared buffer, and the receiver copies it once. Which route and chunk size are
 * fastest depends on the processor, so the timing loop tries each as a candidate. */
#ifndef KERNELS_TRAFFIC_BARE_MEMORY_H
#define KERNELS_TRAFFIC_BARE_MEMORY_H

#include "kernels/traffic/bare_state.h"

#define BARE_USUAL_RING 6 /* the method that suits long messages on most machines */

/* Messages of one size in one direction. All zero means none. */
struct bare_messages {
    unsigned char *data;
    int64_t bytes, count;
    int64_t stride; /* from one message to the next */
};

/* The memory that one end adds, with a shared buffer of that size. */
int64_t bare_memory_bytes(int64_t buffer_bytes);
/* Both ends call this with the same size. The local socket stays the caller's. */
bool bare_memory_open(struct bare_memory *bare, int socket, bool leads, int64_t buffer_bytes,
                      struct waiter waiter, struct error *error);
/* Accepts a zeroed struct. */
void bare_memory_close(struct bare_memory *bare);

/* The number of methods that differ for messages of this size. */
int bare_memory_methods(int64_t bytes);
/* Both ends must choose the same method, while nothing is in flight. Returns its name. */
const char *bare_memory_choose(struct bare_memory *bare, int method);
/* Returns the buffer to send from: the shared one if the method needs that, or else `private`. */
unsigned char *bare_memory_source(const struct bare_memory *bare, unsigned char *private,
                                  int64_t bytes);

/* Sends and receives at once, and returns when the data that was sent may be changed. */
bool bare_memory_exchange(struct bare_memory *bare, struct bare_messages out,
                          struct bare_messages in, struct error *error);
/* Does what traffic_run does. */
bool bare_memory_run(struct bare_memory *bare, const struct traffic *like, int64_t iterations,
                     struct error *error);
/* Round trips of a counter through two cache lines, one for each direction. It stands for a message
 * of up to 8 bytes. One of up to BARE_LINE_BYTES travels beside it. */
bool bare_memory_hand_off(struct bare_memory *bare, int64_t bytes, int64_t iterations,
                          struct error *error);

#endif
