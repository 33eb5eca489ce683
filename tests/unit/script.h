/* Seeded sequences of posts, arrivals, probes and cancels, and what the reference makes of them. */
#ifndef TESTS_UNIT_SCRIPT_H
#define TESTS_UNIT_SCRIPT_H

#include "kernels/matching/nic.h"
#include "tests/unit/unit.h"

#define NOTHING (-1)

/* Its answer is the step that it matches or finds, or for a cancel the receive if that worked. */
struct step {
    enum nic_opcode opcode;
    struct match_entry entry;
    int receive; /* the step that a cancel names */
    int answer;
};

struct script {
    struct step *steps;
    int count;
};

static inline int step_number(const struct script *script, const struct match_entry *entry)
{
    return entry == NULL ? NOTHING
                         : (int)(((const char *)entry - (const char *)script->steps) /
                                 (ptrdiff_t)sizeof(struct step));
}

/* Posts and arrivals take turns to outnumber each other, so both queues grow long and empty again.
 */
static inline struct script script_draw(uint64_t seed, int count, int sources)
{
    const struct script script = {allocate(count, sizeof(struct step)), count};
    const int64_t tags = INT64_C(2) << random_below(&seed, 9);
    const int64_t stride = random_below(&seed, 2) == 0 ? 1 : 1024;
    const int64_t wild_percent = random_below(&seed, 4) * 10;
    const int64_t period = 20 + random_below(&seed, count / 3);
    for (int i = 0, last_post = NOTHING; i < count; i++) {
        struct step *const step = &script.steps[i];
        const int64_t dice = random_below(&seed, 100);
        step->opcode = dice < 5                                 ? NIC_PROBE
                       : dice < 12 && last_post != NOTHING      ? NIC_CANCEL
                       : dice < (i / period % 2 == 0 ? 88 : 24) ? NIC_POST
                                                                : NIC_ARRIVE;
        const int64_t wild = step->opcode == NIC_ARRIVE ? 0 : wild_percent;
        struct envelope *const envelope = &step->entry.envelope;
        envelope->context = (int)random_below(&seed, 2);
        envelope->source =
            random_below(&seed, 100) < wild ? MATCH_ANY : (int)random_below(&seed, sources);
        envelope->tag =
            random_below(&seed, 100) < wild ? MATCH_ANY : (int)(random_below(&seed, tags) * stride);
        last_post = step->opcode == NIC_POST ? i : last_post;
        step->receive = (int)larger(0, last_post - random_below(&seed, 60));
        while (step->opcode == NIC_CANCEL && script.steps[step->receive].opcode != NIC_POST)
            step->receive++;
    }
    return script;
}

/* Sets each step's answer. */
static inline void script_play(const struct script *script, const struct match_engine *engine,
                               enum simd simd)
{
    struct matcher matcher;
    bool *const posted = allocate(script->count, sizeof(bool));
    matcher_open(&matcher, engine, simd);
    for (int i = 0; i < script->count; i++) {
        struct step *const step = &script->steps[i];
        struct match_entry *found = NULL;
        if (step->opcode == NIC_PROBE)
            found = matcher_probe(&matcher, step->entry.envelope);
        else if (step->opcode == NIC_POST)
            posted[i] = matcher_post(&matcher, &step->entry, &found) && found == NULL;
        else if (step->opcode == NIC_ARRIVE)
            matcher_arrive(&matcher, &step->entry, &found);
        else if (posted[step->receive])
            matcher_cancel(&matcher, found = &script->steps[step->receive].entry);
        step->answer = step_number(script, found);
        if (found != NULL)
            posted[step->answer] = false;
    }
    matcher_close(&matcher);
    free(posted);
}

#endif
