#include "benchmarks/mpi/keys.h"

#include "benchmarks/messages.h"
#include "kernels/operations/operations.h"

#include <limits.h>

static const char *const MODES[] = {"blocking", "nonblocking", "persistent", NULL};
/* After auto, these are in the order of enum element_type. */
static const char *const TYPES[] = {"auto",  "char",   "int",     "long",
                                    "float", "double", "strided", NULL};
static const char *const REDUCTIONS[] = {"sum", "max", "min", NULL};
static const char *const SYNCS[] = {"flush", "lock", "fence", "post_start", NULL};

const struct parameter MPI_KEYS[] = {
    {"op", KIND_CHOICE, ROLE_WORK, .choices = OPERATION_NAMES,
     .value_words = VALUE_WORDS({"bcast", "broadcast"}, {"rate", "message rate"}),
     .help = "the MPI operation"},
    {"bytes", KIND_BYTES, ROLE_SIZE, "8", .max = GIBI,
     .help = "the bytes that go from one rank to one other"},
    DATA_KEY,
    {"mode", KIND_CHOICE, ROLE_WORK, .choices = MODES, .quiet_default = true,
     .help = "the form of the MPI calls"},
    {"type", KIND_CHOICE, ROLE_WORK, .choices = TYPES, .quiet_default = true,
     .help = "the datatype; strided is every second double"},
    {"reduction", KIND_CHOICE, ROLE_WORK, .choices = REDUCTIONS, .quiet_default = true,
     .help = "how numbers are combined"},
    {"counts", KIND_CHOICE, ROLE_WORK, .choices = CHOICES("even", "skewed"), .quiet_default = true,
     .help = "the blocks' sizes, where they may differ"},
    {"root", KIND_CHOICE, ROLE_WORK, .choices = CHOICES("fixed", "rotating"), .quiet_default = true,
     .help = "rank 0, or the next rank in each call"},
    {"window", KIND_COUNT, ROLE_WORK, "64", .min = 1, .max = 65536, .quiet_default = true,
     .help = "the messages or partitions that are in flight together"},
    {"sync", KIND_CHOICE, ROLE_WORK, .choices = SYNCS, .quiet_default = true,
     .help = "how a one-sided call is completed"},
    {.name = NULL},
};

const struct mpi_operation *mpi_operation_of(const struct params *params)
{
    return &OPERATIONS[param_choice(params, "op", OPERATION_NAMES)];
}

static enum element_type type_of(const struct params *params)
{
    const struct mpi_operation *const operation = mpi_operation_of(params);
    if (!param_is(params, "type", "auto"))
        return (enum element_type)(param_choice(params, "type", TYPES) - 1);
    return operation->is_atomic ? TYPE_LONG : operation->reduces ? TYPE_FLOAT : TYPE_CHAR;
}

struct mpi_call mpi_call_of(const struct params *params)
{
    return (struct mpi_call){.operation = mpi_operation_of(params),
                             .bytes = (int)param_integer(params, "bytes"),
                             .type = type_of(params),
                             .reduction =
                                 (enum reduction)param_choice(params, "reduction", REDUCTIONS),
                             .mode = (enum call_mode)param_choice(params, "mode", MODES),
                             .sync = (enum window_sync)param_choice(params, "sync", SYNCS),
                             .window_messages = (int)param_integer(params, "window"),
                             .is_skewed = param_is(params, "counts", "skewed"),
                             .rotates_root = param_is(params, "root", "rotating"),
                             .data = data_state_of(params)};
}

static void drop_meaningless_keys(struct params *params)
{
    const struct mpi_operation *const operation = mpi_operation_of(params);
    const bool has_data = operation->sources != FROM_NOBODY;
    const struct {
        const char *name;
        bool is_meant;
    } keys[] = {{"data", has_data},
                {"type", has_data},
                {"reduction", operation->reduces},
                {"counts", operation->counts_vary},
                {"root", call_has_root(operation)},
                {"window", operation->windowed},
                {"sync", operation->family == FAMILY_ONE_SIDED}};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (!keys[i].is_meant)
            param_set(params, keys[i].name,
                      parameter_default(parameter_named(MPI_KEYS, keys[i].name)));
    }
    if (!has_data)
        param_set(params, "bytes", NO_VALUE);
    if (operation->family == FAMILY_START) /* it is over before any counter could start */
        params->counters = "none";
    if (operation->is_atomic)
        param_set(params, "bytes", integer_value(element_bytes(type_of(params))));
}

static bool check_mode(const struct mpi_call *call, struct error *error)
{
    const struct mpi_operation *const operation = call->operation;
    const bool is_persistent = call->mode == MODE_PERSISTENT || operation->partitioned;
    if (call->mode != MODE_BLOCKING &&
        (operation->family >= FAMILY_ONE_SIDED || operation->partitioned))
        return FAIL(
            error,
            "this operation has no other mode; sync= chooses how a one-sided call completes");
    if (call->mode == MODE_NONBLOCKING && operation->windowed)
        return FAIL(error, "a window of messages is non-blocking already: leave mode out");
    if (!HAS_MPI_4 &&
        (operation->partitioned || (is_persistent && operation->family == FAMILY_COLLECTIVE)))
        return FAIL(error, "this MPI library lacks %s, which came with MPI 4",
                    operation->partitioned ? "partitioned messages" : "persistent collectives");
    return !is_persistent || (call->data != DATA_COLD && !call->rotates_root) ||
           FAIL(error, "a persistent request keeps its buffers and its root, so it cannot have "
                       "data=cold or root=rotating");
}

static bool check_type(const struct mpi_call *call, struct error *error)
{
    const struct mpi_operation *const operation = call->operation;
    const bool is_integer = call->type == TYPE_INT || call->type == TYPE_LONG;
    if (operation->updates && !operation->reduces && !is_integer)
        return FAIL(error, "compare_and_swap needs type=int or type=long");
    if (operation->reduces && call->type == TYPE_CHAR)
        return FAIL(error, "MPI does not reduce type=char");
    if (operation->reduces && call->type == TYPE_STRIDED &&
        (operation->family == FAMILY_COLLECTIVE || operation->is_atomic))
        return FAIL(error, "MPI's own reductions do not take type=strided here");
    return call->bytes % element_bytes(call->type) == 0 ||
           FAIL(error, "its elements are of type=%s, so its bytes must be a multiple of %d",
                TYPES[call->type + 1], element_bytes(call->type));
}

/* MPI takes the blocks' sizes and starts as ints. */
static bool check_counts(const struct mpi_call *call, int64_t ranks, struct error *error)
{
    const int64_t unit = call->operation->starts_in_bytes ? element_extent(call->type) : 1;
    const int64_t total = (int64_t)call_elements(call) * unit * ranks;
    const bool adds_up =
        call->operation->counts_vary || (call->operation->splits && call->operation->reduces);
    return !adds_up || total <= INT_MAX ||
           FAIL(error, "its blocks add up to more than the 2^31 - 1 that MPI can count");
}

bool mpi_settle_keys(struct params *params, struct error *error)
{
    drop_meaningless_keys(params);
    const struct mpi_call call = mpi_call_of(params);
    const int64_t ranks = params->ranks;
    if (ranks < 2)
        return FAIL(error, "it needs two ranks or more");
    if (call.operation->sources == FROM_PARTNER && ranks % 2 != 0)
        return FAIL(error, "its ranks go in pairs, so it needs an even number");
    return check_mode(&call, error) && check_type(&call, error) &&
           check_counts(&call, ranks, error);
}
