#include "benchmarks/mpi/guidelines.h"

#include "benchmarks/mpi/keys.h"

/* A part's bytes, from the operation's bytes and the number of ranks. */
enum scale { SAME, TIMES_RANKS, OVER_RANKS };

static const struct guideline {
    const char *op;
    struct part {
        const char *op;
        enum scale scale;
    } parts[2];
} GUIDELINES[] = {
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

static json_t *part_json(const char *op, int64_t bytes)
{
    return json_pack("{s:{s:s}, s:{s:I}}", "equal", "op", op, "at_least", "bytes",
                     (json_int_t)bytes);
}

json_t *guidelines_of(const json_t *params)
{
    const struct mpi_operation *const operation = mpi_operation_of(params);
    const char *const op = param_text(params, "op");
    const int64_t bytes = param_integer(params, "bytes");
    const int64_t ranks = param_integer(params, "ranks");
    json_t *const ways = json_array();
    if (bytes == 0 || operation->is_atomic)
        return ways;
    for (const struct guideline *it = GUIDELINES; it < GUIDELINES + COUNT_OF(GUIDELINES); it++) {
        json_t *const parts = json_array();
        for (int i = 0; i < 2 && it->parts[i].op != NULL && param_is(params, "op", it->op); i++) {
            const enum scale scale = it->parts[i].scale;
            json_array_append_new(parts, part_json(it->parts[i].op, scale == SAME ? bytes
                                                                    : scale == TIMES_RANKS
                                                                        ? bytes * ranks
                                                                        : divide_up(bytes, ranks)));
        }
        if (json_array_size(parts) > 0)
            json_array_append(ways, parts);
        json_decref(parts);
    }
    /* A message is no slower than a larger one, nor than its two halves. */
    json_array_append_new(ways, json_pack("[o]", part_json(op, bytes + 1)));
    json_array_append_new(ways, json_pack("[o, o]", part_json(op, divide_up(bytes, 2)),
                                          part_json(op, divide_up(bytes, 2))));
    return ways;
}
