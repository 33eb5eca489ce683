#include "harness/launch/turn.h"

#include "common/json_file.h"
#include "common/text.h"

#include <stdlib.h>
#include <unistd.h>

static const struct codec_field TURN_FIELDS[] = {{FIELD(struct turn, notes), .is_required = true},
                                                 {FIELD(struct turn, baton)},
                                                 {FIELD(struct turn, skips_probes)},
                                                 {FIELD(struct turn, wants_profile)},
                                                 {0}};
const struct codec TURN_CODEC = STRUCT_CODEC(struct turn, TURN_FIELDS);

static const struct codec_field FACTS_FIELDS[] = {
    {FIELD(struct side_facts, program), .is_required = true},
    {FIELD(struct side_facts, working_folder), .is_required = true},
    {FIELD(struct side_facts, search_paths), .is_required = true},
    {0}};
const struct codec SIDE_FACTS_CODEC = STRUCT_CODEC(struct side_facts, FACTS_FIELDS);

bool turn_take(struct arena *arena, const char *folder, const char *program, struct turn *turn,
               struct error *error)
{
    if (access(arena_format(arena, "%s/" TURN_FILE, folder), F_OK) != 0)
        return true;
    struct texts values = {0};
    const struct texts names = TEXTS("PATH", "LD_LIBRARY_PATH", "LD_PRELOAD", "PYTHONPATH");
    FOR_EACH_POINTER (const char, name, names)
        APPEND(arena, &values, text_or_empty(getenv(name)));
    const struct side_facts facts = {program, text_or_empty(arena_adopt(arena, getcwd(NULL, 0))),
                                     texts_join(arena, values, "\n")};
    return json_file_read(folder, TURN_FILE, &TURN_CODEC, arena, turn, error) &&
           json_file_write(turn->notes, SIDE_FILE, &SIDE_FACTS_CODEC, &facts, error);
}
