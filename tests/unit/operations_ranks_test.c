#include "tests/unit/ranks.h"

#include "kernels/operations/operations.h"

static void try_operation(const struct mpi_operation *operation, struct group group, int bytes,
                          enum data_state data, uint64_t *seed)
{
    struct mpi_call it = {operation, group, .bytes = bytes, .data = data};
    unsigned char *const out = it.out = allocate(call_bytes(&it, false), 1);
    unsigned char *const in = it.in = allocate(call_bytes(&it, true), 1);
    const int64_t spoilt = random_below(seed, call_bytes(&it, true));
    call_open(&it);
    call_reset(&it);
    assert_int_equal(call_wrong_bytes(&it), call_receives(&it) ? call_bytes(&it, true) : 0);
    group_barrier(&group);
    operation->run(&it);
    group_barrier(&group);
    assert_int_equal(call_wrong_bytes(&it), 0);
    it.in[spoilt] ^= 1;
    assert_int_equal(call_wrong_bytes(&it) > 0, call_receives(&it));
    call_close(&it);
    free(out);
    free(in);
}

TEST(each_check_passes_the_operation_and_sees_a_call_left_out_or_one_wrong_bit)
{
    const struct group world = group_of(MPI_COMM_WORLD, true);
    uint64_t seed = 8;
    for (const struct mpi_operation *each = OPERATIONS; each < OPERATIONS + OPERATION_COUNT;
         each++) {
        if (each->flow == FLOW_NONE || (each->messages > 0 && world.size % 2 != 0))
            continue;
        for (enum data_state data = DATA_REUSED; data <= DATA_FRESH; data++)
            try_operation(each, world, 4 + 4 * (int)random_below(&seed, 100), data, &seed);
    }
}

int main(void)
{
    ranks_start();
    const int failed =
        RUN_TESTS(CASE(each_check_passes_the_operation_and_sees_a_call_left_out_or_one_wrong_bit));
    MPI_Finalize();
    return failed;
}
