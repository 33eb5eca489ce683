#include "harness/launch/batch/script.h"

#include "common/memory.h"
#include "common/numbers.h"
#include "common/text.h"
#include "harness/records/provenance.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

double estimate_seconds(const json_t *params)
{
    const double start = param_is(params, "on", "simgrid")   ? 120
                         : param_is(params, "on", "testbed") ? 30
                                                             : 5;
    const double budget = param_number(params, "budget");
    /* Starting takes longer on more nodes, and a test of all pairs takes a round for each node. */
    const double for_size =
        param_is(params, "on", "native") ? param_number(params, "nodes") * (0.25 + budget) : 0;
    return param_number(params, "launches") * (start + 15 * budget + for_size);
}

/* Whatever a directive holds, it stays a comment to the shell. */
static void print_lines(FILE *out, const char *prefix, const char *lines, bool are_words)
{
    char *const copy = text_format("%s", lines != NULL ? lines : "");
    for (char *rest = copy; rest != NULL;) {
        const char *const line = strsep(&rest, are_words ? "\r\n \t,\"'" : "\r\n");
        if (*line == '\0')
            continue;
        fprintf(out, "%s ", prefix);
        if (are_words)
            text_print_for_shell(out, line);
        fprintf(out, "%s\n", are_words ? "" : line);
    }
    free(copy);
}

static void print_word(FILE *out, const char *before, const char *word)
{
    fputs(before, out);
    text_print_for_shell(out, word);
}

static void print_export(FILE *out, const char *name, const char *value)
{
    if (value == NULL ||
        name[strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_")] !=
            '\0')
        return;
    fprintf(out, "export %s", name);
    print_word(out, "=", value);
    fputc('\n', out);
}

static void print_environment(FILE *out)
{
    static const char *const NAMES[] = {"PATH", "LD_LIBRARY_PATH", "MPIEXEC"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        print_export(out, NAMES[i], getenv(NAMES[i]));
    json_t *const settings = provenance_environment(environ);
    const char *name = NULL;
    const json_t *value = NULL;
    json_object_foreach (settings, name, value)
        print_export(out, name, json_string_value(value));
    json_decref(settings);
}

void script_print(FILE *out, const struct order *order, const struct job *job, const char *program,
                  const json_t *words, const char *folder)
{
    fputs(order->modules != NULL ? "#!/bin/bash -l\n" : "#!/bin/bash\n", out);
    order->scheduler->print_directives(out, job);
    print_lines(out, order->scheduler->prefix, order->directives, false);
    fputs("\nset -e\n", out);
    if (!order->scheduler->passes_environment)
        print_environment(out);
    print_lines(out, "module load", order->modules, true);
    print_export(out, "MPIEXEC", order->mpiexec);
    char *const here = getcwd(NULL, 0);
    print_word(out, "cd ", here != NULL ? here : ".");
    free(here);
    fputs("\n# With exec, the scheduler's warning reaches headroom. With --resume, a requeued job "
          "goes on.\n",
          out);
    print_word(out, "exec ", program);
    fputs(" run", out);
    size_t next = 0; /* the options go before any `--` */
    for (; next < json_array_size(words) &&
           strcmp(json_string_value(json_array_get(words, next)), "--") != 0;
         next++)
        print_word(out, " ", json_string_value(json_array_get(words, next)));
    if (order->launcher_arguments != NULL)
        print_word(out, " --launcher-args ", order->launcher_arguments);
    const char *name = NULL;
    const json_t *value = NULL;
    json_object_foreach (order->tags, name, value) {
        print_word(out, " --tag ", name);
        print_word(out, "=", json_string_value(value));
    }
    print_word(out, " --resume --out ", folder);
    for (; next < json_array_size(words); next++)
        print_word(out, " ", json_string_value(json_array_get(words, next)));
    fputc('\n', out);
}
