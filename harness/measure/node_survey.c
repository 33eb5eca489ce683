#include "harness/measure/node_survey.h"

#include "common/memory.h"
#include "harness/machine/node.h"

#include <stdlib.h>
#include <string.h>

json_t *json_broadcast(const struct group *group, json_t *value, int root)
{
    char *text = group->rank == root ? json_dumps(value, JSON_COMPACT) : NULL;
    int bytes = text != NULL ? (int)strlen(text) : 0;
    json_decref(value);
    group_broadcast(group, &bytes, sizeof bytes, root);
    text = text != NULL ? text : allocate(bytes, 1);
    group_broadcast(group, text, bytes, root);
    json_t *const shared = json_loadb(text, (size_t)bytes, 0, NULL);
    free(text);
    return shared;
}

struct sighting {
    uint64_t kind;
    int64_t node;
};

json_t *node_survey(const struct context *context)
{
    struct team *const team = context->team;
    struct error error;
    struct machine *const machine = machine_open(MACHINE_UNPINNED | MACHINE_WITH_DEVICES, &error);
    if (machine == NULL)
        team_abort(team, error.text);
    json_t *const description = node_describe(machine);
    const struct sighting own = {json_hash(description), context->node};
    node_start_kind(description, machine);
    machine_close(machine);
    struct sighting *const all = allocate(team_size(team), sizeof own);
    team_gather(team, &own, sizeof own, all);

    json_t *const kinds = json_array();
    json_t *const kind_of_hash = json_object();
    for (int member = 0, node = 0; member < team_size(team); member++) {
        if (all[member].node != node)
            continue;
        char hash[24];
        snprintf(hash, sizeof hash, "%llx", (unsigned long long)all[member].kind);
        if (json_object_get(kind_of_hash, hash) == NULL) {
            json_t *const kind = json_broadcast(&team->group, json_incref(description), member);
            json_object_set(kind_of_hash, hash, kind);
            json_array_append_new(kinds, kind);
        }
        if (team_member(team) == 0)
            json_array_append_new(json_object_get(json_object_get(kind_of_hash, hash), "hosts"),
                                  text_json(context->node_names[node].text));
        node++;
    }
    json_decref(kind_of_hash);
    json_decref(description);
    free(all);
    return kinds;
}
