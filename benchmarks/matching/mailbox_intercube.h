/* A mailbox on libintercube, where each of the two ranks is a program of its own. */
#ifndef BENCHMARKS_MATCHING_MAILBOX_INTERCUBE_H
#define BENCHMARKS_MATCHING_MAILBOX_INTERCUBE_H

#include "libintercube/intercube.h"
#include "transports/mailbox.h"

bool intercube_mailbox_holds(int unexpected_entries, struct error *error);
struct mailbox *intercube_mailbox_open(const struct mailbox_settings *settings,
                                       const intercube_options *options, struct error *error);

#endif
