/* `stream NAME PARTNER MESSAGES`: the source or the sink of 1 MiB messages through libintercube, so
 * that the gateway and its peer forward for the same two programs. The source is `a`. */
#include "libintercube/intercube.h"
#include "tests/peers/peer.h"

#include <string.h>

#define MESSAGE_BYTES (1 << 20)

struct stream {
    intercube_partner *partner;
    int sends, messages, wrong;
    char data[MESSAGE_BYTES];
};

static void reset(void *state)
{
    struct stream *const it = state;
    memset(it->data, it->sends, sizeof it->data);
    it->wrong |= intercube_barrier(it->partner);
}

static void run(void *state)
{
    struct stream *const it = state;
    for (int i = 0; i < it->messages; i++)
        it->wrong |= it->sends
                         ? intercube_send(it->partner, it->data, MESSAGE_BYTES, 0, 0)
                         : intercube_receive(it->partner, it->data, MESSAGE_BYTES, 0, 0, NULL);
    it->wrong |= intercube_barrier(it->partner);
}

int main(int count, char **arguments)
{
    static struct stream stream;
    intercube_program *program = NULL;
    MPI_Init(&count, &arguments);
    if (count != 4 ||
        intercube_join(arguments[1], MPI_COMM_WORLD, NULL, &program) != INTERCUBE_OK ||
        intercube_connect(program, arguments[2], &stream.partner) != INTERCUBE_OK) {
        fprintf(stderr, "%s\n", intercube_error(program));
        return peer_report(0, 1);
    }
    stream.sends = strcmp(arguments[1], "a") == 0;
    stream.messages = (int)strtol(arguments[3], NULL, 10);
    const double seconds = peer_seconds(reset, run, &stream);
    stream.wrong |= memchr(stream.data, 0, sizeof stream.data) != NULL;
    stream.wrong |= intercube_leave(program);
    return peer_report((double)stream.messages * MESSAGE_BYTES / seconds, stream.wrong != 0);
}
