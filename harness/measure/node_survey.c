#include "harness/measure/survey.h"

#include <inttypes.h>
#include <string.h>

void broadcast_value(struct arena *arena, const struct team *team, const struct codec *codec,
                     void *value, int root)
{
    const bool sends = team->group.rank == root;
    char *text = sends ? codec_to_text(arena, codec, value) : NULL;
    int bytes = sends ? (int)strlen(text) + 1 : 0;
    group_broadcast(&team->group, &bytes, sizeof bytes, root);
    text = sends ? text : arena_allocate(arena, bytes, 1);
    group_broadcast(&team->group, text, bytes, root);
    struct error error;
    if (!sends && !codec_from_text(codec, arena, text, value, &error))
        team_abort(team, error.text);
}

struct sighting {
    uint64_t kind;
    int64_t node;
};

struct node_kinds node_survey(struct arena *arena, const struct context *context)
{
    struct team *const team = context->team;
    struct error error;
    struct machine *const machine = machine_open(MACHINE_UNPINNED | MACHINE_WITH_DEVICES, &error);
    if (machine == NULL)
        team_abort(team, error.text);
    struct node_kind own = node_describe(arena, machine, false);
    const struct sighting sighting = {text_hash(codec_to_text(arena, &NODE_KIND_CODEC, &own), 0),
                                      context->node};
    own.topology = machine_describe(arena, machine, true);
    machine_close(machine);
    struct sighting *const all = arena_allocate(arena, team_size(team), sizeof sighting);
    team_gather(team, &sighting, sizeof sighting, all);

    struct node_kinds kinds = {0};
    struct text_index hashes = {0};
    for (int member = 0, node = 0; member < team_size(team); member++) {
        if (all[member].node != node)
            continue;
        const int64_t place =
            index_add(arena, &hashes, arena_format(arena, "%" PRIx64, all[member].kind));
        if (place >= kinds.count) {
            APPEND(arena, &kinds, member == team_member(team) ? own : (struct node_kind){0});
            broadcast_value(arena, team, &NODE_KIND_CODEC, &kinds.items[place], member);
        }
        if (team_member(team) == 0)
            APPEND(arena, &kinds.items[place].hosts, context->node_names[node].text);
        node++;
    }
    return kinds;
}
