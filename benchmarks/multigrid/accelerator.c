#include "benchmarks/multigrid/accelerator.h"

#include "common/device_choice.h"
#include "common/memory.h"
#include "common/quantity.h"
#include "common/text.h"

#include <stdlib.h>

/* The ranks of a host that see the same devices work out one assignment, and each takes its own. */
static void take_nearest(struct accelerator *it, const struct device_facts *list, int devices)
{
    const struct context *const context = it->context;
    int *const processors = allocate(context->members_on_host, sizeof *processors);
    int ranks = 0;
    int own = 0;
    for (int i = 0; i < context->members_on_host; i++) {
        own = i == context->place_on_host ? ranks : own;
        if (context->devices_on_host[i] == context->devices_on_host[context->place_on_host])
            processors[ranks++] = context->processors_on_host[i];
    }
    bool *const near = allocate((int64_t)ranks * devices, sizeof *near);
    int *const assigned = allocate(ranks, sizeof *assigned);
    for (int i = 0; i < ranks * devices; i++)
        near[i] = machine_is_near(context->machine, list[i % devices].bus, processors[i / devices]);
    devices_deal(ranks, devices, near, assigned);
    it->facts = list[assigned[own]];
    for (int rank = 0; rank < ranks; rank++)
        it->ranks_on_device += assigned[rank] == assigned[own];
    free(processors);
    free(near);
    free(assigned);
}

bool accelerator_choose(struct accelerator *it, const struct context *context, double working_bytes,
                        struct error *error)
{
    struct device_facts list[MAX_DEVICES];
    *it = (struct accelerator){context, .working_bytes = working_bytes};
    const int listed = device_list(list, error);
    const int usable = listed > 0 ? devices_keep_usable(list, listed, error) : 0;
    if (usable == 0)
        return false;
    take_nearest(it, list, usable);
    it->ceilings = ceilings_plan(&it->facts, working_bytes / team_size(context->team));
    return true;
}

bool accelerator_open(struct accelerator *it, int64_t bytes, struct error *error)
{
    const double all = (double)(bytes + ceilings_memory_bytes(&it->ceilings)) * it->ranks_on_device;
    if (all > (double)it->facts.memory_bytes)
        return FAIL(error, "it needs %s of device memory, and %s has %s", format_bytes(all).text,
                    it->facts.name, format_bytes((double)it->facts.memory_bytes).text);
    if (bytes > it->facts.largest_buffer)
        return FAIL(
            error,
            "a rank needs %s of device memory in one piece, and %s allows %s: use more ranks",
            format_bytes((double)bytes).text, it->facts.name,
            format_bytes((double)it->facts.largest_buffer).text);
    it->device = device_open(&it->facts);
    return device_is_sound(it->device, error);
}

bool accelerator_is_sound(const struct accelerator *it, struct error *error)
{
    if (device_build_log(it->device) != NULL)
        fputs(device_build_log(it->device), stderr);
    return device_is_sound(it->device, error);
}

static const char *choose_copy(void *state, int candidate)
{
    return ceilings_method_name(((struct device_ceilings *)state)->copy_method = candidate);
}

static const char *choose_flops(void *state, int candidate)
{
    return ceilings_method_name(((struct device_ceilings *)state)->flop_method = candidate);
}

static bool run_copy(void *state, int64_t iterations, struct error *error)
{
    const struct device_ceilings *const ceilings = state;
    ceilings_copy(ceilings, iterations);
    return device_is_sound(ceilings->device, error);
}

static bool run_flops(void *state, int64_t iterations, struct error *error)
{
    const struct device_ceilings *const ceilings = state;
    ceilings_flops(ceilings, iterations);
    return device_is_sound(ceilings->device, error);
}

struct ceilings accelerator_ceilings(struct accelerator *it)
{
    struct team *const team = it->context->team;
    struct device_ceilings *const own = &it->ceilings;
    const double ranks = team_size(team);
    const bool in_processors_cache = fits_in_cache(it->context, it->working_bytes);
    ceilings_build(own, it->device);
    return (struct ceilings){.copy = {.name = "copy",
                                      .state = own,
                                      .candidates = COPY_METHODS,
                                      .choose = choose_copy,
                                      .run = run_copy},
                             .flops = {.name = "flops",
                                       .state = own,
                                       .candidates = CEILING_WIDTHS,
                                       .choose = choose_flops,
                                       .run = run_flops},
                             .copy_bytes = team_sum(team, (double)own->copy_bytes) / ranks,
                             .flop_count = team_sum(team, ceilings_flop_count(own)) / ranks,
                             .in_cache = it->facts.is_cpu ? in_processors_cache
                                                          : own->copy_bytes * it->ranks_on_device <=
                                                                it->facts.cache_bytes};
}

void accelerator_describe(const struct accelerator *it, struct findings *findings)
{
    struct team *const team = it->context->team;
    const bool any_cpu = team_max(team, it->facts.is_cpu) > 0;
    const double ranks_on_device = team_max(team, it->ranks_on_device);
    json_t *const other = json_pack(
        "{s:o, s:o, s:b, s:i, s:I}", "platform", text_json(it->facts.platform), "driver",
        text_json(it->facts.driver), "is_cpu", it->facts.is_cpu, "ranks", (int)ranks_on_device,
        "host_bytes", (json_int_t)team_sum(team, it->crossed_bytes));
    findings->details.device =
        NEW(findings->arena, struct device_details, arena_text(findings->arena, it->facts.name),
            carry(findings->arena, other));
    if (any_cpu)
        findings_warn(findings, WARNING_DEVICE, "its OpenCL device is a CPU, not an accelerator");
    else if (ranks_on_device > 1)
        findings_warn(findings, WARNING_DEVICE,
                      "%.0f ranks share a device: set ranks_per_node to the number of devices",
                      ranks_on_device);
}

void accelerator_release(struct accelerator *it)
{
    device_close(it->device);
}
