/* `headroom network NAME [failed=...] [--json] [--draw DIR]` */
#include "harness/cli/commands.h"

#include "common/memory.h"
#include "common/text.h"
#include "harness/cases/grammar.h"
#include "harness/network/facts.h"
#include "harness/network/naming.h"
#include "harness/network/routing.h"
#include "harness/output/figures/wiring.h"

#include <stdlib.h>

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
    json_t *const facts = json_pack("{s:s}", "network", name);
    json_object_update_new(facts, network_facts(network));
    const char *key = NULL;
    const json_t *value = NULL;
    json_object_foreach (facts, key, value) {
        if (options[JSON] == NULL && json_is_integer(value))
            printf("%-17s %lld\n", key, (long long)json_integer_value(value));
    }
    if (options[JSON] != NULL)
        json_print_new(json_incref(facts));
    json_decref(facts);
    return EXIT_FINE;
}

int command_network(const struct catalog *catalog, int count, char **arguments)
{
    (void)catalog;
    const char *options[OPTION_COUNT] = {NULL};
    int first = 0;
    struct error error;
    json_t *keys = NULL;
    if (!options_parse(count, arguments, OPTIONS, options, &first, &error) ||
        !(first < count || FAIL(&error, "network needs a name, such as torus:4x4x4")) ||
        (keys = settings_parse(KEYS, arguments + first + 1, count - first - 1, &error)) == NULL)
        return complain(EXIT_USAGE, "%s", error.text);
    char *const typed = text_format("%s", arguments[first]);
    text_lower(typed);
    char **const words = text_words(typed);
    const char *const name = words[0] != NULL && words[1] == NULL ? words[0] : arguments[first];
    struct network network;
    const int status = network_open(&network, name, param_text(keys, "failed"), 1, &error)
                           ? report(&network, name, options)
                           : complain(EXIT_USAGE, "%s", error.text);
    network_release(&network);
    json_decref(keys);
    free(words);
    free(typed);
    return status;
}
