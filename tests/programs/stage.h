/* What a scene of tests/programs/coupled.c plays on. */
#ifndef TESTS_PROGRAMS_STAGE_H
#define TESTS_PROGRAMS_STAGE_H

#include "libintercube/intercube.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct stage {
    intercube_program *program;
    intercube_partner *partner;
    int rank, size, others;
    bool is_a;
};

static inline void expect(const struct stage *it, bool good, int line)
{
    if (good)
        return;
    fprintf(stderr, "line %d, rank %d: %s\n", line, it->rank, intercube_error(it->program));
    _Exit(1);
}

#define EXPECT(condition) expect(it, condition, __LINE__)
#define MUST(call) EXPECT((call) == INTERCUBE_OK)
#define REFUSED(call, code, text)                                                                  \
    EXPECT((call) == (code) && strstr(intercube_error(it->program), text) != NULL)

/* In blocking.c. */
void scene_blocking(const struct stage *it);

/* In bridged.c. */
void scene_twins(const struct stage *it);
void scene_stall(const struct stage *it);
void scene_outlive(const struct stage *it);
void scene_rest(const struct stage *it);

/* In lifetimes.c. */
void scene_disagree(const struct stage *it);
void scene_reversed(const struct stage *it);
void scene_visitors(const struct stage *it);
void scene_reconnect(const struct stage *it);
void scene_all_to_all(const struct stage *it);

#endif
