#include "harness/user/program_metrics.h"

#include "harness/user/printed_number.h"

#include <math.h>
#include <string.h>

#define MAX_METRICS 64
#define MAX_METRIC_NAME_BYTES 40
#define MAX_UNIT_BYTES 24
#define LETTERS "abcdefghijklmnopqrstuvwxyz_"

static const char *const COMBINATION_NAMES[] = {"",     "min",   "max",  "sum",
                                                "mean", "first", "last", NULL};
static const struct codec COMBINATION_CODEC = ENUM_CODEC(COMBINATION_NAMES);

static const struct codec_field RULE_FIELDS[] = {
    {FIELD(struct metric_rule, pattern), .is_required = true},
    {FIELD(struct metric_rule, unit)},
    {FIELD_AS(struct metric_rule, better, &DIRECTION_CODEC)},
    {FIELD_AS(struct metric_rule, lines, &COMBINATION_CODEC)},
    {FIELD_AS(struct metric_rule, ranks, &COMBINATION_CODEC)},
    {0}};
const struct codec METRIC_RULES_CODEC =
    MAP_CODEC(struct metric_rule, .codec = CODEC(STRUCT_CODEC(struct metric_rule, RULE_FIELDS)));

static const struct codec_field TALLY_FIELDS[] = {{FIELD(struct metric_tally, count)},
                                                  {FIELD(struct metric_tally, value)},
                                                  {FIELD(struct metric_tally, reason)},
                                                  {0}};
const struct codec METRIC_TALLIES_CODEC =
    MAP_CODEC(struct metric_tally, .codec = CODEC(STRUCT_CODEC(struct metric_tally, TALLY_FIELDS)));

/* Sets an enum to the place of the text, from `first` to `last`, among its names. */
static bool choose(struct arena *arena, const char *const *names, unsigned first, unsigned last,
                   const char *text, unsigned *choice, struct error *error)
{
    struct texts offered = {0};
    for (*choice = first; *choice <= last; ++*choice) {
        if (strcasecmp(names[*choice], text) == 0)
            return true;
        APPEND(arena, &offered, names[*choice]);
    }
    return FAIL(error, "it is one of %s, not '%.40s'", texts_join(arena, offered, ", "), text);
}

static bool set_property(struct arena *arena, struct metric_rule *rule, const char *property,
                         const char *text, struct error *error)
{
    if (strcmp(property, "unit") == 0) {
        rule->unit = storable_text(arena, text);
        return (strlen(text) <= MAX_UNIT_BYTES && strpbrk(text, "\t\r\n") == NULL) ||
               FAIL(error, "a unit is one line of at most %d bytes", MAX_UNIT_BYTES);
    }
    if (strcmp(property, "better") == 0) {
        rule->has_direction = true;
        return choose(arena, DIRECTION_NAMES, BETTER_NEITHER, BETTER_HIGHER, text, &rule->better,
                      error);
    }
    if (strcmp(property, "lines") == 0)
        return choose(arena, COMBINATION_NAMES, COMBINE_MIN, COMBINE_LAST, text, &rule->lines,
                      error);
    if (strcmp(property, "ranks") == 0)
        return choose(arena, COMBINATION_NAMES, COMBINE_MIN, COMBINE_MEAN, text, &rule->ranks,
                      error);
    return FAIL(error, "after a metric's name comes .unit, .better, .lines or .ranks");
}

bool metric_rules_set(struct arena *arena, struct metric_rules *rules, const char *field,
                      const char *text, struct error *error)
{
    char *property = arena_text(arena, field);
    const char *const name = strsep(&property, ".");
    if (strspn(name, LETTERS) == 0 || name[strspn(name, LETTERS "0123456789")] != '\0' ||
        strlen(name) > MAX_METRIC_NAME_BYTES)
        return FAIL(error, "a metric's name has up to %d letters, digits and _, and no digit first",
                    MAX_METRIC_NAME_BYTES);
    int64_t place = 0;
    while (place < rules->count && strcmp(rules->items[place].name, name) != 0)
        place++;
    if (place == MAX_METRICS)
        return FAIL(error, "a program has at most %d metrics", MAX_METRICS);
    if (place == rules->count)
        APPEND(arena, rules, (struct metric_rule){.name = name});
    if (property != NULL)
        return set_property(arena, &rules->items[place], property, text, error);
    rules->items[place].pattern = storable_text(arena, text);
    return true;
}

static enum direction direction_of_unit(const char *unit)
{
    if (unit == NULL)
        return BETTER_NEITHER;
    const char *const slash = strrchr(unit, '/');
    return slash != NULL && unit_seconds(slash + 1) > 0 ? BETTER_HIGHER
           : unit_seconds(unit) > 0                     ? BETTER_LOWER
                                                        : BETTER_NEITHER;
}

const struct metric_rule *metric_rules_settle(struct metric_rules rules, enum combination lines)
{
    FOR_EACH (struct metric_rule, rule, rules) {
        if (rule->pattern == NULL)
            return rule;
        if (!rule->has_direction)
            rule->better = direction_of_unit(rule->unit);
        if (rule->lines == COMBINE_UNSAID)
            rule->lines = lines;
        if (rule->ranks == COMBINE_UNSAID)
            rule->ranks = rule->better == BETTER_HIGHER ? COMBINE_MIN : COMBINE_MAX;
    }
    return NULL;
}

struct metric_tally *metric_tally_of(struct arena *arena, struct metric_tallies *tallies,
                                     const char *name)
{
    FOR_EACH (struct metric_tally, tally, *tallies) {
        if (strcmp(tally->name, name) == 0)
            return tally;
    }
    APPEND(arena, tallies, (struct metric_tally){.name = name});
    return &tallies->items[tallies->count - 1];
}

void metric_tally_add(struct metric_tally *tally, enum combination combination, double number)
{
    if (tally->count++ == 0 || combination == COMBINE_LAST)
        tally->value = number;
    else if (combination == COMBINE_MIN || combination == COMBINE_MAX)
        tally->value = (combination == COMBINE_MIN ? fmin : fmax)(tally->value, number);
    else if (combination != COMBINE_FIRST)
        tally->value += number;
}

static double value_of(const struct metric_tally *tally, enum combination combination)
{
    return combination == COMBINE_MEAN ? tally->value / (double)tally->count : tally->value;
}

void metric_tallies_add_rank(struct arena *arena, struct metric_rules rules,
                             struct metric_tallies *ranks, struct metric_tallies lines)
{
    FOR_EACH (const struct metric_rule, rule, rules) {
        const struct metric_tally *const own = metric_tally_of(arena, &lines, rule->name);
        struct metric_tally *const all = metric_tally_of(arena, ranks, rule->name);
        if (all->reason == NULL)
            all->reason = own->reason;
        if (own->count > 0)
            metric_tally_add(all, rule->ranks, value_of(own, rule->lines));
    }
}

struct metrics metrics_of_launch(struct arena *arena, struct metric_rules rules,
                                 struct metric_tallies ranks, struct metric_tallies files)
{
    struct metrics metrics = {0};
    FOR_EACH (const struct metric_rule, rule, rules) {
        const struct metric_tally *const filed = metric_tally_of(arena, &files, rule->name);
        const bool is_filed = filed->count > 0 || filed->reason != NULL;
        const struct metric_tally *const tally =
            is_filed ? filed : metric_tally_of(arena, &ranks, rule->name);
        struct metric metric = {rule->name, NAN, rule->unit, rule->better, tally->reason};
        if (metric.reason == NULL && tally->count == 0)
            metric.reason = arena_format(arena, "no line of the program's output matches '%.200s'",
                                         rule->pattern);
        if (metric.reason == NULL)
            metric.value = value_of(tally, is_filed ? rule->lines : rule->ranks);
        APPEND(arena, &metrics, metric);
    }
    return metrics;
}
