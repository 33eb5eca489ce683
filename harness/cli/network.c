/* `headroom network NAME [failed=...] [--json] [--draw DIR]` */
#include "harness/cli/commands.h"

#include "common/json_file.h"
#include "common/numbers.h"
#include "common/text.h"
#include "harness/cases/grammar.h"
#include "harness/network/facts.h"
#include "harness/network/naming.h"
#include "harness/output/figures/wiring.h"

enum { JSON, DRAW, OPTION_COUNT };

static const struct option OPTIONS[OPTION_COUNT + 1] = {
    [JSON] = {"json", no_argument, NULL, 0}, [DRAW] = {"draw", required_argument, NULL, 0}};

static const struct parameter KEYS[] = {{"failed", KIND_WORD, ROLE_CONTROL, .derived = "none",
                                         .accept_word = network_failures_are_valid},
                                        {.name = NULL}};

static int report(struct network *network, const char *name, const char *const *options)
{
    struct error error;
    if (options[DRAW] != NULL && !figure_wiring(options[DRAW], network, name, &error))
        return complain(EXIT_FAILED, "%s", error.text);
    if (network->has_failures)
        network_find_routes(network);
    const struct network_facts facts = network_facts(network);
    const struct network_parts *const parts = &facts.parts;
    struct setting lines[] = {{"network", text_value(name)},
                              {"nodes", integer_value(parts->nodes)},
                              {"switches", integer_value(parts->switches)},
                              {"ports_per_switch", integer_value(parts->ports_per_switch)},
                              {"switch_ports", integer_value(parts->switch_ports)},
                              {"ports_per_node", integer_value(parts->ports_per_node)},
                              {"cables", integer_value(parts->cables)},
                              {"diameter", integer_value(facts.diameter)},
                              {"alltoall_load", integer_value(facts.alltoall_load)},
                              {"bisection", integer_value(facts.bisection)},
                              {"disjoint_routes", integer_value(facts.disjoint_routes)}};
    if (options[JSON] != NULL)
        json_file_print(stdout, &SETTINGS_CODEC,
                        &(struct settings){.items = lines, .count = COUNT_OF(lines)});
    for (size_t i = 1; options[JSON] == NULL && i < COUNT_OF(lines); i++)
        printf("%-17s %lld\n", lines[i].name, (long long)lines[i].value.integer);
    return EXIT_FINE;
}

int command_network(const struct catalog *catalog, int count, char **arguments)
{
    struct arena *const arena = catalog->arena;
    const char *options[OPTION_COUNT] = {NULL};
    int first = 0;
    struct error error;
    struct params keys;
    if (!options_parse(count, arguments, OPTIONS, options, &first, &error) ||
        !(first < count || FAIL(&error, "network needs a name, such as torus:4x4x4")) ||
        !settings_parse(arena, KEYS, arguments + first + 1, count - first - 1, &keys, &error))
        return complain(EXIT_USAGE, "%s", error.text);
    char *const typed = arena_text(arena, arguments[first]);
    text_lower(typed);
    char **const words = arena_adopt(arena, text_words(typed));
    const char *const name = words[0] != NULL && words[1] == NULL ? words[0] : arguments[first];
    struct network network;
    const int status = network_open(&network, name, param_text(&keys, "failed"), 1, &error)
                           ? report(&network, name, options)
                           : complain(EXIT_USAGE, "%s", error.text);
    network_release(&network);
    return status;
}
