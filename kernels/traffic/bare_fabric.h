/* libfabric's tagged messages with no protocol on them: the peak of the transport fabric. */
#ifndef KERNELS_TRAFFIC_BARE_FABRIC_H
#define KERNELS_TRAFFIC_BARE_FABRIC_H

#include "kernels/traffic/traffic.h"
#include "transports/mailbox.h"

#define BARE_FABRIC_SLOTS (MAX_IN_FLIGHT + 1)

/* Does what traffic_run does with messages of `bytes`. The mailbox has BARE_FABRIC_SLOTS slots, and
 * its memory holds the traffic's buffers. */
bool bare_fabric_run(struct mailbox *box, const struct traffic *like, int bytes, int64_t iterations,
                     struct error *error);

#endif
