/* The conformance test: each of these runs over every transport. */
#include "tests/unit/links.h"
#include "transports/endpoint_address.h"

#include <sys/socket.h>

#define LONGEST (5 * MEBI)

static bool send_by_short_cut(struct link *link, const struct message_header *header,
                              const void *payload)
{
    return link->transport->send_whole != NULL &&
           link->transport->send_whole(link, header, payload);
}

static bool receive_by_short_cut(struct link *link, struct request *request)
{
    return link->transport->peek != NULL && link->transport->peek(link, &request->header) &&
           request->header.bytes == request->capacity &&
           link->transport->take_whole(link, request->payload, request->capacity);
}

/* Both ends draw the same sizes, bytes and directions. Returns the messages that went wrong. */
static int converse(struct link *link, int end)
{
    uint64_t seed = 6;
    unsigned char *const wanted = allocate(2, LONGEST);
    unsigned char *const got = wanted + LONGEST;
    for (int64_t i = 0; i < LONGEST; i++)
        wanted[i] = (unsigned char)random_next(&seed);
    struct waiter waiter = waiter_for(60);
    struct error error;
    int wrong = 0;
    for (int i = 0; i < 4000 && wrong == 0; i++) {
        const int64_t bytes = random_below(&seed, i % 400 == 0  ? LONGEST
                                                  : i % 10 == 0 ? 70000
                                                                : 100);
        unsigned char *const payload = wanted + random_below(&seed, LONGEST - bytes);
        const struct message_header header = {i, i + 1, i + 2, i + 3, bytes};
        const int sender = i < 2000 ? 0 : (int)random_below(&seed, 2);
        struct request request = {.payload = got, .capacity = bytes};
        const bool cuts_short = random_below(&seed, 4) >> end & 1;
        if (sender == end)
            wrong += !(cuts_short && send_by_short_cut(link, &header, payload)) &&
                     !message_send(link, &(struct request){header, payload, 0, 0}, &waiter, &error);
        else
            wrong += (!(cuts_short && receive_by_short_cut(link, &request)) &&
                      !message_receive(link, &request, &waiter, &error)) ||
                     memcmp(&request.header, &header, sizeof header) != 0 ||
                     memcmp(got, payload, (size_t)bytes) != 0;
    }
    free(wanted);
    return wrong;
}

TEST(messages_of_any_size_arrive_whole_and_in_order)
{
    FOR_EACH_TRANSPORT (each) {
        struct link *ends[2];
        open_ends(*each, ends);
        int wrong = 0;
#pragma omp parallel num_threads(2) reduction(+ : wrong)
        wrong += converse(ends[omp_get_thread_num()], omp_get_thread_num());
        assert_int_equal(wrong, 0);
        link_close(ends[0]);
        link_close(ends[1]);
    }
}

/* The reader reports its position in batches, and the sizes put the ring's end anywhere. */
TEST(a_full_shm_ring_gives_all_its_messages_and_then_has_room_again)
{
    struct link *ends[2];
    open_ends_with_pieces(&shm_transport, SMALLEST_PIECE, ends);
    uint64_t seed = 32;
    unsigned char *const wanted = allocate(2, 128 * KIBI);
    unsigned char *const got = wanted + 128 * KIBI;
    for (int64_t i = 0; i < 128 * KIBI; i++)
        wanted[i] = (unsigned char)random_next(&seed);
    for (int lap = 0; lap < 340; lap++) {
        const int64_t bytes = random_below(&seed, INT64_C(1) << lap % 17);
        int sent = 0;
        while (send_by_short_cut(ends[0], &(struct message_header){.tag = sent, .bytes = bytes},
                                 wanted + sent))
            sent++;
        assert_in_range(sent, 1, 1024);
        for (int i = 0; i < sent; i++) {
            struct request request = {.payload = got, .capacity = bytes};
            assert_true(receive_by_short_cut(ends[1], &request));
            assert_int_equal(request.header.tag, i);
            assert_int_equal(memcmp(got, wanted + i, (size_t)bytes), 0);
        }
        assert_false(shm_transport.peek(ends[1], &(struct message_header){0}));
    }
    free(wanted);
    link_close(ends[0]);
    link_close(ends[1]);
}

/* Release 0.2.0 writes a header apart from its payload, as this does. */
TEST(the_shm_short_cut_leaves_a_message_alone_until_all_of_it_has_come)
{
    struct link *ends[2];
    open_ends(&shm_transport, ends);
    char wanted[200] = "start";
    char got[200] = "";
    memcpy(wanted + 196, "end", 4);
    struct error error;
    struct request request = {.payload = got, .capacity = sizeof got};
    const struct message_header header = {.bytes = sizeof wanted};
    assert_int_equal(shm_transport.send(ends[0], &header, HEADER_BYTES, NULL, 0, &error),
                     HEADER_BYTES);
    assert_int_equal(shm_transport.send(ends[0], NULL, 0, wanted, 190, &error), 190);
    assert_false(receive_by_short_cut(ends[1], &request));
    assert_int_equal(shm_transport.send(ends[0], NULL, 0, wanted + 190, 10, &error), 10);
    assert_true(receive_by_short_cut(ends[1], &request));
    assert_memory_equal(got, wanted, sizeof got);
    link_close(ends[0]);
    link_close(ends[1]);
}

/* One end sends a text and closes, while the other receives twice into four bytes. */
static int receive_until_failure(const struct transport *transport, char *sent, char text[4],
                                 struct error *error)
{
    struct link *ends[2];
    open_ends(transport, ends);
    int received = 0;
#pragma omp parallel num_threads(2)
    {
        const int end = omp_get_thread_num();
        struct waiter waiter = waiter_for(20);
        if (end == 0)
            message_send(ends[0],
                         &(struct request){{.bytes = (int64_t)strlen(sent) + 1}, sent, 0, 0},
                         &waiter, &(struct error){0});
        while (end == 1 &&
               message_receive(ends[1], &(struct request){{0}, text, 4, 0}, &waiter, error))
            received++;
        link_close(ends[end]);
    }
    return received;
}

TEST(what_was_sent_before_a_close_arrives_and_then_an_error)
{
    FOR_EACH_TRANSPORT (each) {
        struct error error;
        char text[4] = "";
        assert_int_equal(receive_until_failure(*each, "bye", text, &error), 1);
        assert_string_equal(text, "bye");
        assert_contains(error.text, "closed");
    }
}

TEST(a_message_too_long_for_its_buffer_is_refused)
{
    FOR_EACH_TRANSPORT (each) {
        struct error error;
        assert_int_equal(receive_until_failure(*each, "long", (char[4]){0}, &error), 0);
        assert_contains(error.text, "5 bytes");
    }
}

TEST(an_idle_receiver_sleeps_until_its_deadline)
{
    FOR_EACH_TRANSPORT (each) {
        struct link *ends[2];
        open_ends(*each, ends);
        struct waiter waiter = waiter_for(0.3);
        struct error error;
        assert_false(message_receive(ends[1], &(struct request){{0}, NULL, 0, 0}, &waiter, &error));
        assert_contains(error.text, "deadline");
        assert_in_range(waiter.backoff.idle_polls, 1,
                        10000); /* spinning throughout would take some 10^6 */
        link_close(ends[0]);
        link_close(ends[1]);
    }
}

TEST(a_partner_that_never_comes_fails_both_roles)
{
    char *const path = rendezvous_path();
    for (int accepts = 0; accepts < 2; accepts++) {
        struct error error;
        const struct rendezvous rendezvous = {path, accepts, "127.0.0.1", clock_seconds() + 0.05};
        assert_null(rendezvous_link(&rendezvous, "tcp", &error));
        assert_contains(error.text, "no partner came");
        assert_no_rendezvous_file(path);
    }
    free(path);
}

static int call_as_stranger(const char *path, double deadline)
{
    struct rendezvous_file published;
    struct error error;
    while (!rendezvous_file_read("", path, &published, &error)) {
        if (clock_seconds() > deadline)
            return -1;
        sleep_seconds(1e-3);
    }
    struct greeting greeting = {.name = "stranger", .size = 1, .transport = "tcp"};
    memcpy(greeting.token, published.directory.token, TOKEN_BYTES);
    memcpy(greeting.own_token, published.directory.token, TOKEN_BYTES);
    greeting.token[0] ^= 1;
    const int stranger = endpoint_address_dial(
        published.directory.addresses, published.directory.addresses, &greeting, deadline, &error);
    rendezvous_file_release(&published);
    return stranger;
}

TEST(a_caller_with_the_wrong_token_does_not_take_the_partners_place)
{
    char *const path = rendezvous_path();
    int sockets[3] = {-1, -1, -1};
#pragma omp parallel num_threads(2)
    {
        const int end = omp_get_thread_num();
        const struct rendezvous rendezvous = {path, end == 0, "127.0.0.1", clock_seconds() + 20};
        if (end == 1)
            sockets[2] = call_as_stranger(path, rendezvous.deadline);
        sockets[end] = rendezvous_socket(&rendezvous, "tcp", &(struct error){0});
    }
    assert_true(sockets[0] >= 0 && sockets[1] >= 0 && sockets[2] >= 0);
    assert_true(recv(sockets[2], (char[1]){0}, 1, 0) <= 0);
    for (int i = 0; i < 3; i++)
        close(sockets[i]);
    free(path);
}

int main(void)
{
    return RUN_TESTS(CASE(messages_of_any_size_arrive_whole_and_in_order),
                     CASE(a_full_shm_ring_gives_all_its_messages_and_then_has_room_again),
                     CASE(the_shm_short_cut_leaves_a_message_alone_until_all_of_it_has_come),
                     CASE(what_was_sent_before_a_close_arrives_and_then_an_error),
                     CASE(a_message_too_long_for_its_buffer_is_refused),
                     CASE(an_idle_receiver_sleeps_until_its_deadline),
                     CASE(a_partner_that_never_comes_fails_both_roles),
                     CASE(a_caller_with_the_wrong_token_does_not_take_the_partners_place));
}
