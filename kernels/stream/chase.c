#include "kernels/stream/chase.h"

struct chase chase_plan(int threads, int64_t bytes)
{
    return (struct chase){.threads = threads,
                          .lines = larger(MIN_CHASE_LINES, bytes / LINE_BYTES / threads)};
}

int64_t chase_memory_bytes(const struct chase *chase)
{
    return (chase->lines + 1) * chase->threads * LINE_BYTES;
}

/* Returns the first line of the cycle. */
static const struct chase_line *build_cycle(struct chase_line *lines, int64_t count, uint64_t seed)
{
    for (int64_t i = 0; i < count; i++) {
        const int64_t other = random_below(&seed, i + 1);
        lines[i].shuffled = lines[other].shuffled;
        lines[other].shuffled = i;
    }
    for (int64_t i = 0; i < count; i++) {
        struct chase_line *const line = &lines[lines[i].shuffled];
        line->place = i;
        line->next = &lines[lines[i + 1 < count ? i + 1 : 0].shuffled];
    }
    return &lines[lines[0].shuffled];
}

void chase_place(struct chase *chase, void *memory)
{
    struct chase_line *const lines = memory;
    chase->lanes = (struct chase_lane *)(lines + chase->lines * chase->threads);
#pragma omp parallel for schedule(static) num_threads(chase->threads)
    for (int thread = 0; thread < chase->threads; thread++)
        chase->lanes[thread].at =
            build_cycle(lines + thread * chase->lines, chase->lines, (uint64_t)thread);
}

void chase_run(struct chase *chase, int64_t loads)
{
#pragma omp parallel for schedule(static) num_threads(chase->threads)
    for (int thread = 0; thread < chase->threads; thread++) {
        const struct chase_line *at = chase->lanes[thread].at;
        for (int64_t i = 0; i < loads; i++)
            at = at->next;
        chase->lanes[thread].at = at;
    }
    chase->loads += loads;
}

int64_t chase_wrong_lanes(const struct chase *chase)
{
    int64_t wrong = 0;
    for (int thread = 0; thread < chase->threads; thread++)
        wrong += chase->lanes[thread].at->place != chase->loads % chase->lines;
    return wrong;
}
