#include "harness/launch/batch/script.h"

#include "common/memory.h"
#include "common/text.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

double estimate_seconds(const json_t *params)
{
    const double start = param_is(params, "on", "simgrid")   ? 120
                         : param_is(params, "on", "testbed") ? 30
                                                             : 5;
    return param_number(params, "launches") * (start + 15 * param_number(params, "budget"));
}

/* Whatever a directive holds, it stays a comment to the shell. */
static void print_lines(FILE *out, const char *prefix, const char *lines, bool are_words)
{
    char *const copy = text_format("%s", lines != NULL ? lines : "");
    for (char *rest = copy; rest != NULL;) {
        const char *const line = strsep(&rest, are_words ? "\r\n \t" : "\r\n");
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

void script_print(FILE *out, const struct order *order, const struct job *job, const char *program,
                  const json_t *words, const char *folder)
{
    fputs(order->modules != NULL ? "#!/bin/bash -l\n" : "#!/bin/bash\n", out);
    order->scheduler->print_directives(out, job);
    print_lines(out, order->scheduler->prefix, order->directives, false);
    fputs("\nset -e\n", out);
    print_lines(out, "module load", order->modules, true);
    char *const here = getcwd(NULL, 0);
    print_word(out, "cd ", here != NULL ? here : ".");
    free(here);
    fputs("\n# With exec, the scheduler's warning reaches headroom. With --resume, a requeued job "
          "goes on.\n",
          out);
    print_word(out, "exec ", program);
    fputs(" run", out);
    for (size_t i = 0; i < json_array_size(words); i++)
        print_word(out, " ", json_string_value(json_array_get(words, i)));
    if (order->launcher_arguments != NULL)
        print_word(out, " --launcher-args ", order->launcher_arguments);
    print_word(out, " --resume --out ", folder);
    fputc('\n', out);
}
