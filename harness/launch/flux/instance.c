#include "harness/launch/flux/instance.h"

#include "common/codec.h"
#include "common/process.h"
#include "common/text.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ANSWER_SECONDS 60
#define MAX_ID_DIGITS 6

struct node_contents {
    const char *core;
};
/* Brokers that have the same cores. Each text is a set of ids, such as 0-3,7. */
struct broker_group {
    const char *rank;
    struct node_contents children;
};
struct execution {
    struct broker_groups LIST(struct broker_group) groups;
};
struct resource_set {
    struct execution execution;
};

static const struct codec_field CONTENTS_FIELDS[] = {{FIELD(struct node_contents, core)}, {0}};
static const struct codec_field GROUP_FIELDS[] = {
    {FIELD(struct broker_group, rank), .is_required = true},
    {FIELD_AS(struct broker_group, children,
              CODEC(STRUCT_CODEC(struct node_contents, CONTENTS_FIELDS)))},
    {0}};
static const struct codec_field EXECUTION_FIELDS[] = {
    {FIELD_NAMED("R_lite", struct execution, groups,
                 CODEC(LIST_CODEC(CODEC(STRUCT_CODEC(struct broker_group, GROUP_FIELDS)))))},
    {0}};
static const struct codec_field SET_FIELDS[] = {
    {FIELD_AS(struct resource_set, execution,
              CODEC(STRUCT_CODEC(struct execution, EXECUTION_FIELDS)))},
    {0}};
static const struct codec RESOURCE_SET_CODEC = STRUCT_CODEC(struct resource_set, SET_FIELDS);

struct id_range {
    int first, last;
};
struct id_ranges LIST(struct id_range);

static bool take_id(const char **rest, int *id)
{
    const size_t digits = strspn(*rest, "0123456789");
    *id = (int)strtol(*rest, NULL, 10);
    *rest += digits;
    return digits > 0 && digits <= MAX_ID_DIGITS;
}

/* The ids ascend, and may stand in brackets. NULL is the empty set. */
static bool parse_ids(struct arena *arena, const char *text, struct id_ranges *ranges,
                      struct error *error)
{
    const char *rest = text_or_empty(text);
    int previous = -1;
    for (rest += *rest == '['; *rest != '\0' && strcmp(rest, "]") != 0; rest += *rest == ',') {
        struct id_range range;
        bool good = take_id(&rest, &range.first);
        range.last = range.first;
        if (good && *rest == '-') {
            rest++;
            good = take_id(&rest, &range.last);
        }
        if (!good || range.first <= previous || range.last < range.first)
            return FAIL(error, "'%.80s' is not a set of ids", text);
        previous = range.last;
        APPEND(arena, ranges, range);
    }
    return true;
}

/* Sets the cores of the group's brokers, in an array that has a place for each rank. */
static bool take_group(struct arena *arena, const struct broker_group *group, int *cores_of_rank,
                       int64_t rank_count, struct error *error)
{
    struct id_ranges ranks = {0};
    struct id_ranges cores = {0};
    if (!parse_ids(arena, group->rank, &ranks, error) ||
        !parse_ids(arena, group->children.core, &cores, error))
        return false;
    int count = 0;
    FOR_EACH (const struct id_range, range, cores)
        count += range->last - range->first + 1;
    FOR_EACH (const struct id_range, range, ranks) {
        if (range->last >= rank_count)
            return FAIL(error, "broker %d has no host name", range->last);
        for (int rank = range->first; rank <= range->last; rank++)
            cores_of_rank[rank] = count;
    }
    return true;
}

bool flux_parse_hosts(struct arena *arena, const char *resources, const char *names,
                      struct hosts *hosts, struct error *error)
{
    struct resource_set set = {0};
    *hosts = (struct hosts){0};
    if (!codec_from_text(&RESOURCE_SET_CODEC, arena, resources, &set, error))
        return false;
    char *const *const name_of_rank = arena_adopt(arena, text_words(arena_text(arena, names)));
    int rank_count = 0;
    while (name_of_rank[rank_count] != NULL)
        rank_count++;
    int *const cores_of_rank = arena_allocate(arena, rank_count + 1, sizeof *cores_of_rank);
    FOR_EACH (const struct broker_group, group, set.execution.groups) {
        if (!take_group(arena, group, cores_of_rank, rank_count, error))
            return false;
    }
    for (int rank = 0; rank < rank_count; rank++) {
        if (cores_of_rank[rank] > 0)
            APPEND(
                arena, hosts,
                (struct host){.name = name_of_rank[rank], .broker = {rank, cores_of_rank[rank]}});
    }
    return hosts->count > 0 || FAIL(error, "none of its nodes is up");
}

/* Returns the last line of the answer, since warnings may come first; or NULL. */
static const char *ask(struct arena *arena, struct texts words, struct error *error)
{
    int status = 0;
    const char *const answer =
        arena_adopt(arena, process_capture(words, NULL, ANSWER_SECONDS, &status));
    const char *const last = strrchr(answer, '\n');
    error_set(error, "`%s` failed: %.300s", texts_join(arena, words, " "), answer);
    return status != 0 ? NULL : last != NULL ? last + 1 : answer;
}

/* A task of `flux run` has only its own cores, though it can reach the whole instance. Flux clears
 * Slurm's variables, so where both are set, the Slurm job is the inner one. */
static bool has_instance(const struct allocation *allocation)
{
    return *text_or_empty(getenv("FLUX_URI")) != '\0' && getenv("FLUX_JOB_ID") == NULL &&
           !allocation->is_slurm;
}

/* A host that is not among the instance's keeps a broker without cores. */
static void find_brokers(struct arena *arena, struct hosts *named, struct hosts of_instance)
{
    struct text_index index = {0};
    FOR_EACH (const struct host, host, *named)
        index_add(arena, &index, host->name);
    FOR_EACH (const struct host, host, of_instance) {
        const int64_t place = index_find(&index, host->name);
        if (place >= 0 && named->items[place].broker.cores == 0)
            named->items[place].broker = host->broker;
    }
}

static bool read_instance(struct arena *arena, struct hosts *hosts, struct error *error)
{
    const char *const owner = ask(arena, TEXTS("flux", "getattr", "security.owner"), error);
    /* Another user's instance is the site's own, whose nodes nobody has granted to this run. */
    if (owner == NULL || strtoul(owner, NULL, 10) != getuid())
        return owner != NULL;
    const char *const resources = ask(arena, TEXTS("flux", "resource", "R", "--states=up"), error);
    const char *const names =
        resources != NULL ? ask(arena, TEXTS("flux", "hostlist", "--expand", "instance"), error)
                          : NULL;
    return names != NULL && flux_parse_hosts(arena, resources, names, hosts, error);
}

bool flux_read_allocation(struct arena *arena, struct allocation *allocation, bool has_hostfile,
                          struct error *error)
{
    struct hosts hosts = {0};
    if (has_instance(allocation) && !read_instance(arena, &hosts, error))
        return FAIL(error, "cannot use the Flux instance that FLUX_URI names: %s", error->text);
    if (hosts.count == 0)
        return true;
    if (has_hostfile)
        find_brokers(arena, &allocation->hosts, hosts);
    *allocation = (struct allocation){
        .hosts = has_hostfile ? allocation->hosts : hosts, .is_flux = true, .is_batch_job = true};
    FOR_EACH (const struct host, host, allocation->hosts) {
        const int cores = host->broker.cores;
        if (cores > 0 && (allocation->max_cores == 0 || cores < allocation->max_cores))
            allocation->max_cores = cores;
    }
    return true;
}
