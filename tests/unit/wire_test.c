#include "tests/unit/unit.h"

#include "libintercube/wire.h"
#include "transports/rendezvous_format.h"

#define TOKEN "0123456789abcdef0123456789abcdef"

TEST(a_directory_reads_back_and_no_start_of_one_passes)
{
    struct endpoint_address addresses[2] = {{"here/1", "0001a", {"node1", "4000"}, 2, 9},
                                            {"there/1", "0001b", {"fd00::2", "4001"}, 3, 9}};
    char *const text = directory_format(&(struct directory){
        .token = TOKEN, .transport = "fabric:tcp", .size = 2, .addresses = addresses});
    struct directory read;
    struct error error;
    assert_true(directory_parse(text, &read, &(int){0}, &error));
    assert_string_equal(read.transport, "fabric:tcp");
    assert_memory_equal(read.addresses, addresses, sizeof addresses);
    free(read.addresses);
    for (size_t length = strlen(text); length-- > 0;) {
        text[length] = '\0';
        assert_false(directory_parse(text, &read, &(int){0}, &error));
    }
    free(text);
}

TEST(a_size_is_bounded_by_the_text_before_anything_is_allocated)
{
    struct directory read;
    struct error error;
    assert_false(
        directory_parse("intercube 1\n" TOKEN " auto 1000000\n", &read, &(int){0}, &error));
    assert_contains(error.text, "cut short");
}

TEST(a_damaged_greeting_is_refused_or_stays_within_bounds)
{
    uint64_t seed = 13;
    int refused = 0;
    for (int i = 0; i < 5000; i++) {
        const struct greeting sent = {TOKEN, "ocean", TOKEN,     10 + i,    i,
                                      "tcp", i % 2,   i % 2 * i, i % 2 * 16};
        char text[GREETING_BYTES];
        struct greeting read;
        greeting_format(&sent, text);
        assert_true(greeting_parse(text, &read) && read.rank == i && read.size == 10 + i);
        assert_true(read.bridged == sent.bridged && read.to == sent.to &&
                    read.piece_power == sent.piece_power);
        text[random_below(&seed, (int64_t)strlen(text))] = (char)random_next(&seed);
        if (greeting_parse(text, &read))
            assert_true(read.rank >= 0 && read.rank < read.size &&
                        rendezvous_name_is_valid(read.name));
        else
            refused++;
    }
    assert_true(refused > 2500);
}

TEST(a_frame_must_be_for_this_pair_and_of_a_possible_length)
{
    const struct message_header good = frame_of(FRAME_OFFER, 5, 1, 2, 7, 3 * GIBI);
    assert_true(frame_is_valid(&good, 1, 2) && frame_kind(&good) == FRAME_OFFER &&
                frame_context(&good) == 5);
    assert_false(frame_is_valid(&good, 2, 1));
    assert_false(frame_is_valid(&(struct message_header){1, 2, 0, 0, -1}, 1, 2));
    assert_false(frame_is_valid(&(struct message_header){1, 2, 0, 0, INT64_MAX}, 1, 2));
    assert_false(frame_is_valid(&(struct message_header){1, 2, FRAME_KINDS, 0, 0}, 1, 2));
}

int main(void)
{
    return RUN_TESTS(CASE(a_directory_reads_back_and_no_start_of_one_passes),
                     CASE(a_size_is_bounded_by_the_text_before_anything_is_allocated),
                     CASE(a_damaged_greeting_is_refused_or_stays_within_bounds),
                     CASE(a_frame_must_be_for_this_pair_and_of_a_possible_length));
}
