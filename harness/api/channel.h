/* How workers report to the supervisor: a marked line of JSON on standard output, which every
 * launcher carries from any host. The member `event` is one of:
 *   hello   a job has started, with this many ranks
 *   placed  all jobs have met, and are bound like this
 *   record  the next case is finished
 *   abort   this worker cannot go on, for this reason */
#ifndef HARNESS_API_CHANNEL_H
#define HARNESS_API_CHANNEL_H

#include <jansson.h>

/* Takes standard output for the channel, and points what libraries print at standard error. */
int channel_open(void);
/* Takes over the reference to `message`. */
void channel_send(int channel, const char *event, json_t *message);
/* NULL for a line that is not a message. */
json_t *channel_parse(const char *line);

#endif
