/* tests/all.sh runs this one under ThreadSanitizer too. */
#include "tests/unit/script.h"

#include <pthread.h>
#include <sched.h>

static const struct match_engine *const ENGINES[] = {&list_engine, &vector_engine, &hashed_engine};

static void assert_same_answers(struct script expected, struct script played)
{
    for (int i = 0; i < expected.count; i++)
        assert_int_equal(played.steps[i].answer, expected.steps[i].answer);
    free(played.steps);
}

TEST(the_earliest_receive_wins_and_messages_do_not_overtake)
{
    for (size_t e = 0; e < COUNT_OF(ENGINES); e++) {
        struct step steps[] = {{NIC_POST, {.envelope = {0, MATCH_ANY, 7}}, 0, NOTHING},
                               {NIC_POST, {.envelope = {0, 1, 7}}, 0, NOTHING},
                               {NIC_ARRIVE, {.envelope = {1, 1, 7}}, 0, NOTHING},
                               {NIC_ARRIVE, {.envelope = {0, 1, 7}}, 0, 0},
                               {NIC_CANCEL, {.place = 0}, 0, NOTHING},
                               {NIC_CANCEL, {.place = 0}, 1, 1},
                               {NIC_ARRIVE, {.envelope = {0, 1, 7}}, 0, NOTHING},
                               {NIC_ARRIVE, {.envelope = {0, 1, 8}}, 0, NOTHING},
                               {NIC_PROBE, {.envelope = {0, MATCH_ANY, 8}}, 0, 7},
                               {NIC_POST, {.envelope = {0, 1, MATCH_ANY}}, 0, 6}};
        const struct script played = {allocate(1, sizeof steps), COUNT_OF(steps)};
        memcpy(played.steps, steps, sizeof steps);
        script_play(&played, ENGINES[e], SIMD_PORTABLE);
        assert_same_answers((struct script){steps, COUNT_OF(steps)}, played);
    }
}

TEST(every_engine_and_vector_width_answers_as_the_reference)
{
    for (uint64_t seed = 0; seed < 60; seed++) {
        const struct script expected = script_draw(seed, 2500, 1 + (int)seed % 5);
        script_play(&expected, &list_engine, SIMD_PORTABLE);
        for (int way = 0; way <= SIMD_COUNT; way++) {
            const struct script played = script_draw(seed, 2500, 1 + (int)seed % 5);
            script_play(&played, way < SIMD_COUNT ? &vector_engine : &hashed_engine,
                        (enum simd)way);
            assert_same_answers(expected, played);
        }
        free(expected.steps);
    }
}

static void *serve(void *nic)
{
    nic_serve(nic, true);
    return NULL;
}

static void take_answers(struct nic *nic, const struct script *script, int *cancels)
{
    for (struct nic_entry note; nic_poll(nic, &note);) {
        const int receive = step_number(script, note.receive);
        const int message = step_number(script, note.message);
        if (note.opcode == NIC_MATCHED) {
            script->steps[larger(receive, message)].answer = (int)smaller(receive, message);
        } else if (note.opcode == NIC_PROBED) {
            script->steps[receive].answer = message;
        } else {
            while (script->steps[*cancels].opcode != NIC_CANCEL)
                ++*cancels;
            script->steps[(*cancels)++].answer = note.opcode == NIC_CANCELLED ? receive : NOTHING;
        }
    }
}

/* The card's two queues have no order between them, so the script waits where it changes queues. */
static void play_on_nic(const struct script *script, const struct match_engine *engine)
{
    struct nic *const nic = nic_open(engine, SIMD_256);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, serve, nic), 0);
    int cancels = 0;
    for (int i = 0; i < script->count; i++) {
        struct step *const step = &script->steps[i];
        const bool arrives = step->opcode == NIC_ARRIVE;
        struct match_entry *const entry =
            &script->steps[step->opcode == NIC_CANCEL ? step->receive : i].entry;
        step->answer = NOTHING;
        while (!nic_submit(
            nic, (struct nic_entry){step->opcode, arrives ? NULL : entry, arrives ? entry : NULL}))
            take_answers(nic, script, &cancels);
        const bool changes = i + 1 == script->count || (step[1].opcode == NIC_ARRIVE) != arrives;
        for (; changes && !nic_is_idle(nic); sched_yield())
            take_answers(nic, script, &cancels);
    }
    take_answers(nic, script, &cancels);
    nic_pause(nic);
    pthread_join(thread, NULL);
    nic_close(nic);
}

TEST(an_offloaded_engine_answers_as_the_reference)
{
    for (uint64_t seed = 100; seed < 118; seed++) {
        const struct script expected = script_draw(seed, 1500, 3);
        const struct script played = script_draw(seed, 1500, 3);
        script_play(&expected, &list_engine, SIMD_PORTABLE);
        play_on_nic(&played, ENGINES[seed % COUNT_OF(ENGINES)]);
        assert_same_answers(expected, played);
        free(expected.steps);
    }
}

TEST(a_digest_that_agrees_by_chance_is_no_match)
{
    enum { CONTEXTS = 200 }; /* far more than the digest tells apart */
    struct match_entry *const receives = allocate(CONTEXTS, sizeof *receives);
    struct match_entry *found = NULL;
    struct matcher matcher;
    matcher_open(&matcher, &vector_engine, SIMD_512);
    for (int context = 0; context < CONTEXTS; context++) {
        receives[context].envelope = (struct envelope){context, MATCH_ANY, MATCH_ANY};
        assert_true(matcher_post(&matcher, &receives[context], &found));
    }
    for (int context = CONTEXTS - 1; context >= 0; context--)
        assert_ptr_equal(matcher_take(&matcher, &matcher.posted, (struct envelope){context, 1, 2}),
                         &receives[context]);
    matcher_close(&matcher);
    free(receives);
}

int main(void)
{
    return RUN_TESTS(CASE(the_earliest_receive_wins_and_messages_do_not_overtake),
                     CASE(every_engine_and_vector_width_answers_as_the_reference),
                     CASE(an_offloaded_engine_answers_as_the_reference),
                     CASE(a_digest_that_agrees_by_chance_is_no_match));
}
