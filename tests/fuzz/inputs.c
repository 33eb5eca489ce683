/* libFuzzer's entry for the files that users write. The variable PARSER names one of those below.
 */
#include "benchmarks/benchmarks.h"
#include "common/memory.h"
#include "common/numbers.h"
#include "harness/cases/cases.h"
#include "harness/import/imported_run.h"
#include "harness/launch/batch/order.h"
#include "harness/launch/hosts.h"
#include "harness/user/program_file.h"
#include "harness/user/user_benchmarks.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define MAX_EXPANDED_CASES 64

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes);

/* The built-in catalog has no room for users' files, so no line can load or start anything. */
static void parse_suite(struct arena *arena, char *text, struct error *error)
{
    struct sweeps sweeps = {0};
    bool is_cheap = sweeps_from_text(arena, &headroom_catalog, text, "suite", &sweeps, error);
    double count = 0;
    FOR_EACH (const struct sweep, sweep, sweeps) {
        count += sweep_case_count(sweep);
        is_cheap &= sweep_values(sweep, "on").count == 0; /* it builds a network */
    }
    if (is_cheap && count <= MAX_EXPANDED_CASES)
        cases_expand(arena, sweeps,
                     &(struct site){.nodes = 4, .cores_per_node = 8, .cache_per_node = 32e6},
                     &(struct cases){0}, error);
}

static void parse_hosts(struct arena *arena, char *text, struct error *error)
{
    hosts_parse(arena, text, "hosts", 0, &(struct hosts){0}, error);
}

static void parse_site(struct arena *arena, char *text, struct error *error)
{
    const int file = memfd_create("site", 0);
    dprintf(file, "%s", text);
    char *arguments[] = {"submit", arena_format(arena, "--site=/proc/self/fd/%d", file), NULL};
    optind = 0;
    order_parse(arena, &(struct order){0}, 2, arguments, error);
    close(file);
}

static void parse_program(struct arena *arena, char *text, struct error *error)
{
    struct catalog catalog = catalog_open(&headroom_catalog);
    struct source *const source = program_file_parse(catalog.arena, text, "a.program", error);
    const struct benchmark *const added =
        source != NULL ? catalog_add(&catalog, source, error) : NULL;
    if (added != NULL) {
        struct params params = params_defaults(arena, added->keys);
        params.source = source;
        params.ranks = params.threads = params.nodes = params.ranks_per_node = 1;
        source_work(&params, &(struct declared_work){0}, error);
    }
    catalog_close(&catalog);

    struct texts words = {0};
    if (text_split_like_shell(arena, text, &words, error))
        program_from_command(arena, words, TEXTS("n=8..64"), (struct texts){0}, error);
}

static void parse_import(struct arena *arena, char *text, struct error *error)
{
    struct catalog catalog = catalog_open(&headroom_catalog);
    struct rows rows = {0};
    if (rows_read(arena, text, &(struct tool_file){.name = "reduce_scatter"}, &rows, error))
        imported_run_build(arena, &catalog, rows, (struct named_texts){0}, &(struct case_specs){0},
                           error);
    catalog_close(&catalog);
}

static const struct {
    const char *name;
    void (*parse)(struct arena *arena, char *text, struct error *error);
} PARSERS[] = {{"suite", parse_suite},
               {"hosts", parse_hosts},
               {"site", parse_site},
               {"program", parse_program},
               {"import", parse_import}};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    const char *const name = getenv("PARSER");
    size_t index = 0;
    while (index < COUNT_OF(PARSERS) && (name == NULL || strcmp(PARSERS[index].name, name) != 0))
        index++;
    if (index == COUNT_OF(PARSERS))
        abort();
    struct arena arena = {0};
    char *const text = allocate((int64_t)bytes + 1, 1); /* on the heap, where overruns are seen */
    memcpy(text, data, bytes);
    PARSERS[index].parse(&arena, text, &(struct error){""});
    arena_release(&arena);
    free(text);
    return 0;
}
