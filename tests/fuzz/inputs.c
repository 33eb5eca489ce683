/* libFuzzer's entry for the files that users write. The variable PARSER names one of those below.
 */
#include "benchmarks/benchmarks.h"
#include "common/entry.h"
#include "common/memory.h"
#include "common/numbers.h"
#include "harness/cases/cases.h"
#include "harness/import/imported_run.h"
#include "harness/import/rows.h"
#include "harness/launch/batch/order.h"
#include "harness/launch/hosts.h"
#include "harness/user/program_file.h"
#include "harness/user/source.h"
#include "harness/user/user_benchmarks.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define MAX_EXPANDED_CASES 64

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes);

/* The built-in catalog has no room for users' files, so no line can load or start anything. */
static void parse_suite(char *text, struct error *error)
{
    struct sweeps sweeps = {0};
    struct cases cases = {0};
    bool is_cheap = sweeps_from_text(&headroom_catalog, text, "suite", &sweeps, error);
    double count = 0;
    for (int64_t i = 0; i < sweeps.count; i++) {
        count += sweep_case_count(&sweeps.items[i]);
        is_cheap &= json_object_get(sweeps.items[i].values, "on") == NULL; /* it builds a network */
    }
    if (is_cheap && count <= MAX_EXPANDED_CASES)
        cases_expand(&sweeps,
                     &(struct site){.nodes = 4, .cores_per_node = 8, .cache_per_node = 32e6},
                     &cases, error);
    cases_release(&cases);
    sweeps_release(&sweeps);
}

static void parse_hosts(char *text, struct error *error)
{
    json_t *const options = json_object();
    json_decref(hosts_parse(text, "hosts", 0, options, error));
    json_decref(options);
}

static void parse_site(char *text, struct error *error)
{
    const int file = memfd_create("site", 0);
    dprintf(file, "%s", text);
    char *const option = text_format("--site=/proc/self/fd/%d", file);
    char *arguments[] = {"submit", option, NULL};
    struct order order;
    optind = 0;
    order_parse(&order, 2, arguments, &(int){0}, error);
    order_release(&order);
    free(option);
    close(file);
}

static void parse_program(char *text, struct error *error)
{
    json_t *const source = program_file_parse(text, "a.program", error);
    json_t *const params = source_defaults(source);
    json_object_set(params, "source", source);
    source_work(params, &(struct declared_work){0}, error);
    struct catalog catalog = catalog_open(&headroom_catalog);
    if (source != NULL)
        catalog_add(&catalog, source, error);
    catalog_close(&catalog);
    json_decref(params);

    json_t *const words = json_array();
    if (text_split_like_shell(text, words, error))
        json_decref(program_from_command(words, (char *const[]){"n=8..64", NULL}, error));
    json_decref(words);
}

static void parse_import(char *text, struct error *error)
{
    struct catalog catalog = catalog_open(&headroom_catalog);
    json_t *const parts = json_pack("[[], {}, [], []]");
    if (rows_read(text, "file", json_array_get(parts, 0), error))
        imported_run_build(&catalog, json_array_get(parts, 0), json_array_get(parts, 1),
                           json_array_get(parts, 2), json_array_get(parts, 3), error);
    json_decref(parts);
    catalog_close(&catalog);
}

static const struct {
    const char *name;
    void (*parse)(char *text, struct error *error);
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
    char *const text = allocate((int64_t)bytes + 1, 1);
    memcpy(text, data, bytes);
    PARSERS[index].parse(text, &(struct error){""});
    free(text);
    return 0;
}
