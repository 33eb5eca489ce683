/* The workers' part in measuring a user's program. They run the probes of its peak just before and
 * just after it; harness/user/program_launch.c starts the program itself in between. */
#include "harness/user/declared.h"

#define PROBE_SAMPLE_SECONDS 5e-3

struct probes {
    struct declared declared;
    struct stream filler;
};

static bool resolve(json_t *params, const struct site *site, struct error *error)
{
    (void)site;
    return param_is(params, "on", "native") || FAIL(error, "a program runs only on=native");
}

/* The timing loop needs a subject. It gets a short arithmetic loop, whose samples nobody keeps. */
static bool connect_ranks(void *state, struct operations *operations, struct error *error)
{
    struct probes *const it = state;
    (void)error;
    it->filler = stream_plan(STREAM_FLOPS, STORES_BEST, it->declared.context->threads, 0);
    operations->subject = stream_operation("filler", &it->filler);
    declared_connect(state, operations);
    for (int i = 0; i < operations->probe_count; i++)
        operations->probes[i].min_sample_seconds = PROBE_SAMPLE_SECONDS;
    return true;
}

static bool verify(void *state, struct findings *findings, struct error *error)
{
    (void)state, (void)findings, (void)error;
    return true;
}

const struct benchmark program_probes = {
    .resolve = resolve,
    .memory_bytes = declared_memory_bytes,
    .prepare = declared_prepare,
    .state_bytes = sizeof(struct probes),
    .connect = connect_ranks,
    .verify = verify,
    .work = declared_work,
    .describe = declared_describe,
    .release = declared_release,
};
