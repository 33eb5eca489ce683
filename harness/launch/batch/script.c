#include "harness/launch/batch/order.h"

#include "common/memory.h"
#include "common/numbers.h"
#include "common/text.h"
#include "harness/records/provenance.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

double estimate_seconds(const struct params *params)
{
    const double start = params->on == BACKEND_SIMGRID   ? 120
                         : params->on == BACKEND_TESTBED ? 30
                                                         : 5;
    /* Starting takes longer on more nodes, and a test of all pairs takes a round for each node. */
    const double for_size =
        params->on == BACKEND_NATIVE ? (double)params->nodes * (0.25 + params->budget) : 0;
    return (double)params->launches * (start + 15 * params->budget + for_size);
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
    struct arena arena = {0};
    const struct named_texts settings = provenance_environment(&arena, environ);
    FOR_EACH (const struct named_text, setting, settings)
        print_export(out, setting->name, setting->text);
    arena_release(&arena);
}

void script_print(FILE *out, const struct order *order, const struct job *job, const char *program,
                  const char *folder)
{
    fputs(order->modules != NULL ? "#!/bin/bash -l\n" : "#!/bin/bash\n", out);
    order->scheduler->print_directives(out, job);
    print_lines(out, order->scheduler->prefix, job->directives, false);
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
    const struct texts words = order->words;
    int64_t next = 0; /* the options go before any `--` */
    for (; next < words.count && strcmp(words.items[next], "--") != 0; next++)
        print_word(out, " ", words.items[next]);
    if (order->launcher_arguments != NULL)
        print_word(out, " --launcher-args ", order->launcher_arguments);
    FOR_EACH (const struct named_text, tag, order->tags) {
        print_word(out, " --tag ", tag->name);
        print_word(out, "=", tag->text);
    }
    print_word(out, " --resume --out ", folder);
    for (; next < words.count; next++)
        print_word(out, " ", words.items[next]);
    fputc('\n', out);
}
