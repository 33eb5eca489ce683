#include "benchmarks/data_key.h"

/* Of a rank's share of the cache. That is still twice when only half of the ranks are busy. */
#define POOL_FACTOR 4

const char *const DATA_STATES[] = {
    [DATA_REUSED] = "reused", [DATA_FRESH] = "fresh", [DATA_COLD] = "cold", NULL};

enum data_state data_state_of(const json_t *params)
{
    return (enum data_state)param_choice(params, "data", DATA_STATES);
}

int64_t cold_pool_bytes(const struct context *context)
{
    if (data_state_of(context->params) != DATA_COLD)
        return 0;
    return round_up((int64_t)(POOL_FACTOR * context->cache_on_node / context->members_on_node) + 1,
                    MEBI);
}
