#include "kernels/traffic/bare_fabric.h"

#define REPLY_SLOT MAX_IN_FLIGHT
#define MIN_POSTED 8 /* so that no message has to wait for its receive */

static bool start(struct mailbox *box, const struct traffic *like, bool sends, int slot, int bytes,
                  int64_t number, struct error *error)
{
    unsigned char *const data =
        (sends && !traffic_echoes(like) ? like->out : like->in) + cold_offset(like->pool, bytes);
    if (!sends)
        return box->post(box, slot, data, bytes, 0, false, error);
    traffic_stamp(like, data, bytes, number);
    return box->start_send(box, slot, data, bytes, 0, error);
}

static bool pass(struct mailbox *box, const struct traffic *like, bool sends, int bytes,
                 int64_t number, struct error *error)
{
    const int slot = sends ? 0 : REPLY_SLOT;
    return start(box, like, sends, slot, bytes, number, error) && box->wait(box, slot, error);
}

static bool stream(struct mailbox *box, const struct traffic *like, int bytes, int64_t messages,
                   struct error *error)
{
    const int64_t window = larger(like->in_flight, like->leads ? 1 : MIN_POSTED);
    for (int64_t i = 0; i < messages + window; i++) {
        const int slot = (int)(i % window);
        if ((i >= window && !box->wait(box, slot, error)) ||
            (i < messages && !start(box, like, like->leads, slot, bytes, i, error)))
            return false;
    }
    return pass(box, like, !like->leads, 1, 0, error);
}

bool bare_fabric_run(struct mailbox *box, const struct traffic *like, int bytes, int64_t iterations,
                     struct error *error)
{
    if (like->pattern == PATTERN_STREAM)
        return stream(box, like, bytes, iterations, error);
    for (int64_t i = 0; i < 2 * iterations; i++) {
        if (!pass(box, like, like->leads == (i % 2 == 0), bytes, i / 2, error))
            return false;
    }
    return true;
}
