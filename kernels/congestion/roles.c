#include "kernels/congestion/roles.h"

#include "common/memory.h"
#include "common/numbers.h"

int *shuffled_numbers(int count, uint64_t seed)
{
    int *const numbers = allocate(count, sizeof *numbers);
    for (int i = 0; i < count; i++) {
        const int64_t other = random_below(&seed, i + 1);
        numbers[i] = numbers[other];
        numbers[other] = i;
    }
    return numbers;
}

enum node_role role_at(int place, int nodes)
{
    const int canaries = (int)divide_up(nodes, 5);
    return place < canaries ? NODE_CANARY : (enum node_role)((place - canaries) % CONGESTORS);
}
