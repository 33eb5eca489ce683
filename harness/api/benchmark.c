#include "harness/api/benchmark.h"

#include "common/numbers.h"
#include "common/suggest.h"

#include <assert.h>
#include <strings.h>

const struct benchmark *catalog_benchmark(const struct catalog *catalog, const char *name)
{
    const struct benchmark *const *entry = catalog->benchmarks;
    while (*entry != NULL && strcasecmp((*entry)->name, name) != 0)
        entry++;
    return *entry;
}

static const struct suite *find_text(const struct suite *list, const char *name)
{
    for (const struct suite *suite = list; suite != NULL && suite->name != NULL; suite++) {
        if (strcasecmp(suite->name, name) == 0)
            return suite;
    }
    return NULL;
}

const struct suite *catalog_suite(const struct catalog *catalog, const char *name)
{
    return find_text(catalog->suites, name);
}

const struct suite *catalog_program(const struct catalog *catalog, const char *name)
{
    return find_text(catalog->programs, name);
}

const char *catalog_nearest(const struct catalog *catalog, const char *typed, bool suites_too)
{
    struct suggestion suggestion = {.typed = typed};
    for (const struct benchmark *const *entry = catalog->benchmarks; *entry != NULL; entry++)
        suggestion_offer(&suggestion, (*entry)->name);
    for (const struct suite *suite = catalog->suites; suites_too && suite->name != NULL; suite++)
        suggestion_offer(&suggestion, suite->name);
    return suggestion.nearest;
}

int benchmark_job_count(const struct benchmark *benchmark)
{
    int count = 1;
    while (count < MAX_JOBS && benchmark->jobs[count] != NULL)
        count++;
    return count;
}

int operations_add_probe(struct operations *operations, struct operation probe)
{
    assert(operations->probe_count < MAX_PROBES);
    operations->probes[operations->probe_count] = probe;
    return operations->probe_count++;
}

json_t *peak_json(const struct work *work)
{
    if (work->limit == NULL)
        return json_null();
    return json_pack("{s:f, s:s, s:s}", "value", work->amount / work->min_seconds, "limit",
                     work->limit, "source", work->source);
}

void operation_reset(const struct operation *operation)
{
    if (operation->reset != NULL)
        operation->reset(operation->state);
}
