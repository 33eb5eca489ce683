/* `headroom list [BENCHMARK|SUITE]` */
#include "harness/api/catalog.h"
#include "harness/cli/commands.h"
#include "harness/user/user_files.h"

#include <stdio.h>
#include <unistd.h>

static void list_keys(const struct benchmark *benchmark)
{
    printf("%s: %s\n\n  %-15s %-34s %s\n", benchmark->name, benchmark->summary, "key", "default",
           "meaning");
    for (int i = 0; parameter_at(benchmark->keys, i) != NULL; i++) {
        const struct parameter *const key = parameter_at(benchmark->keys, i);
        printf("  %-15s %-34s %s", key->name, key->derived ? key->derived : parameter_fallback(key),
               key->help);
        for (int choice = 0; key->choices != NULL && key->choices[choice] != NULL; choice++)
            printf("%s%s", choice == 0 ? ": " : " | ", key->choices[choice]);
        putchar('\n');
    }
}

static void list_all(const struct catalog *catalog)
{
    puts("Benchmarks (`headroom list NAME` shows the keys of one):");
    for (const struct benchmark *const *entry = catalog->benchmarks; *entry != NULL; entry++)
        printf("  %-11s %s\n", (*entry)->name, (*entry)->summary);
    puts("\nSuites (`headroom list NAME` shows the lines of one):");
    for (const struct suite *suite = catalog->suites; suite->name != NULL; suite++)
        printf("  %-11s %s\n", suite->name, suite->summary);
    puts("\nProgram files, for benchmarks that you build yourself (`headroom list NAME` shows "
         "one):");
    for (const struct suite *program = catalog->programs; program->name != NULL; program++)
        printf("  %-15s %s\n", program->name, program->summary);
}

int command_list(const struct catalog *catalog, int count, char **arguments)
{
    if (count > 2)
        return complain(EXIT_USAGE, "list takes one benchmark or suite, or nothing");
    if (count == 1) {
        list_all(catalog);
        return EXIT_FINE;
    }
    const char *const name = arguments[1];
    const struct suite *const suite = is_user_file(name) && access(name, F_OK) != 0
                                          ? catalog_program(catalog, name)
                                          : catalog_suite(catalog, name);
    struct error error;
    if (suite == NULL && is_user_file(name) && user_file_load(catalog, name, NULL, &error) == NULL)
        return complain(EXIT_USAGE, "%s", error.text);
    const struct benchmark *const benchmark =
        *catalog->added != NULL ? *catalog->added : catalog_benchmark(catalog, name);
    if (benchmark != NULL)
        list_keys(benchmark);
    else if (suite != NULL)
        fputs(suite->text, stdout);
    else
        return complain(EXIT_USAGE, "unknown benchmark or suite '%s'; the nearest is '%s'",
                        arguments[1], catalog_nearest(catalog, arguments[1], true));
    return EXIT_FINE;
}
