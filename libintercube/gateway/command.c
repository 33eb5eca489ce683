#include "libintercube/gateway/command.h"

#include "common/clock.h"
#include "common/quantity.h"
#include "common/signals.h"
#include "harness/cases/grammar.h"
#include "libintercube/gateway/gateway.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

const char *const NEAR_TRANSPORTS[] = {"tcp", "shm", "fabric", NULL};
const char *const FAR_TRANSPORTS[] = {"shm", "tcp", "fabric", NULL};

bool piece_is_power_of_two(int64_t bytes, struct error *error)
{
    return (bytes & (bytes - 1)) == 0 || FAIL(error, "a piece is a power of two");
}

static const struct parameter KEYS[] = {
    {"near", KIND_CHOICE, ROLE_CONTROL, .choices = NEAR_TRANSPORTS, .qualified = "fabric"},
    {"far", KIND_CHOICE, ROLE_CONTROL, .choices = FAR_TRANSPORTS, .qualified = "fabric"},
    {"near_interface", KIND_NAMES, ROLE_CONTROL, .derived = "any"},
    {"far_interface", KIND_NAMES, ROLE_CONTROL, .derived = "any"},
    PIECE_KEY,
    {"deadline", KIND_SECONDS, ROLE_CONTROL, .derived = "none"},
    {.name = NULL},
};

static void report(const char *text)
{
    complain(0, "%s", text);
}

static int serve(char *const programs[2], const struct params *keys, const char *folder,
                 const char *run)
{
    const struct gateway_settings settings = {
        .sides = {{programs[0], param_text(keys, "near"), param_text(keys, "near_interface")},
                  {programs[1], param_text(keys, "far"), param_text(keys, "far_interface")}},
        .folder = folder,
        .run = run,
        .piece_bytes = param_integer(keys, "piece"),
        .complain = report};
    const double seconds = param_number(keys, "deadline");
    const int signals = signals_open();
    struct error error;
    struct gateway *const gateway = gateway_open(&settings, &error);
    if (gateway == NULL)
        return complain(EXIT_USAGE, "%s", error.text);
    fprintf(stderr, "gateway: joining %s over %s to %s over %s\n", settings.sides[0].program,
            settings.sides[0].transport, settings.sides[1].program, settings.sides[1].transport);
    gateway_serve(gateway, signals, seconds > 0 ? clock_seconds() + seconds : INFINITY);
    const struct gateway_totals totals = gateway_totals(gateway);
    gateway_close(gateway);
    printf("connections=%lld bytes=%lld refused=%lld cpu_seconds=%.3f\n", (long long)totals.pairs,
           (long long)totals.bytes, (long long)totals.refused, clock_cpu_seconds());
    return signals_pending() != 0 ? EXIT_SIGNAL + signals_pending() : EXIT_FINE;
}

int command_gateway(const struct catalog *catalog, int count, char **arguments)
{
    (void)catalog;
    enum { FOLDER, RUN, OPTION_COUNT };
    static const struct option OPTIONS[OPTION_COUNT + 1] = {
        [FOLDER] = {"folder", required_argument, NULL, 0},
        [RUN] = {"run", required_argument, NULL, 0}};
    const char *options[OPTION_COUNT] = {NULL};
    int first = 0;
    struct error error;
    if (!options_parse(count, arguments, OPTIONS, options, &first, &error))
        return complain(EXIT_USAGE, "%s", error.text);
    char **const names = arguments + first;
    if (count - first < 2 || strchr(names[0], '=') != NULL || strchr(names[1], '=') != NULL)
        return complain(EXIT_USAGE, "gateway needs the names of two programs first, as in "
                                    "`headroom gateway ocean air near=tcp far=shm`");
    struct arena arena = {0};
    struct params keys;
    const int status = settings_parse(&arena, KEYS, names + 2, count - first - 2, &keys, &error)
                           ? serve(names, &keys, options[FOLDER], options[RUN])
                           : complain(EXIT_USAGE, "%s", error.text);
    arena_release(&arena);
    return status;
}
