/* The frames that wait to be sent to one peer, in order. */
#ifndef LIBINTERCUBE_SEND_QUEUE_H
#define LIBINTERCUBE_SEND_QUEUE_H

#include "libintercube/state.h"

/* Appends a frame, and sends at once as much as the channel takes. In a burst of short messages
 * over TCP, the later ones are held back to share a system call. */
void send_queue_add(struct peer *peer, struct outgoing *outgoing);
/* Sends as much as the channel takes. Returns whether anything moved. */
bool send_queue_flush(struct peer *peer);
/* Appends the last frame, unless that has been done. */
void send_queue_goodbye(struct peer *peer);

void send_queue_flush_all(intercube_program *program);

/* Call whenever the program waits or polls. That ends a burst, and sends what it has held back. */
static inline void send_queue_push(intercube_program *program)
{
    program->waits++;
    if (program->holds_frames)
        send_queue_flush_all(program);
}

#endif
