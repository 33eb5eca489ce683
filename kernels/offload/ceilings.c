#include "kernels/offload/ceilings.h"

#include "common/embed.h"
#include "common/memory.h"
#include "common/numbers.h"

#include <math.h>
#include <stdlib.h>

EMBED_TEXT(ceilings_source, "kernels/offload/ceilings.cl");

enum { CHAINS = 12, ROUNDS = 2048, WIDEST = 8, MAX_ITEMS = 256 };
static const int WIDTHS[CEILING_WIDTHS] = {2, 4, WIDEST};

/* A copy must be long enough to hide its launch, or the peak would be too low. */
struct device_ceilings ceilings_plan(const struct device_facts *facts, double working_bytes)
{
    const double min = (double)(facts->is_cpu ? MEBI : 32 * MEBI);
    const double max = (double)smaller(GIBI, facts->largest_buffer);
    const int64_t unit = (int64_t)2 * 8 * WIDEST * MAX_ITEMS;
    return (struct device_ceilings){
        .copy_bytes = (int64_t)fmin(fmax(working_bytes, min), max) / unit * unit,
        .flop_lanes = (int64_t)WIDEST * MAX_ITEMS * (facts->is_cpu ? 1 : 4) * facts->units,
        .items = facts->max_items >= MAX_ITEMS ? MAX_ITEMS : 64};
}

static int64_t sums_bytes(const struct device_ceilings *it)
{
    return 8 * (it->flop_lanes + (int64_t)CHAINS * WIDEST);
}

int64_t ceilings_memory_bytes(const struct device_ceilings *it)
{
    return it->copy_bytes + sums_bytes(it);
}

double ceilings_flop_count(const struct device_ceilings *it)
{
    return 2.0 * CHAINS * ROUNDS * (double)it->flop_lanes;
}

const char *ceilings_method_name(int method)
{
    return (const char *const[COPY_METHODS]){"double2", "double4", "double8", "driver"}[method];
}

void ceilings_build(struct device_ceilings *it, struct device *device)
{
    it->device = device;
    it->halves = device_allocate(device, it->copy_bytes);
    it->sums = device_allocate(device, sums_bytes(it));
    device_zero(device, it->halves, 0, it->copy_bytes);
    device_zero(device, it->sums, 0, sums_bytes(it));
    for (int method = 0; method < CEILING_WIDTHS; method++) {
        char *const options =
            text_format("-DREAL=%s -DCHAINS=%d -DROUNDS=%d -DFIRST_SUM=%d -w",
                        ceilings_method_name(method), CHAINS, ROUNDS, CHAINS * WIDEST);
        struct device_program *const program =
            device_build(device, (const char *[]){ceilings_source, NULL}, options);
        free(options);
        it->copies[method] = device_kernel(device, program, "copy");
        it->flops[method] = device_kernel(device, program, "flops");
        it->copy_method = it->flop_method = method;
        ceilings_copy(it, 1);
        ceilings_flops(it, 1);
    }
}

static struct device_range range_of(const struct device_ceilings *it, int64_t doubles, int method)
{
    return (struct device_range){{doubles / WIDTHS[method] / it->items, 1, 1}, {it->items, 1, 1}};
}

void ceilings_copy(const struct device_ceilings *it, int64_t times)
{
    const int64_t half = it->copy_bytes / 2;
    for (int64_t i = 0; i < times; i++) {
        if (it->copy_method == CEILING_WIDTHS)
            device_copy(it->device, it->halves, half, 0, half);
        else
            device_launch(it->device, it->copies[it->copy_method],
                          range_of(it, half / 8, it->copy_method),
                          (const struct device_argument[]){DEVICE_ARGUMENT(it->halves), {0}});
    }
    device_finish(it->device);
}

void ceilings_flops(const struct device_ceilings *it, int64_t times)
{
    const double one = 1;
    for (int64_t i = 0; i < times; i++)
        device_launch(
            it->device, it->flops[it->flop_method], range_of(it, it->flop_lanes, it->flop_method),
            (const struct device_argument[]){
                DEVICE_ARGUMENT(it->sums), DEVICE_ARGUMENT(one), DEVICE_ARGUMENT(one), {0}});
    device_finish(it->device);
}
