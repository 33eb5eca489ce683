/* How workers report to the supervisor. Launchers cut and interleave what ranks print, so reports
 * go through files in the launch's scratch folder: one line each, with a checksum and then JSON.
 * The member `event` of a report is one of these:
 *   hello   a job has started with this many ranks
 *   placed  all jobs have met, and their ranks are bound like this
 *   record  the case with this id is finished
 *   abort   this worker cannot go on, for this reason
 * The supervisor creates the files, and both sides open them anew for each access. That is what NFS
 * needs to show one client's writes to another at once. */
#ifndef HARNESS_API_CHANNEL_H
#define HARNESS_API_CHANNEL_H

#include "common/error.h"

#include <jansson.h>
#include <stdint.h>

/* The files of one launcher command. Only its first rank writes reports. Any rank may write an
 * abort, and those have a file of their own, since NFS can mix up appends from several hosts. */
struct report_channel {
    const char *folder;
    int command;
    int64_t bytes_read;
};

/* In a worker. Releases `message`, and ends the process if it cannot be written. */
void channel_send(const struct report_channel *channel, const char *event, json_t *message);

/* The rest is for the supervisor. */
bool channel_create(const struct report_channel *channel, struct error *error);
/* Sets *message to the next whole report, or to NULL if there is none yet. Fails on a damaged one.
 */
bool channel_receive(struct report_channel *channel, json_t **message, struct error *error);
/* Whether a worker has given up. If so, `reason` gets the first one's words. */
bool channel_aborted(const struct report_channel *channel, struct error *reason);

#endif
