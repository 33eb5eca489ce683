#include "benchmarks/mpi/keys.h"

/* A part's bytes, from the operation's bytes and the number of ranks. */
enum scale { SAME, TIMES_RANKS, OVER_RANKS };

static const struct rule {
    const char *op;
    struct part {
        const char *op;
        enum scale scale;
    } parts[2];
} RULES[] = {
    {"gather", {{"allgather", SAME}}},
    {"gather", {{"reduce", TIMES_RANKS}}},
    {"allgather", {{"alltoall", SAME}}},
    {"allgather", {{"allreduce", TIMES_RANKS}}},
    {"allgather", {{"gather", SAME}, {"bcast", TIMES_RANKS}}},
    {"scatter", {{"bcast", TIMES_RANKS}}},
    {"bcast", {{"scatter", OVER_RANKS}, {"allgather", OVER_RANKS}}},
    {"reduce", {{"allreduce", SAME}}},
    {"allreduce", {{"reduce", SAME}, {"bcast", SAME}}},
    {"allreduce", {{"reduce_scatter_block", OVER_RANKS}, {"allgather", OVER_RANKS}}},
    {"reduce_scatter_block", {{"reduce", TIMES_RANKS}, {"scatter", SAME}}},
};

static void add_part(struct arena *arena, struct guideline *way, const char *op, int64_t bytes)
{
    struct guideline_part part = {0};
    named_text_set(arena, &part.equal, "op", op);
    settings_set(arena, &part.at_least, "bytes", integer_value(bytes));
    APPEND(arena, way, part);
}

struct guidelines mpi_guidelines(struct arena *arena, const struct params *params)
{
    const char *const op = param_text(params, "op");
    const int64_t bytes = param_integer(params, "bytes");
    const int64_t scaled[] = {[SAME] = bytes,
                              [TIMES_RANKS] = bytes * params->ranks,
                              [OVER_RANKS] = divide_up(bytes, params->ranks)};
    struct guidelines ways = {.items = NEW(arena, struct guideline, 0)}; /* stored even if empty */
    if (bytes == 0 || mpi_operation_of(params)->is_atomic)
        return ways;
    for (const struct rule *rule = RULES; rule < RULES + COUNT_OF(RULES); rule++) {
        if (!param_is(params, "op", rule->op))
            continue;
        struct guideline way = {0};
        for (int i = 0; i < 2 && rule->parts[i].op != NULL; i++)
            add_part(arena, &way, rule->parts[i].op, scaled[rule->parts[i].scale]);
        APPEND(arena, &ways, way);
    }
    /* A message is no slower than a larger one, nor than its two halves. */
    struct guideline whole = {0};
    struct guideline halves = {0};
    add_part(arena, &whole, op, bytes + 1);
    for (int i = 0; i < 2; i++)
        add_part(arena, &halves, op, divide_up(bytes, 2));
    APPEND(arena, &ways, whole);
    APPEND(arena, &ways, halves);
    return ways;
}
