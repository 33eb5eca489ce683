#include "harness/launch/batch/order.h"

#include "common/numbers.h"
#include "common/quantity.h"
#include "common/suggest.h"
#include "common/text.h"
#include "harness/api/options.h"
#include "harness/records/provenance.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The options before SITE may also be lines of a site file. */
enum {
    SCHEDULER,
    NODES,
    CORES,
    TIME,
    PARTITION,
    ACCOUNT,
    EXCLUSIVE,
    MODULE,
    DIRECTIVE,
    LAUNCHER_ARGUMENTS,
    MPIEXEC,
    SITE,
    TAG,
    OUT,
    WAIT,
    DRY_RUN,
    OPTION_COUNT
};

static const struct option OPTIONS[OPTION_COUNT + 1] = {
    {"scheduler", required_argument, NULL, 0},
    {"nodes", required_argument, NULL, 0},
    {"cores", required_argument, NULL, 0},
    {"time", required_argument, NULL, 0},
    {"partition", required_argument, NULL, 0},
    {"account", required_argument, NULL, 0},
    {"exclusive", no_argument, NULL, 0},
    {"module", required_argument, NULL, OPTION_REPEATS},
    {"directive", required_argument, NULL, OPTION_REPEATS},
    {"launcher-args", required_argument, NULL, 0},
    {"mpiexec", required_argument, NULL, 0},
    {"site", required_argument, NULL, 0},
    {"tag", required_argument, NULL, OPTION_REPEATS},
    {"out", required_argument, NULL, 0},
    {"wait", no_argument, NULL, 0},
    {"dry-run", no_argument, NULL, 0}};

static bool take_line(struct arena *arena, const char **site, char *line, struct error *error)
{
    char *key = NULL;
    char *value = NULL;
    if (!text_split_setting(line, &key, &value, error))
        return false;
    struct suggestion suggestion = {.typed = key};
    for (int i = 0; i < SITE; i++) {
        suggestion_offer(&suggestion, OPTIONS[i].name);
        if (strcasecmp(suggestion.typed, OPTIONS[i].name) != 0)
            continue;
        if (site[i] != NULL && OPTIONS[i].val != OPTION_REPEATS)
            return FAIL(error, "%s is given twice", OPTIONS[i].name);
        site[i] = site[i] != NULL ? arena_format(arena, "%s\n%s", site[i], value) : value;
        return text_is_utf8(value) || FAIL(error, "it is not UTF-8");
    }
    return FAIL(error, "unknown key '%.80s'; the nearest is '%s'", suggestion.typed,
                suggestion.nearest);
}

/* Gives the file's value to each option that has none. */
static bool read_site(struct arena *arena, const char **options, struct error *error)
{
    const char *site[SITE] = {NULL};
    struct lines lines = {.rest = arena_adopt(arena, text_read_file(options[SITE], error)),
                          .comments_need_space = true};
    if (lines.rest == NULL)
        return false;
    for (char *line = lines_next(&lines); line != NULL; line = lines_next(&lines)) {
        if (!take_line(arena, site, line, error))
            return FAIL(error, "%s:%d: %s", options[SITE], lines.number, error->text);
    }
    for (int i = 0; i < SITE; i++)
        options[i] = options[i] != NULL ? options[i] : site[i];
    return true;
}

/* Reads H:M:S; or after days and a dash, H, H:M or H:M:S, as Slurm does. Returns 0 for anything
 * else. */
static double clock_time_seconds(const char *text)
{
    static const double UNITS[] = {3600, 60, 1};
    char *end = (char *)text;
    const bool has_days = isdigit((unsigned char)*text) && text[strspn(text, "0123456789")] == '-';
    double seconds = has_days ? 24 * 3600 * (double)strtol(text, &end, 10) : 0;
    size_t parts = 0;
    for (end += has_days; isdigit((unsigned char)*end) && parts < COUNT_OF(UNITS); parts++) {
        seconds += UNITS[parts] * (double)strtol(end, &end, 10);
        end += parts + 1 < COUNT_OF(UNITS) && end[0] == ':' && end[1] != '\0';
    }
    return *end == '\0' && parts >= (has_days ? 1 : COUNT_OF(UNITS)) ? seconds : 0;
}

/* A bare number is refused, since it means minutes to Slurm and seconds to PBS. */
static bool parse_time(const char *text, long *seconds, struct error *error)
{
    double value = clock_time_seconds(text);
    if (*text != '\0' && isalpha((unsigned char)text[strlen(text) - 1]) &&
        !parse_seconds(text, &value, error))
        value = 0;
    *seconds = (long)ceil(fmin(value, 1e9));
    return value > 0 ||
           FAIL(error, "write the time '%.80s' like 30m, 2h, 1:30:00 or 1-12:00:00", text);
}

static bool check_word(const char *name, const char *word, struct error *error)
{
    for (const char *letter = word; letter != NULL && *letter != '\0'; letter++) {
        if (!isalnum((unsigned char)*letter) && strchr("_-.,@+:/#", *letter) == NULL)
            return FAIL(error, "the %s '%.80s' may hold only letters, digits and _ - . , @ + : / #",
                        name, word);
    }
    return true;
}

static bool parse_counts(struct arena *arena, const char *name, const char *text,
                         struct values *counts, struct error *error)
{
    const struct parameter key = {name, KIND_COUNT, ROLE_WORK, .min = 1, .max = MEBI};
    return parameter_parse(arena, &key, text, counts, error) ||
           FAIL(error, "--%s: %s", name, error->text);
}

static bool interpret(struct arena *arena, struct order *order, const char *const *options,
                      struct error *error)
{
    static const struct scheduler *const SCHEDULERS[] = {&slurm_scheduler, &pbs_scheduler,
                                                         &flux_scheduler};
    const char *const names[] = {SCHEDULERS[0]->name, SCHEDULERS[1]->name, SCHEDULERS[2]->name,
                                 NULL};
    const bool flagged = options[EXCLUSIVE] != NULL && *options[EXCLUSIVE] == '\0';
    int scheduler = 0;
    int exclusive = 0;
    if (options[SCHEDULER] == NULL)
        return FAIL(error, "submit needs --scheduler slurm, pbs or flux");
    struct values cores = {0};
    const bool good =
        option_choice("scheduler", options[SCHEDULER], names, &scheduler, error) &&
        option_choice("exclusive", flagged ? "yes" : options[EXCLUSIVE],
                      (const char *const[]){"no", "yes", NULL}, &exclusive, error) &&
        parse_counts(arena, "nodes", options[NODES] ? options[NODES] : "1", &order->node_counts,
                     error) &&
        (options[CORES] == NULL || parse_counts(arena, "cores", options[CORES], &cores, error)) &&
        (cores.count <= 1 || FAIL(error, "--cores takes one number")) &&
        (options[TIME] == NULL || parse_time(options[TIME], &order->job.seconds, error)) &&
        check_word("partition", options[PARTITION], error) &&
        check_word("account", options[ACCOUNT], error);
    order->scheduler = SCHEDULERS[scheduler];
    order->job.cores = cores.count > 0 ? cores.items[0].integer : 0;
    order->job.exclusive = exclusive;
    return good &&
           (order->scheduler->complete == NULL || order->scheduler->complete(&order->job, error));
}

bool order_parse(struct arena *arena, struct order *order, int count, char **arguments,
                 struct error *error)
{
    const char *options[OPTION_COUNT] = {NULL};
    int first = 0;
    const bool parsed =
        options_parse(options_end(count, arguments), arguments, OPTIONS, options, &first, error);
    for (int i = 0; i < OPTION_COUNT; i++) {
        if (OPTIONS[i].val == OPTION_REPEATS)
            arena_adopt(arena, (char *)options[i]);
    }
    if (!parsed || (options[SITE] != NULL && !read_site(arena, options, error)))
        return false;
    *order = (struct order){
        .job = {.partition = options[PARTITION],
                .account = options[ACCOUNT],
                .directives = options[DIRECTIVE]},
        .modules = options[MODULE],
        .out = options[OUT],
        .mpiexec = options[MPIEXEC],
        .launcher_arguments = options[LAUNCHER_ARGUMENTS],
        .waits = options[WAIT] != NULL,
        .is_dry = options[DRY_RUN] != NULL,
        .words = {.items = (const char **)arguments + first, .count = count - first}};
    return provenance_tags(arena, options[TAG], &order->tags, error) &&
           interpret(arena, order, options, error);
}
