/* `make fuzz`: libFuzzer's bytes as a rendezvous file, as a greeting, and as frames from a peer. */
#include "libintercube/channel.h"
#include "libintercube/messages.h"
#include "libintercube/peer.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

struct replay {
    struct link link;
    const uint8_t *data;
    int64_t left, piece;
};

static int64_t swallow(struct link *link, const void *head, int64_t head_bytes, const void *body,
                       int64_t body_bytes, struct error *error)
{
    (void)head, (void)body, (void)error;
    return ((struct replay *)link)->left % 7 == 0 ? 0 : head_bytes + body_bytes;
}

static int64_t replay(struct link *link, void *data, int64_t capacity, struct error *error)
{
    struct replay *const it = (struct replay *)link;
    int64_t bytes = capacity < it->left ? capacity : it->left;
    bytes = bytes < it->piece ? bytes : it->piece;
    (void)error;
    memcpy(data, it->data, (size_t)bytes);
    it->data += bytes;
    it->left -= bytes;
    return bytes;
}

static void keep_open(struct link *link)
{
    (void)link;
}

static void play_frames(const uint8_t *data, size_t size)
{
    static const struct transport REPLAY = {.send = swallow, .receive = replay, .close = keep_open};
    intercube_program *const program = calloc(1, sizeof *program);
    if (program == NULL)
        return;
    program->size = 1;
    intercube_partner *const partner = partner_named(program, "other");
    partner_identify(partner, 1, "");
    struct peer *const peer = peer_of(partner, 0);
    struct replay link = {{.transport = &REPLAY}, data + 1, (int64_t)size - 1, 1 + data[0]};
    peer->channels[0].link = &link.link;
    peer->credit = 0; /* so that the send is an offer */
    char buffers[3][40] = {""};
    intercube_request requests[3];
    request_receive(&requests[0], partner, buffers[0], sizeof buffers[0],
                    (struct envelope){CONTEXT_USER, INTERCUBE_ANY_RANK, 1});
    request_send(&requests[1], partner, buffers[1], sizeof buffers[1],
                 (struct envelope){CONTEXT_USER, 0, 0});
    for (int step = 0; step < data[0] % 8; step++)
        peer_progress(peer);
    request_receive(&requests[2], partner, buffers[2], sizeof buffers[2],
                    (struct envelope){CONTEXT_USER, 0, INTERCUBE_ANY_TAG});
    while (peer_progress(peer))
        continue;
    partner_free(partner);
    if (!requests[0].ended || !requests[1].ended || !requests[2].ended)
        abort();
    free(program->watches);
    free(program->sockets);
    free(program);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *const text = calloc(size + GREETING_BYTES, 1);
    if (text == NULL)
        return 0;
    memcpy(text, data, size);
    struct error error;
    struct directory directory;
    if (directory_parse(text, &directory, &(int){0}, &error))
        free(directory.addresses);
    struct greeting greeting;
    if (greeting_parse(text, &greeting) && greeting.rank >= greeting.size)
        abort();

    free(text);
    if (size > 0)
        play_frames(data, size);
    return 0;
}
