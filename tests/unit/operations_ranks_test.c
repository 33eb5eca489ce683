#include "tests/unit/ranks.h"

#include "benchmarks/mpi/keys.h"
#include "kernels/operations/data.h"
#include "kernels/operations/operations.h"
#include "kernels/operations/run.h"

static int64_t payload_bytes(const struct mpi_call *call)
{
    int64_t elements = 0;
    for (int i = 0; i < call->in_blocks.count; i++)
        elements += call->in_blocks.sizes[i];
    return elements * element_bytes(call->type);
}

static void try_call(struct mpi_call it, uint64_t *seed)
{
    unsigned char *const out = it.out = allocate(call_buffer_bytes(&it, false), 1);
    unsigned char *const in = it.in = allocate(call_buffer_bytes(&it, true), 1);
    const uint64_t chance = random_next(seed);
    call_open(&it);
    call_reset(&it);
    /* Without the call, every byte is wrong. The target of an update starts with good numbers. */
    if (call_receives(&it) && !it.operation->updates)
        assert_int_equal(call_wrong_bytes(&it), payload_bytes(&it));
    group_barrier(&it.group);
    call_repeat(&it, &(struct call_runner){.run = call_run, .state = &it, .out = it.out}, 2);
    group_barrier(&it.group);
    assert_int_equal(call_wrong_bytes(&it), 0);
    const int64_t used = payload_bytes(&it) / element_bytes(it.type) * element_extent(it.type);
    if (used > 0) {
        it.in[chance % (uint64_t)used] ^= 1;
        assert_int_equal(call_wrong_bytes(&it), call_receives(&it) || it.operation->fetches);
    }
    call_close(&it);
    free(out);
    free(in);
}

/* These give wrong data or abort in the library itself; docs/benchmarks/mpi.md has the details. */
static bool is_known_defect(const char *name, const struct mpi_call *call)
{
#if defined(MPICH_NUMVERSION) && MPICH_NUMVERSION < 50000000
    return call->mode == MODE_PERSISTENT && call->operation->family == FAMILY_COLLECTIVE &&
           (call->type == TYPE_STRIDED || strcmp(name, "gather") == 0 ||
            strcmp(name, "allgather") == 0 || strcmp(name, "scatter") == 0);
#elif defined(OMPI_MAJOR_VERSION) && OMPI_MAJOR_VERSION < 5
    return strcmp(name, "compare_and_swap") == 0 && call->type == TYPE_LONG;
#else
    return strcmp(name, "partitioned") == 0 && call->type == TYPE_STRIDED;
#endif
}

/* Keys at random, drawn again until the benchmark accepts them. False if it accepts none. */
static bool draw_call(const char *name, const char *mode, struct mpi_call *call, uint64_t *seed)
{
    const struct group world = group_of(MPI_COMM_WORLD, true);
    bool accepted = false;
    for (int attempt = 0; attempt < 50 && !accepted; attempt++) {
        struct arena arena = {0};
        struct params params = params_defaults(&arena, MPI_KEYS);
        for (const struct parameter *key = MPI_KEYS; key->name != NULL; key++) {
            int choices = 0;
            while (key->choices != NULL && key->choices[choices] != NULL)
                choices++;
            if (choices > 0)
                param_set(&params, key->name,
                          text_value(key->choices[random_below(seed, choices)]));
        }
        param_set(&params, "op", text_value(name));
        param_set(&params, "mode", text_value(mode));
        param_set(&params, "window", integer_value(1 + (int64_t)random_below(seed, 5)));
        param_set(&params, "bytes", integer_value(8 * (int64_t)random_below(seed, 40)));
        /* The benchmark wants two ranks, but most operations also work on one. */
        params.ranks = world.size > 1 ? world.size : 3;
        accepted = mpi_settle_keys(&params, &(struct error){0});
        *call = mpi_call_of(&params);
        accepted &= !is_known_defect(name, call);
        arena_release(&arena);
    }
    call->group = world;
    call->pool.bytes = call->data == DATA_COLD ? 4 * KIBI : 0;
    return accepted;
}

TEST(each_check_passes_the_operation_and_sees_a_call_left_out_or_one_wrong_bit)
{
    static const char *const MODES[] = {"blocking", "nonblocking", "persistent"};
    const int ranks = group_of(MPI_COMM_WORLD, true).size;
    uint64_t seed = 8;
    int tried = 0;
    /* With more ranks than cores MPI's blocking calls are slow, so each operation gets one mode. */
    const int rounds = ranks <= 2 ? 12 : 1;
    for (int row = 0; OPERATION_NAMES[row] != NULL; row++) {
        for (int round = 0; round < rounds && OPERATIONS[row].sources != FROM_NOBODY; round++) {
            struct mpi_call call;
            if (!draw_call(OPERATION_NAMES[row], MODES[(row + round + ranks) % 3], &call, &seed) &&
                !draw_call(OPERATION_NAMES[row], MODES[0], &call, &seed))
                continue;
            try_call(call, &seed);
            tried++;
        }
    }
    assert_true(tried >= 20 * rounds);
}

int main(void)
{
    ranks_start();
    const int failed =
        RUN_TESTS(CASE(each_check_passes_the_operation_and_sees_a_call_left_out_or_one_wrong_bit));
    MPI_Finalize();
    return failed;
}
