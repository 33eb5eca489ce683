#include "harness/api/benchmark.h"

#include <assert.h>

double benchmark_size(const struct benchmark *benchmark, const struct params *params)
{
    if (benchmark->presentation.size != NULL)
        return benchmark->presentation.size(params);
    const struct parameter *key = benchmark->keys;
    while (key->name != NULL && key->role != ROLE_SIZE)
        key++;
    return key->name != NULL ? param_number(params, key->name) : 0;
}

void operation_reset(const struct operation *operation)
{
    if (operation->reset != NULL)
        operation->reset(operation->state);
}

int operations_add_probe(struct operations *operations, struct operation probe)
{
    assert(operations->probe_count < MAX_PROBES);
    operations->probes[operations->probe_count] = probe;
    return operations->probe_count++;
}

struct peak *work_peak(struct arena *arena, const struct work *work)
{
    if (work->min_seconds == 0)
        return NULL;
    return NEW(arena, struct peak, work->amount / work->min_seconds, work->limit, work->source,
               work->definition != NULL ? work->definition : FIRST_DEFINITION);
}
