#include "harness/user/program_orders.h"

#include "harness/user/program_case.h"

#include <string.h>

const char *fill_in(const struct filling *it, const char *text, enum fill_mode mode)
{
    return expression_fill_in(it->arena, text, source_variables(it->arena, it->params), mode,
                              it->error);
}

bool fill_in_each(const struct filling *it, struct texts texts, enum fill_mode mode,
                  struct texts *filled)
{
    FOR_EACH_POINTER (const char, text, texts) {
        APPEND(it->arena, filled, fill_in(it, text, mode));
        if (filled->items[filled->count - 1] == NULL)
            return false;
    }
    return true;
}

/* Each rank gets its worker's processors, and the first rank of each host counts the host's events.
 */
static void add_ranks(const struct filling *it, struct rank_bindings ranks,
                      struct wrapper_orders *orders)
{
    struct text_index hosts = {0};
    FOR_EACH (const struct rank_binding, rank, ranks) {
        APPEND(it->arena, &orders->ranks,
               (struct wrapped_rank){.cpus = rank->cpus,
                                     .counts_host = index_find(&hosts, rank->host) < 0});
        index_add(it->arena, &hosts, rank->host);
    }
    orders->rank_count = orders->ranks.count;
    orders->threads = (int)it->params->threads;
    named_text_set(it->arena, &orders->environment, "OMP_NUM_THREADS",
                   arena_format(it->arena, "%d", orders->threads));
    static const struct named_text BINDING[] = {{"OMP_PLACES", "threads"},
                                                {"OMP_PROC_BIND", "close"}};
    for (size_t i = 0; i < sizeof BINDING / sizeof *BINDING; i++) {
        if (orders->threads > 1 && it->params->bind != BIND_LAUNCHER &&
            named_text(it->params->env, BINDING[i].name) == NULL)
            APPEND(it->arena, &orders->environment, BINDING[i]);
    }
}

/* A text that is NULL stays so. */
static bool fill_in_optional(const struct filling *it, const char *text, enum fill_mode mode,
                             const char **filled)
{
    *filled = text != NULL ? fill_in(it, text, mode) : NULL;
    return text == NULL || *filled != NULL;
}

static bool add_patterns(const struct filling *it, struct wrapper_orders *orders)
{
    const struct program *const program = it->params->source->program;
    FOR_EACH (const struct named_text, fact, program->printed) {
        const char *const pattern = fill_in(it, fact->text, FILL_PATTERN);
        if (pattern == NULL)
            return false;
        named_text_set(it->arena, &orders->printed, fact->name, pattern);
    }
    FOR_EACH (const struct metric_rule, rule, program->metrics) {
        struct metric_rule filled = *rule;
        if (!fill_in_optional(it, rule->pattern, FILL_PATTERN, &filled.pattern))
            return false;
        APPEND(it->arena, &orders->metrics, filled);
    }
    return fill_in_optional(it, program->rate != NULL ? program->rate : program->seconds,
                            FILL_PATTERN, &orders->number) &&
           fill_in_optional(it, program->result_file, FILL_TEXT, &orders->result_file) &&
           fill_in_each(it, program->check, FILL_PATTERN, &orders->checks) &&
           fill_in_each(it, program->fail, FILL_PATTERN, &orders->fails);
}

/* An amount whose own unit has a prefix, such as Gflop, needs no scale. */
static enum unit_reading unit_reading_of(const struct source *source)
{
    const struct program *const program = source->program;
    const char *const unit = source->work.of[WORK_UNIT];
    if (program->rate == NULL)
        return program->seconds_scale == 0 ? UNIT_OF_TIME : UNIT_IGNORED;
    return program->rate_scale > 0 || (unit != NULL && strspn(unit, "kKMGTP") > 0) ? UNIT_IGNORED
                                                                                   : UNIT_PLAIN;
}

bool program_orders_make(const struct filling *it, struct rank_bindings ranks, const char *folder,
                         struct wrapper_orders *orders)
{
    const struct params *const params = it->params;
    const struct program *const program = params->source->program;
    *orders =
        (struct wrapper_orders){.working_folder = folder != NULL ? folder : ".",
                                .is_folder_private = program->working_folder == FOLDER_TEMPORARY,
                                .counters = params->counters,
                                .normal_pages = params->pages == PAGES_NORMAL,
                                .is_on_testbed = params->on == BACKEND_TESTBED,
                                .deadline = params->deadline,
                                .unit = unit_reading_of(params->source),
                                .match = program->match};
    add_ranks(it, ranks, orders);
    return program_case_command(it->arena, params, &orders->command, it->error) &&
           program_case_input(it->arena, params, &orders->standard_input, it->error) &&
           add_patterns(it, orders) &&
           program_case_is_unchanged(params, orders->command, it->error) &&
           (orders->standard_input == NULL ||
            program_case_is_unchanged(params, TEXTS(orders->standard_input), it->error));
}
