/* Runs a match engine as a network card (NIC) would, on a thread that stands in for the card's
 * processor. Message headers come from the wire and commands from the host, each through a queue
 * with one writer. Answers go out through a completion queue. Only nic_serve waits. */
#ifndef KERNELS_MATCHING_NIC_H
#define KERNELS_MATCHING_NIC_H

#include "kernels/matching/match.h"

#define NIC_QUEUE_SLOTS 256

enum nic_opcode {
    NIC_ARRIVE, /* comes from the wire; the next three come from the host */
    NIC_POST,
    NIC_CANCEL,
    NIC_PROBE,
    NIC_MATCHED, /* these are answers; a probe's has the message or none */
    NIC_CANCELLED,
    NIC_TOO_LATE, /* to cancel: the receive's match is further up in the queue */
    NIC_PROBED,
    NIC_NO_MEMORY
};

/* An entry belongs to the card from its command until the answer that names it. A receive that
 * is being cancelled stays the card's until that answer too. A probe's envelope is that of its
 * `receive`, which is not posted. */
struct nic_entry {
    enum nic_opcode opcode;
    struct match_entry *receive, *message;
};

struct nic;

struct nic *nic_open(const struct match_engine *engine, enum simd simd);
/* Accepts NULL. */
void nic_close(struct nic *nic);

/* On the card's thread: returns when it has been told to pause and has nothing left to do. With
 * `yields`, it lets others have the processor while it is idle. */
void nic_serve(struct nic *nic, bool yields);
void nic_pause(struct nic *nic);

/* False while that queue is full. */
bool nic_submit(struct nic *nic, struct nic_entry note);
/* False while there is no answer. */
bool nic_poll(struct nic *nic, struct nic_entry *answer);
/* Whether it has acted on all that was submitted. Only for a thread that is both host and wire. */
bool nic_is_idle(const struct nic *nic);

#endif
