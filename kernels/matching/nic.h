/* An engine as a network card would run it, on a thread that stands in for the card's processor.
 * Headers come in from the wire and commands from the host, each through a queue with one writer,
 * and answers go out through a completion queue. No call but card_serve waits. */
#ifndef KERNELS_MATCHING_NIC_H
#define KERNELS_MATCHING_NIC_H

#include "kernels/matching/match.h"

#define CARD_QUEUE_SLOTS 256

enum card_verb {
    CARD_ARRIVE, /* the only one of the wire's */
    CARD_POST,
    CARD_CANCEL,
    CARD_PROBE,
    CARD_MATCHED, /* these are answers; a probe's has the message or none */
    CARD_CANCELLED,
    CARD_TOO_LATE, /* to cancel: the receive's match is further up in the queue */
    CARD_PROBED,
    CARD_NO_MEMORY
};

/* An entry belongs to the card from its command until the answer that names it. A receive that
 * is being cancelled stays the card's until that answer too. A probe's envelope is that of its
 * `receive`, which is not posted. */
struct card_note {
    enum card_verb verb;
    struct match_entry *receive, *message;
};

struct match_card;

struct match_card *card_open(const struct match_engine *engine, enum simd simd);
/* Accepts NULL. */
void card_close(struct match_card *card);

/* On the card's thread: returns when it has been told to pause and has nothing left to do. With
 * `yields`, it lets others have the processor while it is idle. */
void card_serve(struct match_card *card, bool yields);
void card_pause(struct match_card *card);

/* False while that queue is full. */
bool card_submit(struct match_card *card, struct card_note note);
/* False while there is no answer. */
bool card_poll(struct match_card *card, struct card_note *answer);
/* Whether it has acted on all that was submitted. Only for a thread that is both host and wire. */
bool card_is_idle(const struct match_card *card);

#endif
